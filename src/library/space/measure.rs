//! The one measure of likeness: the cosine of two points, each first drawn towards its
//! nearest songs, and turned into a score that means the same in every library.

use super::direction::{PRIOR_SONGS, plus, unit};
use super::point::{Middle, Point, SIZE, Styled};
use crate::analysis::kernels::{add_scaled, dot};
use multiversion::multiversion;

/// Neighbours come from a sample of this size, so the cost does not grow with the library.
const LANDMARKS: usize = 1024;
const NEIGHBOURS: usize = 5;
/// Close neighbours together weigh this much, against 1 for the song itself.
const PULL: f32 = 2.7;
/// A library of this many songs gives half of the pull. In a tiny one all songs have the same
/// neighbours, and drawing them there would make folk sound like rap.
const HALF_PULL_SONGS: f32 = 64.0;
/// Neighbours whose cubed cosines add up to this get half of the pull, so that a song with
/// nothing like it in the library stays where it is.
const HALF_PULL: f32 = 0.15;
/// A landmark this close is the song itself.
const SAME_SONG: f32 = 0.97;
/// Every pair among this many landmarks shows how alike unrelated songs are.
const CALIBRATION_SONGS: usize = 48;
/// The fixed-point value of 1. The product of two unit vectors fits an `i32`.
const ONE: f32 = 16_384.0;

/// Turns cosines into scores.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The RMS of the stretched cosine over random pairs of songs.
    spread: f32,
}

impl Scale {
    /// For points that were not settled, as measured on varied music.
    pub const PLAIN: Self = Self { spread: 0.3 };
    /// For the vectors alone, without their styles.
    pub const OF_VECTORS: Self = Self { spread: 0.18 };

    /// A random pair scores about 0.14, one pair in ten over 0.55, one in a hundred over 0.8.
    pub fn score(self, cosine: f32) -> f32 {
        let surprise = stretch(cosine) / self.spread;
        1.0 - (1.0 + (2.0 * surprise).exp()).powf(-0.27)
    }
}

/// Fisher's transform, under which cosines near 1 stay apart.
fn stretch(cosine: f32) -> f32 {
    cosine.clamp(-0.9999, 0.9999).atanh()
}

pub(super) struct Measure {
    pub middle: Middle,
    landmarks: Vec<[i16; SIZE]>,
    pull: f32,
    scale: Scale,
}

impl Default for Measure {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Measure {
    /// `sample` holds songs in random order.
    pub fn new(sample: &[&Styled]) -> Self {
        let (middle, songs) = (Middle::of(sample), sample.len() as f32);
        let landmark = |song: &&Styled| fixed_point(&middle.point(song));
        let mut measure = Self {
            middle,
            landmarks: sample.iter().take(LANDMARKS).map(landmark).collect(),
            pull: PULL * songs / (songs + HALF_PULL_SONGS),
            scale: Scale::PLAIN,
        };
        let some = sample.iter().take(CALIBRATION_SONGS);
        let settled: Vec<Point> = some.map(|song| measure.settle(song)).collect();
        let pairs = settled
            .iter()
            .enumerate()
            .flat_map(|(at, a)| settled[..at].iter().map(move |b| dot(a, b)));
        // Copies of one song say nothing of unrelated songs.
        let squares: Vec<f32> = pairs
            .filter(|&cosine| cosine < SAME_SONG)
            .map(|cosine| stretch(cosine).powi(2))
            .collect();
        let observed = squares.iter().sum::<f32>() / squares.len().max(1) as f32;
        let trust = songs / (songs + PRIOR_SONGS);
        let prior = Scale::PLAIN.spread.powi(2);
        measure.scale.spread = (prior + trust * (observed - prior).max(0.0)).sqrt();
        measure
    }

    /// Draws a sound's point towards its nearest songs, which averages out what is peculiar to one
    /// song or one excerpt.
    pub fn settle(&self, sound: &Styled) -> Point {
        let point = self.middle.point(sound);
        let (mut pull, mut weights) = ([0.0; SIZE], 0.0);
        for (product, landmark) in nearest_landmarks(&self.landmarks, &point) {
            if let Some(landmark) = self.landmarks.get(landmark) {
                let weight = (product as f32 / (ONE * ONE)).powi(3);
                add_scaled(&mut pull, &landmark.map(f32::from), weight / ONE);
                weights += weight;
            }
        }
        unit(plus(point, &pull, self.pull / (weights + HALF_PULL)))
    }

    /// Takes settled points.
    pub fn score(&self, a: &Point, b: &Point) -> f32 {
        self.scale.score(dot(a, b))
    }
}

fn fixed_point(point: &Point) -> [i16; SIZE] {
    point.map(|value| (value * ONE) as i16)
}

/// Products and places, best first. Unused entries have a product of zero.
#[multiversion(targets("x86_64+avx2"))]
fn nearest_landmarks(landmarks: &[[i16; SIZE]], point: &Point) -> [(i32, usize); NEIGHBOURS] {
    let point = fixed_point(point);
    let mut best = [(0, 0); NEIGHBOURS];
    for (place, landmark) in landmarks.iter().enumerate() {
        let products = landmark
            .iter()
            .zip(&point)
            .map(|(&a, &b)| i32::from(a) * i32::from(b));
        let product = products.fold(0, i32::wrapping_add);
        if product > best[NEIGHBOURS - 1].0 && product < (SAME_SONG * ONE * ONE) as i32 {
            let rank = best.partition_point(|&(better, _)| better >= product);
            best[rank..].rotate_right(1);
            best[rank] = (product, place);
        }
    }
    best
}
