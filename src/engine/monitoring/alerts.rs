//! When an alert is raised and when it is cleared: once each, however a fault flickers.

use crate::meter::Fault;
use crate::model::{SongId, Ticks};
use crate::protocol::{Alert, ChannelId, ChannelState};
use std::collections::{BTreeMap, HashMap, HashSet};

/// A fault must be gone this long to be over.
pub(super) const RECOVERY_SECONDS: f64 = 3.0;
/// A song's title and its recognition come within this long of each other.
const SAME_SONG_SECONDS: f64 = 40.0;

/// After a suspend or a long failure of the network, a station may rest this long between tries.
const GRACE_SECONDS: f64 = 60.0;

/// Why the user wants to know of what is on.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Wanted {
    Song(SongId),
    Title(String),
}

/// One channel, now.
#[derive(Clone)]
pub(super) struct Reading {
    pub channel: ChannelId,
    pub state: ChannelState,
    pub is_stream: bool,
    /// The latest fault of each kind that is judged by audio time, over or not.
    pub faults: Vec<(Alert, Fault)>,
    pub looping: bool,
    pub wanted: Vec<Wanted>,
    /// Zero turns the alert off.
    pub offline_seconds: u32,
}

/// An alert, and its channel unless it concerns them all.
pub(super) type Key = (Option<ChannelId>, Alert);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    Raised(Key),
    Cleared(Key),
}

/// How a channel's connection has fared of late.
#[derive(Default)]
struct Uptime {
    /// Time offline less time live, so that a station that keeps dropping out adds up to an outage.
    missed_seconds: f64,
    /// Without a break, up to now.
    live_seconds: f64,
    /// Since it was last steady.
    down_seconds: f64,
}

impl Uptime {
    fn is_steady(&self) -> bool {
        self.live_seconds >= RECOVERY_SECONDS
    }
}

#[derive(Default)]
pub(super) struct Alerts {
    /// Each with the seconds for which its cause has been gone.
    raised: BTreeMap<Key, f64>,
    links: HashMap<ChannelId, Uptime>,
    /// What each `watch` alert stands for, and for how many seconds it has.
    watched: HashMap<ChannelId, (Vec<Wanted>, f64)>,
    /// The start of the latest fault that each alert has stood for.
    faults: HashMap<Key, Ticks>,
    grace_seconds: f64,
    changes: Vec<Change>,
}

const NETWORK: Key = (None, Alert::Network);
const AUDIO_ALERTS: [Alert; 6] = [
    Alert::DeadAir,
    Alert::OneSide,
    Alert::Phase,
    Alert::Clipping,
    Alert::LowLevel,
    Alert::Mismatch,
];

impl Alerts {
    /// Gives every station time to reconnect, when it was this machine that had been away.
    pub fn allow_reconnects(&mut self) {
        for link in self.links.values_mut() {
            link.missed_seconds = 0.0;
        }
        self.grace_seconds = GRACE_SECONDS;
    }

    /// `readings` covers every channel that is not paused.
    pub fn observe(&mut self, seconds: f64, readings: &[Reading]) -> Vec<Change> {
        self.forget_all_but(readings);
        self.grace_seconds = (self.grace_seconds - seconds).max(0.0);
        self.observe_links(seconds, readings);
        for reading in readings {
            self.observe_wanted(seconds, reading);
            self.observe_faults(reading);
            // Offline, nothing says that a loop is over.
            if reading.state == ChannelState::Live {
                let key = (Some(reading.channel), Alert::Loop);
                self.latch(key, reading.looping, !reading.looping, seconds);
            }
        }
        std::mem::take(&mut self.changes)
    }

    /// For how long a channel, or with `None` every channel, has had no steady connection.
    pub fn down_seconds(&self, channel: Option<ChannelId>) -> f64 {
        let links = self
            .links
            .iter()
            .filter(|(id, _)| channel.is_none_or(|channel| channel == **id));
        let down = links
            .map(|(_, link)| link.down_seconds)
            .filter(|&seconds| seconds > 0.0);
        down.reduce(f64::min).unwrap_or(0.0)
    }

    /// A fault that began and ended since the last reading is still raised and cleared.
    fn observe_faults(&mut self, reading: &Reading) {
        for alert in AUDIO_ALERTS {
            let key = (Some(reading.channel), alert);
            let Some((_, fault)) = reading.faults.iter().find(|(kind, _)| *kind == alert) else {
                if self.faults.remove(&key).is_some() {
                    self.clear(key);
                }
                continue;
            };
            if self.faults.insert(key, fault.start) != Some(fault.start) {
                self.clear(key);
                self.raise(key);
            }
            if fault.is_over {
                self.clear(key);
            }
        }
    }

    fn forget_all_but(&mut self, readings: &[Reading]) {
        let present: HashSet<_> = readings.iter().map(|reading| reading.channel).collect();
        self.links.retain(|channel, _| present.contains(channel));
        self.watched.retain(|channel, _| present.contains(channel));
        self.faults
            .retain(|(channel, _), _| channel.is_some_and(|id| present.contains(&id)));
        let gone = self.raised.extract_if(.., |(channel, _), _| {
            channel.is_some_and(|id| !present.contains(&id))
        });
        self.changes
            .extend(gone.map(|(key, _)| Change::Cleared(key)));
    }

    fn observe_links(&mut self, seconds: f64, readings: &[Reading]) {
        for reading in readings {
            let link = self.links.entry(reading.channel).or_default();
            if reading.state == ChannelState::Live {
                link.live_seconds += seconds;
                link.missed_seconds = (link.missed_seconds - seconds).max(0.0);
            } else {
                link.live_seconds = 0.0;
                if self.grace_seconds == 0.0 {
                    link.missed_seconds += seconds;
                }
            }
        }
        for link in self.links.values_mut() {
            link.down_seconds = if link.is_steady() {
                0.0
            } else {
                link.down_seconds + seconds
            };
        }
        let offline = |reading: &Reading| (Some(reading.channel), Alert::Offline);
        let streams = || readings.iter().filter(|reading| reading.is_stream);
        let all_down = streams().count() > 0
            && !streams().any(|stream| self.links[&stream.channel].is_steady());
        if !all_down && self.clear(NETWORK) {
            self.allow_reconnects();
        }
        // A station that had failed before says nothing about the network.
        let together = all_down
            && streams()
                .filter(|stream| !self.raised.contains_key(&offline(stream)))
                .count()
                > 1;
        for reading in readings {
            let (link, limit) = (&self.links[&reading.channel], reading.offline_seconds);
            if link.is_steady() {
                if self.clear(offline(reading)) {
                    self.links
                        .entry(reading.channel)
                        .or_default()
                        .missed_seconds = 0.0;
                }
            } else if limit > 0
                && link.missed_seconds >= limit.into()
                && !self.raised.contains_key(&offline(reading))
            {
                let blame_network =
                    reading.is_stream && (together || self.raised.contains_key(&NETWORK));
                self.raise(if blame_network {
                    NETWORK
                } else {
                    offline(reading)
                });
            }
        }
    }

    /// A song may be known by its title first and by its sound later, and is still one alert.
    fn observe_wanted(&mut self, seconds: f64, reading: &Reading) {
        let key = (Some(reading.channel), Alert::Watch);
        if !reading.wanted.is_empty() {
            let (reasons, age) = self.watched.entry(reading.channel).or_default();
            let is_another = !reasons.iter().any(|wanted| reading.wanted.contains(wanted));
            *age = if is_another { 0.0 } else { *age + seconds };
            // Later on, a new title is the next song's, come before its cut was found.
            if *age < SAME_SONG_SECONDS {
                reasons.clone_from(&reading.wanted);
            }
            if is_another {
                self.clear(key);
            }
        } else if !self.raised.contains_key(&key) {
            self.watched.remove(&reading.channel);
        }
        self.latch(
            key,
            !reading.wanted.is_empty(),
            reading.wanted.is_empty(),
            seconds,
        );
    }

    fn latch(&mut self, key: Key, present: bool, gone: bool, seconds: f64) {
        if present {
            self.raise(key);
        }
        if let Some(gone_seconds) = self.raised.get_mut(&key) {
            *gone_seconds = if gone && !present {
                *gone_seconds + seconds
            } else {
                0.0
            };
            if *gone_seconds >= RECOVERY_SECONDS {
                self.clear(key);
            }
        }
    }

    fn raise(&mut self, key: Key) {
        if self.raised.insert(key, 0.0).is_none() {
            self.changes.push(Change::Raised(key));
        }
    }

    fn clear(&mut self, key: Key) -> bool {
        let was_raised = self.raised.remove(&key).is_some();
        self.changes
            .extend(was_raised.then_some(Change::Cleared(key)));
        was_raised
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Change::{Cleared, Raised};
    use ChannelState::{Connecting, Live, Offline};

    fn reading(number: u32, state: ChannelState) -> Reading {
        Reading {
            channel: ChannelId(number),
            state,
            is_stream: true,
            faults: Vec::new(),
            looping: false,
            wanted: Vec::new(),
            offline_seconds: 30,
        }
    }

    fn key(number: u32, alert: Alert) -> Key {
        (Some(ChannelId(number)), alert)
    }

    fn hold(alerts: &mut Alerts, seconds: u32, readings: &[Reading]) -> Vec<Change> {
        (0..seconds)
            .flat_map(|_| alerts.observe(1.0, readings))
            .collect()
    }

    fn links(alerts: &mut Alerts, seconds: u32, states: &[ChannelState]) -> Vec<Change> {
        let readings: Vec<_> = (0..)
            .zip(states)
            .map(|(number, &state)| reading(number, state))
            .collect();
        hold(alerts, seconds, &readings)
    }

    #[test]
    fn a_fault_outlasts_a_reconnect_and_is_told_even_if_it_was_over_between_two_readings() {
        let (alerts, phase) = (&mut Alerts::default(), key(0, Alert::Phase));
        let mut with = |state, start, is_over| {
            let faults = vec![(Alert::Phase, fault(start, is_over))];
            hold(
                alerts,
                9,
                &[Reading {
                    faults,
                    ..reading(0, state)
                }],
            )
        };
        assert_eq!(with(Live, 1, false), [Raised(phase)]);
        assert_eq!(with(Offline, 1, false), []);
        assert_eq!(with(Live, 1, true), [Cleared(phase)]);
        assert_eq!(with(Live, 2, true), [Raised(phase), Cleared(phase)]);
    }

    fn fault(start: u64, is_over: bool) -> Fault {
        Fault {
            start: Ticks(start),
            end: Ticks(start + 1),
            is_over,
        }
    }

    #[test]
    fn one_station_down_is_offline_after_its_time() {
        let alerts = &mut Alerts::default();
        assert_eq!(links(alerts, 29, &[Connecting, Live]), []);
        assert_eq!(
            links(alerts, 99, &[Offline, Live]),
            [Raised(key(0, Alert::Offline))]
        );
        assert_eq!(
            links(alerts, 99, &[Offline, Offline]),
            [Raised(key(1, Alert::Offline))]
        );
        assert_eq!(
            links(alerts, 3, &[Live, Offline]),
            [Cleared(key(0, Alert::Offline))]
        );
    }

    #[test]
    fn a_station_that_keeps_dropping_out_is_one_offline_alert() {
        let alerts = &mut Alerts::default();
        let mut flap = |up, down| {
            let cycle = |_| {
                [
                    links(alerts, up, &[Live, Live]),
                    links(alerts, down, &[Offline, Live]),
                ]
                .concat()
            };
            (0..50).flat_map(cycle).collect::<Vec<_>>()
        };
        assert_eq!(flap(60, 20), []);
        assert_eq!(flap(1, 3), [Raised(key(0, Alert::Offline))]);
        assert_eq!(flap(60, 20), [Cleared(key(0, Alert::Offline))]);
    }

    #[test]
    fn all_stations_down_together_is_one_network_alert() {
        let alerts = &mut Alerts::default();
        assert_eq!(links(alerts, 10, &[Offline, Live, Live]), []);
        assert_eq!(links(alerts, 999, &[Offline; 3]), [Raised(NETWORK)]);
        assert_eq!(
            links(alerts, 80, &[Live, Offline, Offline]),
            [Cleared(NETWORK)]
        );
        assert_eq!(
            links(alerts, 20, &[Live, Live, Offline]),
            [Raised(key(2, Alert::Offline))]
        );
    }

    #[test]
    fn a_suspend_raises_nothing() {
        let alerts = &mut Alerts::default();
        assert_eq!(links(alerts, 25, &[Offline; 2]), []);
        alerts.allow_reconnects();
        assert_eq!(links(alerts, 50, &[Offline; 2]), []);
        assert_eq!(links(alerts, 50, &[Live; 2]), []);
    }

    #[test]
    fn zero_turns_an_alert_off_and_pausing_clears_one() {
        let alerts = &mut Alerts::default();
        let unwatched = Reading {
            offline_seconds: 0,
            ..reading(1, Offline)
        };
        assert_eq!(hold(alerts, 99, &[unwatched]), []);
        assert_eq!(
            hold(
                alerts,
                9,
                &[Reading {
                    looping: true,
                    ..reading(0, Live)
                }]
            ),
            [Raised(key(0, Alert::Loop))]
        );
        assert_eq!(hold(alerts, 9, &[]), [Cleared(key(0, Alert::Loop))]);
    }

    #[test]
    fn a_watched_song_is_one_alert_and_the_next_is_another() {
        let (alerts, watch) = (&mut Alerts::default(), key(0, Alert::Watch));
        let mut on = |wanted: &[Wanted]| {
            hold(
                alerts,
                9,
                &[Reading {
                    wanted: wanted.to_vec(),
                    ..reading(0, Live)
                }],
            )
        };
        let title = || Wanted::Title("One".into());
        assert_eq!(on(&[title()]), [Raised(watch)]);
        assert_eq!(on(&[title(), Wanted::Song(SongId(1))]), []);
        assert_eq!(
            on(&[Wanted::Song(SongId(2))]),
            [Cleared(watch), Raised(watch)]
        );
        for _ in 0..5 {
            assert_eq!(on(&[Wanted::Song(SongId(2))]), []);
        }
        assert_eq!(on(&[Wanted::Song(SongId(2)), title()]), []);
        assert_eq!(on(&[title()]), [Cleared(watch), Raised(watch)]);
        assert_eq!(on(&[]), [Cleared(watch)]);
    }

    #[test]
    fn raising_and_clearing_alternate_whatever_happens() {
        let (mut random, mut alerts, mut raised) = (
            fastrand::Rng::with_seed(7),
            Alerts::default(),
            HashSet::new(),
        );
        let mut kinds = HashSet::new();
        for _ in 0..2000 {
            let readings: Vec<_> = (0..random.u32(..4))
                .map(|number| Reading {
                    faults: (0..random.u32(..2))
                        .map(|_| (Alert::DeadAir, fault(random.u64(..3), random.bool())))
                        .collect(),
                    looping: random.bool(),
                    wanted: (0..random.u32(..2))
                        .map(|_| Wanted::Song(SongId(random.u32(..3))))
                        .collect(),
                    ..reading(number, [Live, Offline][random.usize(..2)])
                })
                .collect();
            for change in hold(&mut alerts, random.u32(1..40), &readings) {
                match change {
                    Raised(key) => assert!(raised.insert(key)),
                    Cleared(key) => assert!(raised.remove(&key)),
                }
                kinds.extend(raised.iter().map(|(_, alert)| *alert));
            }
        }
        assert_eq!(kinds.len(), 5);
    }
}
