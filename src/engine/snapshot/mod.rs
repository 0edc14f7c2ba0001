//! Builds what one client shows, from a look at every part. Only its visible rows are made in full.

mod rows;

use super::channels::{Channel, Channels, rating};
use super::fits::Fits;
use super::listening::{Listening, Place};
use super::monitoring::{Monitoring, Problems};
use crate::library::Library;
use crate::protocol::*;
use crate::sound::OutputChoice;
use crate::text::Words;
use rows::Rows;
use std::cmp::Reverse;

const MOST_ALERTS: usize = 20;
/// More would hide the map.
const MOST_TRAILS: usize = 24;

/// The parts, to be read and not changed.
pub(super) struct Overview<'a> {
    pub channels: &'a Channels,
    pub listening: &'a Listening,
    pub monitoring: &'a Monitoring,
    pub problems: &'a Problems,
    pub fits: &'a Fits,
    pub library: &'a Library,
    /// How many `listen` commands are connected.
    pub listeners: usize,
    pub data: Option<DataUse>,
}

impl Overview<'_> {
    pub fn status(&self) -> Vec<ChannelRow> {
        let rows = self.rows(self.current(None).as_ref());
        let channels = self.channels.iter();
        channels.map(|channel| rows.row(channel)).collect()
    }

    pub fn now_playing(&self) -> NowPlaying {
        let playhead = self.listening.tuner.playhead(self.channels);
        NowPlaying {
            playback: self.playback(),
            song: playhead.and_then(|place| self.current_song(place)),
        }
    }

    /// The row that a view has selected.
    pub fn selection(&self, view: &View) -> Option<ChannelId> {
        self.listed(view).1.map(|channel| channel.id)
    }

    pub fn snapshot(&self, view: &View, job: Option<Job>) -> Snapshot {
        let (listed, selected) = self.listed(view);
        let current = self.current(selected.map(|channel| channel.id));
        let rows = self.rows(current.as_ref());
        let first = view.first.min(listed.len().saturating_sub(view.count));
        let mut alerts: Vec<_> = self.monitoring.raised().collect();
        alerts.sort_by_key(|event| Reverse(event.time));
        Snapshot {
            totals: self.totals(),
            order: listed.iter().map(|channel| channel.id).collect(),
            first,
            channels: listed[first..]
                .iter()
                .take(view.count)
                .map(|channel| rows.row(channel))
                .collect(),
            fits: match view.order {
                ChannelOrder::Fit => {
                    let shown = listed[first..].iter().take(view.count);
                    shown.map(|channel| self.fits.of(channel)).collect()
                }
                _ => Vec::new(),
            },
            selected: selected.map(|channel| rows.detail(channel)),
            playback: self.playback(),
            jump_target: self.listening.jump_target(current.as_ref(), self.channels),
            current: current.and_then(|place| self.current_song(place)),
            alerts: alerts
                .into_iter()
                .take(MOST_ALERTS)
                .filter_map(active_alert)
                .collect(),
            problems: self.problems.lines(),
            job,
            trails: if view.trails {
                self.trails(rows.playing, view.selected)
            } else {
                Vec::new()
            },
        }
    }

    fn current(&self, selected: Option<ChannelId>) -> Option<Place<'_>> {
        self.listening.tuner.current(selected, self.channels)
    }

    fn rows(&self, current: Option<&Place>) -> Rows<'_> {
        let tuner = &self.listening.tuner;
        Rows {
            library: self.library,
            monitoring: self.monitoring,
            sound: tuner.sound_to_match(current),
            playing: tuner.playing(self.channels).map(|channel| channel.id),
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
        self.channels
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
                let sound = self.rows(self.current(view.selected).as_ref()).sound;
                let percent = |channel: &Channel| {
                    Some((channel.likeness(sound.as_ref(), self.library)? * 100.0).round() as u8)
                };
                channels.sort_by_cached_key(|channel| Reverse(percent(channel)));
            }
            ChannelOrder::Fit => {
                self.fits.keep_fresh(self.channels, self.library);
                let percent = |channel: &Channel| Some((self.fits.of(channel)? * 100.0) as u8);
                channels.sort_by_cached_key(|channel| Reverse(percent(channel)));
            }
            ChannelOrder::State => channels.sort_by_cached_key(|channel| match channel.state {
                _ if self.monitoring.alerts_of(channel.id).next().is_some() => 0,
                ChannelState::Offline => 1,
                ChannelState::Connecting => 2,
                ChannelState::Live => 3,
                ChannelState::Resting => 4,
                ChannelState::Paused => 5,
            }),
        }
    }

    pub fn totals(&self) -> Totals {
        let channels = self.channels;
        let count = |state| {
            channels
                .iter()
                .filter(|channel| channel.state == state)
                .count()
        };
        Totals {
            channels: channels.iter().len(),
            live: count(ChannelState::Live),
            offline: count(ChannelState::Offline),
            paused: count(ChannelState::Paused),
            resting: count(ChannelState::Resting),
            data: self.data,
            alerts: self.monitoring.raised().len(),
            songs: self.library.songs.count(),
            bits_per_second: channels.iter().map(Channel::bits_per_second).sum(),
            bytes: self.channels.bytes(),
        }
    }

    fn playback(&self) -> Playback {
        let (tuner, status) = (&self.listening.tuner, self.listening.tuner.player.status());
        let playhead = status.channel.and_then(|playhead| {
            let channel = self.channels.owner_of(&playhead.buffer)?;
            Some(Playhead {
                channel: channel.id,
                name: channel.name().to_owned(),
                at: playhead.position,
                seconds_behind: playhead.behind_seconds,
            })
        });
        Playback {
            playhead,
            clip: status.clip.as_ref().map(|_| tuner.clip_title.clone()),
            clip_seconds: status.clip.map_or(0.0, |clip| clip.position_seconds),
            paused: status.paused,
            muted: status.muted,
            volume: status.volume,
            follow: self.listening.is_following(),
            output: match (&tuner.output, status.device_problem) {
                (OutputChoice::None, _) => Output::ListenOnly,
                (_, Some(problem)) => Output::Unavailable(problem),
                (_, None) => Output::Device,
            },
            listeners: self.listeners,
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
            rating: rating(self.library, segment.song),
            seconds: (place.at - segment.start).seconds(),
        })
    }

    fn trails(&self, playing: Option<ChannelId>, selected: Option<ChannelId>) -> Vec<Trail> {
        let mut channels: Vec<_> = self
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
        since: event.since.unwrap_or(event.time),
        message: event.message.clone(),
    })
}
