//! The channels that have a history, and their plays and gaps as they are written.

use crate::library::channels::{ChannelKey, Channels, TapeEnd};
use crate::library::play::{Play, PlayId};
use crate::library::store::Database;
use crate::model::Kind;
use crate::titles::{Habits, Reading};
use jiff::{SignedDuration, Timestamp};
use parking_lot::{Mutex, RwLock};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

/// A shorter gap is only the time that a connection takes.
pub(in crate::library) const SHORTEST_GAP: SignedDuration = SignedDuration::from_secs(1);

/// The plays that have not ended. A channel that nobody watches has an open gap.
pub(in crate::library) struct Log {
    last_id: i64,
    open: BTreeMap<PlayId, Play>,
}

impl Log {
    /// Ends what a crash left open at the last moment known to be watched.
    pub fn resume(
        open: Vec<(PlayId, Play)>,
        last_id: i64,
        alive: Option<Timestamp>,
        store: &Database,
    ) -> Self {
        let mut log = Self {
            last_id,
            open: BTreeMap::new(),
        };
        for (id, mut play) in open {
            if play.kind == Kind::Gap {
                log.open.insert(id, play);
                continue;
            }
            let end = alive.map_or(play.start, |alive| alive.max(play.start));
            play.end = Some(end);
            log.write(None, Play::gap(play.channel, end), store);
            log.write(Some(id), play, store);
        }
        log
    }

    pub fn is_watching(&self) -> bool {
        self.open.values().any(|play| play.kind != Kind::Gap)
    }

    pub fn write(&mut self, id: Option<PlayId>, play: Play, store: &Database) -> PlayId {
        let id = id.unwrap_or_else(|| {
            self.last_id += 1;
            PlayId(self.last_id)
        });
        match play.end {
            None => self.open.insert(id, play.clone()),
            Some(_) => self.open.remove(&id),
        };
        store.waiting().plays.insert(id, Some(play));
        id
    }

    pub fn erase(&mut self, id: PlayId, store: &Database) {
        self.open.remove(&id);
        store.waiting().plays.insert(id, None);
    }

    fn open_gap(&self, channel: ChannelKey) -> Option<(PlayId, Play)> {
        let mut gaps = self.open.iter().filter(|(_, play)| play.kind == Kind::Gap);
        gaps.find(|(_, gap)| gap.channel == channel)
            .map(|(id, gap)| (*id, gap.clone()))
    }
}

pub struct History {
    pub(in crate::library) log: Mutex<Log>,
    channels: Arc<RwLock<Channels>>,
    store: Arc<Database>,
}

impl History {
    pub(in crate::library) fn new(
        log: Log,
        channels: Arc<RwLock<Channels>>,
        store: Arc<Database>,
    ) -> Self {
        Self {
            log: Mutex::new(log),
            channels,
            store,
        }
    }

    /// The key of the channel with this name, which it gets now if it has none.
    pub fn channel(&self, name: &str) -> ChannelKey {
        self.channels.write().find_or_add(name)
    }

    /// A channel's history stays its own, whatever it is called.
    pub fn rename_channel(&self, old: &str, new: &str) {
        self.channels.write().rename(old, new);
    }

    /// What a channel makes of a station's text, by what it has learned of that station.
    pub fn read_title(&self, channel: Option<ChannelKey>, text: &str) -> Reading {
        let channels = self.channels.read();
        match channel.and_then(|key| channels.get(key)) {
            Some(channel) => channel.habits.read(text),
            None => Habits::default().read(text),
        }
    }

    /// Where a live channel's last tape ended, in this run or an earlier one.
    pub fn last_end(&self, channel: ChannelKey) -> Option<TapeEnd> {
        self.channels.read().get(channel)?.last_end
    }

    /// A live channel's tape has ended, and a gap begins.
    pub fn break_off(&self, channel: ChannelKey, end: TapeEnd) {
        if let Some(own) = self.channels.write().edit(channel) {
            own.last_end = Some(end);
        }
        self.begin_gap(channel, end.time);
    }

    /// A channel has been offline or unwatched from `start`, unless it already was.
    pub fn begin_gap(&self, channel: ChannelKey, start: Timestamp) {
        let mut log = self.log.lock();
        if log.open_gap(channel).is_none() {
            log.write(None, Play::gap(channel, start), &self.store);
        }
    }

    /// Returns when the next row starts. A gap that is too short to keep goes to that row.
    pub fn end_gap(&self, channel: ChannelKey, end: Timestamp) -> Option<Timestamp> {
        let mut log = self.log.lock();
        let (id, gap) = log.open_gap(channel)?;
        let start = gap.start;
        if end.duration_since(start) >= SHORTEST_GAP {
            log.write(
                Some(id),
                Play {
                    end: Some(end),
                    ..gap
                },
                &self.store,
            );
            return Some(end);
        }
        log.erase(id, &self.store);
        Some(start)
    }

    /// Ends the gaps of channels that no longer exist.
    pub fn end_gaps_but(&self, channels: &HashSet<&str>) {
        let kept: HashSet<ChannelKey> = {
            let known = self.channels.read();
            channels
                .iter()
                .filter_map(|name| known.find(name))
                .collect()
        };
        let open = Vec::from_iter(self.log.lock().open.values().map(|play| play.channel));
        for channel in open.into_iter().filter(|key| !kept.contains(key)) {
            self.end_gap(channel, Timestamp::now());
        }
    }
}
