//! Where audio comes from: stations, files, station lists and the directory. Packets and titles
//! come out; what they sound like is no concern here.

mod address;
mod connection;
pub mod directory;
mod error;
pub mod file;
pub mod hls;
mod http;
pub mod icy;
pub mod limits;
pub mod lists;
mod open;
mod pace;
pub mod playlist;
mod probe;
mod repeats;
mod retry;
mod splice;
mod station;
mod title;

pub use address::{Address, mask};
pub use connection::{StreamInfo, Transport};
pub use error::SourceError;
pub use http::{Network, Traffic};
pub use probe::{Probe, daily_cost, probe};
pub use station::{Station, StationEvent};
pub use title::Title;
