//! A decoder that cannot take its thread down. The analysis and playback both decode through it.

use crate::codec::{Audio, DecodeError, Decoder, Format, Packet, Purpose};
use crate::model::Ticks;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A decoder that has done nothing but panic for this much audio is not going to recover.
const GIVE_UP_AFTER: Ticks = Ticks::of_seconds(5.0);

/// In tests, a packet that starts with this makes the decoder panic.
#[cfg(test)]
pub const POISON: &[u8] = b"poison";

/// What became of a packet. It gives its whole duration in any case, as silence if need be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoded {
    Sound,
    /// Go on with the next.
    Lost,
    /// Nothing has decoded for seconds. Leave the stream if there is a way to get another.
    Hopeless,
}

pub struct GuardedDecoder {
    decoder: Decoder,
    /// The audio that was lost since the last good packet.
    lost: Ticks,
}

impl GuardedDecoder {
    /// `None` if the format cannot be decoded.
    pub fn new(format: &Format, purpose: Purpose) -> Option<Self> {
        let decoder = catch_unwind(AssertUnwindSafe(|| Decoder::new(format, purpose)));
        Some(Self {
            decoder: decoder.ok()?.ok()?,
            lost: Ticks::ZERO,
        })
    }

    /// Appends the packet's duration to `samples`.
    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Decoded {
        let start = samples.len();
        let decode = || {
            #[cfg(test)]
            assert!(!packet.bytes.starts_with(POISON), "an injected panic");
            self.decoder.try_decode(packet, samples)
        };
        let outcome = catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| {
            let audio = self.decoder.audio(&[]);
            let length = packet.duration.samples(audio.sample_rate) * audio.channels;
            samples.truncate(start);
            samples.resize(start + length, 0.0);
            Err(DecodeError::Reset)
        });
        let Err(error) = outcome else {
            self.lost = Ticks::ZERO;
            return Decoded::Sound;
        };
        self.lost += packet.duration;
        let is_usable = error == DecodeError::Skip
            || catch_unwind(AssertUnwindSafe(|| self.decoder.reset())).is_ok();
        if error == DecodeError::GiveUp || !is_usable || self.lost >= GIVE_UP_AFTER {
            Decoded::Hopeless
        } else {
            Decoded::Lost
        }
    }

    /// How much of the newest audio is silence that the station did not send.
    pub fn lost(&self) -> Ticks {
        self.lost
    }

    /// Samples that this decoder gave, with their rate and channels.
    pub fn audio<'a>(&self, samples: &'a [f32]) -> Audio<'a> {
        self.decoder.audio(samples)
    }
}
