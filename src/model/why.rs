//! The reasons for what the library thinks of a song.

use super::{PlayRow, Reason, SongId, SongRow};
use serde::{Deserialize, Serialize};

/// How the library came to think of a song as it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Why {
    #[serde(flatten)]
    pub row: SongRow,
    pub kind_reason: String,
    pub title_reason: String,
    /// What stations called it, most often first.
    pub announced: Vec<Announcements>,
    pub merges: Vec<Merge>,
    /// Its latest rows in the history, newest first.
    pub airings: Vec<PlayRow>,
}

impl Why {
    /// For people, on the command line and on the screen.
    pub fn lines(&self, zone: &jiff::tz::TimeZone) -> Vec<String> {
        let clock = |seconds: f64| crate::text::clock(seconds.round());
        let SongRow {
            song, kind, plays, ..
        } = self.row;
        let title = self.row.title.as_deref().unwrap_or("none");
        let mut lines = vec![
            format!(
                "Song {song}, {} long. Plays: {plays}",
                clock(self.row.seconds)
            ),
            format!("Kind: {kind}, because {}", self.kind_reason),
            format!("Title: {title}, because {}", self.title_reason),
        ];
        lines.extend(self.announced.iter().map(|own| {
            let channel = own.channel.as_deref().unwrap_or("a station");
            format!("  {} x \"{}\" on {channel}", own.airings, own.text)
        }));
        let (parts, bare): (Vec<&Merge>, Vec<&Merge>) =
            self.merges.iter().partition(|own| own.seconds.is_some());
        lines.extend(parts.iter().map(|part| {
            let length = clock(part.seconds.unwrap_or_default());
            format!(
                "Song {} ({length}) was merged with {}, because {}",
                part.song, part.with, part.reason
            )
        }));
        if !bare.is_empty() {
            let ids = Vec::from_iter(bare.iter().map(|own| own.song.to_string()));
            lines.push(format!(
                "Ids that airings had until they were recognised: {}",
                ids.join(", ")
            ));
        }
        lines.extend((!self.airings.is_empty()).then(|| "Latest airings:".to_owned()));
        lines.extend(self.airings.iter().map(|row| {
            let start = row.start.to_zoned_datetime(zone.clone());
            format!(
                "  {}  {:>5}  {}",
                start.strftime("%Y-%m-%d %H:%M:%S"),
                clock(row.seconds),
                row.channel
            )
        }));
        lines
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Announcements {
    pub channel: Option<String>,
    pub text: String,
    pub airings: u32,
}

/// `song` was merged with `with`. `split` can part it again if it has audio of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    pub song: SongId,
    pub with: SongId,
    pub reason: Reason,
    /// The length of its own audio.
    pub seconds: Option<f64>,
}
