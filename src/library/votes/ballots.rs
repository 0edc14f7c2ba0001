//! The songs that can be voted for, filed by where their sections lie.
//!
//! A song is found by a few of its sections, its landmarks. Its whole timbre is eight times as
//! large, so only the latest songs have that in memory, and the others' is read when a poll asks.

use crate::analysis::timbre::{Point, Target, Timbre};
use crate::model::SongId;
use multiversion::multiversion;
use std::collections::{HashMap, VecDeque};

/// A cell is the signs of this many dimensions after loudness.
const CELL_BITS: usize = 10;
/// A search visits the cells across this many of the nearest borders, in every combination.
const BORDERS: usize = 6;
/// A song is filed under at most this many of its sections.
const LANDMARKS: usize = 8;
/// One search looks at about this many landmarks, whatever the size of the library. It takes
/// another part of a crowded cell each time.
const LANDMARKS_PER_SEARCH: usize = 320;
const LANDMARKS_PER_CELL: usize = 80;

/// So many timbres take 3.5 MB.
const TIMBRES_IN_MEMORY: usize = 2000;
const NO_CELL: u16 = u16::MAX;

type ReadTimbre = Box<dyn Fn(SongId) -> Option<Timbre> + Send + Sync>;

pub struct Ballots {
    /// The cells that each song is filed in.
    songs: HashMap<SongId, [u16; LANDMARKS]>,
    cells: Vec<Vec<(SongId, Point)>>,
    timbres: HashMap<SongId, Timbre>,
    /// The songs that have a timbre in memory, oldest first.
    latest: VecDeque<SongId>,
    read: Option<ReadTimbre>,
}

/// Keeps every timbre in memory.
impl Default for Ballots {
    fn default() -> Self {
        Self {
            songs: HashMap::new(),
            cells: vec![Vec::new(); 1 << CELL_BITS],
            timbres: HashMap::new(),
            latest: VecDeque::new(),
            read: None,
        }
    }
}

impl Ballots {
    /// Keeps the latest timbres in memory, and gets the others from `read`.
    pub fn backed_by(read: impl Fn(SongId) -> Option<Timbre> + Send + Sync + 'static) -> Self {
        Self {
            read: Some(Box::new(read)),
            ..Self::default()
        }
    }

    /// Adds the song, or replaces its timbre.
    pub fn set(&mut self, song: SongId, timbre: &Timbre) {
        self.remove(song);
        let mut filed = [NO_CELL; LANDMARKS];
        for (number, point) in filed.iter_mut().zip(landmarks(timbre)) {
            *number = cell_of(point) as u16;
            let cell = &mut self.cells[usize::from(*number)];
            // Doubling would waste a third of the cells.
            if cell.len() == cell.capacity() {
                cell.reserve_exact(cell.len() / 8 + 4);
            }
            cell.push((song, *point));
        }
        self.songs.insert(song, filed);
        self.timbres.insert(song, timbre.clone());
        self.latest.push_back(song);
        if self.read.is_some()
            && self.latest.len() > TIMBRES_IN_MEMORY
            && let Some(oldest) = self.latest.pop_front()
        {
            self.timbres.remove(&oldest);
        }
    }

    pub fn remove(&mut self, song: SongId) {
        // Songs that are still playing change most, and they are at the ends of these lists.
        for number in self.songs.remove(&song).into_iter().flatten() {
            if let Some(cell) = self.cells.get_mut(usize::from(number))
                && let Some(place) = cell.iter().rposition(|landmark| landmark.0 == song)
            {
                cell.remove(place);
            }
        }
        if self.timbres.remove(&song).is_some()
            && let Some(place) = self.latest.iter().rposition(|&other| other == song)
        {
            self.latest.remove(place);
        }
    }

    pub(super) fn contains(&self, song: SongId) -> bool {
        self.songs.contains_key(&song)
    }

    /// A timbre that is not in memory.
    pub(super) fn read(&self, song: SongId) -> Option<Timbre> {
        self.read.as_ref()?(song)
    }

    /// A timbre that is in memory.
    pub(super) fn timbre(&self, song: SongId) -> Option<&Timbre> {
        self.timbres.get(&song)
    }

    pub(super) fn songs(&self) -> impl ExactSizeIterator<Item = SongId> {
        self.songs.keys().copied()
    }

    /// Up to `most` songs with a landmark near `place`, other than the `known` ones.
    pub(super) fn near(&self, search: Search, most: usize) -> impl Iterator<Item = SongId> {
        let nearest = nearest(&self.cells, search, most);
        nearest.into_iter().map(|(_, song)| song)
    }
}

pub(super) struct Search<'a> {
    pub place: Point,
    pub target: &'a Target,
    /// Counts a channel's searches.
    pub round: usize,
    pub known: &'a dyn Fn(SongId) -> bool,
}

#[multiversion(targets("x86_64+avx2"))]
fn nearest(cells: &[Vec<(SongId, Point)>], search: Search, most: usize) -> Vec<(f32, SongId)> {
    let mut borders: [usize; CELL_BITS] = std::array::from_fn(|bit| bit);
    borders.sort_by_key(|&bit| search.place.0[bit + 1].unsigned_abs());
    let (home, mut seen) = (cell_of(&search.place), 0);
    let mut best: Vec<(f32, SongId)> = Vec::with_capacity(most + 1);
    for crossed in 0..1 << BORDERS {
        let flip = |rank: usize| (crossed >> rank & 1) << borders[rank];
        let cell = &cells[home ^ (0..BORDERS).map(flip).sum::<usize>()];
        let mut parts = cell.chunks(LANDMARKS_PER_CELL);
        let part = parts.nth(search.round % parts.len().max(1));
        for &(song, point) in part.unwrap_or_default() {
            seen += 1;
            let distance = search.target.squared_distance(&point);
            let too_far = best.get(most - 1).is_some_and(|last| last.0 <= distance);
            if too_far || (search.known)(song) || best.iter().any(|kept| kept.1 == song) {
                continue;
            }
            best.insert(
                best.partition_point(|kept| kept.0 <= distance),
                (distance, song),
            );
            best.truncate(most);
        }
        if seen >= LANDMARKS_PER_SEARCH {
            break;
        }
    }
    best
}

fn landmarks(timbre: &Timbre) -> impl Iterator<Item = &Point> {
    let sections = timbre.sections();
    let step = sections.len().div_ceil(LANDMARKS).max(1);
    sections.iter().skip(step / 2).step_by(step)
}

fn cell_of(point: &Point) -> usize {
    let sign = |bit: usize| usize::from(point.0[bit + 1] > 0) << bit;
    (0..CELL_BITS).map(sign).sum()
}
