//! What the engine answers with: one line of the table below for each type of answer.

use super::call::replies;
use super::{ChannelRow, Event};
use crate::discover::Report;
use crate::files::{Each, Identified, Learned, SegmentRow, Similar, SoundRow, VoteRow};
use crate::library::space::Likes;
use crate::likes::{ChannelFit, Rated};
use crate::model::{ClusterRow, MapPoint, Page, PlayRow, SongDetail, SongId, SongRow};
use crate::recorder::Clip;
use crate::reports::{ChartRow, HourRow, OverlapRow, UptimeRow};
use crate::summary::Summary;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::PathBuf;

pub use crate::source::directory::Found;

replies! {
    /// A line that tells the user what happened. It is empty when the snapshot shows that.
    Done(String),
    Lines(Vec<String>),
    Jumped(Jumped),
    Summary(SummaryView),
    Status(Vec<ChannelRow>),
    Totals(super::Totals),
    NowPlaying(super::NowPlaying),
    Directory(Vec<Found>),
    Events(Vec<Event>),
    Clip(Clip),

    Songs(Page<SongRow>),
    Song(SongDetail),
    Why(crate::model::Why),
    Edited(Edited),
    SongAudio(SongAudio),
    History(Page<PlayRow>),
    Plays(Vec<PlayRow>),
    Chart(Vec<ChartRow>),
    Hours(Vec<HourRow>),
    Uptime(Vec<UptimeRow>),
    Overlap(Vec<OverlapRow>),
    Clusters(Vec<ClusterRow>),
    Map(Vec<MapPoint>),

    Learned(Each<Learned>),
    Scanned(Each<Vec<SegmentRow>>),
    Identified(Each<Identified>),
    Similar(Each<Similar>),
    Votes(Vec<VoteRow>),
    Sounds(Each<SoundRow>),
    SegmentSounds(Vec<SoundRow>),
    Path(OsString),

    Rated(Each<Rated>),
    Likes(Likes),
    ChannelFits(Vec<ChannelFit>),
    Discovered(Discovered),
}

/// The outcome of a correction to the library, which is on disk by now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edited {
    /// The songs that it touched.
    pub songs: Vec<SongRow>,
    /// What happened, for the user.
    pub note: String,
}

/// The engine's search for new stations. Stations are given by their numbers in the report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Discovered {
    /// `None` before the first search.
    pub report: Option<Report>,
    pub is_listening: bool,
    /// It is ranked by the current song, or else by this many likes.
    pub by_song: bool,
    pub likes: usize,
    pub on_trial: Option<usize>,
    /// Those that are among the user's stations.
    pub added: Vec<usize>,
}

/// What there is to summarise of a library song.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SongAudio {
    /// The file that it was learned from, or its part of a scanned one.
    File(PathBuf),
    Summarised {
        summary: Summary,
        wav: Vec<u8>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Jumped {
    pub from: Option<String>,
    /// `None` if nothing fits, and then playback stays where it is.
    pub to: Option<String>,
    pub likeness: Option<f32>,
    /// What happened, for the user.
    pub note: String,
}

/// A summary of one song, or the hooks of several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SummaryView {
    pub title: String,
    pub song: Option<SongId>,
    /// The length of what was summarised. The parts, the tempo and the matrix all span it.
    pub seconds: f64,
    pub bpm: Option<f32>,
    pub parts: Vec<SummaryPart>,
    /// Beats per minute at even steps; `None` where there is no beat. May be empty.
    pub tempo: Vec<Option<f32>>,
    /// Square, by rows; 255 is most alike. May be empty.
    pub matrix: Vec<Vec<u8>>,
}

impl SummaryView {
    /// The first hook, as the parts to play.
    pub fn hook(&self) -> std::ops::Range<usize> {
        let place = self.parts.iter().position(|part| part.hook);
        place.map_or(0..self.parts.len(), |place| place..place + 1)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummaryPart {
    pub start: f64,
    pub end: f64,
    pub hook: bool,
    /// In a digest, the song that the part is from.
    pub title: Option<String>,
    /// In a digest, when that song began.
    pub aired: Option<jiff::Timestamp>,
}
