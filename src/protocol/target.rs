//! How a request points at audio: at a song or another stretch, or at a place to move to.

use crate::model::{SongId, Ticks};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A song, or another stretch of a channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// The current song: the one at the playhead; else the sound card's, if it carries music;
    /// else that of the row that the client has selected.
    Current,
    /// What a channel carries now, or at the playhead if it is the one playing.
    Channel(String),
    /// The segment of a channel's timeline that holds this place.
    Segment {
        channel: String,
        at: Ticks,
    },
    /// A line of the history.
    Play(Stretch),
    /// Just this time, such as that of an alert.
    Period(Stretch),
    Song(SongId),
}

/// Some of a channel's past, from its rewind buffer or its recordings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub channel: String,
    pub start: Timestamp,
    pub seconds: f64,
    pub title: Option<String>,
    pub song: Option<SongId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Seek {
    /// Seconds; negative is back.
    By(f64),
    /// To the start of this segment, or if that was only just passed, of the song before.
    PreviousSong,
    NextSong,
    Live,
}
