//! When an alert is raised and when it is cleared: once each, however a fault flickers.

use crate::model::SongId;
use crate::protocol::{Alert, ChannelId, ChannelState};
use std::collections::{BTreeMap, HashMap, HashSet};

/// A fault must be gone this long to be over, so that a click does not end dead air.
const RECOVERY_SECONDS: f64 = 3.0;
/// A song's title and its recognition come within this long of each other.
const SAME_SONG_SECONDS: f64 = 40.0;
/// Silence shorter than this is a rest in the programme.
const REST_SECONDS: f64 = 1.0;
/// After a suspend or a long failure of the network, a station may rest this long between tries.
const GRACE_SECONDS: f64 = 60.0;

/// Zero turns an alert off.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    pub dead_air_seconds: u32,
    pub offline_seconds: u32,
}

/// Why the user wants to know of what is on.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Wanted {
    Liked(SongId),
    Title(String),
}

/// One channel, now.
#[derive(Clone)]
pub(super) struct Reading {
    pub channel: ChannelId,
    pub state: ChannelState,
    pub is_stream: bool,
    pub silent_seconds: f64,
    pub looping: bool,
    pub wanted: Vec<Wanted>,
    pub thresholds: Thresholds,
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
    grace_seconds: f64,
    changes: Vec<Change>,
}

const NETWORK: Key = (None, Alert::Network);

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
            // Offline, nothing says that a fault in the audio is over.
            if reading.state == ChannelState::Live {
                let limit = reading.thresholds.dead_air_seconds;
                let dead = limit > 0 && reading.silent_seconds >= limit.into();
                let key = |alert| (Some(reading.channel), alert);
                self.latch(
                    key(Alert::DeadAir),
                    dead,
                    reading.silent_seconds < REST_SECONDS,
                    seconds,
                );
                self.latch(key(Alert::Loop), reading.looping, !reading.looping, seconds);
            }
        }
        std::mem::take(&mut self.changes)
    }

    fn forget_all_but(&mut self, readings: &[Reading]) {
        let present: HashSet<_> = readings.iter().map(|reading| reading.channel).collect();
        self.links.retain(|channel, _| present.contains(channel));
        self.watched.retain(|channel, _| present.contains(channel));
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
            let (link, limit) = (
                &self.links[&reading.channel],
                reading.thresholds.offline_seconds,
            );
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
            silent_seconds: 0.0,
            looping: false,
            wanted: Vec::new(),
            thresholds: Thresholds {
                dead_air_seconds: 20,
                offline_seconds: 30,
            },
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
    fn dead_air_outlasts_a_click_and_a_reconnect() {
        let alerts = &mut Alerts::default();
        let silent = |silent_seconds| {
            [Reading {
                silent_seconds,
                ..reading(0, Live)
            }]
        };
        assert_eq!(hold(alerts, 1, &silent(19.0)), []);
        assert_eq!(
            hold(alerts, 9, &silent(20.0)),
            [Raised(key(0, Alert::DeadAir))]
        );
        for (seconds, readings) in [
            (1, silent(0.0)),
            (9, silent(5.0)),
            (9, [reading(0, Offline)]),
            (9, silent(25.0)),
        ] {
            assert_eq!(hold(alerts, seconds, &readings), []);
        }
        assert_eq!(
            hold(alerts, 9, &silent(0.0)),
            [Cleared(key(0, Alert::DeadAir))]
        );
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
        let thresholds = Thresholds {
            dead_air_seconds: 0,
            offline_seconds: 0,
        };
        let quiet = Reading {
            silent_seconds: 99.0,
            thresholds,
            ..reading(0, Live)
        };
        assert_eq!(
            hold(
                alerts,
                99,
                &[
                    quiet,
                    Reading {
                        thresholds,
                        ..reading(1, Offline)
                    }
                ]
            ),
            []
        );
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
        assert_eq!(on(&[title(), Wanted::Liked(SongId(1))]), []);
        assert_eq!(
            on(&[Wanted::Liked(SongId(2))]),
            [Cleared(watch), Raised(watch)]
        );
        for _ in 0..5 {
            assert_eq!(on(&[Wanted::Liked(SongId(2))]), []);
        }
        assert_eq!(on(&[Wanted::Liked(SongId(2)), title()]), []);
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
                    silent_seconds: [0.0, 5.0, 30.0][random.usize(..3)],
                    looping: random.bool(),
                    wanted: (0..random.u32(..2))
                        .map(|_| Wanted::Liked(SongId(random.u32(..3))))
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
