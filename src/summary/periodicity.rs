//! How well each tempo explains a window of onsets: the second stage of Alonso's estimate.
//!
//! Alonso uses either the autocorrelation or the spectrum of the flux. This multiplies the two:
//! the first also peaks at fractions of the tempo, the second at its multiples, and both only at
//! the tempo itself.

use super::onsets::ONSETS_PER_SECOND;
use super::{best, value_at};
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use std::sync::Arc;

/// The paper's window.
pub(super) const WINDOW_SECONDS: f64 = 20.0;
pub(super) const SLOWEST_BPM: f64 = 60.0;
const STEPS_PER_OCTAVE: f64 = 120.0;
/// From 60 to 220 BPM, 0.6% apart.
pub(super) const TEMPI: usize = 226;
/// Holds a window and its longest lag without wrapping round.
const FFT_SIZE: usize = 4096;
/// A beat, half a bar, a bar and two bars.
const LAG_BEATS: [f32; 4] = [1.0, 2.0, 4.0, 8.0];
/// Beats, eighths and sixteenths.
const HARMONICS: [f32; 3] = [1.0, 2.0, 4.0];
/// Of two tempi an octave apart, listeners tap the one nearer to this.
const PREFERRED_BPM: f64 = 115.0;
const PREFERENCE_OCTAVES: f64 = 0.9;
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
    /// For each tempo, the onsets in a beat and the weight of the listeners' preference.
    tempi: [(f32, f32); TEMPI],
    series: Vec<f32>,
    spectrum: Vec<Complex32>,
    amplitudes: Vec<f32>,
}

impl Periodicity {
    pub fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        let tempo = |step: usize| {
            let bpm = bpm_of(step as f64);
            let distance = (bpm / PREFERRED_BPM).log2() / PREFERENCE_OCTAVES;
            let period = 60.0 * ONSETS_PER_SECOND / bpm;
            (period as f32, (-0.5 * distance * distance).exp() as f32)
        };
        Self {
            forward: planner.plan_fft_forward(FFT_SIZE),
            inverse: planner.plan_fft_inverse(FFT_SIZE),
            tempi: std::array::from_fn(tempo),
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
            HARMONICS.into_iter().map(at).sum::<f32>() / HARMONICS.len() as f32
        };
        let scores = self
            .tempi
            .map(|(period, weight)| weight * correlation(period) * share(period));
        let (period, _) = self.tempi[best(scores)?];
        let shortness = ((WINDOW_SECONDS * ONSETS_PER_SECOND) as f32 / length).sqrt();
        let is_regular = correlation(period) > CHANCE_CORRELATION * shortness;
        (is_regular && share(period) > LEAST_HARMONIC_SHARE).then_some(scores)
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
