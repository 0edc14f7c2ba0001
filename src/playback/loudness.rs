//! Loudness after ITU-R BS.1770: K-weighted power in blocks of 400 ms, and their gated mean.
//!
//! It departs from the standard in two ways: blocks do not overlap, and the absolute gate is
//! higher, so that the hiss of a dead channel is never taken for a quiet programme.

use std::f64::consts::PI;

pub const WINDOW_SECONDS: f64 = 0.4;
const ABSOLUTE_GATE_LUFS: f64 = -55.0;
/// Ten decibels, as a ratio of powers.
const RELATIVE_GATE: f64 = 0.1;

fn lufs(power: f64) -> f64 {
    -0.691 + 10.0 * power.log10()
}

pub fn is_programme(power: f64) -> bool {
    lufs(power) > ABSOLUTE_GATE_LUFS
}

/// The loudness in LUFS of windows that have passed [`is_programme`].
pub fn integrate(powers: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let mean_above = |gate: f64| {
        let kept = powers.clone().filter(|&power| power > gate);
        let (sum, count) = kept.fold((0.0, 0.0), |(sum, count), power| (sum + power, count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    mean_above(RELATIVE_GATE * mean_above(0.0)?).map(lufs)
}

pub struct Meter {
    filters: [[Biquad; 2]; 2],
    window_frames: usize,
    frames: usize,
    energy: f64,
}

impl Meter {
    pub fn new(sample_rate: u32) -> Self {
        let rate = f64::from(sample_rate);
        Self {
            filters: [[Biquad::head(rate), Biquad::low_cut(rate)]; 2],
            window_frames: (rate * WINDOW_SECONDS) as usize,
            frames: 0,
            energy: 0.0,
        }
    }

    /// Returns the power of a window when this frame completes one.
    pub fn push(&mut self, frame: [f32; 2]) -> Option<f64> {
        for (sample, [head, low_cut]) in frame.into_iter().zip(&mut self.filters) {
            // The offset keeps the filters out of slow subnormal numbers in digital silence.
            let weighted = low_cut.push(head.push(f64::from(sample) + 1e-12));
            self.energy += weighted * weighted;
        }
        self.frames += 1;
        (self.frames >= self.window_frames)
            .then(|| std::mem::take(&mut self.energy) / std::mem::take(&mut self.frames) as f64)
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
        Self::new(38.135_470_9 / rate, 0.500_327_037, [1.005, 0.0, 0.0])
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

    fn push(&mut self, input: f64) -> f64 {
        let output = self.forward[0] * input + self.state[0];
        self.state = [
            self.forward[1] * input - self.back[0] * output + self.state[1],
            self.forward[2] * input - self.back[1] * output,
        ];
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_scale_tone_in_one_channel_reads_minus_three_at_any_rate() {
        for rate in [22_050, 44_100, 48_000] {
            let mut meter = Meter::new(rate);
            let tone = (0..rate).map(|i| (2.0 * PI * 997.0 * f64::from(i) / f64::from(rate)).sin());
            let powers: Vec<_> = tone.filter_map(|s| meter.push([s as f32, 0.0])).collect();
            let loudness = integrate(powers.into_iter()).unwrap();
            assert!((loudness + 3.01).abs() < 0.1, "{loudness} at {rate}");
        }
    }

    #[test]
    fn quiet_passages_do_not_count() {
        let with_pauses = integrate([0.01, 0.0001, 0.01, 0.0001].into_iter());
        assert_eq!(with_pauses, integrate([0.01].into_iter()));
    }
}
