//! What the library knows of one song or spot.

use super::channels::ChannelKey;
use crate::analysis::likeness::Sound;
use crate::analysis::timbre::Timbre;
use crate::identity::Place;
use crate::model::{Kind, Rating, Reason, SongId, Span};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Who named a song. A title only yields to one from a later source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TitleSource {
    Station,
    File,
    User,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Title {
    pub text: String,
    pub source: TitleSource,
}

/// How many airings of a song one channel announced with one text. The channel of a title from
/// format 1 is not known. Last come the texts that count if this one turns out to be a slogan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announced(
    pub Option<ChannelKey>,
    pub String,
    pub u32,
    #[serde(default)] pub Vec<String>,
);

/// A song is the same as an older one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub to: SongId,
    pub reason: Reason,
}

/// What one airing shows of a song's sound.
#[derive(Clone, Default)]
pub struct Profile {
    pub timbre: Timbre,
    pub sound: Option<Sound>,
    pub hook: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Song {
    /// As the air shows it.
    pub kind: Kind,
    /// As the user said, which outranks that.
    pub marked: Option<Kind>,
    pub title: Option<Title>,
    pub announced: Vec<Announced>,
    pub seconds: f64,
    /// Plays in the history under this very id.
    pub plays: u32,
    /// Rows under this very id, in scanned files too.
    pub airings: u32,
    pub last_heard: Option<Timestamp>,
    pub rating: Option<Rating>,
    pub path: Option<PathBuf>,
    pub hook: Option<Span>,
    /// Its first airing. Absent while that is still on, and after a crash during it.
    pub home: Option<Place>,
    /// The airing that its profile is of.
    pub profiled: Option<Place>,
    /// A merge changes nothing but this, so it can be undone.
    pub link: Option<Link>,
    /// Where the links lead in the end.
    pub merged_into: Option<SongId>,
    /// The user split it, so the air never merges it again.
    pub kept_apart: bool,
    /// The user saved or summarised it.
    pub protected: bool,
}

impl Song {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            kind,
            marked: None,
            title: None,
            announced: Vec::new(),
            seconds: 0.0,
            plays: 0,
            airings: 0,
            last_heard: None,
            rating: None,
            path: None,
            hook: None,
            home: None,
            profiled: None,
            link: None,
            merged_into: None,
            kept_apart: false,
            protected: false,
        }
    }

    /// Whether it adds nothing to a song that it is an alias of, as an id that was only given until
    /// an airing was recognised.
    pub(super) fn is_bare(&self) -> bool {
        let has_aired = self.plays > 0 || self.airings > 0 || self.home.or(self.profiled).is_some();
        !(has_aired || self.title.is_some() || !self.announced.is_empty() || self.is_the_users())
    }

    /// Whether the user named, rated, taught, corrected or saved it.
    pub(super) fn is_the_users(&self) -> bool {
        let named = (self.title.as_ref()).is_some_and(|title| title.source == TitleSource::User);
        let merged = self.link.is_some_and(|link| link.reason == Reason::User);
        let corrected = named || merged || self.marked.is_some() || self.kept_apart;
        corrected || self.rating.is_some() || self.path.is_some() || self.protected
    }
}
