//! Where audio comes from: stations, files, station lists and the directory. Packets and titles
//! come out; what they sound like is no concern here.

mod address;
mod connection;
pub mod directory;
mod error;
pub mod file;
mod headers;
pub mod hls;
mod http;
pub mod icy;
pub mod labels;
pub mod limits;
pub mod lists;
mod open;
mod pace;
pub mod playlist;
mod probe;
mod repeats;
mod retry;
pub mod secrets;
mod splice;
mod station;
mod title;

pub use address::Address;
pub use connection::{StreamInfo, Transport};
pub use error::SourceError;
pub use headers::{BadHeader, Endpoint, Headers};
pub use http::{Network, Traffic};
pub use probe::{Probe, daily_cost, probe};
pub use secrets::mask;
pub use station::{Station, StationEvent};
pub use title::Title;
