//! Tasks and workers: commands in, snapshots and events out.
