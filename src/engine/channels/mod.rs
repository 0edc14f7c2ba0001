//! The channels: one for each entry of the stations file.
//!
//! ```text
//! intake (a task per stream) ─▶ feed (bounded) ─▶ worker (one per core) ─▶ pipeline, observers
//!         └───────────── notices ─▶ the engine's loop ◀─ notices ─┘
//! ```
//!
//! An intake reads a station or a sound card and fills the channel's feed. A worker empties the
//! feed, and leaves there what it found. So audio never passes through the loop, and no client,
//! disk or command can stall a channel. The loop keeps only what is in [`Channel`].

pub mod admission;
mod airing;
mod analyser;
pub(super) mod batch;
mod channel;
mod connector;
pub(super) mod feed;
mod instruments;
mod intake;
mod observer;
mod reception;
mod recorded;
mod relays;
mod stations_file;
mod stations_watch;
mod workers;

pub(super) use airing::{Airing, GONE, Subject, rating, song_title};
pub(super) use channel::{Channel, Notice};
pub(super) use recorded::Recorded;
pub(super) use stations_file::StationsFile;
pub(super) use stations_watch::StationsUpdate;

use super::handle::Input;
use super::{Handle, Store};
use crate::config::{self, AlertSettings, ConfigError, Entry, Settings};
use crate::library::Library;
use crate::model::SongId;
use crate::protocol::{ChannelId, ChannelState, Event};
use crate::recorder::{Archive, Recorder, Sources};
use crate::rewind::Buffer;
use crate::sound::OutputChoice;
use crate::source::Network;
use connector::Connector;
use relays::Relays;
use std::collections::{HashMap, HashSet};
use std::io;
use std::time::{Duration, Instant};

/// Bit rates and trails take a reading this often.
const READING_EVERY: Duration = Duration::from_secs(2);

pub(super) struct Channels {
    /// In the order of the stations file.
    list: Vec<Channel>,
    /// A station that is only being tried. It is last in `list`, and not in the file.
    trial: Option<Entry>,
    connector: Connector,
    alerts: AlertSettings,
    relays: Relays,
    /// After `connector`, whose workers feed it until they are dropped.
    recorder: Recorder,
    library: Library,
    last_id: u32,
    bytes_of_removed: u64,
    last_reading: Instant,
}

impl Channels {
    pub fn new(
        settings: &Settings,
        store: &Store,
        network: Network,
        engine: &Handle,
    ) -> io::Result<Self> {
        Ok(Self {
            list: Vec::new(),
            trial: None,
            alerts: settings.alerts.clone(),
            relays: Relays::new(settings.alerts.mismatch_seconds),
            recorder: Recorder::start(
                Archive::at(settings.recorder.folder(store.home())),
                settings.recorder.leave_free_bytes(),
            ),
            connector: Connector::new(settings, store, network, engine)?,
            library: store.library.clone(),
            last_id: 0,
            bytes_of_removed: 0,
            last_reading: Instant::now(),
        })
    }

    /// In the order of the stations file.
    pub fn iter(&self) -> std::slice::Iter<'_, Channel> {
        self.list.iter()
    }

    pub fn get(&self, id: ChannelId) -> Option<&Channel> {
        self.list.iter().find(|channel| channel.id == id)
    }

    pub fn get_mut(&mut self, id: ChannelId) -> Option<&mut Channel> {
        self.list.iter_mut().find(|channel| channel.id == id)
    }

    pub fn named(&self, name: &str) -> Result<&Channel, ConfigError> {
        Ok(&self.list[self.place_of(name)?])
    }

    fn place_of(&self, name: &str) -> Result<usize, ConfigError> {
        config::find_name(self.iter().map(Channel::name), name)
    }

    pub fn owner_of(&self, buffer: &Buffer) -> Option<&Channel> {
        self.iter().find(|channel| {
            let feed = channel.feed.as_ref();
            feed.is_some_and(|feed| feed.buffer == *buffer)
        })
    }

    /// The most that any rewind buffer holds of a song.
    pub fn longest_airing(&self, song: SongId) -> Option<Airing> {
        let song = self.library.songs.resolve(song);
        let is_it =
            |other: Option<SongId>| other.is_some_and(|id| self.library.songs.resolve(id) == song);
        let airings = self.iter().flat_map(|channel| {
            let segments = channel.timeline().into_iter();
            segments
                .filter(|segment| is_it(segment.song))
                .filter_map(|segment| Airing::new(channel, segment))
        });
        airings
            .filter(|airing| airing.held_seconds() > 0.0)
            .max_by(|a, b| a.held_seconds().total_cmp(&b.held_seconds()))
    }

    /// Where a channel's past audio may be. A station that was removed may still have recordings.
    pub fn sources(&self, name: &str) -> Sources {
        let channel = self.named(name).ok();
        let feed = channel.and_then(|channel| channel.feed.as_ref());
        Sources {
            channel: channel.map_or(name, Channel::name).to_owned(),
            archive: self.recorder.archive().clone(),
            rewind: feed.map(|feed| {
                (
                    feed.buffer.clone(),
                    feed.instruments.timetable.lock().clone(),
                )
            }),
        }
    }

    /// What keeps the recorder from its job, as a line for the user.
    pub fn recorder_trouble(&self) -> Option<String> {
        self.recorder.trouble()
    }

    /// Received since the engine started.
    pub fn bytes(&self) -> u64 {
        let present = self.iter().map(|channel| channel.traffic.bytes());
        self.bytes_of_removed + present.sum::<u64>()
    }

    /// Connects a paused or resting channel at once. Gives the name of a paused one, for the
    /// stations file to follow.
    pub fn resume(&mut self, name: &str) -> Option<String> {
        let place = self.place_of(name).ok()?;
        let channel = &mut self.list[place];
        if !channel.state.is_monitored() {
            self.connector.connect(channel);
        }
        std::mem::take(&mut channel.entry.paused).then(|| channel.name().to_owned())
    }

    /// Rests these channels, each for its reason, and connects all others that were resting.
    pub fn rest_only(&mut self, resting: &HashMap<ChannelId, &str>) {
        for channel in &mut self.list {
            match resting.get(&channel.id) {
                Some(&why) => channel.disconnect(ChannelState::Resting, Some(why.to_owned())),
                None if channel.state == ChannelState::Resting => self.connector.connect(channel),
                None => {}
            }
        }
    }

    /// The channel keeps its connection and its history.
    fn rename(&mut self, old: &str, new: &str) {
        if let Some(channel) = self.list.iter_mut().find(|channel| channel.name() == old) {
            if let Some(feed) = &channel.feed {
                feed.set_name(new);
            }
            new.clone_into(&mut channel.entry.name);
        }
        self.library.history.rename_channel(old, new);
    }

    /// Adds data that no channel received, so that the total and the budget hold all.
    pub fn count_other_bytes(&mut self, bytes: u64) {
        self.bytes_of_removed += bytes;
    }

    pub fn trial(&self) -> Option<&Entry> {
        self.trial.as_ref()
    }

    pub fn set_trial(&mut self, trial: Option<Entry>) {
        let filed = self.list.len() - usize::from(self.trial.is_some());
        let entries = self.list[..filed]
            .iter()
            .map(|own| own.entry.clone())
            .collect();
        self.trial = trial;
        self.set_entries(entries);
    }

    /// Adds, removes, pauses and resumes to match. Channels that did not change are not disturbed.
    /// A new or resumed one rests until [`Self::rest_only`] lets it run.
    pub fn set_entries(&mut self, mut entries: Vec<Entry>) {
        self.trial.take_if(|trial| {
            let is_it = |entry: &Entry| entry.origin == trial.origin || entry.name == trial.name;
            entries.iter().any(is_it)
        });
        entries.extend(self.trial.clone());
        let key = |entry: &Entry| (entry.name.clone(), entry.is_stream());
        let mut old: HashMap<_, _> = self
            .list
            .drain(..)
            .map(|channel| (key(&channel.entry), channel))
            .collect();
        let originals = entries.iter().filter_map(|entry| entry.copy_of.as_ref());
        let originals: HashSet<_> = originals.map(|name| name.to_lowercase()).collect();
        for entry in entries {
            let mut channel = old.remove(&key(&entry)).unwrap_or_else(|| {
                self.last_id += 1;
                Channel::new(ChannelId(self.last_id), entry.clone())
            });
            if entry.paused
                || (&entry.origin, entry.charset) != (&channel.entry.origin, channel.entry.charset)
                || entry.headers != channel.entry.headers
                || entry.title_format != channel.entry.title_format
            {
                channel.disconnect(ChannelState::Paused, None);
            }
            channel.has_copy = originals.contains(&entry.name.to_lowercase());
            channel.entry = entry;
            channel.sound_limits = instruments::sound_limits(&self.alerts, &channel.entry);
            channel.follow_recording(&self.recorder);
            channel.set_instruments();
            if channel.state == ChannelState::Paused && !channel.entry.paused {
                channel.state = ChannelState::Resting;
            }
            self.list.push(channel);
        }
        for mut channel in old.into_values() {
            self.bytes_of_removed += channel.traffic.bytes();
            channel.tap = None;
            channel.set_instruments();
            self.connector.workers.retire(channel.id);
        }
    }

    /// `output` is where playback goes, which a sound card may turn out to hear.
    pub fn take_notice(
        &mut self,
        id: ChannelId,
        notice: Notice,
        output: &OutputChoice,
    ) -> Option<Event> {
        let library = self.library.clone();
        self.get_mut(id)?.take_notice(notice, output, &library)
    }

    pub fn round(&mut self, now: Instant) {
        for channel in &mut self.list {
            self.connector.recover(channel, now);
        }
        self.relays.round(&mut self.list);
        if now - self.last_reading < READING_EVERY {
            return;
        }
        self.last_reading = now;
        // Not at the removal itself, since a worker closes the channel's last play after that.
        let names = self.iter().map(Channel::name).collect();
        self.library.history.end_gaps_but(&names);
        for channel in &mut self.list {
            channel.take_reading(now, &self.library);
        }
    }

    /// Leaves their work to the test.
    #[cfg(test)]
    pub fn stop_workers(&mut self) {
        self.connector.workers.shut_down();
    }

    /// Disconnects, and returns when all that had arrived is analysed, with the last notices.
    pub fn shut_down(&mut self) -> Vec<Input> {
        for channel in &mut self.list {
            (channel.intake, channel.state) = (None, ChannelState::Paused);
        }
        self.connector.workers.shut_down()
    }
}
