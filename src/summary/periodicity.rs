//! How well each tempo explains a window of onsets: the second stage of Alonso's estimate.
//!
//! Alonso uses either the autocorrelation or the spectrum of the flux. This multiplies the two:
//! the first also peaks at fractions of the tempo, the second at its multiples, and both only at
//! the tempo itself. What is left in doubt is the octave, and the pace of the onsets settles it:
//! a ballad at 65 BPM has the same pulses as a dance at 130, but less happens between them.

use super::onsets::ONSETS_PER_SECOND;
use super::{best, value_at};
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use std::ops::Range;
use std::sync::Arc;

/// The paper's window.
pub(super) const WINDOW_SECONDS: f64 = 20.0;
const SLOWEST_BPM: f64 = 55.0;
const STEPS_PER_OCTAVE: f64 = 120.0;
/// From 55 to 220 BPM, 0.6% apart.
pub(super) const TEMPI: usize = 241;
/// Holds a window and its longest lag without wrapping round.
const FFT_SIZE: usize = 4096;
/// A beat, half a bar, a bar and two bars.
const LAG_BEATS: [f32; 4] = [1.0, 2.0, 4.0, 8.0];
/// A tempo that groups the notes worse than 3/2 or 2/3 of it does loses by this power of the ratio.
const GROUPING_POWER: i32 = 16;
/// The pace is the mean frequency of the flux in this range, on a scale of octaves.
const PACE_HZ: Range<f64> = 0.5..14.0;
/// Of two tempi an octave apart, listeners tap the one nearer to the preferred tempo. At this pace
/// it is this, and it rises with this power of the pace, within these bounds.
const USUAL_PACE_HZ: f32 = 6.0;
const PREFERRED_AT_USUAL_PACE: f32 = 90.0;
const PACE_POWER: f32 = 6.0;
const PREFERRED_BPM: Range<f32> = 55.0..135.0;
const PREFERENCE_OCTAVES: f32 = 0.9;
/// Twenty seconds of speech or noise correlate up to about this by chance.
const CHANCE_CORRELATION: f32 = 0.09;
/// A drone's partials beat regularly, but too fast to put this much at any tempo's harmonics.
const LEAST_HARMONIC_SHARE: f32 = 0.03;
/// The standard deviation of a flux below which nothing is heard to start.
const FAINTEST_FLUX: f32 = 0.4;

/// The tempo at a place, which may be fractional, among the `TEMPI`.
pub(super) fn bpm_of(step: f64) -> f64 {
    SLOWEST_BPM * (step / STEPS_PER_OCTAVE).exp2()
}

pub(super) struct Periodicity {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// For each tempo, the onsets in a beat.
    periods: [f32; TEMPI],
    /// The bins of `PACE_HZ`, each with the logarithm of its frequency.
    pace_bins: Vec<(usize, f32)>,
    series: Vec<f32>,
    spectrum: Vec<Complex32>,
    amplitudes: Vec<f32>,
}

impl Periodicity {
    pub fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        let period = |step: usize| (60.0 * ONSETS_PER_SECOND / bpm_of(step as f64)) as f32;
        let bins =
            (0..FFT_SIZE / 2).map(|bin| (bin, bin as f64 * ONSETS_PER_SECOND / FFT_SIZE as f64));
        let pace_bins = bins.filter(|(_, hz)| PACE_HZ.contains(hz));
        Self {
            forward: planner.plan_fft_forward(FFT_SIZE),
            inverse: planner.plan_fft_inverse(FFT_SIZE),
            periods: std::array::from_fn(period),
            pace_bins: pace_bins.map(|(bin, hz)| (bin, hz.log2() as f32)).collect(),
            series: Vec::new(),
            spectrum: vec![Complex32::ZERO; FFT_SIZE / 2 + 1],
            amplitudes: Vec::new(),
        }
    }

    /// A score for each tempo, or nothing if the window has no beat.
    pub fn scores(&mut self, window: &[f32]) -> Option<[f32; TEMPI]> {
        self.transform(window)?;
        let length = window.len() as f32;
        let correlation = |period: f32| {
            // Long lags overlap less. Making up for all of that would amplify their noise.
            let at = |lag: f32| value_at(&self.series, lag) / (1.0 - 0.7 * (lag / length).min(1.0));
            let sum: f32 = LAG_BEATS.iter().map(|beats| at(beats * period)).sum();
            (sum / LAG_BEATS.len() as f32 / self.series[0]).max(0.0)
        };
        let share = |period: f32| {
            let at = |harmonic| value_at(&self.amplitudes, harmonic * FFT_SIZE as f32 / period);
            // Beats, eighths, and sixteenths or the lilt of swing.
            let straight = at(1.0) + at(2.0) + at(3.0).max(at(4.0));
            // Three even notes to a beat also pass for two to a faster beat. The accents decide.
            let is_in_threes = correlation(period) > correlation(period / 1.5);
            let triplets = if is_in_threes {
                at(1.0) + at(3.0) + at(6.0)
            } else {
                0.0
            };
            straight.max(triplets) / 3.0
        };
        let preferred_step =
            STEPS_PER_OCTAVE as f32 * (self.preferred_bpm() / SLOWEST_BPM as f32).log2();
        let scores = std::array::from_fn(|step| {
            let distance =
                (step as f32 - preferred_step) / (STEPS_PER_OCTAVE as f32 * PREFERENCE_OCTAVES);
            let period = self.periods[step];
            let own = correlation(period);
            let rival = correlation(period / 1.5).max(correlation(period * 1.5));
            let grouping = if rival > own {
                (own / rival).powi(GROUPING_POWER)
            } else {
                1.0
            };
            (-0.5 * distance * distance).exp() * own * grouping * share(period)
        });
        let period = self.periods[best(scores)?];
        let shortness = ((WINDOW_SECONDS * ONSETS_PER_SECOND) as f32 / length).sqrt();
        let is_regular = correlation(period) > CHANCE_CORRELATION * shortness;
        (is_regular && share(period) > LEAST_HARMONIC_SHARE).then_some(scores)
    }

    fn preferred_bpm(&self) -> f32 {
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for &(bin, octaves) in &self.pace_bins {
            let power = self.amplitudes[bin].powi(2);
            sum += power * octaves;
            total += power;
        }
        let pace = (sum / total).exp2() / USUAL_PACE_HZ;
        (PREFERRED_AT_USUAL_PACE * pace.powf(PACE_POWER))
            .clamp(PREFERRED_BPM.start, PREFERRED_BPM.end)
    }

    /// Fills `amplitudes`, of unit length, and puts the autocorrelation in `series`.
    fn transform(&mut self, window: &[f32]) -> Option<()> {
        let mean = window.iter().sum::<f32>() / window.len() as f32;
        self.series.clear();
        self.series.extend(window.iter().map(|value| value - mean));
        let energy: f32 = self.series.iter().map(|value| value * value).sum();
        if energy <= FAINTEST_FLUX * FAINTEST_FLUX * window.len() as f32 {
            return None;
        }
        self.series.resize(FFT_SIZE, 0.0);
        self.forward
            .process(&mut self.series, &mut self.spectrum)
            .ok()?;
        let scale = 2.0 / (energy * FFT_SIZE as f32);
        self.spectrum
            .iter_mut()
            .for_each(|bin| *bin = (scale * bin.norm_sqr()).into());
        self.amplitudes.clear();
        self.amplitudes
            .extend(self.spectrum.iter().map(|power| power.re.sqrt()));
        self.inverse
            .process(&mut self.spectrum, &mut self.series)
            .ok()
    }
}
