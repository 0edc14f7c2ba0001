//! Ten minutes of one tape: its facts, and the rows that were last decided from them.
//!
//! A page is stored as JSON, so these types are part of the library's format.

use crate::analysis::frames::{frames_in, seconds_of};
use crate::identity::{Edges, Frames, Hold, Match, Piece, Place, Replay, Says, TapeId};
use crate::library::channels::ChannelKey;
use crate::library::index::RecordingId;
use crate::library::play::PlayId;
use crate::model::{Kind, SongId};
use crate::titles::Sent;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub const PAGE_FRAMES: u64 = frames_in(600.0);
/// A place remembers its latest replays, and a page so many in all. Older ones neither count as
/// evidence nor are redrawn.
const REPLAYS_OF_A_PLACE: usize = 12;
const REPLAYS_OF_A_PAGE: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageKey {
    pub tape: TapeId,
    pub number: u64,
}

impl PageKey {
    pub fn of(tape: TapeId, frame: u64) -> Self {
        let number = frame / PAGE_FRAMES;
        Self { tape, number }
    }
}

/// Each item is on the page where it starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    /// Absent for a file that has no place in the history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<ChannelKey>,
    /// Where the channel's last tape ended, if only a short outage came between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    pub pieces: Vec<Piece>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub announcements: Vec<Announcement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Match>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replays: Vec<Replay>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holds: Vec<Hold>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recordings: Vec<RecordingId>,
    pub rows: Vec<Row>,
}

/// Ties the frames from `frame` on to the time of day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub frame: u64,
    /// When `frame` was on air, by the clock as it was last set.
    pub time: Timestamp,
    /// When the history has it, which is where the row before it ends.
    pub written: Timestamp,
}

/// A text of the station's, in force until the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announcement {
    pub frame: u64,
    pub text: String,
    pub says: Says,
}

/// A verdict with its ids, and its line in the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub frames: Frames,
    pub firm: Edges,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub song: Option<SongId>,
    /// The ids that were first given here, oldest first, each with the frames that it was given to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<(Frames, SongId)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub announced: Option<String>,
    /// Whether `announced` names the song.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_named: bool,
    /// The texts that are its vote for the song's title, likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub id: PlayId,
    pub start: Timestamp,
    pub end: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumes: Option<PlayId>,
}

impl Row {
    /// Whether this is its song's first airing.
    pub fn is_original(&self) -> bool {
        self.owners.iter().any(|&(_, id)| Some(id) == self.song)
    }
}

impl Anchor {
    /// The same clock, from a later frame on.
    pub fn moved_to(&self, frame: u64) -> Self {
        let written = self.time_of(frame);
        Self {
            frame,
            time: written,
            written,
        }
    }

    pub fn time_of(&self, frame: u64) -> Timestamp {
        let ahead = SignedDuration::from_secs_f64(seconds_of(frame.saturating_sub(self.frame)));
        match self.time.checked_add(ahead) {
            Ok(time) if frame > self.frame => time.max(self.written),
            _ => self.written,
        }
    }
}

impl Page {
    pub fn time_of(&self, frame: u64) -> Option<Timestamp> {
        let anchor = self.anchors.iter().rfind(|anchor| anchor.frame <= frame)?;
        // The history keeps milliseconds.
        Timestamp::from_millisecond(anchor.time_of(frame).as_millisecond()).ok()
    }

    /// The texts that were in force over `frames`.
    pub fn texts_over(&self, frames: Frames) -> Vec<Sent> {
        let last_end = self
            .pieces
            .last()
            .map_or(frames.end, |last| last.frames.end);
        let ends = self.announcements.iter().skip(1).map(|next| next.frame);
        let spans = self.announcements.iter().zip(ends.chain([last_end]));
        let seconds = |frames: u64| seconds_of(frames) as f32;
        spans
            .filter(|&(own, end)| own.frame < frames.end && end > frames.start)
            .map(|(own, end)| Sent {
                text: own.text.clone(),
                advert: own.says == Says::Advert,
                at: seconds(own.frame) - seconds(frames.start),
                seconds: seconds(end.saturating_sub(own.frame)),
            })
            .collect()
    }

    pub fn add_replay(&mut self, replay: Replay) {
        let is_alike = |other: &Replay| {
            let longer = other.frames.length().max(replay.frames.length());
            !other.is_registered && 2 * other.frames.overlap(replay.frames) > longer
        };
        let oldest =
            if self.replays.iter().filter(|own| is_alike(own)).count() >= REPLAYS_OF_A_PLACE {
                self.replays.iter().position(is_alike)
            } else {
                (self.replays.len() >= REPLAYS_OF_A_PAGE).then_some(0)
            };
        if let Some(oldest) = oldest {
            self.replays.remove(oldest);
        }
        self.replays.push(replay);
    }

    /// Adds what a later page of the same tape has within `frames`.
    pub fn append(&mut self, later: &Self, frames: Frames) {
        self.channel = self.channel.or(later.channel);
        self.follows = self.follows.or(later.follows);
        self.anchors.extend(&later.anchors);
        self.recordings.extend(&later.recordings);
        let pieces = later.pieces.iter().filter(|own| own.frames.touches(frames));
        self.pieces.extend(pieces);
        let matches = later
            .matches
            .iter()
            .filter(|own| own.frames.touches(frames));
        self.matches.extend(matches);
        let replays = later
            .replays
            .iter()
            .filter(|own| own.frames.touches(frames));
        self.replays.extend(replays);
        let holds = later.holds.iter().filter(|own| own.frames.touches(frames));
        self.holds.extend(holds);
        let rows = later.rows.iter().filter(|own| own.frames.touches(frames));
        self.rows.extend(rows.cloned());
        // A text that is still in force is on each page again.
        for own in later
            .announcements
            .iter()
            .filter(|own| own.frame < frames.end)
        {
            if self
                .announcements
                .last()
                .is_none_or(|last| last.frame < own.frame)
            {
                if own.frame <= frames.start {
                    self.announcements.clear();
                }
                self.announcements.push(own.clone());
            }
        }
    }
}
