//! Where files live, and the two that people edit: the settings and the stations.

mod document;
mod home;
mod settings;
mod stations;

pub use document::ConfigError;
pub use home::{Home, HomeLock};
pub use settings::*;
pub use stations::{Entry, Origin, Stations, find_name};
