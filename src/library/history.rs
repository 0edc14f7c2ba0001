//! What was on each channel, and the alerts that were raised.

use super::play::{Play, PlayId};
use super::store::{Store, plays, search};
use super::{Library, LibraryError};
use crate::model::{HistoryFilter, Kind, Page, PlayRow};
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeMap, HashSet};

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
            log.write(None, Play::gap(play.channel.clone(), end), store);
            log.write(Some(id), play, store);
        }
        log
    }

    pub fn is_watching(&self) -> bool {
        self.open.values().any(|play| play.kind != Kind::Gap)
    }

    fn write(&mut self, id: Option<PlayId>, play: Play, store: &Store) -> PlayId {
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

    fn erase(&mut self, id: PlayId, store: &Store) {
        self.open.remove(&id);
        store.waiting().plays.insert(id, None);
    }

    fn open_gap(&self, channel: &str) -> Option<(PlayId, Play)> {
        let mut gaps = self.open.iter().filter(|(_, play)| play.kind == Kind::Gap);
        gaps.find(|(_, gap)| gap.channel == channel)
            .map(|(id, gap)| (*id, gap.clone()))
    }
}

impl Library {
    /// Writes a line of the history in place of `before`; `None` for `play` takes it back.
    pub fn write_play(
        &self,
        before: Option<(PlayId, Play)>,
        play: Option<Play>,
    ) -> Option<(PlayId, Play)> {
        let old_song = before.as_ref().and_then(|(_, play)| play.counts_for());
        let new_song = play.as_ref().and_then(Play::counts_for);
        if old_song != new_song {
            let mut catalogue = self.shared.catalogue.write();
            for (id, change) in [(old_song, -1), (new_song, 1)] {
                if let Some(song) = id.and_then(|id| catalogue.edit(id)) {
                    song.plays = song.plays.saturating_add_signed(change);
                    let started = play.as_ref().filter(|_| change > 0).map(|play| play.start);
                    song.last_heard = song.last_heard.max(started);
                }
            }
        }
        let (mut log, id) = (self.shared.log.lock(), before.map(|(id, _)| id));
        let Some(play) = play else {
            log.erase(id?, &self.shared.store);
            return None;
        };
        Some((log.write(id, play.clone(), &self.shared.store), play))
    }

    /// A channel has been offline or unwatched from `start`, unless it already was.
    pub fn begin_gap(&self, channel: &str, start: Timestamp) {
        let mut log = self.shared.log.lock();
        if log.open_gap(channel).is_none() {
            log.write(
                None,
                Play::gap(channel.to_owned(), start),
                &self.shared.store,
            );
        }
    }

    /// Returns when the gap began.
    pub fn end_gap(&self, channel: &str, end: Timestamp) -> Option<Timestamp> {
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
        } else {
            log.erase(id, &self.shared.store);
        }
        Some(start)
    }

    /// Ends the gaps of channels that no longer exist.
    pub fn end_gaps_but(&self, channels: &HashSet<&str>) {
        let gone: Vec<String> = {
            let log = self.shared.log.lock();
            let names = log.open.values().map(|play| &play.channel);
            names
                .filter(|name| !channels.contains(name.as_str()))
                .cloned()
                .collect()
        };
        for channel in gone {
            self.end_gap(&channel, Timestamp::now());
        }
    }

    /// A window on the plays that match, and how many do in all.
    pub fn history(&self, filter: &HistoryFilter) -> Result<Page<PlayRow>, LibraryError> {
        let rows = self.plays(filter)?;
        let is_last = filter.limit.is_none_or(|limit| rows.len() < limit);
        let total = if is_last && (filter.offset == 0 || !rows.is_empty()) {
            filter.offset + rows.len()
        } else {
            self.shared.store.ask(|db| search::count(db, filter))?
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
        let mut rows = self
            .shared
            .store
            .ask(|db| search::rows(db, filter, Timestamp::now()))?;
        for row in &mut rows {
            if let Some(song) = row.song.and_then(|id| self.song(id)) {
                (row.song, row.title, row.cluster) = (Some(song.song), song.title, song.cluster);
            }
        }
        Ok(rows)
    }

    /// Moves a channel's history to its new name.
    pub fn rename_channel(&self, old: &str, new: &str) {
        self.end_gap(new, Timestamp::now());
        let mut log = self.shared.log.lock();
        for play in log.open.values_mut() {
            play.rename_channel(old, new);
        }
        self.shared.store.waiting().rename_channel(old, new);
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
