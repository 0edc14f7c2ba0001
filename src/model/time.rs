//! Time inside audio.

use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Sub};

/// An exact length of audio, or a place in a channel counted from its first sample.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Ticks(pub u64);

impl Ticks {
    /// Every common sample rate divides this, so sums of packets never drift.
    pub const PER_SECOND: u64 = 28_224_000;
    pub const ZERO: Self = Self(0);

    pub const fn of_samples(count: usize, sample_rate: u32) -> Self {
        match (count as u64 * Self::PER_SECOND).checked_div(sample_rate as u64) {
            Some(ticks) => Self(ticks),
            None => Self::ZERO,
        }
    }

    /// Negative seconds give zero.
    pub const fn of_seconds(seconds: f64) -> Self {
        Self((seconds * Self::PER_SECOND as f64) as u64)
    }

    pub const fn seconds(self) -> f64 {
        self.0 as f64 / Self::PER_SECOND as f64
    }

    pub const fn samples(self, sample_rate: u32) -> usize {
        (self.0 as u128 * sample_rate as u128 / Self::PER_SECOND as u128) as usize
    }
}

impl Add for Ticks {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Ticks {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero: nothing lies before a channel's first sample.
impl Sub for Ticks {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// A stretch of audio, in seconds from the start of a song, file or channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    pub fn seconds(self) -> f64 {
        self.end - self.start
    }

    /// The seconds that both spans cover.
    pub fn overlap(self, other: Self) -> f64 {
        (self.end.min(other.end) - self.start.max(other.start)).max(0.0)
    }
}
