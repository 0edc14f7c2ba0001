//! Samples to windows. Only the peak looks at every sample; all else is read once for each block.

use super::clipping::Amplitudes;
use super::loudness::Weighting;
use crate::codec::Audio;
use multiversion::multiversion;

/// A stretch of sound, measured. Powers are mean squares, with 1 for full scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Window {
    pub seconds: f64,
    /// K-weighted, and summed over the sides.
    pub power: f64,
    /// The largest sample.
    pub peak: f32,
    /// The powers of the left and the right, without any constant offset.
    pub sides: [f32; 2],
    /// From 1 for mono to -1 for antiphase.
    pub correlation: f32,
    /// The share of the samples that are heaped up at one high level.
    pub clipped: f32,
}

/// Gives the same windows however the samples are chunked.
pub struct Meter {
    window_seconds: f64,
    /// Made for the first audio, and again when its rate or its channels change.
    tuning: Option<Tuning>,
}

struct Tuning {
    sample_rate: u32,
    channels: usize,
    weighting: Weighting,
    window_blocks: u32,
    /// The start of a block.
    pending: Vec<[f32; 2]>,
    sums: Sums,
}

#[derive(Default)]
struct Sums {
    blocks: u32,
    power: f64,
    /// As bits, which order like the numbers and are quicker to compare.
    peak: u32,
    values: [f32; 2],
    squares: [f32; 2],
    product: f32,
    amplitudes: Amplitudes,
}

impl Meter {
    pub fn new(window_seconds: f64) -> Self {
        Self {
            window_seconds,
            tuning: None,
        }
    }

    /// Appends the windows that `audio` completes. Its samples must be finite.
    pub fn push(&mut self, audio: Audio<'_>, windows: &mut Vec<Window>) {
        let shape = (audio.sample_rate, audio.channels);
        (self.tuning).take_if(|tuning| (tuning.sample_rate, tuning.channels) != shape);
        let tuning = (self.tuning).get_or_insert_with(|| Tuning::new(audio, self.window_seconds));
        if audio.channels == 2 {
            return measure(tuning, audio.samples.as_chunks().0, windows);
        }
        let mut frames = [[0.0; 2]; 256];
        for samples in audio.samples.chunks(frames.len()) {
            for (frame, &sample) in frames.iter_mut().zip(samples) {
                *frame = [sample; 2];
            }
            measure(tuning, &frames[..samples.len()], windows);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn measure(tuning: &mut Tuning, mut frames: &[[f32; 2]], windows: &mut Vec<Window>) {
    let size = tuning.weighting.block_frames();
    let mut pending = std::mem::take(&mut tuning.pending);
    if !pending.is_empty() {
        let start;
        (start, frames) = frames.split_at(frames.len().min(size - pending.len()));
        pending.extend_from_slice(start);
        if pending.len() == size {
            tuning.read(&pending, windows);
            pending.clear();
        }
    }
    while frames.len() >= size {
        let room = tuning
            .window_blocks
            .saturating_sub(tuning.sums.blocks)
            .max(1) as usize;
        let blocks;
        (blocks, frames) = frames.split_at(room.min(frames.len() / size) * size);
        tuning.read(blocks, windows);
    }
    pending.extend_from_slice(frames);
    tuning.pending = pending;
}

impl Tuning {
    fn new(audio: Audio<'_>, window_seconds: f64) -> Self {
        let weighting = Weighting::new(audio.sample_rate);
        let frames = window_seconds * f64::from(audio.sample_rate);
        Self {
            sample_rate: audio.sample_rate,
            channels: audio.channels,
            window_blocks: (frames / weighting.block_frames() as f64).round() as u32,
            weighting,
            pending: Vec::new(),
            sums: Sums::default(),
        }
    }

    /// Takes whole blocks, which all fit in the window.
    #[inline(always)]
    fn read(&mut self, blocks: &[[f32; 2]], windows: &mut Vec<Window>) {
        let sums = &mut self.sums;
        let sizes = blocks
            .as_flattened()
            .iter()
            .map(|sample| sample.abs().to_bits());
        sums.peak = sizes.fold(sums.peak, u32::max);
        for block in blocks.chunks_exact(self.weighting.block_frames()) {
            sums.power += self.weighting.read(block);
            let frame = block[0];
            for (side, sample) in frame.into_iter().enumerate() {
                sums.values[side] += sample;
                sums.squares[side] += sample * sample;
                sums.amplitudes.count(sample);
            }
            sums.product += frame[0] * frame[1];
            sums.blocks += 1;
        }
        if sums.blocks >= self.window_blocks {
            windows.push(self.close_window());
        }
    }

    fn close_window(&mut self) -> Window {
        let sums = std::mem::take(&mut self.sums);
        let count = sums.blocks as f32;
        let means = sums.values.map(|sum| sum / count);
        let sides = [0, 1].map(|side| (sums.squares[side] / count - means[side].powi(2)).max(0.0));
        let covariance = sums.product / count - means[0] * means[1];
        let frames = sums.blocks as usize * self.weighting.block_frames();
        // Mono was measured on both sides, and the standard counts it once.
        let power = sums.power / f64::from(sums.blocks) * self.channels as f64 / 2.0;
        Window {
            seconds: frames as f64 / f64::from(self.sample_rate),
            power: power.max(0.0),
            peak: f32::from_bits(sums.peak),
            sides,
            correlation: covariance / (sides[0] * sides[1]).sqrt().max(1e-12),
            clipped: sums.amplitudes.heaped_share(),
        }
    }
}
