//! The channels, kept in step with the stations file.

use super::channel::Channel;
use super::feed::{Fault, Feed};
use super::handle::Input;
use super::link::Link;
use super::reception::Reception;
use super::workers::Workers;
use super::{Handle, Store};
use crate::channel::{Pipeline, PipelineOptions};
use crate::config::{self, ConfigError, Entry, Settings};
use crate::protocol::{ChannelId, ChannelState};
use crate::rewind::{Buffer, Limits, Pool};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The rest after a panic. It doubles while each connection ends in another.
const FIRST_REST: Duration = Duration::from_secs(2);
/// A connection that lasts as long has done well, and the next rest is the first again.
const LONGEST_REST: Duration = Duration::from_secs(60);
/// Bit rates and trails take a reading this often.
const READING_EVERY: Duration = Duration::from_secs(2);
/// Half a minute, which evens out HLS's bursts.
const METER_READINGS: usize = 16;
const TRAIL_PLACES: usize = 30;

pub(super) struct Roster {
    /// In the order of the stations file.
    pub channels: Vec<Channel>,
    /// The stations that "pause the others" paused.
    pub set_aside: HashSet<ChannelId>,
    connector: Connector,
    last_id: u32,
    bytes_of_removed: u64,
    last_reading: Instant,
}

/// What it takes to make a channel live.
struct Connector {
    store: Store,
    reception: Reception,
    engine: Handle,
    pool: Pool,
    workers: Workers,
}

impl Connector {
    fn connect(&mut self, channel: &mut Channel) {
        let feed = channel.feed.get_or_insert_with(|| {
            let options = PipelineOptions {
                voter: self.store.voter,
                learn: true,
                history: Some(channel.entry.name.clone()),
            };
            let buffer = if channel.entry.is_stream() {
                self.pool.station()
            } else {
                self.pool.input()
            };
            let feed = Arc::new(Feed::new(
                Pipeline::new(self.store.library.clone(), options),
                buffer,
            ));
            self.workers.add(channel.id, feed.clone());
            feed
        });
        channel.link = Some(Link::open(
            channel.id,
            &channel.entry,
            feed.clone(),
            channel.traffic.clone(),
            &self.reception,
            self.engine.clone(),
        ));
        if channel.state == ChannelState::Paused {
            channel.state = ChannelState::Connecting;
        }
    }

    /// A panic costs its channel one reconnect, and if it was the pipeline's, the rewind buffer.
    fn mend(&mut self, channel: &mut Channel, now: Instant) {
        let fault = channel.feed.as_ref().and_then(|feed| feed.take_fault());
        if channel
            .link
            .as_ref()
            .is_some_and(|link| fault.is_some() || link.has_died())
        {
            tracing::error!(
                "{}: its stream could not be processed; reconnecting",
                channel.name()
            );
            let error = "its stream could not be processed; the log has details";
            channel.disconnect(ChannelState::Offline, Some(error.into()));
            let rest = match &channel.last_rest {
                Some(last) if now - last.end < LONGEST_REST => {
                    (2 * (last.end - last.start)).min(LONGEST_REST)
                }
                _ => FIRST_REST,
            };
            (channel.retry_at, channel.last_rest) = (Some(now + rest), Some(now..now + rest));
        }
        if fault == Some(Fault::Pipeline) {
            channel.feed = None;
            self.workers.retire(channel.id);
        }
        if channel.retry_at.take_if(|at| *at <= now).is_some() {
            self.connect(channel);
        }
    }
}

impl Roster {
    pub fn new(settings: &Settings, store: &Store, reception: Reception, engine: &Handle) -> Self {
        let bytes = settings
            .rewind
            .megabytes
            .map(|megabytes| (megabytes.get() as usize).saturating_mul(1_000_000));
        let limits = Limits {
            bytes: bytes.unwrap_or_else(|| Limits::default().bytes),
            seconds: f64::from(settings.rewind.minutes * 60),
        };
        Self {
            channels: Vec::new(),
            set_aside: HashSet::new(),
            connector: Connector {
                store: store.clone(),
                reception,
                engine: engine.clone(),
                pool: Pool::new(limits),
                workers: Workers::new(engine.clone()),
            },
            last_id: 0,
            bytes_of_removed: 0,
            last_reading: Instant::now(),
        }
    }

    pub fn get(&self, id: ChannelId) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.id == id)
    }

    pub fn get_mut(&mut self, id: ChannelId) -> Option<&mut Channel> {
        self.channels.iter_mut().find(|channel| channel.id == id)
    }

    pub fn named(&self, name: &str) -> Result<&Channel, ConfigError> {
        Ok(&self.channels[config::find_name(self.channels.iter().map(Channel::name), name)?])
    }

    pub fn owner_of(&self, buffer: &Buffer) -> Option<&Channel> {
        self.channels.iter().find(|channel| {
            channel
                .feed
                .as_ref()
                .is_some_and(|feed| feed.buffer == *buffer)
        })
    }

    /// Received since the engine started.
    pub fn bytes(&self) -> u64 {
        self.bytes_of_removed
            + self
                .channels
                .iter()
                .map(|channel| channel.traffic.bytes())
                .sum::<u64>()
    }

    pub fn rename(&mut self, id: ChannelId, name: String) {
        if let Some(channel) = self.get_mut(id) {
            if let Some(feed) = &channel.feed {
                feed.set_name(&name);
            }
            channel.entry.name = name;
        }
    }

    /// Channels that did not change are not disturbed.
    pub fn become_like(&mut self, entries: Vec<Entry>) {
        let key = |entry: &Entry| (entry.name.clone(), entry.is_stream());
        let mut old: HashMap<_, _> = self
            .channels
            .drain(..)
            .map(|channel| (key(&channel.entry), channel))
            .collect();
        for entry in entries {
            let mut channel = old.remove(&key(&entry)).unwrap_or_else(|| {
                self.last_id += 1;
                Channel::new(ChannelId(self.last_id), entry.clone())
            });
            if entry.paused
                || (&entry.origin, entry.charset) != (&channel.entry.origin, channel.entry.charset)
            {
                channel.disconnect(ChannelState::Paused, None);
            }
            channel.entry = entry;
            if channel.state == ChannelState::Paused && !channel.entry.paused {
                self.connector.connect(&mut channel);
            }
            self.channels.push(channel);
        }
        for channel in old.into_values() {
            self.bytes_of_removed += channel.traffic.bytes();
            self.connector.workers.retire(channel.id);
        }
    }

    pub fn tend(&mut self, now: Instant) {
        self.channels
            .iter_mut()
            .for_each(|channel| self.connector.mend(channel, now));
        if now - self.last_reading < READING_EVERY {
            return;
        }
        self.last_reading = now;
        // Not at the removal itself, since a worker closes the channel's last play after that.
        let names = self.channels.iter().map(Channel::name).collect();
        self.connector.store.library.end_gaps_but(&names);
        for channel in self
            .channels
            .iter_mut()
            .filter(|channel| channel.link.is_some())
        {
            channel.meter.push_back((now, channel.traffic.bytes()));
            channel
                .meter
                .drain(..channel.meter.len().saturating_sub(METER_READINGS));
            match channel.heard().and_then(|heard| heard.report.sound) {
                Some(sound) => channel
                    .trail
                    .push_back(self.connector.store.library.place(&sound)),
                None => drop(channel.trail.pop_front()),
            }
            channel
                .trail
                .drain(..channel.trail.len().saturating_sub(TRAIL_PLACES));
        }
    }

    /// Disconnects, and returns when all that had arrived is analysed, with the last notices.
    pub fn shut_down(&mut self) -> Vec<Input> {
        for channel in &mut self.channels {
            (channel.link, channel.state) = (None, ChannelState::Paused);
        }
        self.connector.workers.shut_down()
    }
}
