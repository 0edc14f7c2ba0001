//! What happens, as `serve` and `events` print it.

use crate::model::SongId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub event: EventKind,
    pub time: Timestamp,
    /// `None` for what concerns the whole engine.
    pub channel: Option<String>,
    pub alert: Option<Alert>,
    /// When an alert's cause began, which is before it was raised.
    #[serde(default)]
    pub since: Option<Timestamp>,
    /// How long the cause lasted, once the alert is cleared.
    #[serde(default)]
    pub seconds: Option<f64>,
    pub song: Option<SongId>,
    pub title: Option<String>,
    /// For people; it does not repeat the channel's name.
    pub message: String,
}

impl Event {
    pub fn now(event: EventKind, channel: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            event,
            time: Timestamp::now(),
            channel: channel.map(str::to_owned),
            alert: None,
            since: None,
            seconds: None,
            song: None,
            title: None,
            message: message.into(),
        }
    }

    /// Whether someone who is not watching wants to know: it is stored, and runs their command.
    pub fn is_notable(&self) -> bool {
        self.alert.is_some() || matches!(self.event, EventKind::Problem | EventKind::Recovered)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Alert,
    /// An alert is over.
    Clear,
    Connected,
    Disconnected,
    /// A song started.
    Song,
    /// Playback moved to this channel at the user's wish.
    Play,
    /// Follow mode moved playback to this channel.
    Follow,
    /// The engine cannot do part of its job: save, keep up, or read the stations file.
    Problem,
    /// A problem is over.
    Recovered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alert {
    DeadAir,
    Offline,
    /// All stations are offline together.
    Network,
    /// The same short audio, over and over.
    Loop,
    /// A song or a spot that the user wants to know of is on.
    Watch,
    /// The left or the right is dead.
    OneSide,
    /// Left and right are in antiphase.
    Phase,
    Clipping,
    LowLevel,
    /// A copy carries something other than its original.
    Mismatch,
}

impl fmt::Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
