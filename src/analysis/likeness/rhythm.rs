//! How fast each band pulses, and how strictly the onsets repeat.

use super::BLOCK_FRAMES;
use super::statistics::*;
use crate::analysis::kernels::{add_scaled, dot};
use bytemuck::{Pod, Zeroable};
use std::f32::consts::PI;
use std::sync::LazyLock;

/// Edges of the ranges of the modulation spectrum, in cycles a block: 0.3 to 10.8 Hz.
const RATE_EDGES: [usize; RATES + 1] = [1, 3, 5, 8, 12, 17, 24, 32];
const RATES: usize = 7;
/// Bass drum, snare and voice, cymbals.
const REGISTERS: [std::ops::Range<usize>; 3] = [0..2, 2..6, 6..8];
/// Edges of the ranges of lags, in frames: 46 ms to 3 s.
const LAG_EDGES: [usize; LAGS + 1] = [1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 16, 20, 26, 36, 48, 64];
const LAGS: usize = 15;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rhythm {
    modulation: [Bands; RATES],
    /// The highest autocorrelation of the onsets in each range of lags.
    echoes: [[f32; LAGS]; REGISTERS.len()],
    /// The highest at any lag of a beat or a bar, and the mean square there.
    pulse: [[f32; 2]; REGISTERS.len()],
    /// How well the onsets of all bands repeat at once, within a beat or two and within a bar.
    looping: [f32; 2],
}

impl Rhythm {
    /// `levels` are centred.
    #[inline(always)]
    pub fn of(levels: &[Bands], onsets: &[Bands], history: &mut OnsetHistory) -> Self {
        let mut rhythm = Self::zeroed();
        for (power, rates) in rhythm
            .modulation
            .iter_mut()
            .zip(RATE_EDGES.array_windows::<2>())
        {
            for wave in WAVES[rates[0]..rates[1]].as_flattened() {
                let mut sums = [0.0; BANDS];
                for (level, &weight) in levels.iter().zip(wave) {
                    add_scaled(&mut sums, level, weight);
                }
                add_scaled(power, &sums.map(|sum| sum * sum), 1.0);
            }
        }
        let mut together = [0.0; BLOCK_FRAMES];
        for (register, bands) in REGISTERS.into_iter().enumerate() {
            let strengths = onsets.iter().map(|onset| onset[bands.clone()].iter().sum());
            let correlation = history.autocorrelation(register, strengths);
            add_scaled(&mut together, &correlation, 1.0 / REGISTERS.len() as f32);
            for (echo, lags) in rhythm.echoes[register]
                .iter_mut()
                .zip(LAG_EDGES.array_windows::<2>())
            {
                *echo = highest(&correlation[lags[0]..lags[1]]);
            }
            let beats = &correlation[5..48];
            rhythm.pulse[register] = [highest(beats), dot(beats, beats) / beats.len() as f32];
        }
        rhythm.looping = [highest(&together[5..24]), highest(&together[24..])];
        rhythm
    }

    pub fn describe(&self, out: &mut Statistics) {
        let mut totals = [TINY; BANDS];
        for power in &self.modulation {
            add_scaled(&mut totals, power, 1.0);
        }
        let shares = self
            .modulation
            .iter()
            .flat_map(|power| power.iter().zip(totals).map(|(power, total)| power / total));
        out.add_logs("modulation", shares);
        out.add("echoes", self.echoes.into_iter().flatten());
        out.add_logs(
            "pulse",
            self.pulse.into_iter().flatten().chain(self.looping),
        );
    }
}

fn highest(values: &[f32]) -> f32 {
    values.iter().copied().fold(-1.0, f32::max)
}

/// For each number of cycles a block, its cosine and sine under a sine window.
static WAVES: LazyLock<[[[f32; BLOCK_FRAMES]; 2]; BLOCK_FRAMES / 2]> = LazyLock::new(|| {
    std::array::from_fn(|cycles| {
        [f32::cos, f32::sin].map(|wave| {
            std::array::from_fn(|frame| {
                let angle = PI * (frame as f32 + 0.5) / BLOCK_FRAMES as f32;
                angle.sin() * wave(2.0 * cycles as f32 * angle) / BLOCK_FRAMES as f32
            })
        })
    })
});

/// Each register's onsets in the last block, so that a lag can reach back a whole bar.
pub(super) struct OnsetHistory([[f32; BLOCK_FRAMES]; REGISTERS.len()]);

impl Default for OnsetHistory {
    fn default() -> Self {
        Self(Zeroable::zeroed())
    }
}

impl OnsetHistory {
    #[inline(always)]
    fn autocorrelation(
        &mut self,
        register: usize,
        strengths: impl Iterator<Item = f32>,
    ) -> [f32; BLOCK_FRAMES] {
        let mut both = [self.0[register], [0.0; BLOCK_FRAMES]];
        let count = both[1]
            .iter_mut()
            .zip(strengths)
            .map(|(out, strength)| *out = strength)
            .count();
        let mean = both[1].iter().sum::<f32>() / count as f32;
        both[1][..count].iter_mut().for_each(|value| *value -= mean);
        self.0[register] = both[1];
        let (now, series) = (&both[1], both.as_flattened());
        let energy = dot(now, now);
        let mut correlation = [0.0; BLOCK_FRAMES];
        for (lag, correlation) in correlation.iter_mut().enumerate() {
            let earlier = &series[BLOCK_FRAMES - lag..][..BLOCK_FRAMES];
            *correlation = dot(now, earlier) / (energy * dot(earlier, earlier) + TINY).sqrt();
        }
        correlation
    }
}
