//! The engine as users run it: the real binary, with stations on loopback.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/icecast.rs"]
mod icecast;
#[path = "../support/wav_station.rs"]
mod wav_station;

mod alerts;
mod backup;
mod door;
mod durability;
mod history;
mod likes;
mod logger;
mod metrics;
mod mishaps;
mod monitor;
mod player;
mod radio;
