//! One channel as a client sees it: a row of the table, or the detail of the selected one.

use crate::analysis::likeness::Sound;
use crate::engine::channels::{Channel, rating};
use crate::engine::monitoring::Monitoring;
use crate::library::Library;
use crate::model::{SongId, Ticks};
use crate::protocol::{CastVote, ChannelDetail, ChannelId, ChannelRow, TimelineEntry};
use std::collections::HashMap;

pub(super) struct Rows<'a> {
    pub library: &'a Library,
    pub monitoring: &'a Monitoring,
    /// What each channel's likeness is measured against.
    pub sound: Option<Sound>,
    pub playing: Option<ChannelId>,
}

impl Rows<'_> {
    pub fn row(&self, channel: &Channel) -> ChannelRow {
        let heard = channel.heard();
        let report = heard.as_ref().map(|heard| &heard.report);
        let on = report.and_then(|report| report.on.as_ref());
        let feed = channel.feed.as_ref();
        let live_feed = feed.filter(|_| heard.is_some());
        let levels = live_feed
            .map(|feed| feed.instruments.sound.lock().levels())
            .unwrap_or_default();
        let relay = (channel.relay.as_ref())
            .filter(|relay| heard.is_some() && relay.delay_seconds.is_some());
        ChannelRow {
            id: channel.id,
            name: channel.name().to_owned(),
            state: channel.state,
            error: channel.error.clone(),
            input: !channel.entry.is_stream(),
            playing: self.playing == Some(channel.id),
            kind: on.map(|on| on.kind),
            song: on.and_then(|on| on.song),
            title: on.and_then(|on| on.title.clone()),
            announced: report.and_then(|report| report.announced.clone()),
            cluster: on.and_then(|on| on.cluster),
            rating: rating(self.library, on.and_then(|on| on.song)),
            plays: on.map_or(0, |on| on.plays),
            seconds: on.map_or(0.0, |on| (on.end - on.start).seconds()),
            level_db: (heard.as_ref().filter(|heard| heard.now > Ticks::ZERO))
                .map(|heard| heard.report.level_db)
                .filter(|level| level.is_finite()),
            likeness: channel.likeness(self.sound.as_ref(), self.library),
            votes: report
                .map(|report| report.votes.clone())
                .unwrap_or_default(),
            loudness_lufs: levels.loudness_lufs,
            short_term_lufs: levels.short_term_lufs,
            peak_db: levels.peak_db,
            relay_of: relay.map(|relay| relay.original.clone()),
            delay_seconds: relay.and_then(|relay| relay.delay_seconds),
            copy_of: channel.entry.copy_of.clone(),
            recorded: channel.entry.record.is_some(),
            alerts: self.monitoring.alerts_of(channel.id).collect(),
            audio_seconds: feed.map_or(0.0, |feed| feed.heard().now.seconds()),
            buffered_seconds: feed.map_or(0.0, |feed| feed.buffer.seconds()),
            lag_seconds: feed.map_or(0.0, |feed| feed.lag().as_secs_f64()),
            bytes: channel.traffic.bytes(),
            bits_per_second: channel.bits_per_second(),
            damaged_packets: feed.map_or(0, |feed| feed.heard().lost_packets),
            playback_faults: feed.map_or(0, |feed| feed.buffer.playback_faults()),
            reconnects: channel.connections.saturating_sub(1),
        }
    }

    pub fn detail(&self, channel: &Channel) -> ChannelDetail {
        let row = self.row(channel);
        let feed = channel.feed.as_ref();
        let buffered = feed.map(|feed| feed.buffer.range()).unwrap_or_default();
        let mut clusters = HashMap::new();
        let mut cast = |song: SongId| {
            CastVote(
                song,
                *clusters
                    .entry(song)
                    .or_insert_with(|| self.library.songs.get(song).and_then(|row| row.cluster)),
            )
        };
        let timeline = channel.timeline().into_iter().map(|segment| TimelineEntry {
            start: segment.start,
            end: segment.end,
            started: segment.started,
            kind: segment.kind,
            song: segment.song,
            title: segment.title,
            cluster: segment.cluster,
        });
        let own_output = channel
            .monitors_us
            .then_some("It hears what tunewatch plays, so it is never played or jumped to.");
        ChannelDetail {
            source: channel.entry.origin.to_string(),
            format: channel.format.as_ref().map(ToString::to_string),
            note: own_output.map(str::to_owned),
            recent_votes: feed
                .iter()
                .flat_map(|feed| feed.recent_votes())
                .map(|vote| vote.map(&mut cast))
                .collect(),
            timeline: timeline.collect(),
            buffered_from: buffered.start,
            now: buffered.end,
            row,
        }
    }
}
