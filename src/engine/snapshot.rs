//! Builds what one client shows. Only its visible rows are made in full.

use super::Engine;
use super::channel::Channel;
use super::handle::ClientId;
use super::listening::Place;
use crate::analysis::likeness::Sound;
use crate::model::SongId;
use crate::protocol::*;
use crate::sound::OutputChoice;
use crate::text::Words;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Instant;

const MOST_ALERTS: usize = 20;
/// More would hide the map.
const MOST_TRAILS: usize = 24;

/// What every row is seen against.
struct Reference {
    sound: Option<Sound>,
    playing: Option<ChannelId>,
}

impl Engine {
    pub(super) fn send_snapshot(&mut self, id: ClientId) {
        let Some(client) = self.clients.get(id) else {
            return;
        };
        let Some(view) = &client.view else { return };
        let job = client.job.as_ref().map(|(title, progress)| Job {
            title: title.clone(),
            progress: progress.share(),
        });
        let snapshot = Snapshot {
            job,
            ..self.snapshot(view)
        };
        if let Some(client) = self.clients.get_mut(id) {
            client.last_snapshot = Instant::now();
        }
        self.clients.send(id, Message::Snapshot(Box::new(snapshot)));
    }

    pub(super) fn status(&self) -> Vec<ChannelRow> {
        let reference = self.reference(self.current(None).as_ref());
        self.roster
            .channels
            .iter()
            .map(|channel| self.row(channel, &reference))
            .collect()
    }

    /// The row that a client has selected.
    pub(super) fn selection(&self, client: ClientId) -> Option<ChannelId> {
        let view = self.clients.get(client)?.view.as_ref()?;
        self.listed(view).1.map(|channel| channel.id)
    }

    fn snapshot(&self, view: &View) -> Snapshot {
        let (listed, selected) = self.listed(view);
        let current = self.current(selected.map(|channel| channel.id));
        let reference = self.reference(current.as_ref());
        let first = view.first.min(listed.len().saturating_sub(view.count));
        let mut alerts: Vec<_> = self.monitoring.raised.values().collect();
        alerts.sort_by_key(|event| Reverse(event.time));
        Snapshot {
            totals: self.totals(),
            order: listed.iter().map(|channel| channel.id).collect(),
            first,
            channels: listed[first..]
                .iter()
                .take(view.count)
                .map(|channel| self.row(channel, &reference))
                .collect(),
            selected: selected.map(|channel| self.detail(channel, &reference)),
            playback: self.playback(),
            jump_target: self
                .next_jump(current.as_ref())
                .map(|(candidate, _)| candidate.channel),
            current: current.and_then(|place| self.current_song(place)),
            alerts: alerts
                .into_iter()
                .take(MOST_ALERTS)
                .filter_map(active_alert)
                .collect(),
            problems: self.problems.values().cloned().collect(),
            job: None,
            trails: if view.trails {
                self.trails(reference.playing, view.selected)
            } else {
                Vec::new()
            },
        }
    }

    fn reference(&self, current: Option<&Place>) -> Reference {
        let playhead = self.listening.player.status().channel;
        Reference {
            sound: current.and_then(Place::sound).or(self.listening.last_sound),
            playing: playhead
                .and_then(|playhead| self.roster.owner_of(&playhead.buffer))
                .map(|channel| channel.id),
        }
    }

    /// The view's channels in its order, and the selected one.
    fn listed(&self, view: &View) -> (Vec<&Channel>, Option<&Channel>) {
        let mut listed = self.filtered(view);
        self.sort(&mut listed, view);
        let selected = listed
            .iter()
            .find(|channel| Some(channel.id) == view.selected);
        let selected = selected.or(listed.first()).copied();
        (listed, selected)
    }

    fn filtered(&self, view: &View) -> Vec<&Channel> {
        let words = Words::new(&view.filter);
        let passes = |channel: &&Channel| {
            let heard = channel.heard();
            let report = heard.as_ref().map(|heard| &heard.report);
            let title = report
                .and_then(|report| report.on.as_ref()?.title.as_deref())
                .unwrap_or_default();
            let announced = report
                .and_then(|report| report.announced.as_deref())
                .unwrap_or_default();
            words.are_in([channel.name(), title, announced])
        };
        self.roster
            .channels
            .iter()
            .filter(|channel| words.is_empty() || passes(channel))
            .collect()
    }

    fn sort(&self, channels: &mut [&Channel], view: &View) {
        match view.order {
            ChannelOrder::Added => {}
            ChannelOrder::Name => {
                channels.sort_by_cached_key(|channel| channel.name().to_lowercase())
            }
            // In whole percent, as shown, so that near-equals do not keep swapping places.
            ChannelOrder::Likeness => {
                let sound = self.reference(self.current(view.selected).as_ref()).sound;
                let percent =
                    |channel| Some((self.likeness(channel, sound.as_ref())? * 100.0).round() as u8);
                channels.sort_by_cached_key(|channel| Reverse(percent(channel)));
            }
            ChannelOrder::State => channels.sort_by_cached_key(|channel| match channel.state {
                _ if self.alerts_of(channel).next().is_some() => 0,
                ChannelState::Offline => 1,
                ChannelState::Connecting => 2,
                ChannelState::Live => 3,
                ChannelState::Paused => 4,
            }),
        }
    }

    fn alerts_of(&self, channel: &Channel) -> impl Iterator<Item = Alert> {
        let id = Some(channel.id);
        self.monitoring
            .raised
            .range((id, Alert::DeadAir)..=(id, Alert::Watch))
            .map(|((_, alert), _)| *alert)
    }

    fn totals(&self) -> Totals {
        let channels = &self.roster.channels;
        let count = |state| {
            channels
                .iter()
                .filter(|channel| channel.state == state)
                .count()
        };
        Totals {
            channels: channels.len(),
            live: count(ChannelState::Live),
            offline: count(ChannelState::Offline),
            paused: count(ChannelState::Paused),
            alerts: self.monitoring.raised.len(),
            songs: self.store.library.song_count(),
            bits_per_second: channels.iter().map(Channel::bits_per_second).sum(),
            bytes: self.roster.bytes(),
        }
    }

    fn row(&self, channel: &Channel, reference: &Reference) -> ChannelRow {
        let heard = channel.heard();
        let report = heard.as_ref().map(|heard| &heard.report);
        let on = report.and_then(|report| report.on.as_ref());
        let feed = channel.feed.as_ref();
        ChannelRow {
            id: channel.id,
            name: channel.name().to_owned(),
            state: channel.state,
            error: channel.error.clone(),
            input: !channel.entry.is_stream(),
            playing: reference.playing == Some(channel.id),
            kind: on.map(|on| on.kind),
            song: on.and_then(|on| on.song),
            title: on.and_then(|on| on.title.clone()),
            announced: report.and_then(|report| report.announced.clone()),
            cluster: on.and_then(|on| on.cluster),
            rating: self.store.rating(on.and_then(|on| on.song)),
            plays: on.map_or(0, |on| on.plays),
            seconds: on.map_or(0.0, |on| (on.end - on.start).seconds()),
            level_db: report
                .map(|report| report.level_db)
                .filter(|level| level.is_finite()),
            likeness: self.likeness(channel, reference.sound.as_ref()),
            votes: report
                .map(|report| report.votes.clone())
                .unwrap_or_default(),
            relay_of: report.and_then(|report| report.relay_of.clone()),
            alerts: self.alerts_of(channel).collect(),
            audio_seconds: feed.map_or(0.0, |feed| feed.heard().now.seconds()),
            buffered_seconds: feed.map_or(0.0, |feed| feed.buffer.seconds()),
            lag_seconds: feed.map_or(0.0, |feed| feed.lag().as_secs_f64()),
            bytes: channel.traffic.bytes(),
            bits_per_second: channel.bits_per_second(),
            reconnects: channel.connections.saturating_sub(1),
        }
    }

    fn detail(&self, channel: &Channel, reference: &Reference) -> ChannelDetail {
        let row = self.row(channel, reference);
        let feed = channel.feed.as_ref();
        let buffered = feed.map(|feed| feed.buffer.range()).unwrap_or_default();
        let mut clusters = HashMap::new();
        let mut cast = |song: SongId| {
            CastVote(
                song,
                *clusters
                    .entry(song)
                    .or_insert_with(|| self.store.library.song(song).and_then(|row| row.cluster)),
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

    fn playback(&self) -> Playback {
        let (listening, status) = (&self.listening, self.listening.player.status());
        let playhead = status.channel.and_then(|playhead| {
            let channel = self.roster.owner_of(&playhead.buffer)?;
            Some(Playhead {
                channel: channel.id,
                name: channel.name().to_owned(),
                at: playhead.position,
                seconds_behind: playhead.behind_seconds,
            })
        });
        Playback {
            playhead,
            clip: status.clip.as_ref().map(|_| listening.clip_title.clone()),
            clip_seconds: status.clip.map_or(0.0, |clip| clip.position_seconds),
            paused: status.paused,
            muted: status.muted,
            volume: status.volume,
            follow: listening.following,
            output: match (&listening.output, status.device_problem) {
                (OutputChoice::None, _) => Output::ListenOnly,
                (_, Some(problem)) => Output::Unavailable(problem),
                (_, None) => Output::Device,
            },
            listeners: self.clients.listeners(),
        }
    }

    fn current_song(&self, place: Place) -> Option<CurrentSong> {
        let segment = place.segment?;
        Some(CurrentSong {
            channel: place.channel.name().to_owned(),
            kind: segment.kind,
            song: segment.song,
            title: segment.title,
            cluster: segment.cluster,
            rating: self.store.rating(segment.song),
            seconds: (place.at - segment.start).seconds(),
        })
    }

    fn trails(&self, playing: Option<ChannelId>, selected: Option<ChannelId>) -> Vec<Trail> {
        let mut channels: Vec<_> = self
            .roster
            .channels
            .iter()
            .filter(|channel| !channel.trail.is_empty())
            .collect();
        channels.sort_by_key(|channel| ![playing, selected].contains(&Some(channel.id)));
        let trail = |channel: &Channel| Trail {
            channel: channel.id,
            name: channel.name().to_owned(),
            cluster: channel.on().and_then(|on| on.cluster),
            places: channel.trail.iter().copied().collect(),
        };
        channels.into_iter().take(MOST_TRAILS).map(trail).collect()
    }
}

fn active_alert(event: &Event) -> Option<ActiveAlert> {
    Some(ActiveAlert {
        alert: event.alert?,
        channel: event.channel.clone(),
        since: event.time,
        message: event.message.clone(),
    })
}
