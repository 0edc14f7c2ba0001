//! Reads each channel for [`Alerts`], and puts what they decide into events.

use super::Engine;
use super::alerts::{Alerts, Change, Key, Reading, Thresholds, Wanted};
use super::channel::Channel;
use crate::config::Origin;
use crate::protocol::{Alert, ChannelState, Event, EventKind};
use crate::text::Words;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;
use std::time::Instant;

/// Rounds are half a second apart. A longer step on either clock is a suspend or a new time.
const LONGEST_STEP_SECONDS: f64 = 10.0;

pub(super) struct Monitoring {
    alerts: Alerts,
    /// The event that raised each alert in force.
    pub raised: BTreeMap<Key, Event>,
    last_round: (Instant, Timestamp),
}

impl Default for Monitoring {
    fn default() -> Self {
        Self {
            alerts: Alerts::default(),
            raised: BTreeMap::new(),
            last_round: (Instant::now(), Timestamp::now()),
        }
    }
}

impl Engine {
    pub(super) fn monitor(&mut self) {
        let now = (Instant::now(), Timestamp::now());
        let before = std::mem::replace(&mut self.monitoring.last_round, now);
        let seconds = (now.0 - before.0).as_secs_f64();
        if seconds.max(now.1.duration_since(before.1).as_secs_f64().abs()) > LONGEST_STEP_SECONDS {
            self.monitoring.alerts.forgive();
        } else {
            self.update_alerts(seconds);
            self.check_lag();
        }
    }

    /// `seconds` have passed since the last time.
    pub(super) fn update_alerts(&mut self, seconds: f64) {
        let channels = self.roster.channels.iter();
        let active = channels.filter(|channel| channel.state != ChannelState::Paused);
        let readings: Vec<_> = active.map(|channel| self.reading(channel)).collect();
        for change in self.monitoring.alerts.observe(seconds, &readings) {
            self.announce(change);
        }
    }

    fn reading(&self, channel: &Channel) -> Reading {
        let (settings, entry, heard) = (&self.settings.alerts, &channel.entry, channel.heard());
        let report = heard.as_ref().map(|heard| &heard.report);
        let on = report.and_then(|report| report.on.as_ref());
        let liked = channel
            .liked_song
            .filter(|_| settings.watch_liked)
            .map(|song| self.store.library.resolve(song));
        let liked = liked.filter(|&song| on.and_then(|on| on.song) == Some(song));
        let titles = [
            report.and_then(|report| report.announced.as_ref()),
            on.and_then(|on| on.title.as_ref()),
        ];
        let lists = settings.watch.iter().map(|words| Words::new(words));
        let lists: Vec<_> = lists.filter(|words| !words.is_empty()).collect();
        let watched = titles
            .into_iter()
            .flatten()
            .filter(|title| lists.iter().any(|words| words.are_in([title.as_str()])));
        let wanted = watched
            .cloned()
            .map(Wanted::Title)
            .chain(liked.map(Wanted::Liked));
        // A machine that plays nothing, or one sound on repeat, is not at fault unless the user says so.
        let on_air = entry.origin != Origin::Input(None);
        Reading {
            channel: channel.id,
            state: channel.state,
            is_stream: entry.is_stream(),
            silent_seconds: report.map_or(0.0, |report| report.silent_seconds),
            looping: entry.loops.unwrap_or(settings.loops && on_air)
                && report.is_some_and(|report| report.looping),
            wanted: if channel.monitors_us {
                Vec::new()
            } else {
                wanted.collect()
            },
            thresholds: Thresholds {
                dead_air_seconds: entry.dead_air_seconds.unwrap_or(if on_air {
                    settings.dead_air_seconds
                } else {
                    0
                }),
                offline_seconds: entry.offline_seconds.unwrap_or(settings.offline_seconds),
            },
        }
    }

    fn announce(&mut self, change: Change) {
        match change {
            Change::Raised(key @ (id, alert)) => {
                let event = describe(alert, id.and_then(|id| self.roster.get(id)));
                self.monitoring.raised.insert(key, event.clone());
                self.emit(event);
            }
            Change::Cleared(key @ (id, _)) => {
                let Some(raised) = self.monitoring.raised.remove(&key) else {
                    return;
                };
                let time = Timestamp::now();
                let lasted =
                    SignedDuration::from_secs(time.duration_since(raised.time).as_secs().max(0));
                let message = format!("over after {lasted:#}");
                let renamed = id
                    .and_then(|id| self.roster.get(id))
                    .map(|channel| channel.name().to_owned());
                self.emit(Event {
                    event: EventKind::Clear,
                    time,
                    message,
                    channel: renamed.or(raised.channel),
                    ..raised
                });
            }
        }
    }
}

fn describe(alert: Alert, channel: Option<&Channel>) -> Event {
    let heard = channel.and_then(Channel::heard);
    let report = heard.as_ref().map(|heard| &heard.report);
    let on = report
        .and_then(|report| report.on.as_ref())
        .filter(|_| alert == Alert::Watch);
    let announced = report.and_then(|report| report.announced.clone());
    let own_title = on.and_then(|on| on.title.clone());
    let liked = channel.is_some_and(|channel| channel.liked_song.is_some());
    let title = if liked {
        own_title.or(announced)
    } else {
        announced.or(own_title)
    };
    let message = match alert {
        Alert::DeadAir => format!(
            "silent for {:.0} s",
            report.map_or(0.0, |report| report.silent_seconds)
        ),
        Alert::Offline => channel
            .and_then(|channel| channel.error.clone())
            .unwrap_or_else(|| "no steady connection".into()),
        Alert::Network => "no station can be reached; check this machine's network, and their server if they share one".into(),
        Alert::Loop => "the same short audio is repeating".into(),
        Alert::Watch => format!(
            "{} is on",
            title.as_deref().unwrap_or("a song that you like")
        ),
    };
    Event {
        alert: Some(alert),
        song: on.and_then(|on| on.song),
        title: title.filter(|_| alert == Alert::Watch),
        ..Event::now(EventKind::Alert, channel.map(Channel::name), message)
    }
}
