//! Audio of changing formats as one stream.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};

const CHUNK_FRAMES: usize = 1024;

/// Turns audio of any rate and any channels into one rate and one number of channels. Resampling
/// holds back a few hundredths of a second, which are lost when the rate changes.
pub struct Converter {
    sample_rate: u32,
    channels: usize,
    /// With the rate that it takes.
    resampler: Option<(u32, Fft<f32>)>,
    pending: Vec<f32>,
}

impl Converter {
    pub fn new(sample_rate: u32, channels: usize) -> Self {
        Self {
            sample_rate,
            channels,
            resampler: None,
            pending: Vec::new(),
        }
    }

    /// Takes interleaved samples, and appends what is ready to `out`.
    pub fn push(&mut self, samples: &[f32], sample_rate: u32, channels: usize, out: &mut Vec<f32>) {
        if sample_rate == self.sample_rate {
            return remix(samples, channels, self.channels, out);
        }
        if self
            .resampler
            .as_ref()
            .is_none_or(|(rate, _)| *rate != sample_rate)
        {
            let [from, to] = [sample_rate, self.sample_rate].map(|rate| rate as usize);
            let made = Fft::new(from, to, CHUNK_FRAMES, self.channels, FixedSync::Both);
            self.resampler = made.ok().map(|resampler| (sample_rate, resampler));
            self.pending.clear();
        }
        // Only a rate of zero, which is no audio, has no resampler.
        let Some((_, resampler)) = &mut self.resampler else {
            return;
        };
        remix(samples, channels, self.channels, &mut self.pending);
        let frames = resampler.input_frames_next();
        let chunks = self.pending.chunks_exact(frames * self.channels);
        let used = self.pending.len() - chunks.remainder().len();
        for chunk in chunks {
            let input =
                InterleavedSlice::new(chunk, self.channels, frames).expect("it is a whole chunk");
            let output = resampler
                .process(&input, None)
                .expect("it is a whole chunk");
            out.extend(output.take_data());
        }
        self.pending.drain(..used);
    }
}

fn remix(samples: &[f32], from: usize, to: usize, out: &mut Vec<f32>) {
    if from == to {
        return out.extend_from_slice(samples);
    }
    for frame in samples.chunks_exact(from) {
        out.extend(std::iter::repeat_n(
            frame.iter().sum::<f32>() / from as f32,
            to,
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mono_tone_keeps_its_pitch_and_length_in_stereo_at_another_rate() {
        let tone: Vec<f32> = (0..32_000)
            .map(|n| (n as f32 * std::f32::consts::TAU / 32.0).sin())
            .collect();
        let (mut converter, mut out) = (Converter::new(44_100, 2), Vec::new());
        tone.chunks(777)
            .for_each(|chunk| converter.push(chunk, 16_000, 1, &mut out));
        let frames = out.as_chunks::<2>().0;
        assert!(
            (86_000..=88_200).contains(&frames.len()),
            "{}",
            frames.len()
        );
        assert!(frames.iter().all(|[left, right]| left == right));
        let second = frames[10_000..54_101].windows(2);
        assert_eq!(
            second
                .filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0)
                .count(),
            500
        );
    }
}
