//! Packets to samples, behind one interface for every codec.
//!
//! A packet always gives exactly its duration, a damaged one as silence, so time never drifts. The
//! [`DecodeError`] beside it tells the caller that this silence is not the station's, and what to
//! do next. That depends on how long the damage has lasted.

mod aac_elements;
mod extended_aac;
mod mix;
mod mpeg;
mod opus;
mod planar;

use super::format::samples_in;
use super::{Codec, CodecError, DecodeError, Format, Packet};
use crate::model::Ticks;
use multiversion::multiversion;

/// Lossy codecs overshoot full scale a little. Anything past this is damage, not sound.
const MAX_AMPLITUDE: f32 = 4.0;

/// Damage can leave a decoder in a state that no later packet fits, such as another channel layout.
const RESET_AFTER_PACKETS: u32 = 4;
/// Longer than any splice or burst of errors that a stream comes back from.
const GIVE_UP_AFTER: Ticks = Ticks::of_seconds(5.0);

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
    /// Like `Analysis`, but with left and right apart. A [`Fold`](super::Fold) makes a mono of them
    /// that survives antiphase.
    Metering,
    /// The whole spectrum, in one or two channels.
    Listening,
}

struct Damaged;

trait Backend: Send {
    /// Appends the packet's sound, mixed to one or two interleaved `channels`. A damaged packet
    /// appends nothing.
    fn decode(
        &mut self,
        packet: &[u8],
        channels: usize,
        output: &mut Vec<f32>,
    ) -> Result<(), Damaged>;
}

/// Decodes one run of packets.
pub struct Decoder {
    backend: Box<dyn Backend>,
    format: Format,
    purpose: Purpose,
    /// The packets that were damaged since the last good one, and their duration.
    damage: (u32, Ticks),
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
            Purpose::Metering | Purpose::Listening => format.channels.min(2),
        };
        let is_surround = format.channels > 2;
        let core_only = format.high_efficiency && purpose != Purpose::Listening && !is_surround;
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
            format: format.clone(),
            purpose,
            damage: (0, Ticks::ZERO),
            sample_rate: format.sample_rate / if core_only { 2 } else { 1 },
            channels,
            started: false,
            has_decoded: false,
        })
    }

    /// [`Self::try_decode`] for a caller that has nobody to tell of damage, and carries on.
    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) {
        if let Err(DecodeError::Reset | DecodeError::GiveUp) = self.try_decode(packet, samples) {
            self.reset();
        }
    }

    /// Appends the packet's duration to `samples`: its sound, or with an error, silence in place
    /// of what was damaged.
    pub fn try_decode(
        &mut self,
        packet: &Packet,
        samples: &mut Vec<f32>,
    ) -> Result<(), DecodeError> {
        let start = samples.len();
        let end = start + samples_in(packet.duration, self.sample_rate) * self.channels;
        let decoded = self.backend.decode(&packet.bytes, self.channels, samples);
        self.has_decoded |= samples.len() > start;
        if !self.started {
            samples.drain(start..start + samples.len().saturating_sub(end));
            self.started = end > start;
        }
        samples.resize(end, 0.0);
        if decoded.and(silence_damage(&mut samples[start..])).is_ok() {
            self.damage = (0, Ticks::ZERO);
            return Ok(());
        }
        let (packets, duration) = &mut self.damage;
        *packets = packets.wrapping_add(1);
        *duration += packet.duration;
        if *duration >= GIVE_UP_AFTER {
            Err(DecodeError::GiveUp)
        } else if packets.is_multiple_of(RESET_AFTER_PACKETS) {
            Err(DecodeError::Reset)
        } else {
            Err(DecodeError::Skip)
        }
    }

    /// Forgets the sound so far, but not how long the damage has lasted.
    pub fn reset(&mut self) {
        // This format made a decoder before.
        if let Ok(fresh) = Self::new(&self.format, self.purpose) {
            self.backend = fresh.backend;
        }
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
fn silence_damage(samples: &mut [f32]) -> Result<(), Damaged> {
    let is_sound = |sample: f32| sample.abs() <= MAX_AMPLITUDE;
    // Looking is far quicker than writing, and damage is rare.
    if !(samples.iter()).fold(true, |all, &sample| all & is_sound(sample)) {
        let damage = samples.iter_mut().filter(|sample| !is_sound(**sample));
        damage.for_each(|sample| *sample = 0.0);
        return Err(Damaged);
    }
    Ok(())
}
