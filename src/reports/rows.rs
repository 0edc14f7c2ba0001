//! What a report is asked, and what it answers. The field names are those of the JSON output.

use crate::model::{Kind, SongId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The part of the history that a report covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// In any letter case. With none, every channel.
    pub channels: Vec<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

/// What a chart ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ranked {
    Songs,
    Artists,
    Spots,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartRow {
    /// Rows with as many plays share a rank.
    pub rank: usize,
    /// In the period of the same length just before, if it was played then.
    pub previous_rank: Option<usize>,
    pub plays: u32,
    pub artist: Option<String>,
    /// "Artist - Title". For an artist, this and `song` are of their most played song.
    pub title: Option<String>,
    pub song: SongId,
}

impl ChartRow {
    /// How it moved since the period before: "+3", "-1", "=" or "new".
    pub fn movement(&self) -> String {
        match self.previous_rank {
            None => "new".to_owned(),
            Some(before) if before == self.rank => "=".to_owned(),
            Some(before) => format!("{:+}", before as i64 - self.rank as i64),
        }
    }
}

/// How long each kind was on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seconds {
    pub music: f64,
    pub talk: f64,
    pub spot: f64,
    pub silence: f64,
    pub gap: f64,
}

impl Seconds {
    pub fn of(&self, kind: Kind) -> f64 {
        match kind {
            Kind::Music => self.music,
            Kind::Talk => self.talk,
            Kind::Spot => self.spot,
            Kind::Silence => self.silence,
            Kind::Gap => self.gap,
        }
    }

    pub fn total(&self) -> f64 {
        Kind::ALL.iter().map(|&kind| self.of(kind)).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HourRow {
    pub channel: String,
    /// When the hour began.
    pub hour: Timestamp,
    #[serde(flatten)]
    pub seconds: Seconds,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UptimeRow {
    pub channel: String,
    /// The share of its history that is no gap, from 0 to 1.
    pub uptime: f64,
    pub gaps: u32,
    pub longest_gap: f64,
    #[serde(flatten)]
    pub seconds: Seconds,
}

/// How much of one channel's playlist another has too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverlapRow {
    pub channel: String,
    pub other: String,
    pub shared_songs: usize,
    /// The share of the channel's plays that are of those songs, from 0 to 1.
    pub share: f64,
    /// The same for the other channel.
    pub other_share: f64,
}
