//! The library and the channels that teach it, on synthesised programmes.

mod air;
mod files;
mod parts;
mod storage;
#[path = "../support/studio.rs"]
mod studio;
