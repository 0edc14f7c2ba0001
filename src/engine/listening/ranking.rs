//! Describes the channels as places to go, for jumps and for follow mode.

use super::follow::{self, Reason};
use super::jump::{Candidate, Visit};
use super::tuner::Place;
use crate::analysis::likeness::Sound;
use crate::channel::Segment;
use crate::engine::channels::{Channel, Channels, rating};
use crate::library::Library;
use crate::model::Kind;
use crate::playback::Start;
use crate::protocol::ChannelId;

#[derive(Clone, Copy)]
pub(super) struct Ranking<'a> {
    pub channels: &'a Channels,
    pub library: &'a Library,
}

impl Ranking<'_> {
    /// The channel whose programme this one carries: its own, unless it is a relay.
    fn programme(self, channel: &Channel) -> ChannelId {
        channel
            .relay
            .as_ref()
            .map_or(channel.id, |relay| relay.programme)
    }

    pub fn visit(self, place: &Place) -> Visit {
        Visit {
            channel: place.channel.id,
            song: place.song().map(|song| self.library.songs.resolve(song)),
            programme: self.programme(place.channel),
        }
    }

    /// The channels that are on music which the user does not dislike.
    pub fn candidates(self, like: Option<&Sound>) -> Vec<Candidate> {
        let library = self.library;
        let candidate = |channel: &Channel| {
            let heard = channel.heard()?;
            let (report, on) = (&heard.report, heard.report.on.as_ref()?);
            if channel.monitors_us || report.looping || self.objection(on).is_some() {
                return None;
            }
            Some(Candidate {
                channel: channel.id,
                song: on.song.map(|song| library.songs.resolve(song)),
                programme: self.programme(channel),
                likeness: channel.likeness(like, library),
                lean: report
                    .sound
                    .map_or(0.0, |sound| library.sounds.lean(&sound)),
                seconds_on: (on.end - on.start).seconds(),
            })
        };
        self.channels.iter().filter_map(candidate).collect()
    }

    pub fn objection(self, segment: &Segment) -> Option<Reason> {
        follow::objection(segment.kind, rating(self.library, segment.song))
    }
}

/// The start of the song that is on, if the buffer still holds it.
pub(super) fn song_start(channel: &Channel) -> Start {
    match (channel.on(), &channel.feed) {
        (Some(on), Some(feed))
            if on.kind == Kind::Music && on.start >= feed.buffer.range().start =>
        {
            Start::At(on.start)
        }
        _ => Start::Live,
    }
}
