//! The words that every other module shares: ids, kinds, time, and the rows that users see.

mod marks;
mod rows;
mod time;
mod why;

pub use marks::{Mark, Marks};
pub use rows::*;
pub use time::{Span, Ticks};
pub use why::{Announcements, Merge, Why};

use serde::{Deserialize, Serialize};
use std::fmt;

/// A song's id. It is never reused; after a merge the younger id resolves to the older.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SongId(pub u32);

impl fmt::Display for SongId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A cluster's id, which also picks its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClusterId(pub u32);

/// What a stretch of a channel carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Music,
    Talk,
    /// A short piece that recurs: an advert or a jingle.
    Spot,
    Silence,
    /// Time offline or unwatched. Only the history has it.
    Gap,
}

impl Kind {
    pub const ALL: [Self; 5] = [
        Self::Music,
        Self::Talk,
        Self::Spot,
        Self::Silence,
        Self::Gap,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Music => "music",
            Self::Talk => "talk",
            Self::Spot => "spot",
            Self::Silence => "silence",
            Self::Gap => "gap",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What the user said of a song.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rating {
    Liked,
    Disliked,
}

/// Why two songs were merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Recognised,
    FalseCut,
    OneAiring,
    Title,
    File,
    User,
    Earlier,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Recognised => "its first airing turned out to be the same audio",
            Self::FalseCut => "the cut between them turned out to be false",
            Self::OneAiring => "one later airing held both",
            Self::Title => "a short outage parted them, and the station's title was the same",
            Self::File => "a learned file holds the same audio",
            Self::User => "you merged them",
            Self::Earlier => "an earlier version merged them, and kept no reason",
        })
    }
}

/// How a channel's prototypes vote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Voter {
    /// Each song at the same time from its start (the paper's Algorithm 1)
    Aligned,
    /// Each song's mean (the paper's Algorithm 2)
    Meta,
    /// Each song's natural sections, at any offset
    #[default]
    Adaptive,
}
