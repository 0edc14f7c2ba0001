//! A stretch of a channel, with a hold on its audio, which a job can take to another thread.

use super::channel::Channel;
use super::feed::Feed;
use super::recorded::Recorded;
use crate::channel::Segment;
use crate::library::Library;
use crate::model::{Kind, Rating, SongId, Ticks};
use crate::protocol::ChannelId;
use anyhow::Result;
use jiff::Timestamp;
use std::ops::Range;
use std::sync::Arc;

/// A cut may have moved by this much since the history's line was read.
const START_TOLERANCE_SECONDS: f64 = 15.0;

pub(in crate::engine) const GONE: &str = "that has left the rewind buffer";

/// A segment of a channel.
#[derive(Clone)]
pub(in crate::engine) struct Airing {
    pub id: ChannelId,
    pub channel: String,
    pub feed: Arc<Feed>,
    pub segment: Segment,
}

impl Airing {
    pub fn new(channel: &Channel, segment: Segment) -> Option<Self> {
        Some(Self {
            id: channel.id,
            channel: channel.name().to_owned(),
            feed: channel.feed.clone()?,
            segment,
        })
    }

    /// The one that holds a place on the channel's timeline.
    pub fn at(channel: &Channel, at: Ticks) -> Option<Self> {
        Self::new(channel, channel.feed.as_ref()?.segment_at(at)?)
    }

    /// The one that a line of the history means.
    pub fn starting(channel: &Channel, start: Timestamp) -> Option<Self> {
        let seconds_off = |segment: &Segment| match segment.started {
            Some(time) => time.duration_since(start).as_secs_f64().abs(),
            None => f64::MAX,
        };
        let segments = channel.timeline().into_iter();
        let nearest = segments
            .filter(|segment| seconds_off(segment) <= START_TOLERANCE_SECONDS)
            .min_by(|a, b| seconds_off(a).total_cmp(&seconds_off(b)))?;
        Self::new(channel, nearest)
    }

    /// What the rewind buffer still holds of it.
    pub fn held(&self) -> Range<Ticks> {
        let buffered = self.feed.buffer.range();
        self.segment.start.max(buffered.start)..self.segment.end.min(buffered.end)
    }

    pub fn held_seconds(&self) -> f64 {
        let held = self.held();
        (held.end - held.start).seconds()
    }

    /// Itself, unless its audio is gone.
    pub fn still_held(self) -> Result<Self> {
        anyhow::ensure!(
            self.held_seconds() > 0.0,
            "{} has left the rewind buffer",
            self.title()
        );
        Ok(self)
    }

    pub fn title(&self) -> String {
        let Self {
            channel, segment, ..
        } = self;
        segment
            .title
            .clone()
            .unwrap_or_else(|| match (segment.kind, segment.song) {
                (Kind::Music, Some(song)) => format!("song {song} on {channel}"),
                (kind, _) => format!("{kind} on {channel}"),
            })
    }
}

/// What a target turns out to be.
pub(in crate::engine) enum Subject {
    Airing(Box<Airing>),
    /// A time of which no rewind buffer holds all.
    Recorded(Box<Recorded>),
    /// A song of which no rewind buffer holds anything.
    Song(SongId),
}

impl Subject {
    pub fn song(&self) -> Option<SongId> {
        match self {
            Self::Airing(airing) => airing.segment.song,
            Self::Recorded(recorded) => recorded.song,
            Self::Song(song) => Some(*song),
        }
    }

    pub fn airing(self) -> Result<Airing> {
        match self {
            Self::Airing(airing) => airing.still_held(),
            Self::Recorded(_) => anyhow::bail!(GONE),
            Self::Song(_) => {
                anyhow::bail!("that song is in no rewind buffer; try again when it is on")
            }
        }
    }

    pub fn title(&self, library: &Library) -> String {
        match self {
            Self::Airing(airing) => airing.title(),
            Self::Recorded(recorded) => recorded.title(),
            Self::Song(song) => song_title(library, *song),
        }
    }
}

pub(in crate::engine) fn song_title(library: &Library, song: SongId) -> String {
    library
        .songs
        .get(song)
        .and_then(|row| row.title)
        .unwrap_or_else(|| format!("song {song}"))
}

pub(in crate::engine) fn rating(library: &Library, song: Option<SongId>) -> Option<Rating> {
    library.songs.get(song?)?.rating
}
