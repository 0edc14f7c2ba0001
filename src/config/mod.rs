//! Where files live, and the two that people edit: the settings and the stations.

mod document;
mod home;
mod lock;
mod rescue;
mod settings;
mod station_alerts;
mod stations;

pub use document::{ConfigError, write_private};
pub use home::Home;
pub use lock::{HomeLock, Turn};
pub use rescue::Rescue;
pub use settings::*;
pub use station_alerts::{LevelDb, StationAlerts};
pub use stations::{Entry, Origin, Stations, find_name};
