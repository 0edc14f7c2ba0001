//! What was on each channel, and the alerts that were raised.

use super::channels::ChannelKey;
use super::play::{Play, PlayId};
use super::store::{Store, plays, search};
use super::{Library, LibraryError};
use crate::model::{HistoryFilter, Kind, Page, PlayRow};
use crate::titles::{Habits, Name, Reading};
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

/// A shorter gap is only the time that a connection takes.
const SHORTEST_GAP: SignedDuration = SignedDuration::from_secs(1);

/// The plays that have not ended. A channel that nobody watches has an open gap.
pub(super) struct Log {
    last_id: i64,
    open: BTreeMap<PlayId, Play>,
}

impl Log {
    /// Ends what a crash left open at the last moment known to be watched.
    pub fn resume(
        open: Vec<(PlayId, Play)>,
        last_id: i64,
        alive: Option<Timestamp>,
        store: &Store,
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

    pub fn write(&mut self, id: Option<PlayId>, play: Play, store: &Store) -> PlayId {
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

    pub fn erase(&mut self, id: PlayId, store: &Store) {
        self.open.remove(&id);
        store.waiting().plays.insert(id, None);
    }

    fn open_gap(&self, channel: ChannelKey) -> Option<(PlayId, Play)> {
        let mut gaps = self.open.iter().filter(|(_, play)| play.kind == Kind::Gap);
        gaps.find(|(_, gap)| gap.channel == channel)
            .map(|(id, gap)| (*id, gap.clone()))
    }
}

impl Library {
    /// The key of the channel with this name, which it gets now if it has none.
    pub fn channel(&self, name: &str) -> ChannelKey {
        self.shared.channels.write().find_or_add(name)
    }

    /// What a channel makes of a station's text, by what it has learned of that station.
    pub fn read_title(&self, channel: Option<ChannelKey>, text: &str) -> Reading {
        let channels = self.shared.channels.read();
        match channel.and_then(|key| channels.get(key)) {
            Some(channel) => channel.habits.read(text),
            None => Habits::default().read(text),
        }
    }

    /// The times from `since` on for which a channel's history has something other than a gap.
    pub fn logged_since(
        &self,
        channel: ChannelKey,
        since: Timestamp,
    ) -> Result<Vec<Range<Timestamp>>, LibraryError> {
        self.flush().ok();
        let mut lines = self
            .shared
            .store
            .ask(|db| plays::lines_since(db, channel, since))?;
        lines.retain(|line| line.1 != Kind::Gap);
        let mut spans: Vec<Range<Timestamp>> = Vec::new();
        for (_, _, start, end) in lines {
            let end = end.unwrap_or(Timestamp::MAX);
            match spans
                .last_mut()
                .filter(|last| start.duration_since(last.end) < SHORTEST_GAP)
            {
                Some(last) => last.end = last.end.max(end),
                None => spans.push(start..end),
            }
        }
        Ok(spans)
    }

    /// A recording has filled this time. The gaps in it go, and the time between it and the
    /// channel's other rows becomes a gap.
    pub fn fill_gaps(
        &self,
        channel: ChannelKey,
        filled: Range<Timestamp>,
    ) -> Result<(), LibraryError> {
        self.flush().ok();
        let store = &self.shared.store;
        let since = filled
            .start
            .checked_sub(SHORTEST_GAP)
            .unwrap_or(filled.start);
        let mut lines = store.ask(|db| plays::lines_since(db, channel, since))?;
        let next = lines
            .iter()
            .position(|line| line.1 != Kind::Gap && line.2 >= filled.end);
        lines.truncate(next.map_or(usize::MAX, |next| next + 1));
        let mut log = self.shared.log.lock();
        let mut gap = |id, span: Option<(Timestamp, Option<Timestamp>)>| match span {
            Some((start, end)) => drop(log.write(
                id,
                Play {
                    end,
                    ..Play::gap(channel, start)
                },
                store,
            )),
            None => id.into_iter().for_each(|id| log.erase(id, store)),
        };
        let mut reached = lines.first().map(|line| line.2);
        for &(id, kind, start, end) in &lines {
            if kind == Kind::Gap {
                gap(Some(id), None);
                continue;
            }
            if let Some(from) = reached.filter(|&from| start.duration_since(from) >= SHORTEST_GAP) {
                gap(None, Some((from, Some(start))));
            }
            reached = end;
        }
        // The gap that the recording began in may go on after it.
        let gaps = lines.iter().filter(|line| line.1 == Kind::Gap);
        let last_end = gaps.map(|line| line.3.unwrap_or(Timestamp::MAX)).max();
        if let Some((from, end)) = reached.zip(last_end).filter(|(from, end)| from < end) {
            gap(
                None,
                Some((from, Some(end).filter(|&end| end < Timestamp::MAX))),
            );
        }
        Ok(())
    }

    /// A channel has been offline or unwatched from `start`, unless it already was.
    pub fn begin_gap(&self, channel: ChannelKey, start: Timestamp) {
        let mut log = self.shared.log.lock();
        if log.open_gap(channel).is_none() {
            log.write(None, Play::gap(channel, start), &self.shared.store);
        }
    }

    /// Returns when the next row starts. A gap that is too short to keep goes to that row.
    pub fn end_gap(&self, channel: ChannelKey, end: Timestamp) -> Option<Timestamp> {
        let mut log = self.shared.log.lock();
        let (id, gap) = log.open_gap(channel)?;
        let start = gap.start;
        if end.duration_since(start) >= SHORTEST_GAP {
            log.write(
                Some(id),
                Play {
                    end: Some(end),
                    ..gap
                },
                &self.shared.store,
            );
            return Some(end);
        }
        log.erase(id, &self.shared.store);
        Some(start)
    }

    /// Ends the gaps of channels that no longer exist.
    pub fn end_gaps_but(&self, channels: &HashSet<&str>) {
        let kept: HashSet<ChannelKey> = {
            let known = self.shared.channels.read();
            channels
                .iter()
                .filter_map(|name| known.find(name))
                .collect()
        };
        let open = Vec::from_iter(
            self.shared
                .log
                .lock()
                .open
                .values()
                .map(|play| play.channel),
        );
        for channel in open.into_iter().filter(|key| !kept.contains(key)) {
            self.end_gap(channel, Timestamp::now());
        }
    }

    /// A window on the plays that match, and how many do in all.
    pub fn history(&self, filter: &HistoryFilter) -> Result<Page<PlayRow>, LibraryError> {
        let rows = self.plays(filter)?;
        let is_last = filter.limit.is_none_or(|limit| rows.len() < limit);
        let total = if is_last && (filter.offset == 0 || !rows.is_empty()) {
            filter.offset + rows.len()
        } else {
            self.shared
                .store
                .ask(|db| search::count(db, &self.resolved(filter)))?
        };
        Ok(Page {
            rows,
            offset: filter.offset,
            total,
        })
    }

    /// The same window without the count, which costs a look at every play that matches.
    pub fn plays(&self, filter: &HistoryFilter) -> Result<Vec<PlayRow>, LibraryError> {
        // On a full disk, what is saved can still be read.
        self.flush().ok();
        let filter = &self.resolved(filter);
        let mut rows = self
            .shared
            .store
            .ask(|db| search::rows(db, filter, Timestamp::now()))?;
        for row in &mut rows {
            if let Some(song) = row.song.and_then(|id| self.song(id)) {
                (row.song, row.title, row.cluster) = (Some(song.song), song.title, song.cluster);
            }
            if row.kind == Kind::Music {
                let artist = row.title.as_deref().and_then(Name::artist_of);
                row.artist = artist.map(str::to_owned);
            }
        }
        Ok(rows)
    }

    fn resolved(&self, filter: &HistoryFilter) -> HistoryFilter {
        HistoryFilter {
            song: filter.song.map(|song| self.resolve(song)),
            ..filter.clone()
        }
    }

    /// A channel's history stays its own, whatever it is called.
    pub fn rename_channel(&self, old: &str, new: &str) {
        self.shared.channels.write().rename(old, new);
    }

    /// Stores an event. Only the last 10,000 are kept.
    pub fn log_event(&self, time: Timestamp, json: String) {
        self.shared.store.waiting().events.push_back((time, json));
    }

    pub fn events_since(&self, since: Option<Timestamp>) -> Result<Vec<String>, LibraryError> {
        self.flush().ok();
        self.shared.store.ask(|db| plays::events_since(db, since))
    }
}
