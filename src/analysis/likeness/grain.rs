//! The fine structure of one frame's spectrum: noise or partials, and whether they hold or glide.

use super::statistics::{BANDS, Bands, combine, log, minus};
use crate::analysis::frames::Frame;
use crate::analysis::kernels::{LANES, add_scaled, dot, larger, ln};
use bytemuck::{Pod, Zeroable};

type Lanes = [f32; LANES];
/// The bins that are looked at: from 86 Hz, where the moving average first fits, to 8 kHz.
const FIRST_BIN: usize = 4;
const WIDTH: usize = 368;
/// The bands' edges, in vectors of bins: 86, 260, 430, 775, 1460, 2150, 3500, 5600, 8000 Hz.
const EDGES: [usize; BANDS + 1] = [0, 1, 2, 4, 8, 12, 20, 32, WIDTH / LANES];
/// The moving average spans 200 Hz, which is wider than a partial and narrower than a formant.
const SMOOTHING_BINS: usize = 2 * FIRST_BIN + 1;
/// Bins are raised to 30 dB under their band's mean, for lossy codecs leave holes below that.
const BAND_DEPTH: f32 = 6.9;
/// And to 80 dB under the whole frame, so that hiss and quantisation do not count.
const FRAME_DEPTH: f32 = 18.4;
/// Edges of the ranges of distances between partials, in bins: pitches of 86 to 600 Hz.
const SPACING_EDGES: [usize; BANDS + 1] = [4, 6, 8, 10, 12, 15, 18, 22, 28];
/// A voice's partials stand out in the bins up to 2.5 kHz.
const VOICED_BINS: usize = 96;

pub(super) const MEASURES: usize = 8;
/// Of each measure's mean and of its spread, in the order of [`Grain`]'s fields.
pub(super) const NAMES: [[&str; 2]; MEASURES] = [
    ["flux", "flux spread"],
    ["churn", "churn spread"],
    ["ripple", "ripple spread"],
    ["crest", "crest spread"],
    ["width", "width spread"],
    ["hold", "hold spread"],
    ["glide", "glide spread"],
    ["spacing", "spacing spread"],
];

/// The ripple is the log spectrum less its moving average: the partials without the formants.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Grain {
    /// How much the bins' log power rose, which marks onsets.
    pub flux: Bands,
    /// How much their amplitude changed, which follows the strong partials alone.
    churn: Bands,
    /// The log of its mean square: high for clear partials, low for noise.
    ripple: Bands,
    /// The ripple's upward skew.
    crest: Bands,
    /// The ripple's correlation over two bins: steady partials are narrower than moving ones.
    width: Bands,
    /// Its correlation with the last frame's.
    hold: Bands,
    /// Whether the partials moved together, as those of a voice do.
    glide: Bands,
    /// Not by band but by pitch: how evenly the partials are spaced.
    spacing: Bands,
}

/// The ripple has zeros around it, so that it can be read one bin down and two up.
type Ripple = [f32; WIDTH + 3];

/// What the last frame was like.
#[derive(Zeroable)]
pub(super) struct GrainMeter {
    spectrum: [f32; WIDTH],
    amplitudes: [f32; WIDTH],
    ripple: Ripple,
    energy: Bands,
    amplitude: Bands,
    ripple_sum: [f32; WIDTH],
}

impl GrainMeter {
    /// Measures a frame against the one before.
    #[inline(always)]
    pub fn push(&mut self, frame: &Frame) -> Grain {
        let power = band_means(|at| lanes(&frame.power, FIRST_BIN + at));
        let log_power = power.map(|power| ln(power + 1e-12));
        let floored = floored_spectrum(frame, &log_power);
        let spectrum = &floored[FIRST_BIN..][..WIDTH];
        let mut ripple: Ripple = Zeroable::zeroed();
        for (ripple, around) in ripple[1..]
            .iter_mut()
            .zip(floored.array_windows::<SMOOTHING_BINS>())
        {
            *ripple =
                around[FIRST_BIN] - around.iter().sum::<f32>() * (1.0 / SMOOTHING_BINS as f32);
        }
        let mut amplitudes = [0.0; WIDTH];
        for (amplitude, power) in amplitudes.iter_mut().zip(&frame.power[FIRST_BIN..]) {
            *amplitude = power.sqrt();
        }

        let now = &ripple[1..];
        let energy = band_pairs(now, now, |a, b| a * b);
        let amplitude = band_means(|at| lanes(&amplitudes, at));
        let both_energies = combine(energy, self.energy, |a, b| (a + b) / 2.0);
        let share =
            |part: Bands, whole: Bands| combine(part, whole, |part, whole| part / (whole + 1e-7));
        let logs = |values: Bands| values.map(|value| log(value + 0.01));
        let moved = band_means(|at| {
            let slope = minus(&lanes(&self.ripple, at + 2), &lanes(&self.ripple, at));
            combine(lanes(now, at), slope, |a, b| a * b)
        });
        let grain = Grain {
            flux: band_pairs(spectrum, &self.spectrum, |a, b| larger(a - b, 0.0)),
            churn: logs(share(
                band_pairs(&amplitudes, &self.amplitudes, |a, b| (a - b).abs()),
                combine(amplitude, self.amplitude, |a, b| a + b),
            )),
            ripple: logs(energy),
            crest: share(
                band_pairs(now, now, |a, b| larger(a, 0.0) * a * b),
                energy.map(|energy| energy * energy.sqrt()),
            ),
            width: share(band_pairs(now, &now[2..], |a, b| a * b), energy),
            hold: share(
                band_pairs(now, &self.ripple[1..], |a, b| a * b),
                both_energies,
            ),
            glide: share(moved.map(f32::abs), both_energies),
            spacing: spacing(now),
        };

        add_scaled(&mut self.ripple_sum, now, 1.0);
        self.spectrum.copy_from_slice(spectrum);
        (self.amplitudes, self.ripple) = (amplitudes, ripple);
        (self.amplitude, self.energy) = (amplitude, energy);
        grain
    }

    /// The ripple that is left in the mean spectrum of a block: notes that last or come back.
    pub fn take_lasting_ripple(&mut self, frames: f32) -> Bands {
        let sum = std::mem::replace(&mut self.ripple_sum, [0.0; WIDTH]);
        band_pairs(&sum, &sum, |a, b| a * b).map(|square| square / (frames * frames))
    }
}

/// The log spectrum, with the bins on either side that the moving average needs.
#[inline(always)]
fn floored_spectrum(frame: &Frame, log_powers: &Bands) -> [f32; WIDTH + 2 * FIRST_BIN] {
    let lowest = frame.level_db * (std::f32::consts::LN_10 / 10.0) - FRAME_DEPTH;
    let mut floored = [0.0; WIDTH + 2 * FIRST_BIN];
    let mut raise = |at: usize, band: usize| {
        let floor = [lowest.max(log_powers[band] - BAND_DEPTH); LANES];
        let raised = combine(lanes(&frame.log_power, at), floor, larger);
        floored[at..at + LANES].copy_from_slice(&raised);
    };
    raise(0, 0);
    raise(WIDTH, BANDS - 1);
    for (band, edges) in EDGES.array_windows::<2>().enumerate() {
        for vector in edges[0]..edges[1] {
            raise(FIRST_BIN + vector * LANES, band);
        }
    }
    floored
}

#[inline(always)]
fn spacing(ripple: &[f32]) -> Bands {
    let voiced = &ripple[..VOICED_BINS];
    let energy = dot(voiced, voiced) + 0.01;
    let mut highest = [f32::MIN; BANDS];
    for (highest, edges) in highest.iter_mut().zip(SPACING_EDGES.array_windows::<2>()) {
        for distance in edges[0]..edges[1] {
            *highest = highest.max(dot(voiced, &ripple[distance..][..VOICED_BINS]));
        }
    }
    highest.map(|product| (product / energy).clamp(-1.0, 1.0))
}

#[inline(always)]
fn lanes(values: &[f32], at: usize) -> Lanes {
    let mut lanes = [0.0; LANES];
    lanes.copy_from_slice(&values[at..at + LANES]);
    lanes
}

/// Each band's mean of a function of two spectra.
#[inline(always)]
fn band_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> Bands {
    band_means(|at| combine(lanes(a, at), lanes(b, at), &term))
}

/// Each band's mean of `term`, which gives the values of the eight bins from a place.
#[inline(always)]
fn band_means(term: impl Fn(usize) -> Lanes) -> Bands {
    let mut means = [0.0; BANDS];
    for (mean, edges) in means.iter_mut().zip(EDGES.array_windows::<2>()) {
        let mut sums = [0.0; LANES];
        for vector in edges[0]..edges[1] {
            sums = combine(sums, term(vector * LANES), |a, b| a + b);
        }
        *mean = sums.iter().sum::<f32>() * (1.0 / ((edges[1] - edges[0]) * LANES) as f32);
    }
    means
}
