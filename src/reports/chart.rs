//! The most played songs, artists and spots.

use super::relays::{Originals, Play, REACH_MS};
use super::{BySong, ChartRow, Line, Period, Ranked};
use crate::model::{Kind, SongId};
use crate::titles::Name;
use std::cmp::Reverse;
use std::collections::HashMap;

/// Counts the plays that began in a period, and in the one before it.
pub struct Tally {
    ranked: Ranked,
    originals: Originals,
    counts: Counts,
}

struct Counts {
    kind: Kind,
    /// The period, and the one before it.
    periods: [Period; 2],
    plays: BySong<[u32; 2]>,
}

/// The songs that share a row: those of one artist, or those with one name.
struct Entry {
    plays: [u32; 2],
    /// The most played of them, and its plays.
    song: SongId,
    song_plays: u32,
    title: Option<String>,
}

impl Tally {
    /// `before` is the period with which ranks are compared. It may be empty.
    pub fn new(ranked: Ranked, period: Period, before: Period, channels: usize) -> Self {
        let kind = if ranked == Ranked::Spots {
            Kind::Spot
        } else {
            Kind::Music
        };
        Self {
            ranked,
            originals: Originals::new(channels),
            counts: Counts {
                kind,
                periods: [period, before],
                plays: BySong::default(),
            },
        }
    }

    /// The time whose lines it needs. A relay is known by the plays on both sides too.
    pub fn needs(&self) -> Period {
        let [period, before] = &self.counts.periods;
        period.start.min(before.start) - REACH_MS..period.end + REACH_MS
    }

    pub fn add(&mut self, line: &Line) {
        self.originals.add(line, |play| self.counts.add(play));
    }

    /// The first `limit` rows, most played first. `title` gives a song's "Artist - Title".
    pub fn rows(
        mut self,
        limit: usize,
        mut title: impl FnMut(SongId) -> Option<String>,
    ) -> Vec<ChartRow> {
        self.originals.finish(|play| self.counts.add(play));
        let mut entries: Vec<Entry> = Vec::with_capacity(self.counts.plays.len());
        let mut places: HashMap<String, usize> = HashMap::with_capacity(entries.capacity());
        for (song, plays) in self.counts.plays {
            let entry = Entry {
                plays,
                song,
                song_plays: plays[0],
                title: title(song),
            };
            let title = entry.title.as_deref().unwrap_or_default();
            let shared_name = match (self.ranked, Name::artist_of(title)) {
                (Ranked::Artists, None) => continue,
                (Ranked::Artists, Some(artist)) => Some(artist),
                // Many songs are called "Intro".
                (Ranked::Songs, None) => None,
                _ => entry.title.as_deref(),
            };
            let place =
                shared_name.map(|name| *places.entry(name.to_lowercase()).or_insert(entries.len()));
            match place.and_then(|place| entries.get_mut(place)) {
                Some(known) => known.absorb(entry),
                None => entries.push(entry),
            }
        }

        let [now, before] = [0, 1].map(|period| {
            let mut plays: Vec<u32> = entries.iter().map(|entry| entry.plays[period]).collect();
            plays.sort_unstable_by_key(|&plays| Reverse(plays));
            plays
        });
        let rank = |all: &[u32], plays: u32| 1 + all.partition_point(|&other| other > plays);
        entries.retain(|entry| entry.plays[0] > 0);
        let order = |entry: &Entry| (Reverse(entry.plays[0]), entry.song);
        if limit < entries.len() {
            entries.select_nth_unstable_by_key(limit, order);
            entries.truncate(limit);
        }
        entries.sort_unstable_by_key(order);
        let row = |entry: Entry| {
            let title = entry
                .title
                .as_deref()
                .filter(|_| self.ranked != Ranked::Spots);
            ChartRow {
                rank: rank(&now, entry.plays[0]),
                previous_rank: (entry.plays[1] > 0).then(|| rank(&before, entry.plays[1])),
                plays: entry.plays[0],
                artist: title.and_then(Name::artist_of).map(str::to_owned),
                title: entry.title,
                song: entry.song,
            }
        };
        entries.into_iter().map(row).collect()
    }
}

impl Counts {
    fn add(&mut self, play: &Play) {
        let period = self
            .periods
            .iter()
            .position(|period| period.contains(&play.start));
        if let Some(period) = period
            && play.kind == self.kind
        {
            self.plays.entry(play.song).or_default()[period] += 1;
        }
    }
}

impl Entry {
    fn absorb(&mut self, other: Self) {
        let plays = [0, 1].map(|period| self.plays[period] + other.plays[period]);
        if (other.song_plays, Reverse(other.song)) > (self.song_plays, Reverse(self.song)) {
            *self = other;
        }
        self.plays = plays;
    }
}
