//! One channel's pipeline: what is on, since when, and which song.
//!
//! A channel only listens. It hands the library what it heard (the segmenter's pieces, its matches
//! with earlier audio, the station's titles) and shows the rows that come back. What those facts
//! mean is decided in [`crate::identity`]. A row may change for about two minutes after its end;
//! then the codes of its new audio are stored, and only later evidence redraws it.
//!
//! Time is frames of audio. There are no threads and no clock, so a file and a live station run
//! the same code.

mod clock;
mod matches;
mod notes;
mod pipeline;
mod run;
mod tally;
mod titles;

pub(crate) use matches::Matches;
pub(crate) use notes::Notes;
pub use pipeline::{Pipeline, PipelineOptions};

use crate::analysis::likeness::Sound;
use crate::model::{ClusterId, Kind, SongId, Ticks, VoteShare};
use jiff::Timestamp;
use std::ops::Range;

/// A stretch of one kind, and for music one song.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub start: Ticks,
    pub end: Ticks,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub title: Option<String>,
    pub cluster: Option<ClusterId>,
    /// How often the song was played, this time included.
    pub plays: u32,
    pub started: Option<Timestamp>,
    pub sound: Option<Sound>,
}

/// A channel at this moment.
#[derive(Clone, Debug)]
pub struct Report {
    pub level_db: f32,
    pub on: Option<Segment>,
    /// The station's latest title, as it sent it.
    pub announced: Option<String>,
    /// The nearest songs first, then clusters, then the votes that found nothing close.
    pub votes: Vec<VoteShare>,
    pub sound: Option<Sound>,
    pub silent_seconds: f64,
    pub looping: bool,
    /// A channel whose programme this one seems to repeat just now. It comes and goes with the songs.
    pub relay_of: Option<String>,
}

#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "a channel has an event every few minutes"
)]
pub enum ChannelEvent {
    /// A play got its id. It comes again if the play turns out to be another song.
    SongStarted { song: SongId, title: Option<String> },
    /// A segment is final. If the library learned the song from it, `hook` lies in it.
    Closed {
        segment: Segment,
        votes: Vec<VoteShare>,
        hook: Option<Range<Ticks>>,
    },
}
