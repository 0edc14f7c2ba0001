//! The engine as users run it: the real binary, with stations on loopback.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/icecast.rs"]
mod icecast;

mod alerts;
mod backup;
mod door;
mod durability;
mod history;
mod logger;
mod mishaps;
mod monitor;
mod player;
mod radio;
