//! Decoded audio that owns its samples.

use crate::codec::Audio;
use crate::model::Ticks;

#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    /// Interleaved.
    pub samples: Vec<f32>,
    pub sample_rate: u32,
    /// One or two.
    pub channels: usize,
}

impl Samples {
    pub fn duration(&self) -> Ticks {
        Ticks::of_samples(self.samples.len() / self.channels, self.sample_rate)
    }

    pub fn audio(&self) -> Audio<'_> {
        Audio {
            samples: &self.samples,
            sample_rate: self.sample_rate,
            channels: self.channels,
        }
    }

    /// Left and right of each frame. Whatever a damaged stream decodes to, they are finite.
    pub fn stereo(&self) -> impl Iterator<Item = [f32; 2]> {
        // Decoders overshoot full scale a little; more than this is damage.
        const CEILING: f32 = 2.0;
        let sane = |sample: f32| match sample.is_nan() {
            true => 0.0,
            false => sample.clamp(-CEILING, CEILING),
        };
        self.samples
            .chunks_exact(self.channels)
            .map(move |frame| [frame[0], frame[frame.len() - 1]].map(sane))
    }

    /// Keeps what lies between `from` and `to`, counted from the first sample.
    pub fn crop(&mut self, from: Ticks, to: Ticks) {
        let index = |at: Ticks| at.min(self.duration()).samples(self.sample_rate) * self.channels;
        let (from, to) = (index(from.min(to)), index(to));
        self.samples.truncate(to);
        self.samples.drain(..from);
    }
}

impl From<Audio<'_>> for Samples {
    fn from(audio: Audio<'_>) -> Self {
        Self {
            samples: audio.samples.to_vec(),
            sample_rate: audio.sample_rate,
            channels: audio.channels,
        }
    }
}

/// Little-endian 16-bit samples, as in a WAV file.
pub fn to_pcm16(samples: &[f32]) -> Vec<u8> {
    samples
        .iter()
        .flat_map(|sample| ((sample * 32_768.0).round() as i16).to_le_bytes())
        .collect()
}
