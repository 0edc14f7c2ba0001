//! What a client and the engine say to each other.
//!
//! A client sends a [`Request`] and gets one [`Reply`] or one [`Refusal`] for it. Each kind of
//! request is a struct in [`request`], and its [`Call`] names the type of its answer, so that
//! neither side can get that wrong. The screen and the command line use the same requests.
//!
//! A client may also describe a [`View`]. It is then sent a [`Snapshot`] of just that several times
//! a second, and every [`Event`] as it happens.

mod call;
mod event;
mod refusal;
mod reply;
pub mod request;
mod snapshot;
mod target;

pub use call::{Answer, Call};
pub use event::*;
pub use refusal::Refusal;
pub use reply::*;
pub use request::Request;
pub use snapshot::*;
pub use target::{Seek, Stretch, Target};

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
    Reply(RequestId, Result<Box<Reply>, Refusal>),
    Snapshot(Box<Snapshot>),
    Event(Event),
}
