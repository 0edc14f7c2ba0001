//! Prototypes in a byte a dimension, and distances to them.

use super::Prototype;
use crate::analysis::frames::MFCCS;
use bytemuck::{Pod, Zeroable};

/// The mean and the standard deviation of each dimension over ten hours of music in many styles.
/// They are fixed so that stored songs stay comparable as a library grows.
#[rustfmt::skip]
const CENTRE: [f32; MFCCS] = [
    -70.0, 12.0, 0.6, 2.2, 0.5, 0.8, 0.3, 0.4, 0.2, 0.2, 0.1, 0.3,
    0.0, 0.1, 0.1, 0.1, 0.0, 0.1, 0.0, 0.0, 0.0, 0.1, 0.0, 0.1,
];
#[rustfmt::skip]
const SPREAD: [f32; MFCCS] = [
    15.0, 7.1, 3.8, 2.2, 1.75, 1.4, 1.2, 1.06, 1.0, 0.93, 0.88, 0.85,
    0.84, 0.8, 0.7, 0.7, 0.7, 0.65, 0.65, 0.65, 0.6, 0.55, 0.55, 0.5,
];
/// A byte then spans eight standard deviations each way, which a held note can need.
const STEPS_PER_SPREAD: f32 = 16.0;

/// A stored prototype.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Point(pub [i8; MFCCS]);

impl Point {
    pub fn of(prototype: &Prototype) -> Self {
        Self(steps(prototype).map(|steps| steps.round() as i8))
    }

    /// The point that lies `share` of the way to `next`.
    pub(super) fn towards(self, next: Self, share: f32) -> Self {
        Self(std::array::from_fn(|order| {
            let (from, to) = (f32::from(self.0[order]), f32::from(next.0[order]));
            (from + share * (to - from)).round() as i8
        }))
    }
}

fn steps(prototype: &Prototype) -> [f32; MFCCS] {
    std::array::from_fn(|k| (prototype.0[k] - CENTRE[k]) / SPREAD[k] * STEPS_PER_SPREAD)
}

/// How much each dimension counts in a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scales {
    /// The paper's: plain MFCCs, with coefficient 0, which is loudness.
    Paper,
    /// Plain MFCCs without coefficient 0.
    Plain,
    /// In standard deviations, without coefficient 0. This stops a station's EQ, which moves the
    /// first few and widest dimensions, from deciding.
    Standard,
}

impl Scales {
    /// Multiply a prototype by these and distances are Euclidean.
    pub fn factors(self) -> [f32; MFCCS] {
        std::array::from_fn(|order| match (self, order) {
            (Self::Plain | Self::Standard, 0) => 0.0,
            (Self::Paper | Self::Plain, _) => 1.0,
            (Self::Standard, _) => 1.0 / SPREAD[order],
        })
    }
}

/// A prototype that is ready to be compared with many points.
pub struct Target {
    steps: [f32; MFCCS],
    scales: [f32; MFCCS],
}

impl Target {
    pub fn new(prototype: &Prototype, scales: Scales) -> Self {
        let factors = scales.factors();
        Self {
            steps: steps(prototype),
            scales: std::array::from_fn(|k| factors[k] * SPREAD[k] / STEPS_PER_SPREAD),
        }
    }

    #[inline(always)]
    pub fn squared_distance(&self, point: &Point) -> f32 {
        let mut lanes = [0.0; 8];
        let chunks = self
            .steps
            .as_chunks::<8>()
            .0
            .iter()
            .zip(self.scales.as_chunks::<8>().0);
        for ((steps, scales), stored) in chunks.zip(point.0.as_chunks::<8>().0) {
            for lane in 0..8 {
                let apart = (steps[lane] - f32::from(stored[lane])) * scales[lane];
                lanes[lane] += apart * apart;
            }
        }
        lanes.iter().sum()
    }
}
