//! What a client and the engine say to each other.
//!
//! A client sends [`Command`]s and [`Query`]s and gets one [`Reply`] for each. It may also
//! describe a [`View`], and is then sent a [`Snapshot`] of just that several times a second, and
//! every [`Event`] as it happens.

mod event;
mod reply;
mod request;
mod snapshot;

pub use event::*;
pub use reply::*;
pub use request::*;
pub use snapshot::*;

use serde::{Deserialize, Serialize};

/// Ties a reply to its request. Slow requests are answered out of order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// From a client to the engine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Ask {
    Request(RequestId, Request),
    /// Replaces the client's view. A snapshot of it follows at once.
    Watch(View),
    /// Asks for events without snapshots.
    Events,
    /// Turns the connection into a WAV stream of what is playing.
    Listen,
}

/// From the engine to a client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    /// A refusal is one line for the user, with the cause and the next step.
    Reply(RequestId, Result<Box<Reply>, String>),
    Snapshot(Box<Snapshot>),
    Event(Event),
}
