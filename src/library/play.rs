//! One line of the history, as it is stored.

use crate::model::{Kind, SongId};
use jiff::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlayId(pub(super) i64);

#[derive(Clone, Debug, PartialEq)]
pub struct Play {
    pub channel: String,
    pub start: Timestamp,
    /// `None` while it is on, so that a long play costs two writes and not one every few seconds.
    pub end: Option<Timestamp>,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub announced: Option<String>,
    /// It goes on with the song that an outage or a false cut broke off, so it is not counted as another play.
    pub resumes: bool,
}

impl Play {
    pub(super) fn counts_for(&self) -> Option<SongId> {
        self.song.filter(|_| !self.resumes)
    }

    pub(super) fn rename_channel(&mut self, old: &str, new: &str) {
        if self.channel == old {
            new.clone_into(&mut self.channel);
        }
    }

    pub fn gap(channel: String, start: Timestamp) -> Self {
        Self {
            channel,
            start,
            end: None,
            kind: Kind::Gap,
            song: None,
            announced: None,
            resumes: false,
        }
    }
}
