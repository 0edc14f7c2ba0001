//! The fitted linear map from statistics to a sound. `scripts/refit-likeness` makes it.

use super::sound::{DIMENSIONS, Sound, Trait};
use super::statistics::Statistics;
use multiversion::multiversion;
use std::sync::LazyLock;

/// The vector, then the traits.
pub const OUTPUTS: usize = DIMENSIONS + Trait::ALL.len();
/// In standard deviations. One odd statistic must not outweigh all the others.
const CLIP: f32 = 4.0;
const TERM_BYTES: usize = 3 * size_of::<f32>() + OUTPUTS * size_of::<i16>();

/// What one statistic adds to each output.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    mean: f32,
    spread: f32,
    /// The value of 1 in `weights`.
    step: f32,
    weights: [i16; OUTPUTS],
}

impl Term {
    /// `weights` apply to the statistic's [`standard_score`].
    pub fn new(mean: f32, spread: f32, weights: [f32; OUTPUTS]) -> Self {
        let largest = weights
            .iter()
            .fold(f32::EPSILON, |largest, weight| weight.abs().max(largest));
        let step = largest / f32::from(i16::MAX);
        Self {
            mean,
            spread,
            step,
            weights: weights.map(|weight| (weight / step).round() as i16),
        }
    }

    fn to_bytes(&self) -> impl Iterator<Item = u8> {
        let head = [self.mean, self.spread, self.step]
            .into_iter()
            .flat_map(f32::to_le_bytes);
        head.chain(self.weights.into_iter().flat_map(i16::to_le_bytes))
    }

    fn from_bytes(bytes: &[u8; TERM_BYTES]) -> Self {
        let (head, weights) = bytes.split_at(3 * size_of::<f32>());
        let [mean, spread, step] =
            std::array::from_fn(|at| f32::from_le_bytes(head.as_chunks().0[at]));
        Self {
            mean,
            spread,
            step,
            weights: std::array::from_fn(|at| i16::from_le_bytes(weights.as_chunks().0[at])),
        }
    }
}

#[inline(always)]
pub fn standard_score(value: f32, mean: f32, spread: f32) -> f32 {
    ((value - mean) / spread).clamp(-CLIP, CLIP)
}

pub struct Projection {
    terms: Vec<Term>,
    stamp: [u8; 4],
}

impl Projection {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Projection> = LazyLock::new(|| {
            let terms = include_bytes!("projection.bin").as_chunks().0;
            Projection::new(terms.iter().map(Term::from_bytes).collect())
        });
        &SHIPPED
    }

    /// Takes a term for each statistic, in their order.
    pub fn new(terms: Vec<Term>) -> Self {
        // FNV-1a: the standard library's hash may change between releases.
        let hash = terms.iter().fold(0x811c_9dc5_u32, |hash, term| {
            (hash ^ term.step.to_bits()).wrapping_mul(0x0100_0193)
        });
        Self {
            terms,
            stamp: hash.to_le_bytes(),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.terms.iter().flat_map(Term::to_bytes).collect()
    }

    /// Marks what is stored, for the sounds of two projections cannot be compared.
    pub fn stamp(&self) -> [u8; 4] {
        self.stamp
    }

    pub fn project(&self, statistics: &Statistics) -> Sound {
        let outputs = weigh(&self.terms, &statistics.values).map(|output| output.round() as i8);
        Sound {
            vector: std::array::from_fn(|at| outputs[at]),
            traits: std::array::from_fn(|at| outputs[DIMENSIONS + at]),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn weigh(terms: &[Term], values: &[f32]) -> [f32; OUTPUTS] {
    let mut outputs = [0.0; OUTPUTS];
    for (term, &value) in terms.iter().zip(values) {
        let score = term.step * standard_score(value, term.mean, term.spread);
        for (output, &weight) in outputs.iter_mut().zip(&term.weights) {
            *output += score * f32::from(weight);
        }
    }
    outputs
}
