//! The engine's door: a Unix socket that only its owner can open.
//!
//! Each side first sends one line with its version. After that every line is one JSON value: an
//! [`Ask`](crate::protocol::Ask) one way, a [`Message`](crate::protocol::Message) the other.

mod client;

pub use client::{Client, ClientError, Receiver, Sender};

/// The first line from either side. Its form never changes, so any two versions can tell that
/// they differ.
const GREETING: &str = concat!("tunewatch ", env!("CARGO_PKG_VERSION"), "\n");
