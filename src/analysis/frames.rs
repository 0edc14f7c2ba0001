//! Samples to frames: the one spectrum that feeds every other feature.
//!
//! Frames come at a rate that is fixed in seconds and look only below 8 kHz, so a song looks the
//! same at any sample rate and through any codec. Each rate gets its own FFT size, which is
//! cheaper than resampling.

use super::filterbank::Filterbank;
use super::kernels::{add_scaled, dot, ln};
use super::spectrum::Spectrum;
use crate::model::Ticks;
use multiversion::multiversion;
use parking_lot::Mutex;
use std::f64::consts::PI;
use std::sync::{Arc, Weak};

/// The paper's frame: 2048 samples at 44.1 kHz. Frames do not overlap.
pub const FRAME_TICKS: Ticks = Ticks::of_samples(2048, 44_100);
pub const FRAME_SECONDS: f64 = FRAME_TICKS.seconds();
/// The bins up to 8.3 kHz.
pub const BINS: usize = 384;
pub const MEL_BANDS: usize = 40;
pub const MFCCS: usize = 24;
/// Five octaves up from C3.
pub const SEMITONES: usize = 60;

const MEL_RANGE_HZ: [f64; 2] = [40.0, 8000.0];
const C3_HZ: f64 = 130.812_78;
/// About the noise of 16-bit audio, so that digital silence is no outlier.
const POWER_FLOOR: f32 = 1e-12;

/// The number of whole frames nearest to `seconds`.
pub const fn frames_in(seconds: f64) -> u64 {
    (seconds / FRAME_SECONDS + 0.5) as u64
}

/// The length of `frames`, or the time at which the frame of that number starts.
pub const fn seconds_of(frames: u64) -> f64 {
    frames as f64 * FRAME_SECONDS
}

/// 46 ms of audio. Logarithms are natural ones, of power.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Under a Hann window, scaled so that the bins of a steady sound sum to its mean square.
    pub power: [f32; BINS],
    pub log_power: [f32; BINS],
    pub log_mel: [f32; MEL_BANDS],
    /// The orthonormal DCT-II of `log_mel`. Coefficient 0 is loudness.
    pub mfcc: [f32; MFCCS],
    pub log_semitones: [f32; SEMITONES],
    /// Semitone amplitudes folded into one octave from C, of unit length.
    pub chroma: [f32; 12],
    /// The RMS of the samples, in dB below full scale, and at least -120.
    pub level_db: f32,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            power: [0.0; BINS],
            log_power: [0.0; BINS],
            log_mel: [0.0; MEL_BANDS],
            mfcc: [0.0; MFCCS],
            log_semitones: [0.0; SEMITONES],
            chroma: [0.0; 12],
            level_db: -120.0,
        }
    }
}

/// Cuts mono samples into frames, with the same result however they are chunked.
#[derive(Default)]
pub struct Framer {
    plan: Option<Arc<Plan>>,
    pending: Vec<f32>,
    /// Where the next frame starts, in samples from the start of `pending`.
    next_start: f64,
}

impl Framer {
    /// Calls `each` for every frame that `samples` complete. The rate may change between calls.
    pub fn push(&mut self, mut samples: &[f32], sample_rate: u32, mut each: impl FnMut(&Frame)) {
        if sample_rate == 0 {
            return;
        }
        let plan = match self.plan.take() {
            Some(plan) if plan.sample_rate == sample_rate => plan,
            old => {
                // The part of a frame at the old rate becomes as long a silence, to keep time.
                let scale = old.map_or(1.0, |old| sample_rate as f64 / old.sample_rate as f64);
                self.pending = vec![0.0; (self.pending.len() as f64 * scale).round() as usize];
                self.next_start *= scale;
                Plan::shared(sample_rate)
            }
        };
        loop {
            let start = self.next_start as usize;
            let end = start + plan.spectrum.size();
            let wanted = end.saturating_sub(self.pending.len());
            let (taken, rest) = samples.split_at(wanted.min(samples.len()));
            self.pending.reserve_exact(wanted);
            self.pending.extend_from_slice(taken);
            samples = rest;
            if self.pending.len() < end {
                break;
            }
            let mut frame = Frame::default();
            analyse(&plan, &self.pending[start..end], &mut frame);
            each(&frame);
            self.next_start += plan.hop_samples;
            let used = (self.next_start as usize).min(self.pending.len());
            self.pending.drain(..used);
            self.next_start -= used as f64;
        }
        self.plan = Some(plan);
    }
}

/// What all channels at one sample rate share.
struct Plan {
    sample_rate: u32,
    hop_samples: f64,
    spectrum: Spectrum,
    mel: Filterbank,
    semitones: Filterbank,
    cosines: [[f32; MFCCS]; MEL_BANDS],
}

impl Plan {
    fn shared(sample_rate: u32) -> Arc<Self> {
        static PLANS: Mutex<Vec<Weak<Plan>>> = Mutex::new(Vec::new());
        let mut plans = PLANS.lock();
        plans.retain(|plan| plan.strong_count() > 0);
        let mut living = plans.iter().filter_map(Weak::upgrade);
        let known = living.find(|plan| plan.sample_rate == sample_rate);
        known.unwrap_or_else(|| {
            let plan = Arc::new(Self::new(sample_rate));
            plans.push(Arc::downgrade(&plan));
            plan
        })
    }

    fn new(sample_rate: u32) -> Self {
        let hop_samples = sample_rate as f64 * 2048.0 / 44_100.0;
        let size = fast_size_near(hop_samples);
        let bin_of = |hz: f64| hz * size as f64 / sample_rate as f64;

        let [low, high] = MEL_RANGE_HZ.map(|hz| (1.0 + hz / 700.0).ln());
        let mel_step = (high - low) / (MEL_BANDS + 1) as f64;
        let mel_edge = |edge: usize| bin_of(700.0 * ((low + mel_step * edge as f64).exp() - 1.0));
        let semitone = |number: usize| {
            let centre = bin_of(C3_HZ * (number as f64 / 12.0).exp2());
            // Low semitones are narrower than a bin, so they interpolate between two.
            let reach = (centre * 0.058).max(1.0);
            [(centre - reach).max(0.0), centre, centre + reach]
        };
        let cosine = |band: usize, order: usize| {
            let norm = (if order == 0 { 1.0 } else { 2.0 } / MEL_BANDS as f64).sqrt();
            (norm * (PI * order as f64 * (band as f64 + 0.5) / MEL_BANDS as f64).cos()) as f32
        };
        Self {
            sample_rate,
            hop_samples,
            spectrum: Spectrum::new(size, BINS),
            mel: Filterbank::new((0..MEL_BANDS).map(|band| [0, 1, 2].map(|k| mel_edge(band + k)))),
            semitones: Filterbank::new((0..SEMITONES).map(semitone)),
            cosines: std::array::from_fn(|band| std::array::from_fn(|order| cosine(band, order))),
        }
    }
}

/// The nearest even size that has no prime factor above 7.
fn fast_size_near(ideal: f64) -> usize {
    let is_fast = |&size: &usize| {
        let strip = |mut rest: usize, prime: usize| {
            while rest.is_multiple_of(prime) {
                rest /= prime;
            }
            rest
        };
        [2, 3, 5, 7].into_iter().fold(size, strip) == 1
    };
    let sizes = (2..=2 * ideal as usize).step_by(2).filter(is_fast);
    let error = |size: &usize| (*size as f64 - ideal).abs();
    sizes
        .min_by(|a, b| error(a).total_cmp(&error(b)))
        .unwrap_or(2)
}

#[multiversion(targets("x86_64+avx2"))]
fn analyse(plan: &Plan, samples: &[f32], frame: &mut Frame) {
    let mean_square = dot(samples, samples) / samples.len() as f32;
    // A file of floats can hold anything; what is no audio counts as silence.
    if mean_square < 1e12 {
        frame.level_db = 10.0 * mean_square.max(POWER_FLOOR).log10();
        plan.spectrum.measure(samples, &mut frame.power);
    }
    frame.log_power = frame.power;
    take_logs(&mut frame.log_power);

    plan.mel.apply(&frame.power, &mut frame.log_mel);
    take_logs(&mut frame.log_mel);
    for (cosines, &band) in plan.cosines.iter().zip(&frame.log_mel) {
        add_scaled(&mut frame.mfcc, cosines, band);
    }

    plan.semitones.apply(&frame.power, &mut frame.log_semitones);
    for octave in frame.log_semitones.as_chunks::<12>().0 {
        for (class, power) in frame.chroma.iter_mut().zip(octave) {
            *class += (power + POWER_FLOOR).sqrt();
        }
    }
    let length = dot(&frame.chroma, &frame.chroma).sqrt();
    frame.chroma.iter_mut().for_each(|class| *class /= length);
    take_logs(&mut frame.log_semitones);
}

#[inline(always)]
fn take_logs(powers: &mut [f32]) {
    for power in powers {
        *power = ln(*power + POWER_FLOOR);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hz: f64, sample_rate: u32, seconds: f64) -> Vec<f32> {
        let count = (seconds * sample_rate as f64) as usize;
        let phase = |n: usize| 2.0 * PI * hz * n as f64 / sample_rate as f64;
        (0..count).map(|n| 0.5 * phase(n).sin() as f32).collect()
    }

    fn frames<'a>(chunks: impl IntoIterator<Item = (&'a [f32], u32)>) -> Vec<Frame> {
        let (mut framer, mut frames) = (Framer::default(), Vec::new());
        for (samples, rate) in chunks {
            framer.push(samples, rate, |frame| frames.push(frame.clone()));
        }
        frames
    }

    #[test]
    fn a_tone_looks_the_same_at_every_sample_rate() {
        for rate in [8000, 22_050, 32_000, 44_100, 48_000, 96_000] {
            let frames = frames([(&tone(880.0, rate, 10.0)[..], rate)]);
            assert_eq!(frames.len(), 215, "{rate} Hz");
            let frame = &frames[100];
            assert!((frame.power.iter().sum::<f32>() - 0.125).abs() < 1e-3);
            assert!((frame.level_db + 9.03).abs() < 0.05);
            assert!(frame.chroma[9] > 0.85, "{rate} Hz: {:?}", frame.chroma);
        }
    }

    #[test]
    fn any_chunking_gives_the_same_frames() {
        let mut random = fastrand::Rng::with_seed(1);
        for rate in [7, 11_025, 16_000, 44_100, 48_000] {
            let noise: Vec<f32> = (0..rate).map(|_| random.f32() - 0.5).collect();
            let mfccs = |size: usize| -> Vec<_> {
                let chunks = noise.chunks(size).map(|chunk| (chunk, rate as u32));
                frames(chunks).iter().map(|frame| frame.mfcc).collect()
            };
            for size in [1, 333, random.usize(1..9000)] {
                assert_eq!(mfccs(size), mfccs(rate));
            }
        }
    }

    #[test]
    fn a_change_of_rate_keeps_time() {
        let (slow, fast) = (tone(440.0, 22_050, 0.5), tone(440.0, 48_000, 0.5));
        let chunks = [(&slow[..], 22_050), (&fast[..], 48_000)].repeat(20);
        assert_eq!(frames(chunks).len(), 430);
    }

    #[test]
    fn samples_that_are_no_numbers_count_as_silence() {
        let broken = [f32::NAN, f32::INFINITY, 1e30].repeat(2048);
        let frames = frames([(&broken[..], 44_100)]);
        assert_eq!(frames[0].level_db, -120.0);
        assert!(frames[0].mfcc.iter().all(|value| value.is_finite()));
    }
}
