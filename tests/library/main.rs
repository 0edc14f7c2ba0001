//! The library and the channels that teach it, on synthesised programmes.

mod air;
mod files;
#[path = "../support/playout.rs"]
mod playout;
mod programmes;
mod research;
mod revisions;
mod storage;
#[path = "../support/studio.rs"]
mod studio;
mod titles;
