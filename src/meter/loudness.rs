//! Loudness after ITU-R BS.1770: K-weighted power in windows, and their gated mean.
//!
//! The standard filters every sample, one after the other, which would add a tenth to the cost of a
//! channel. But the power of a signal can be had from a few of its samples, so this takes about
//! 1,200 readings a second, each from one short block:
//!
//! - The K-weighting's high shelf dies away within a block, so its output at the block's end is
//!   one dot product.
//! - Its low cut touches only what the blocks' means still hold. It runs on those, and the power
//!   that it takes from them is taken from the total.
//!
//! Unlike the standard's, the windows do not overlap.

use std::f64::consts::PI;

const READINGS_PER_SECOND: usize = 1200;
/// Ten decibels, as a ratio of powers.
const RELATIVE_GATE: f64 = 0.1;
/// Four frames of left and right fill a vector.
const LANES: usize = 8;

pub fn lufs(power: f64) -> f64 {
    -0.691 + 10.0 * power.log10()
}

/// The loudness in LUFS of windows' powers. The caller has left out those that are silence.
pub fn integrate(powers: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let mean_above = |gate: f64| {
        let kept = powers.clone().filter(|&power| power > gate);
        let (sum, count) = kept.fold((0.0, 0.0), |(sum, count), power| (sum + power, count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    mean_above(RELATIVE_GATE * mean_above(0.0)?).map(lufs)
}

pub(super) struct Weighting {
    /// The shelf's response, last tap first, each tap once for the left and once for the right.
    taps: Vec<[f32; LANES]>,
    low_cuts: [Biquad; 2],
}

impl Weighting {
    pub fn new(sample_rate: u32) -> Self {
        let rate = f64::from(sample_rate);
        let frames = (sample_rate as usize / READINGS_PER_SECOND).max(LANES);
        let frames = frames.next_multiple_of(LANES / 2);
        let mut shelf = Biquad::head(rate);
        let response = (0..frames).map(|frame| shelf.push(if frame == 0 { 1.0 } else { 0.0 }));
        let mut response: Vec<f64> = response.collect();
        // What is cut off goes into the last tap, so that bass and a constant offset pass exactly.
        response[frames - 1] += 1.0 - response.iter().sum::<f64>();
        let taps = response.iter().rev().flat_map(|&tap| [tap as f32; 2]);
        Self {
            taps: taps.collect::<Vec<_>>().as_chunks().0.to_vec(),
            low_cuts: [Biquad::low_cut(rate / (frames + 1) as f64); 2],
        }
    }

    /// An odd number, so that the readings do not keep step with a test tone.
    pub fn block_frames(&self) -> usize {
        self.taps.len() * LANES / 2 + 1
    }

    /// One reading of the weighted power of both sides together. Only a mean of many has meaning.
    #[inline(always)]
    pub fn read(&mut self, block: &[[f32; 2]]) -> f64 {
        let (mut shelved, mut sums) = ([0.0; LANES], [0.0; LANES]);
        let vectors = block.as_flattened().as_chunks::<LANES>().0;
        for (samples, taps) in vectors.iter().zip(&self.taps) {
            for lane in 0..LANES {
                shelved[lane] += samples[lane] * taps[lane];
                sums[lane] += samples[lane];
            }
        }
        let share = 1.0 / (self.block_frames() - 1) as f64;
        let mut power = 0.0;
        for (side, low_cut) in self.low_cuts.iter_mut().enumerate() {
            let total =
                |l: [f32; LANES]| f64::from((l[side] + l[side + 4]) + (l[side + 2] + l[side + 6]));
            // The offset keeps the filter out of slow subnormal numbers in digital silence.
            let mean = total(sums) * share + 1e-12;
            power += total(shelved).powi(2) - mean.powi(2) + low_cut.push(mean).powi(2);
        }
        power
    }
}

/// One stage of the K-weighting. The standard gives coefficients for 48 kHz alone; the constants
/// here are the analogue filters that give those, so that any rate can be measured.
#[derive(Clone, Copy)]
struct Biquad {
    forward: [f64; 3],
    back: [f64; 2],
    state: [f64; 2],
}

impl Biquad {
    /// A shelf of 4 dB, for the effect of the head.
    fn head(rate: f64) -> Self {
        let high = 10f64.powf(3.999_843_85 / 20.0);
        let middle = high.powf(0.499_666_774);
        Self::new(1_681.974_451 / rate, 0.707_175_237, [high, middle, 1.0])
    }

    fn low_cut(rate: f64) -> Self {
        Self::new(38.135_470_9 / rate, 0.500_327_037, [1.0, 0.0, 0.0])
    }

    /// The bilinear transform of a filter with these gains above, at and below its corner.
    fn new(corner_per_sample: f64, q: f64, [high, middle, low]: [f64; 3]) -> Self {
        let k = (PI * corner_per_sample.min(0.45)).tan();
        let (middle, low) = (middle * k / q, low * k * k);
        let scale = 1.0 + k / q + k * k;
        let forward = [high + middle + low, 2.0 * (low - high), high - middle + low];
        let back = [2.0 * (k * k - 1.0), 1.0 - k / q + k * k];
        Self {
            forward: forward.map(|c| c / scale),
            back: back.map(|c| c / scale),
            state: [0.0; 2],
        }
    }

    #[inline(always)]
    fn push(&mut self, input: f64) -> f64 {
        let output = self.forward[0] * input + self.state[0];
        self.state = [
            self.forward[1] * input - self.back[0] * output + self.state[1],
            self.forward[2] * input - self.back[1] * output,
        ];
        output
    }
}
