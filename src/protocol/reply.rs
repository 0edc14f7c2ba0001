//! What the engine answers with.

use super::{ChannelRow, Event};
use crate::files;
use crate::model::{ClusterRow, MapPoint, Page, PlayRow, SongDetail, SongId, SongRow};
use crate::summary::Summary;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub use crate::source::directory::Found;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// With a line that tells the user what happened. It is empty when the snapshot shows that.
    Done(String),
    Jumped(Jumped),
    Summary(SummaryView),
    Status(Vec<ChannelRow>),
    Problems(Vec<String>),
    Songs(Page<SongRow>),
    Song(SongDetail),
    History(Page<PlayRow>),
    Clusters(Vec<ClusterRow>),
    Map(Vec<MapPoint>),
    Directory(Vec<Found>),
    Alerts(Vec<Event>),
    Files(files::Answer),
    SongAudio(SongAudio),
}

/// What there is to summarise of a library song.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SongAudio {
    /// The file that it was learned from.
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
}
