//! The one measure of likeness: the cosine of two directions, each first drawn towards its
//! nearest songs, and turned into a score that means the same in every library.

use super::direction::{PRIOR_SONGS, Vector, ZERO, plus, unit};
use crate::analysis::kernels::{add_scaled, dot};
use crate::analysis::likeness::DIMENSIONS;
use multiversion::multiversion;

/// Neighbours come from a sample of this size, so the cost does not grow with the library.
const LANDMARKS: usize = 1024;
const NEIGHBOURS: usize = 10;
/// Close neighbours together weigh this much, against 1 for the song itself.
const PULL: f32 = 2.5;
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
    /// For plain directions, as measured on varied music.
    pub const PLAIN: Self = Self { spread: 0.18 };

    /// A random pair scores about 0.13, one pair in ten over 0.5, one in a hundred over 0.85.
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
    landmarks: Vec<[i16; DIMENSIONS]>,
    scale: Scale,
}

impl Default for Measure {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Measure {
    /// `sample` holds directions in random order.
    pub fn new(sample: &[Vector]) -> Self {
        let mut measure = Self {
            landmarks: sample.iter().take(LANDMARKS).map(fixed_point).collect(),
            scale: Scale::PLAIN,
        };
        let some = sample.iter().take(CALIBRATION_SONGS);
        let settled: Vec<Vector> = some.map(|direction| measure.settle(direction)).collect();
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
        let trust = sample.len() as f32 / (sample.len() as f32 + PRIOR_SONGS);
        let prior = Scale::PLAIN.spread.powi(2);
        measure.scale.spread = (prior + trust * (observed - prior).max(0.0)).sqrt();
        measure
    }

    /// Draws a direction towards its nearest songs, which averages out what is peculiar to one
    /// song or one excerpt.
    pub fn settle(&self, direction: &Vector) -> Vector {
        let (mut pull, mut weights) = (ZERO, 0.0);
        for (product, landmark) in nearest_landmarks(&self.landmarks, direction) {
            if let Some(landmark) = self.landmarks.get(landmark) {
                let weight = (product as f32 / (ONE * ONE)).powi(3);
                add_scaled(&mut pull, &landmark.map(f32::from), weight / ONE);
                weights += weight;
            }
        }
        unit(plus(*direction, &pull, PULL / (weights + HALF_PULL)))
    }

    /// Takes settled directions.
    pub fn score(&self, a: &Vector, b: &Vector) -> f32 {
        self.scale.score(dot(a, b))
    }
}

fn fixed_point(direction: &Vector) -> [i16; DIMENSIONS] {
    direction.map(|value| (value * ONE) as i16)
}

/// Products and places, best first. Unused entries have a product of zero.
#[multiversion(targets("x86_64+avx2"))]
fn nearest_landmarks(
    landmarks: &[[i16; DIMENSIONS]],
    direction: &Vector,
) -> [(i32, usize); NEIGHBOURS] {
    let direction = fixed_point(direction);
    let mut best = [(0, 0); NEIGHBOURS];
    for (place, landmark) in landmarks.iter().enumerate() {
        let products = landmark
            .iter()
            .zip(&direction)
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
