//! The engine's door: a Unix socket that only its owner can open.
//!
//! Each side first sends one line with its version. After that every line is one JSON value: an
//! [`Ask`](crate::protocol::Ask) one way, a [`Message`](crate::protocol::Message) the other.

mod client;
#[cfg(all(feature = "mpris", target_os = "linux"))]
mod mpris;
mod server;

pub use client::{Client, ClientError, Receiver, Sender};
pub use server::Server;

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

/// The first line from either side. Its form never changes, so any two versions can tell that
/// they differ. The protocol's number goes up when a released request changes.
const GREETING: &str = concat!("tunewatch ", env!("CARGO_PKG_VERSION"), " (protocol 2)\n");
/// The limit is 104 to 108, by platform.
const LONGEST_ADDRESS_BYTES: usize = 100;

/// Offers the player to the desktop, where this build and this machine can.
#[cfg_attr(
    not(all(feature = "mpris", target_os = "linux")),
    expect(unused_variables)
)]
pub fn offer_to_desktop(engine: crate::engine::Handle) {
    #[cfg(all(feature = "mpris", target_os = "linux"))]
    tokio::spawn(mpris::serve(engine));
}

/// A deep home exceeds what a socket's address holds. Linux can name the socket through a
/// descriptor of its folder instead.
fn by_short_path<T>(socket: &Path, open: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    match (socket.parent(), socket.file_name()) {
        (Some(folder), Some(name))
            if cfg!(target_os = "linux") && socket.as_os_str().len() > LONGEST_ADDRESS_BYTES =>
        {
            let folder = File::open(folder)?;
            open(
                &Path::new("/proc/self/fd")
                    .join(folder.as_raw_fd().to_string())
                    .join(name),
            )
        }
        _ => open(socket),
    }
}
