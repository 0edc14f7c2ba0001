//! Packets to samples, behind one interface for every codec.

#[cfg(feature = "fdk-aac")]
mod fraunhofer;
mod mix;
mod mpeg;
mod opus;
mod planar;

use super::format::samples_in;
use super::{Codec, CodecError, Format};
use crate::model::Ticks;

/// Lossy codecs overshoot full scale a little. Anything past this is damage, not sound.
const MAX_AMPLITUDE: f32 = 4.0;

/// A stretch of decoded sound.
#[derive(Clone, Copy, Debug)]
pub struct Audio<'a> {
    /// Interleaved.
    pub samples: &'a [f32],
    pub sample_rate: u32,
    /// One or two: more are mixed down.
    pub channels: usize,
}

trait Backend: Send {
    /// Appends the packet's sound, mixed to one or two interleaved `channels`. A bad packet
    /// appends nothing.
    fn decode(&mut self, packet: &[u8], channels: usize, output: &mut Vec<f32>);
}

/// Decodes one run of packets, either in full or as mono. Every packet gives exactly its duration,
/// a bad one as silence, so time never drifts.
pub struct Decoder {
    backend: Box<dyn Backend>,
    sample_rate: u32,
    channels: usize,
    /// Until the first sample is out, what a packet holds beyond its duration is the encoder's
    /// lead-in. After that it is padding.
    started: bool,
    has_decoded: bool,
    samples: Vec<f32>,
}

impl Decoder {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        let backend: Box<dyn Backend> = match format.codec {
            Codec::Mp3 | Codec::Mp2 => Box::new(mpeg::Mpeg::default()),
            #[cfg(feature = "fdk-aac")]
            Codec::Aac if format.high_efficiency || format.channels > 2 => {
                Box::new(fraunhofer::Fraunhofer::new(format)?)
            }
            Codec::Opus => Box::new(opus::Opus::new(format)?),
            Codec::Aac | Codec::Vorbis | Codec::Flac | Codec::Pcm => {
                Box::new(planar::Planar::new(format)?)
            }
        };
        Ok(Self {
            backend,
            sample_rate: format.sample_rate,
            channels: format.channels.min(2),
            started: false,
            has_decoded: false,
            samples: Vec::new(),
        })
    }

    pub fn decode(&mut self, bytes: &[u8], duration: Ticks) -> Audio<'_> {
        let mut samples = std::mem::take(&mut self.samples);
        samples.clear();
        self.append(bytes, duration, self.channels, &mut samples);
        self.samples = samples;
        Audio {
            samples: &self.samples,
            sample_rate: self.sample_rate,
            channels: self.channels,
        }
    }

    /// Appends the mean of the channels to `mono`, and returns its sample rate.
    pub fn decode_mono(&mut self, bytes: &[u8], duration: Ticks, mono: &mut Vec<f32>) -> u32 {
        self.append(bytes, duration, 1, mono);
        self.sample_rate
    }

    /// Whether any packet so far was good.
    pub fn has_decoded(&self) -> bool {
        self.has_decoded
    }

    fn append(&mut self, bytes: &[u8], duration: Ticks, channels: usize, output: &mut Vec<f32>) {
        let start = output.len();
        let end = start + samples_in(duration, self.sample_rate) * channels;
        self.backend.decode(bytes, channels, output);
        self.has_decoded |= output.len() > start;
        if !self.started {
            output.drain(start..start + output.len().saturating_sub(end));
            self.started = end > start;
        }
        output.resize(end, 0.0);
        for sample in &mut output[start..] {
            *sample = if sample.abs() <= MAX_AMPLITUDE {
                *sample
            } else {
                0.0
            };
        }
    }
}
