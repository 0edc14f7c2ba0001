//! What the library knows of one song.

use crate::analysis::likeness::Sound;
use crate::analysis::recognition::Code;
use crate::analysis::timbre::Timbre;
use crate::model::{Kind, Rating, SongId, Span};
use jiff::Timestamp;
use std::path::PathBuf;

/// Talk is kept for a while, unlisted, so that a spot is known when it recurs. Its ids start here,
/// which leaves the small numbers to songs.
pub(super) const FIRST_POOL_ID: SongId = SongId(1 << 30);

/// Who named a song. A title only yields to one from a later source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TitleSource {
    Station,
    File,
    User,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Title {
    pub text: String,
    pub source: TitleSource,
}

/// One unbroken run of a channel or file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TapeId(pub i64);

impl TapeId {
    /// Random, since the ids of earlier runs are still in the library.
    pub fn fresh() -> Self {
        Self(fastrand::i64(..))
    }
}

/// Where a recording was cut from, which tells whether two were neighbours on the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub tape: TapeId,
    pub frame: i64,
}

/// Which ends of a recording were heard as cuts, rather than joined, lost or in doubt.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Edges {
    pub start: bool,
    pub end: bool,
}

/// The stretch of audio that a song's codes cover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Take {
    pub frames: u64,
    pub firm: Edges,
    pub origin: Origin,
}

/// All that is learned from a song's audio.
#[derive(Clone)]
pub struct Acoustics {
    pub take: Take,
    pub codes: Vec<Code>,
    pub timbre: Timbre,
    pub sound: Option<Sound>,
    pub hook: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Song {
    pub kind: Kind,
    pub title: Option<Title>,
    pub seconds: f64,
    /// Plays in the history under this very id.
    pub plays: u32,
    /// Times heard, in scanned files too.
    pub airings: u32,
    pub last_heard: Option<Timestamp>,
    pub rating: Option<Rating>,
    pub path: Option<PathBuf>,
    pub hook: Option<Span>,
    /// Absent while the first airing is still on, and after a crash during it.
    pub take: Option<Take>,
    /// A merge changes nothing but this, so `split` can undo it.
    pub merged_into: Option<SongId>,
    /// The user split it, so it is never merged again.
    pub kept_apart: bool,
    /// The user saved or summarised it.
    pub protected: bool,
}

impl Song {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            kind,
            title: None,
            seconds: 0.0,
            plays: 0,
            airings: 0,
            last_heard: None,
            rating: None,
            path: None,
            hook: None,
            take: None,
            merged_into: None,
            kept_apart: false,
            protected: false,
        }
    }

    /// Whether the user named, rated, taught, split or saved it.
    pub(super) fn is_the_users(&self) -> bool {
        let named = self
            .title
            .as_ref()
            .is_some_and(|title| title.source == TitleSource::User);
        named || self.rating.is_some() || self.path.is_some() || self.protected || self.kept_apart
    }
}
