//! One channel's pipeline: what is on, since when, and which song.
//!
//! The segmenter proposes pieces and may revise them for about two minutes. Until it commits one,
//! the piece is an *airing*: it has an id, a title and a line in the history, all of which can be
//! taken back. Only a committed piece teaches the library, so a cut that moves costs nothing.
//!
//! Time is frames of audio. There are no threads and no clock, so a file and a live station run
//! the same code.

mod airing;
mod clock;
mod hints;
mod lesson;
mod matches;
mod naming;
mod notes;
mod pipeline;
mod run;
mod stretch;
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
    /// The channel whose programme this one repeats.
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

/// A range of frames within a run.
type Frames = Range<u64>;

fn length(frames: &Frames) -> u64 {
    frames.end.saturating_sub(frames.start)
}

fn common(a: &Frames, b: &Frames) -> Frames {
    a.start.max(b.start)..a.end.min(b.end)
}

fn overlap(a: &Frames, b: &Frames) -> u64 {
    length(&common(a, b))
}
