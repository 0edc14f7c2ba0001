//! Packets to samples, behind one interface for every codec.

mod extended_aac;
mod mix;
mod mpeg;
mod opus;
mod planar;

use super::format::samples_in;
use super::{Codec, CodecError, Format, Packet};
use multiversion::multiversion;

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

/// What the samples are for, which decides how much work goes into them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The mean of the channels, and of HE-AAC only the core.
    Analysis,
    /// The whole spectrum, in one or two channels.
    Listening,
}

trait Backend: Send {
    /// Appends the packet's sound, mixed to one or two interleaved `channels`. A bad packet
    /// appends nothing.
    fn decode(&mut self, packet: &[u8], channels: usize, output: &mut Vec<f32>);
}

/// Decodes one run of packets. Every packet gives exactly its duration, a bad one as silence, so
/// time never drifts.
pub struct Decoder {
    backend: Box<dyn Backend>,
    sample_rate: u32,
    channels: usize,
    /// Until the first sample is out, what a packet holds beyond its duration is the encoder's
    /// lead-in. After that it is padding.
    started: bool,
    has_decoded: bool,
}

impl Decoder {
    pub fn new(format: &Format, purpose: Purpose) -> Result<Self, CodecError> {
        let channels = match purpose {
            Purpose::Analysis => 1,
            Purpose::Listening => format.channels.min(2),
        };
        let is_surround = format.channels > 2;
        let core_only = format.high_efficiency && purpose == Purpose::Analysis && !is_surround;
        let backend: Box<dyn Backend> = match format.codec {
            Codec::Mp3 | Codec::Mp2 => Box::new(mpeg::Mpeg::default()),
            Codec::Aac if (format.high_efficiency || is_surround) && !core_only => {
                Box::new(extended_aac::ExtendedAac::new(format)?)
            }
            Codec::Opus => Box::new(opus::Opus::new(format, channels)?),
            Codec::Aac | Codec::Vorbis | Codec::Flac | Codec::Pcm => {
                Box::new(planar::Planar::new(format)?)
            }
        };
        Ok(Self {
            backend,
            sample_rate: format.sample_rate / if core_only { 2 } else { 1 },
            channels,
            started: false,
            has_decoded: false,
        })
    }

    /// Appends the packet's sound to `samples`.
    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) {
        let start = samples.len();
        let end = start + samples_in(packet.duration, self.sample_rate) * self.channels;
        self.backend.decode(&packet.bytes, self.channels, samples);
        self.has_decoded |= samples.len() > start;
        if !self.started {
            samples.drain(start..start + samples.len().saturating_sub(end));
            self.started = end > start;
        }
        samples.resize(end, 0.0);
        silence_damage(&mut samples[start..]);
    }

    /// Samples that this decoder gave, with their rate and channels.
    pub fn audio<'a>(&self, samples: &'a [f32]) -> Audio<'a> {
        Audio {
            samples,
            sample_rate: self.sample_rate,
            channels: self.channels,
        }
    }

    /// Whether any packet so far was good.
    pub fn has_decoded(&self) -> bool {
        self.has_decoded
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn silence_damage(samples: &mut [f32]) {
    let is_sound = |sample: f32| sample.abs() <= MAX_AMPLITUDE;
    // Looking is far quicker than writing, and damage is rare.
    if !(samples.iter()).fold(true, |all, &sample| all & is_sound(sample)) {
        let damage = samples.iter_mut().filter(|sample| !is_sound(**sample));
        damage.for_each(|sample| *sample = 0.0);
    }
}
