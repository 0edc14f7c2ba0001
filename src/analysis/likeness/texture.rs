//! The fine structure of the spectrum: noise or partials, and whether the partials hold or glide.

use super::statistics::*;
use crate::analysis::frames::Frame;
use crate::analysis::kernels::{add_scaled, ln};
use bytemuck::{Pod, Zeroable};

const LANES: usize = 8;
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
/// And to 80 dB under the whole frame, so that noise and quantisation do not count.
const FRAME_DEPTH: f32 = 18.4;

const MEASURES: usize = 6;
const FLUX: usize = 0;
const FLATNESS: usize = 1;
const RIPPLE: usize = 2;
const HOLD: usize = 3;
const GLIDE: usize = 4;
const CREST: usize = 5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Texture {
    means: [Bands; MEASURES],
    variances: [Bands; MEASURES],
    /// The ripple that is left in the mean spectrum of a block: notes that last or come back.
    lasting_ripple: Bands,
}

impl Texture {
    pub fn describe(&self, out: &mut Statistics) {
        out.add_logs("flux", self.means[FLUX]);
        out.add_logs("flatness", self.means[FLATNESS]);
        out.add_logs("ripple", self.means[RIPPLE]);
        out.add("hold", self.means[HOLD]);
        out.add_logs("glide", self.means[GLIDE]);
        out.add_logs("crest", self.means[CREST]);
        let names = [
            "flux spread",
            "flatness spread",
            "ripple spread",
            "hold spread",
            "glide spread",
            "crest spread",
        ];
        for (name, variances) in names.into_iter().zip(self.variances) {
            out.add_logs(name, variances);
        }
        out.add_logs("lasting ripple", self.lasting_ripple);
    }
}

/// Follows the spectrum from frame to frame.
pub(super) struct TextureMeter {
    previous_spectrum: [f32; WIDTH],
    /// The log spectrum less its moving average, with a bin of zero on either side.
    previous_ripple: [f32; WIDTH + 2],
    previous_energy: Bands,
    started: bool,
    frames: f32,
    sums: [Bands; MEASURES],
    squares: [Bands; MEASURES],
    ripple_sum: [f32; WIDTH],
}

impl Default for TextureMeter {
    fn default() -> Self {
        Self {
            previous_spectrum: [0.0; WIDTH],
            previous_ripple: [0.0; WIDTH + 2],
            previous_energy: [0.0; BANDS],
            started: false,
            frames: 0.0,
            sums: Zeroable::zeroed(),
            squares: Zeroable::zeroed(),
            ripple_sum: [0.0; WIDTH],
        }
    }
}

impl TextureMeter {
    /// Returns how much each band's bins rose, which marks onsets.
    #[inline(always)]
    pub fn push(&mut self, frame: &Frame) -> Bands {
        let log_mean =
            band_means(|at| lanes(&frame.power, FIRST_BIN + at)).map(|power| ln(power + 1e-12));
        let lowest = frame.level_db * (std::f32::consts::LN_10 / 10.0) - FRAME_DEPTH;
        let mut padded = [0.0; WIDTH + 2 * FIRST_BIN];
        for (band, log_mean) in log_mean.iter().enumerate() {
            let floor = lowest.max(log_mean - BAND_DEPTH);
            let bins = EDGES[band] * LANES..EDGES[band + 1] * LANES + 2 * FIRST_BIN;
            let skipped = if band == 0 { 0 } else { FIRST_BIN };
            let pairs = padded[bins.clone()].iter_mut().zip(&frame.log_power[bins]);
            for (out, &bin) in pairs.skip(skipped) {
                *out = if bin > floor { bin } else { floor };
            }
        }
        let spectrum = &padded[FIRST_BIN..][..WIDTH];
        let mut ripple = [0.0; WIDTH + 2];
        for (ripple, around) in ripple[1..]
            .iter_mut()
            .zip(padded.array_windows::<SMOOTHING_BINS>())
        {
            *ripple =
                around[FIRST_BIN] - around.iter().sum::<f32>() * (1.0 / SMOOTHING_BINS as f32);
        }

        let before = &self.previous_ripple;
        let energy =
            band_means(|at| pair(lanes(&ripple, at + 1), lanes(&ripple, at + 1), |a, b| a * b));
        let mut measures = [[0.0; BANDS]; MEASURES];
        measures[FLUX] = band_means(|at| {
            pair(
                lanes(spectrum, at),
                lanes(&self.previous_spectrum, at),
                |a, b| if a > b { a - b } else { 0.0 },
            )
        });
        measures[FLATNESS] =
            minus(&log_mean, &band_means(|at| lanes(spectrum, at))).map(|gap| gap.max(0.0));
        measures[RIPPLE] = energy;
        let held =
            band_means(|at| pair(lanes(&ripple, at + 1), lanes(before, at + 1), |a, b| a * b));
        // Partials that move together, as a voice's do, match the last frame better one bin up or down.
        let moved = band_means(|at| {
            let slope = pair(lanes(before, at + 2), lanes(before, at), |up, down| {
                up - down
            });
            pair(lanes(&ripple, at + 1), slope, |a, b| a * b)
        });
        let peaks =
            band_means(|at| lanes(&ripple, at + 1).map(|r| if r > 0.0 { r * r * r } else { 0.0 }));
        for band in 0..BANDS {
            let scale = 2.0 / (energy[band] + self.previous_energy[band] + TINY);
            measures[HOLD][band] = held[band] * scale;
            measures[GLIDE][band] = moved[band].abs() * scale;
            measures[CREST][band] = peaks[band] / (energy[band] * energy[band].sqrt() + TINY);
        }

        self.previous_spectrum.copy_from_slice(spectrum);
        self.previous_ripple = ripple;
        self.previous_energy = energy;
        if !std::mem::replace(&mut self.started, true) {
            return [0.0; BANDS];
        }
        self.frames += 1.0;
        add_scaled(&mut self.ripple_sum, &ripple[1..], 1.0);
        let totals = self
            .sums
            .as_flattened_mut()
            .iter_mut()
            .zip(self.squares.as_flattened_mut());
        for ((sum, square), value) in totals.zip(measures.as_flattened()) {
            *sum += value;
            *square += value * value;
        }
        measures[FLUX]
    }

    /// Ends a block.
    pub fn take(&mut self) -> Texture {
        let frames = std::mem::take(&mut self.frames).max(1.0);
        let means = std::mem::take(&mut self.sums).map(|sums| sums.map(|sum| sum / frames));
        let squares = std::mem::take(&mut self.squares);
        let ripple = std::mem::replace(&mut self.ripple_sum, [0.0; WIDTH]);
        Texture {
            means,
            variances: std::array::from_fn(|measure| {
                pair(squares[measure], means[measure], |square, mean| {
                    square / frames - mean * mean
                })
            }),
            lasting_ripple: band_means(|at| lanes(&ripple, at).map(|sum| (sum / frames).powi(2))),
        }
    }
}

#[inline(always)]
fn lanes(values: &[f32], at: usize) -> Lanes {
    let mut lanes = [0.0; LANES];
    lanes.copy_from_slice(&values[at..at + LANES]);
    lanes
}

#[inline(always)]
fn pair(mut a: Lanes, b: Lanes, join: impl Fn(f32, f32) -> f32) -> Lanes {
    for (a, b) in a.iter_mut().zip(b) {
        *a = join(*a, b);
    }
    a
}

/// Each band's mean of `term`, which gives the values of the eight bins from a place.
#[inline(always)]
fn band_means(term: impl Fn(usize) -> Lanes) -> Bands {
    let mut means = [0.0; BANDS];
    for (mean, edges) in means.iter_mut().zip(EDGES.array_windows::<2>()) {
        let mut sums = [0.0; LANES];
        for vector in edges[0]..edges[1] {
            sums = pair(sums, term(vector * LANES), |a, b| a + b);
        }
        *mean = sums.iter().sum::<f32>() * (1.0 / ((edges[1] - edges[0]) * LANES) as f32);
    }
    means
}
