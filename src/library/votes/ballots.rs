//! The songs that can be voted for, filed by where their sections lie.

use crate::analysis::timbre::{Point, Target, Timbre};
use crate::model::SongId;
use multiversion::multiversion;
use std::collections::HashMap;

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

pub struct Ballots {
    songs: HashMap<SongId, Timbre>,
    cells: Vec<Vec<(SongId, Point)>>,
}

impl Default for Ballots {
    fn default() -> Self {
        Self {
            songs: HashMap::new(),
            cells: vec![Vec::new(); 1 << CELL_BITS],
        }
    }
}

impl Ballots {
    /// Adds the song, or replaces its timbre.
    pub fn set(&mut self, song: SongId, timbre: &Timbre) {
        self.remove(song);
        for point in landmarks(timbre) {
            self.cells[cell_of(point)].push((song, *point));
        }
        self.songs.insert(song, timbre.clone());
    }

    pub fn remove(&mut self, song: SongId) {
        for point in self.songs.remove(&song).iter().flat_map(landmarks) {
            let cell = &mut self.cells[cell_of(point)];
            // Songs that are still playing change most, and they are at the end.
            if let Some(place) = cell.iter().rposition(|landmark| landmark.0 == song) {
                cell.remove(place);
            }
        }
    }

    pub(super) fn timbre(&self, song: SongId) -> Option<&Timbre> {
        self.songs.get(&song)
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
