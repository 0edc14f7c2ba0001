//! One line of the history, as it is stored.

use super::channels::ChannelKey;
use crate::model::{Kind, SongId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlayId(pub(super) i64);

#[derive(Clone, Debug, PartialEq)]
pub struct Play {
    pub channel: ChannelKey,
    pub start: Timestamp,
    /// `None` while it is on, so that a long play costs two writes and not one every few seconds.
    pub end: Option<Timestamp>,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub announced: Option<String>,
    /// The line whose song an outage broke off, if this one goes on with it. They are one play.
    pub resumes: Option<PlayId>,
}

impl Play {
    pub fn gap(channel: ChannelKey, start: Timestamp) -> Self {
        Self {
            channel,
            start,
            end: None,
            kind: Kind::Gap,
            song: None,
            announced: None,
            resumes: None,
        }
    }
}
