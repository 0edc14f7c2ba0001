//! Feeds the history to the reports.

use super::channels::ChannelKey;
use super::store::blocks;
use super::{Library, LibraryError};
use crate::model::Kind;
use crate::reports::{
    ChartRow, HourRow, Hours, Line, Overlap, OverlapRow, Period, Ranked, Scope, Tally, Uptime,
    UptimeRow,
};
use jiff::Timestamp;

/// A library's reports on some of its channels and some of its time.
pub struct Reports<'a> {
    library: &'a Library,
    /// By name, with the keys in the same order.
    names: Vec<String>,
    keys: Vec<ChannelKey>,
    period: Period,
    now: i64,
}

impl<'a> Reports<'a> {
    pub fn new(library: &'a Library, scope: &Scope) -> Result<Self, LibraryError> {
        // On a full disk, what is saved can still be read.
        library.flush().ok();
        let known = library.shared.channels.read();
        let find = |name: &String| {
            known
                .find(name)
                .ok_or_else(|| LibraryError::no_history(name))
        };
        let wanted = scope
            .channels
            .iter()
            .map(find)
            .collect::<Result<Vec<_>, _>>()?;
        let mut channels: Vec<(String, ChannelKey)> = known
            .names()
            .map(|(key, name)| (name.to_owned(), key))
            .collect();
        channels.retain(|(_, key)| wanted.is_empty() || wanted.contains(key));
        channels.sort_by_cached_key(|(name, _)| name.to_lowercase());
        drop(known);
        let (names, keys) = channels.into_iter().unzip();
        let [since, until] = [
            scope.since.unwrap_or(Timestamp::UNIX_EPOCH),
            scope.until.unwrap_or(Timestamp::MAX),
        ];
        Ok(Self {
            library,
            names,
            keys,
            period: since.as_millisecond()..until.as_millisecond(),
            now: Timestamp::now().as_millisecond(),
        })
    }

    /// The first `limit` rows of a chart, which is compared with the period of the same length
    /// before it.
    pub fn chart(&self, ranked: Ranked, limit: usize) -> Result<Vec<ChartRow>, LibraryError> {
        let Period { start, end } = self.period;
        let is_open = end == Timestamp::MAX.as_millisecond();
        let length = if is_open {
            self.now - start
        } else {
            end - start
        };
        let mut tally = Tally::new(
            ranked,
            start..end,
            start - length.max(0)..start,
            self.keys.len(),
        );
        self.each_play(&tally.needs(), |line| tally.add(line))?;
        let shared = &self.library.shared;
        Ok(tally.rows(limit, |song| {
            let catalogue = shared.catalogue.read();
            if catalogue.get(song).is_some() {
                return catalogue.title_text(song);
            }
            drop(catalogue);
            shared
                .store
                .ask(|db| blocks::forgotten_title(db, song))
                .ok()?
        }))
    }

    pub fn hours(&self, utc_offset_seconds: i32) -> Result<Vec<HourRow>, LibraryError> {
        let mut hours = Hours::new(self.period.clone(), utc_offset_seconds, self.keys.len());
        self.each_line(&self.period, |line| hours.add(&line))?;
        Ok(hours.rows(&self.names))
    }

    pub fn uptime(&self) -> Result<Vec<UptimeRow>, LibraryError> {
        let mut uptime = Uptime::new(self.period.clone(), self.keys.len());
        self.each_line(&self.period, |line| uptime.add(&line))?;
        Ok(uptime.rows(&self.names))
    }

    /// Compares one of the channels with each of the others.
    pub fn overlap(&self, channel: &str) -> Result<Vec<OverlapRow>, LibraryError> {
        let key = self.library.shared.channels.read().find(channel);
        let place = self.keys.iter().position(|own| Some(*own) == key);
        let place = place.ok_or_else(|| LibraryError::no_history(channel))?;
        let mut overlap = Overlap::new(self.period.clone(), self.keys.len());
        self.each_play(&self.period, |line| overlap.add(line))?;
        Ok(overlap.rows(place, &self.names))
    }

    fn each_line(&self, period: &Period, mut take: impl FnMut(Line)) -> Result<(), LibraryError> {
        let (store, now) = (&self.library.shared.store, self.now);
        let is_watching = self.library.shared.history.log.lock().is_watching();
        let alive = if is_watching {
            now
        } else {
            store.ask(blocks::last_alive)?.min(now)
        };
        store.ask(|db| {
            blocks::each_line(db, &self.keys, period, now, |line| {
                if line.end != now || line.kind == Kind::Gap || is_watching {
                    return take(line);
                }
                // A crash left it open, and nothing has been heard since.
                let end = alive.max(line.start);
                take(Line { end, ..line });
                take(Line {
                    start: end,
                    kind: Kind::Gap,
                    song: None,
                    ..line
                });
            })
        })
    }

    /// The lines that have a song, under the id that it has now.
    fn each_play(&self, period: &Period, mut take: impl FnMut(&Line)) -> Result<(), LibraryError> {
        let merged = self.library.shared.store.ask(blocks::merged_songs)?;
        self.each_line(period, |line| {
            if let Some(song) = line.song {
                take(&Line {
                    song: Some(*merged.get(&song).unwrap_or(&song)),
                    ..line
                });
            }
        })
    }
}
