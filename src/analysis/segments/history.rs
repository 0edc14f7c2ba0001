//! The last two minutes of blocks, and how each resembles the ones before it.
//!
//! Vectors and distances are single bytes: a channel keeps 80 kB of them.

use super::blocks::{Block, PITCH_SIZE, RHYTHM_SIZE};
use super::network::{self, TALK_SCORES, TIMBRE_SIZE};
use crate::analysis::kernels::{dot, ln};
use multiversion::multiversion;

/// The blocks that a cut is judged by: 71 s before it and at most 53 s after.
pub const BEFORE: usize = 128;
pub const AFTER: usize = 96;
pub const KEPT: usize = BEFORE + AFTER;
/// Blocks closer than this resemble each other whatever plays.
pub const NEAREST_LAG: usize = 4;
/// The length of a stored vector.
pub const UNIT: f32 = 127.0;
/// The distance to a block from before the stream began.
const UNHEARD: u8 = u8::MAX;

/// A fixed number of the latest values.
pub struct Ring<T, const SIZE: usize> {
    values: Box<[T]>,
    newest: usize,
}

impl<T: Copy, const SIZE: usize> Ring<T, SIZE> {
    fn filled(value: T) -> Self {
        Self {
            values: vec![value; SIZE].into(),
            newest: 0,
        }
    }

    fn push(&mut self, value: T) {
        self.newest = (self.newest + SIZE - 1) % SIZE;
        self.values[self.newest] = value;
    }

    /// Age 0 is the newest.
    #[inline(always)]
    pub fn at(&self, age: usize) -> &T {
        &self.values[(self.newest + age) % SIZE]
    }

    pub fn at_mut(&mut self, age: usize) -> &mut T {
        &mut self.values[(self.newest + age) % SIZE]
    }
}

/// The evidence of one block.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    /// The log odds of talk against music.
    pub talk: f32,
    /// The log odds of a cut at the block's start, once it was scored.
    pub cut: Option<f32>,
    pub silent: bool,
    pub loudest_db: f32,
    pub faintest_db: f32,
}

pub type Vectors<const SIZE: usize> = Ring<[i8; SIZE], KEPT>;

/// Log distances from each recent block to the earlier ones, by lag. Each is the mean of three
/// steps along the diagonal, so that a phrase must repeat, not a single note.
pub struct Distances {
    pub rows: Ring<[u8; KEPT], AFTER>,
    /// Each block's distance to the likest earlier one.
    pub nearest: Ring<u8, KEPT>,
    single: Ring<[u8; KEPT], 3>,
}

pub struct History {
    /// The blocks so far.
    pub count: u64,
    pub marks: Ring<Mark, KEPT>,
    pub timbres: Vectors<TIMBRE_SIZE>,
    pub pitches: Vectors<PITCH_SIZE>,
    pub rhythms: Vectors<RHYTHM_SIZE>,
    pub timbre_distances: Distances,
    pub pitch_distances: Distances,
}

impl Default for History {
    fn default() -> Self {
        let distances = || Distances {
            rows: Ring::filled([UNHEARD; _]),
            nearest: Ring::filled(UNHEARD),
            single: Ring::filled([UNHEARD; _]),
        };
        Self {
            count: 0,
            marks: Ring::filled(Mark::default()),
            timbres: Ring::filled([0; _]),
            pitches: Ring::filled([0; _]),
            rhythms: Ring::filled([0; _]),
            timbre_distances: distances(),
            pitch_distances: distances(),
        }
    }
}

impl History {
    /// `talk` scores this block and, anew, the ones just before it.
    pub fn push(&mut self, block: &Block, talk: [f32; TALK_SCORES]) {
        self.count += 1;
        self.marks.push(Mark {
            silent: block.silent,
            loudest_db: block.loudest_db,
            faintest_db: block.faintest_db,
            ..Mark::default()
        });
        for (age, talk) in talk.into_iter().enumerate() {
            let mark = self.marks.at_mut(age);
            mark.talk = if mark.silent { 0.0 } else { talk };
        }
        remember(self, block);
    }

    /// The blocks that are kept.
    pub fn heard(&self) -> usize {
        self.count.min(KEPT as u64) as usize
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn remember(history: &mut History, block: &Block) {
    let heard = history.heard();
    let timbre = network::timbre(&block.timbre);
    history.timbres.push(direction(&timbre));
    history.pitches.push(direction(&block.pitch));
    history.rhythms.push(direction(&block.rhythm));
    history.timbre_distances.push(&history.timbres, heard);
    history.pitch_distances.push(&history.pitches, heard);
}

impl Distances {
    #[inline(always)]
    fn push<const SIZE: usize>(&mut self, vectors: &Vectors<SIZE>, heard: usize) {
        let newest = vectors.at(0).map(i16::from);
        let mut products = [0; KEPT];
        for (product, other) in products.iter_mut().zip(&vectors.values) {
            let terms = newest.iter().zip(other);
            *product = terms.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        }
        let mut single = [0; KEPT];
        for (distance, product) in single.iter_mut().zip(products) {
            // The offset keeps an exact repeat from outweighing all else, and the result in a byte.
            let cosine = product as f32 / (UNIT * UNIT);
            *distance = (206.0 + 64.0 * ln(1.08 - cosine)) as i32 as u8;
        }
        single.rotate_left(vectors.newest);
        single[heard..].fill(UNHEARD);
        self.single.push(single);

        let [a, b, c] = [0, 1, 2].map(|age| self.single.at(age));
        let mut row = [0; KEPT];
        for (lag, mean) in row.iter_mut().enumerate() {
            *mean = ((u16::from(a[lag]) + u16::from(b[lag]) + u16::from(c[lag])) / 3) as u8;
        }
        self.nearest.push(least(&row[NEAREST_LAG..][..BEFORE]));
        self.rows.push(row);
    }
}

#[inline(always)]
pub fn least(distances: &[u8]) -> u8 {
    distances.iter().fold(UNHEARD, |a, &b| a.min(b))
}

#[inline(always)]
fn direction<const SIZE: usize>(vector: &[f32; SIZE]) -> [i8; SIZE] {
    let scale = UNIT / (dot(vector, vector) + 1e-6).sqrt();
    vector.map(|value| (value * scale).round_ties_even() as i8)
}
