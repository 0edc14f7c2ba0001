//! Finds the audio that a request means.

use super::Engine;
use super::channel::Channel;
use super::feed::Feed;
use super::listening::Place;
use crate::channel::Segment;
use crate::library::Library;
use crate::model::{Kind, SongId, Ticks};
use crate::protocol::{ChannelId, Target};
use anyhow::{Context, Result};
use std::ops::Range;
use std::sync::Arc;

/// A cut may have moved by this much since the history's line was read.
const START_TOLERANCE_SECONDS: f64 = 15.0;

pub(super) const GONE: &str = "that has left the rewind buffer";

/// A segment of a channel.
#[derive(Clone)]
pub(super) struct Airing {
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
pub(super) enum Subject {
    Airing(Box<Airing>),
    /// A song of which no rewind buffer holds anything.
    Song(SongId),
}

impl Subject {
    pub fn song(&self) -> Option<SongId> {
        match self {
            Self::Airing(airing) => airing.segment.song,
            Self::Song(song) => Some(*song),
        }
    }

    pub fn airing(self) -> Result<Airing> {
        match self {
            Self::Airing(airing) => airing.still_held(),
            Self::Song(_) => {
                anyhow::bail!("that song is in no rewind buffer; try again when it is on")
            }
        }
    }

    pub fn title(&self, library: &Library) -> String {
        match self {
            Self::Airing(airing) => airing.title(),
            Self::Song(song) => song_title(library, *song),
        }
    }
}

pub(super) fn song_title(library: &Library, song: SongId) -> String {
    library
        .song(song)
        .and_then(|row| row.title)
        .unwrap_or_else(|| format!("song {song}"))
}

impl Engine {
    pub(super) fn subject(&self, target: &Target, selected: Option<ChannelId>) -> Result<Subject> {
        let on_air = |place: Place<'_>| {
            let airing = place
                .segment
                .and_then(|segment| Airing::new(place.channel, segment));
            airing.with_context(|| {
                format!(
                    "nothing has been heard on {} just now",
                    place.channel.name()
                )
            })
        };
        let airing = match target {
            Target::Song(song) => {
                return Ok(self
                    .longest_airing(*song)
                    .map_or(Subject::Song(*song), |airing| {
                        Subject::Airing(Box::new(airing))
                    }));
            }
            Target::Current => on_air(
                self.current(selected)
                    .context("nothing is playing; play a channel first")?,
            )?,
            Target::Channel(name) => {
                let channel = self.roster.named(name)?;
                on_air(
                    self.playhead()
                        .filter(|playhead| playhead.channel.id == channel.id)
                        .unwrap_or_else(|| Place::live(channel)),
                )?
            }
            Target::Segment { channel, at } => {
                let channel = self.roster.named(channel)?;
                let segment = channel.feed.as_ref().and_then(|feed| feed.segment_at(*at));
                segment
                    .and_then(|segment| Airing::new(channel, segment))
                    .context(GONE)?
            }
            Target::Play { channel, start } => {
                let channel = self.roster.named(channel)?;
                let off = |segment: &Segment| {
                    segment.started.map_or(f64::MAX, |time| {
                        time.duration_since(*start).as_secs_f64().abs()
                    })
                };
                let nearest = channel
                    .timeline()
                    .into_iter()
                    .min_by(|a, b| off(a).total_cmp(&off(b)));
                let nearest = nearest.filter(|segment| off(segment) <= START_TOLERANCE_SECONDS);
                nearest
                    .and_then(|segment| Airing::new(channel, segment))
                    .context(GONE)?
            }
        };
        Ok(Subject::Airing(Box::new(airing)))
    }

    /// The most that any rewind buffer holds of a song.
    pub(super) fn longest_airing(&self, song: SongId) -> Option<Airing> {
        let song = self.store.library.resolve(song);
        let airings = self.roster.channels.iter().flat_map(|channel| {
            channel
                .timeline()
                .into_iter()
                .filter(|segment| segment.song == Some(song))
                .filter_map(|segment| Airing::new(channel, segment))
        });
        airings
            .filter(|airing| airing.held_seconds() > 0.0)
            .max_by(|a, b| a.held_seconds().total_cmp(&b.held_seconds()))
    }
}
