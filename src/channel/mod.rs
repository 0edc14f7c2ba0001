//! One channel's pipeline: what is on, since when, and which song.
