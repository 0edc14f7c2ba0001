//! What the library answers with. The field names are those of the JSON output.

use super::{ClusterId, Kind, Rating, SongId, Span};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A window on a long list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page<T> {
    pub rows: Vec<T>,
    /// The place of the first row in the whole list.
    pub offset: usize,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SongRow {
    pub song: SongId,
    pub aliases: Vec<SongId>,
    pub kind: Kind,
    pub title: Option<String>,
    pub seconds: f64,
    pub plays: u32,
    pub cluster: Option<ClusterId>,
    pub hook: Option<Span>,
    pub rating: Option<Rating>,
    pub last_heard: Option<Timestamp>,
    /// The file that the song was learned from.
    #[serde(serialize_with = "as_text")]
    pub path: Option<PathBuf>,
}

/// One path that is not UTF-8 must not fail a whole list.
fn as_text<S: serde::Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref()
        .map(|path| path.to_string_lossy())
        .serialize(serializer)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SongOrder {
    /// Oldest first
    #[default]
    Id,
    /// Last heard first
    Recent,
    /// Most played first
    Plays,
    /// By title, untitled songs last
    Title,
    /// The one you are most likely to like first
    Taste,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SongSet {
    /// Every song and spot
    #[default]
    All,
    /// Those that have aired, sound like yours, and are neither rated nor among your files
    Suggested,
    /// Those that you like
    Liked,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SongFilter {
    pub only: SongSet,
    /// Words that the title must hold, in any letter case.
    pub text: String,
    pub cluster: Option<ClusterId>,
    pub order: SongOrder,
    pub offset: usize,
    pub limit: Option<usize>,
}

/// How often something played on one channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelPlays {
    pub channel: String,
    pub plays: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SongDetail {
    #[serde(flatten)]
    pub row: SongRow,
    /// Most plays first.
    pub channels: Vec<ChannelPlays>,
    pub similar: Vec<Neighbour>,
}

/// A song that sounds like another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub song: SongId,
    pub title: Option<String>,
    /// From 0, unrelated, to 1, the same sound.
    pub score: f32,
}

/// One vote bar. With no `song` it gathers the rest of a cluster's songs, and with no `cluster`
/// either, the votes that found nothing close.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VoteShare {
    pub song: Option<SongId>,
    pub title: Option<String>,
    pub cluster: Option<ClusterId>,
    pub share: f32,
}

/// One line of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayRow {
    /// The rows of a play that an outage parted have the same number.
    pub play: i64,
    pub channel: String,
    pub start: Timestamp,
    pub seconds: f64,
    pub kind: Kind,
    pub song: Option<SongId>,
    /// The song's title as it is known now.
    pub title: Option<String>,
    /// The part of the title that is its artist.
    pub artist: Option<String>,
    /// What the station sent at the time.
    pub announced: Option<String>,
    pub cluster: Option<ClusterId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HistoryFilter {
    /// In any letter case. With none, every channel.
    pub channels: Vec<String>,
    /// A play that was on at this time, or at `until`, is included.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Leaves out the plays that started earlier, which is how a long export turns its pages.
    pub first_start: Option<Timestamp>,
    /// The song under any of its ids.
    pub song: Option<SongId>,
    pub kind: Option<Kind>,
    /// Words that the title or the announcement must hold, in any letter case.
    pub text: String,
    pub newest_first: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterRow {
    pub cluster: ClusterId,
    /// Plain words, such as "fast, bright, dense".
    pub description: String,
    pub size: usize,
    /// Most typical first.
    pub songs: Vec<SongId>,
    /// The first few of `songs`, with their titles.
    pub typical: Vec<Neighbour>,
    /// The channels that play this cluster most.
    pub channels: Vec<ChannelPlays>,
}

/// A place on the map of the library. Both axes run from -1 to 1.
pub type MapPlace = [f32; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapPoint {
    pub song: SongId,
    pub cluster: Option<ClusterId>,
    pub place: MapPlace,
}
