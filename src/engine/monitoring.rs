//! Turns what links, workers and the library report into events, alerts and problems.

use super::Engine;
use super::alerts::{Alerts, Change, Key, Reading, Thresholds, Wanted};
use super::channel::{Channel, Notice};
use crate::channel::ChannelEvent;
use crate::config::{Origin, Stations};
use crate::model::Rating;
use crate::protocol::{Alert, ChannelId, ChannelState, Event, EventKind};
use crate::text::Words;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

/// Rounds are half a second apart. A longer step on either clock is a suspend or a new time.
const LONGEST_STEP_SECONDS: f64 = 10.0;
/// Audio that waits longer than this means that the machine cannot keep up.
const TOO_MUCH_LAG: Duration = Duration::from_secs(10);
const DISK_CHECK_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Problem {
    Saving,
    Lag,
    StationsFile,
}

impl Problem {
    fn recovery(self) -> &'static str {
        match self {
            Self::Saving => "the library is being saved again",
            Self::Lag => "the analysis has caught up",
            Self::StationsFile => "the stations file is in order again",
        }
    }
}

/// A file's time of change and its length.
type Stamp = Option<(SystemTime, u64)>;

pub(super) struct Monitoring {
    alerts: Alerts,
    /// The event that raised each alert in force.
    pub raised: BTreeMap<Key, Event>,
    pub problems: BTreeMap<Problem, String>,
    last_round: (Instant, Timestamp),
    last_disk_check: Instant,
    stations_loaded: Stamp,
    stations_seen: Stamp,
}

impl Default for Monitoring {
    fn default() -> Self {
        Self {
            alerts: Alerts::default(),
            raised: BTreeMap::new(),
            problems: BTreeMap::new(),
            last_round: (Instant::now(), Timestamp::now()),
            last_disk_check: Instant::now(),
            stations_loaded: None,
            stations_seen: None,
        }
    }
}

impl Engine {
    pub(super) fn take_notice(&mut self, id: ChannelId, notice: Notice) {
        let Some(channel) = self.roster.get_mut(id) else {
            return;
        };
        let (kind, message) = match notice {
            Notice::Heard(event) => return self.take_heard(id, *event),
            // It was sent before the channel was paused.
            _ if channel.link.is_none() => return,
            Notice::Format(format) => return channel.format = Some(format),
            Notice::Device(input) => {
                return channel.monitors_us = input.hears(&self.listening.output);
            }
            Notice::Up => {
                (channel.state, channel.error) = (ChannelState::Live, None);
                channel.connections += 1;
                (EventKind::Connected, "live".to_owned())
            }
            Notice::Down(error) => {
                channel.error = Some(error.clone());
                if std::mem::replace(&mut channel.state, ChannelState::Offline)
                    == ChannelState::Offline
                {
                    return;
                }
                (EventKind::Disconnected, error)
            }
        };
        let event = Event::now(kind, Some(channel.name()), message);
        self.emit(event);
    }

    fn take_heard(&mut self, id: ChannelId, event: ChannelEvent) {
        let Some(channel) = self.roster.get_mut(id) else {
            return;
        };
        match event {
            ChannelEvent::SongStarted { song, title } => {
                channel.liked_song =
                    (self.store.rating(Some(song)) == Some(Rating::Liked)).then_some(song);
                let message = title.clone().unwrap_or_else(|| format!("song {song}"));
                let event = Event::now(EventKind::Song, Some(channel.name()), message);
                self.emit(Event {
                    song: Some(song),
                    title,
                    ..event
                });
            }
            ChannelEvent::Closed { segment, hook, .. } => self.keep_audio(id, segment, hook),
        }
    }

    pub(super) fn monitor(&mut self) {
        let now = (Instant::now(), Timestamp::now());
        let before = std::mem::replace(&mut self.monitoring.last_round, now);
        let seconds = (now.0 - before.0).as_secs_f64();
        if seconds.max(now.1.duration_since(before.1).as_secs_f64().abs()) > LONGEST_STEP_SECONDS {
            self.monitoring.alerts.forgive();
        } else {
            let active = self
                .roster
                .channels
                .iter()
                .filter(|channel| channel.state != ChannelState::Paused);
            let readings: Vec<_> = active.map(|channel| self.reading(channel)).collect();
            for change in self.monitoring.alerts.observe(seconds, &readings) {
                self.announce(change);
            }
            self.check_lag();
        }
        let unsaved = self.store.library.save_error();
        self.set_problem(
            Problem::Saving,
            unsaved.map(|cause| format!("cannot save the library, and will keep trying: {cause}")),
        );
        if now.0 - self.monitoring.last_disk_check > DISK_CHECK_EVERY {
            self.monitoring.last_disk_check = now.0;
            let shelf = self.store.shelf.clone();
            self.chores.add(move || {
                shelf.yield_to_disk();
                Ok(())
            });
        }
    }

    fn check_lag(&mut self) {
        let feeds = self
            .roster
            .channels
            .iter()
            .filter_map(|channel| channel.feed.as_ref());
        let lagging = self.monitoring.problems.contains_key(&Problem::Lag);
        let limit = if lagging {
            TOO_MUCH_LAG / 4
        } else {
            TOO_MUCH_LAG
        };
        let behind = feeds.map(|feed| feed.lag()).any(|lag| lag > limit);
        let message = || {
            "this machine cannot keep up, so streams may drop and leave gaps; pause some stations"
                .to_owned()
        };
        self.set_problem(Problem::Lag, behind.then(message));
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

    fn set_problem(&mut self, problem: Problem, message: Option<String>) {
        let problems = &mut self.monitoring.problems;
        let event = match message {
            Some(message) => problems
                .insert(problem, message.clone())
                .is_none()
                .then(|| Event::now(EventKind::Problem, None, message)),
            None => problems
                .remove(&problem)
                .map(|_| Event::now(EventKind::Recovered, None, problem.recovery())),
        };
        event.into_iter().for_each(|event| self.emit(event));
    }

    pub(super) fn reload_stations(&mut self) -> Result<()> {
        self.monitoring.stations_loaded = self.stations_stamp();
        self.roster.become_like(Stations::load(&self.home)?);
        self.set_problem(Problem::StationsFile, None);
        Ok(())
    }

    /// Takes up an edit by hand once the file has stood still for a round, so as never to read
    /// one that is half written.
    pub(super) fn watch_stations_file(&mut self) {
        let stamp = self.stations_stamp();
        let settled = std::mem::replace(&mut self.monitoring.stations_seen, stamp) == stamp;
        if settled
            && stamp != self.monitoring.stations_loaded
            && let Err(error) = self.reload_stations()
        {
            self.set_problem(Problem::StationsFile, Some(format!("{error:#}")));
        }
    }

    fn stations_stamp(&self) -> Stamp {
        let file = std::fs::metadata(self.home.stations()).ok()?;
        Some((file.modified().ok()?, file.len()))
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
            .unwrap_or_else(|| "no answer".into()),
        Alert::Network => "no station can be reached; check this machine's network".into(),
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
