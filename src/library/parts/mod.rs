//! The parts of a library. Each holds its own state, and the few others that it needs.
//!
//! A lock is held only briefly. What is a song or a play is changed by the ledger alone, which
//! reaches into the parts; their public methods cannot break what it keeps in order.

mod alert_log;
mod audio;
mod disk;
mod history;
mod songs;
mod sounds;
mod voting;

pub use alert_log::AlertLog;
pub(super) use audio::Audio;
pub use disk::Disk;
pub use history::History;
pub(super) use history::{Log, SHORTEST_GAP};
pub use songs::Songs;
pub use sounds::Sounds;
pub use voting::Voting;

/// As many as a side panel shows.
pub(super) const SHORT_LIST: usize = 8;
