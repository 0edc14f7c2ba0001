//! Watches the channels for the user.
//!
//! Twice a second [`Monitoring`] takes a reading of each channel. [`Alerts`] decides from the
//! readings alone what is raised and what is cleared, and `Monitoring` words that as events.
//! Faults in the sound are judged on the workers, by audio time, and only reported here.
//! [`Problems`] does the like for the engine itself.

mod alerts;
mod problems;
mod sound;

pub(super) use problems::{Problem, Problems};

use super::Store;
use super::channels::{Airing, Channel, Channels};
use crate::config::{AlertSettings, Origin};
use crate::library::Library;
use crate::meter::Fault;
use crate::model::{Kind, SongId, Ticks};
use crate::protocol::{Alert, ChannelId, Event, EventKind};
use crate::text::Words;
use alerts::{Alerts, Change, Key, RECOVERY_SECONDS, Reading, Wanted};
use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;
use std::time::Instant;

/// Rounds are half a second apart. A longer step on either clock is a suspend or a new time.
const LONGEST_STEP_SECONDS: f64 = 10.0;
const NO_NETWORK: &str =
    "no station can be reached; check this machine's network, and their server if they share one";

pub(super) struct Monitoring {
    settings: AlertSettings,
    library: Library,
    alerts: Alerts,
    /// The event that raised each alert in force.
    raised: BTreeMap<Key, Event>,
    last_round: (Instant, Timestamp),
}

impl Monitoring {
    pub fn new(settings: &AlertSettings, store: &Store) -> Self {
        Self {
            settings: settings.clone(),
            library: store.library.clone(),
            alerts: Alerts::default(),
            raised: BTreeMap::new(),
            last_round: (Instant::now(), Timestamp::now()),
        }
    }

    /// The events that raised the alerts in force.
    pub fn raised(&self) -> impl ExactSizeIterator<Item = &Event> {
        self.raised.values()
    }

    pub fn alerts_of(&self, channel: ChannelId) -> impl Iterator<Item = Alert> {
        let from_first = self.raised.range((Some(channel), Alert::DeadAir)..);
        let own = from_first.take_while(move |((id, _), _)| *id == Some(channel));
        own.map(|((_, alert), _)| *alert)
    }

    /// The channel of the latest `watch` alert.
    pub fn latest_watched(&self) -> Result<ChannelId> {
        let raised = self.raised.iter();
        raised
            .filter(|((_, alert), _)| *alert == Alert::Watch)
            .max_by_key(|(_, event)| event.time)
            .and_then(|((channel, _), _)| *channel)
            .context("no liked or watched song is on just now")
    }

    pub fn round(&mut self, channels: &Channels) -> Vec<Event> {
        let now = (Instant::now(), Timestamp::now());
        let before = std::mem::replace(&mut self.last_round, now);
        let seconds = (now.0 - before.0).as_secs_f64();
        if seconds.max(now.1.duration_since(before.1).as_secs_f64().abs()) > LONGEST_STEP_SECONDS {
            self.alerts.allow_reconnects();
            return Vec::new();
        }
        self.observe(seconds, channels)
    }

    /// `seconds` have passed since the last time.
    pub fn observe(&mut self, seconds: f64, channels: &Channels) -> Vec<Event> {
        let readings: Vec<_> = channels
            .iter()
            .filter(|channel| channel.state.is_monitored())
            .map(|channel| self.reading(channel))
            .collect();
        let changes = self.alerts.observe(seconds, &readings).into_iter();
        changes
            .filter_map(|change| self.event_of(change, channels))
            .collect()
    }

    fn reading(&self, channel: &Channel) -> Reading {
        let (settings, entry, heard) = (&self.settings, &channel.entry, channel.heard());
        let report = heard.as_ref().map(|heard| &heard.report);
        // A machine that plays one sound on repeat is not at fault unless the user says so.
        let on_air = entry.origin != Origin::Input(None);
        Reading {
            channel: channel.id,
            state: channel.state,
            is_stream: entry.is_stream(),
            faults: sound::faults(channel),
            looping: entry.alerts.loops.unwrap_or(settings.loops && on_air)
                && report.is_some_and(|report| report.looping),
            wanted: self.wanted(channel),
            offline_seconds: entry
                .alerts
                .offline_seconds
                .unwrap_or(settings.offline_seconds),
        }
    }

    /// Why the user wants to know of what is on, the surest reason first.
    fn wanted(&self, channel: &Channel) -> Vec<Wanted> {
        let Some(heard) = channel.heard().filter(|_| !channel.monitors_us) else {
            return Vec::new();
        };
        let (settings, on) = (&self.settings, heard.report.on.as_ref());
        let liked = channel
            .liked_song
            .filter(|_| settings.watch_liked)
            .map(|song| self.library.songs.resolve(song))
            .filter(|&song| on.and_then(|on| on.song) == Some(song));
        let own = &channel.entry.alerts;
        let learned = on.and_then(|on| {
            let is_watched = match on.kind {
                Kind::Spot => own
                    .watch_learned_spots
                    .unwrap_or(settings.watch_learned_spots),
                _ => own
                    .watch_learned_songs
                    .unwrap_or(settings.watch_learned_songs),
            };
            let row = self.library.songs.get(on.song.filter(|_| is_watched)?)?;
            row.path.is_some().then_some(row.song)
        });
        let is_watched = |title: &&String| {
            let mut lists = own
                .watch
                .as_ref()
                .unwrap_or(&settings.watch)
                .iter()
                .map(|words| Words::new(words));
            lists.any(|words| !words.is_empty() && words.are_in([title.as_str()]))
        };
        let titles = [
            heard.report.announced.as_ref(),
            on.and_then(|on| on.title.as_ref()),
        ];
        let watched = titles.into_iter().flatten().filter(is_watched).cloned();
        liked
            .or(learned)
            .map(Wanted::Song)
            .into_iter()
            .chain(watched.map(Wanted::Title))
            .collect()
    }

    /// The song and the title that a `watch` alert is about.
    fn wanted_song(&self, channel: &Channel) -> Option<(Option<SongId>, Option<String>)> {
        let report = &channel.heard()?.report;
        let (song, own_title) = report
            .on
            .as_ref()
            .map(|on| (on.song, on.title.clone()))
            .unwrap_or_default();
        Some(match self.wanted(channel).into_iter().next()? {
            Wanted::Song(_) => (song, own_title.or_else(|| report.announced.clone())),
            // A title comes before its cut is found, while the last song still seems to be on.
            Wanted::Title(title) => (
                song.filter(|_| own_title.as_ref() == Some(&title)),
                Some(title),
            ),
        })
    }

    fn describe(&self, alert: Alert, channel: Option<&Channel>) -> Event {
        let watched = channel.filter(|_| alert == Alert::Watch);
        let (song, title) = watched
            .and_then(|channel| self.wanted_song(channel))
            .unwrap_or_default();
        let fault = channel.and_then(|channel| Some((channel, fault_of(channel, alert)?)));
        let message = match alert {
            Alert::Offline => channel
                .and_then(|channel| channel.error.clone())
                .unwrap_or_else(|| "no steady connection".into()),
            Alert::Network => NO_NETWORK.into(),
            Alert::Loop => "the same short audio is repeating".into(),
            Alert::Watch => format!(
                "{} is on",
                title.as_deref().unwrap_or("a song that you like")
            ),
            _ => fault.map_or_else(String::new, |(channel, fault)| {
                sound::message(alert, fault, channel)
            }),
        };
        let since = match (alert, fault) {
            (_, Some((channel, fault))) => Some(time_of(channel, fault.start, fault.seconds())),
            (Alert::Offline | Alert::Network, _) => Some(ago(self
                .alerts
                .down_seconds(channel.map(|channel| channel.id)))),
            // A title comes before its song is known to have begun.
            (Alert::Watch, _) if song.is_some() => {
                channel.and_then(|channel| channel.on()?.started)
            }
            _ => None,
        };
        Event {
            alert: Some(alert),
            since: since.or(Some(Timestamp::now())),
            song,
            title,
            ..Event::now(EventKind::Alert, channel.map(Channel::name), message)
        }
    }

    fn event_of(&mut self, change: Change, channels: &Channels) -> Option<Event> {
        let channel = |id: Option<ChannelId>| channels.get(id?);
        match change {
            Change::Raised(key @ (id, alert)) => {
                let event = self.describe(alert, channel(id));
                self.raised.insert(key, event.clone());
                Some(event)
            }
            Change::Cleared(key @ (id, _)) => {
                let (raised, time) = (self.raised.remove(&key)?, Timestamp::now());
                let seconds = (length(&raised, channel(id)) * 10.0).round() / 10.0;
                let lasted = SignedDuration::from_secs(seconds.round() as i64);
                let renamed = channel(id).map(|channel| channel.name().to_owned());
                Some(Event {
                    event: EventKind::Clear,
                    time,
                    seconds: Some(seconds),
                    message: format!("over after {lasted:#}"),
                    channel: renamed.or(raised.channel),
                    ..raised
                })
            }
        }
    }
}

fn fault_of(channel: &Channel, alert: Alert) -> Option<Fault> {
    let mut faults = sound::faults(channel).into_iter();
    faults.find_map(|(kind, fault)| (kind == alert).then_some(fault))
}

/// When the audio at a place aired, which was at least `seconds` ago.
fn time_of(channel: &Channel, at: Ticks, seconds: f64) -> Timestamp {
    let feed = channel.feed.as_ref();
    let time = feed.and_then(|feed| feed.instruments.timetable.lock().time_of(at));
    time.unwrap_or_else(|| ago(seconds))
}

fn ago(seconds: f64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_secs_f64(seconds)
}

/// How long the cause of an alert lasted, now that it is over.
fn length(raised: &Event, channel: Option<&Channel>) -> f64 {
    let since = raised.since.unwrap_or(raised.time);
    let measured = channel.zip(raised.alert).and_then(|(channel, alert)| {
        if alert != Alert::Watch {
            return Some(
                fault_of(channel, alert)
                    .filter(|fault| fault.is_over)?
                    .seconds(),
            );
        }
        let segment = Airing::starting(channel, since)?.segment;
        (raised.song.is_some() && segment.song == raised.song)
            .then(|| (segment.end - segment.start).seconds())
    });
    let by_the_clock = Timestamp::now().duration_since(since).as_secs_f64() - RECOVERY_SECONDS;
    measured.unwrap_or(by_the_clock.max(0.0))
}
