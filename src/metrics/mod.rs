//! The engine's state in Prometheus's text format, and a small server for it.
//!
//! Both are clients of the engine's socket, like the screen. So the engine itself never opens a
//! port, and a scrape can say that the engine is down.

mod server;
mod text;

pub use server::serve;
pub use text::render;

use crate::protocol::{Snapshot, View};
use crate::remote::{Client, ClientError};
use std::path::Path;
use std::time::Duration;

/// Half of the time that Prometheus gives a scrape by default.
const PATIENCE: Duration = Duration::from_secs(5);

/// The state of every channel of the engine at this socket.
pub fn snapshot(socket: &Path) -> Result<Snapshot, ClientError> {
    let everything = View {
        count: u32::MAX as usize,
        ..View::default()
    };
    Client::snapshot_within(socket, everything, PATIENCE)
}
