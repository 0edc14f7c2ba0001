//! What a run of packets holds.

use super::CodecError;
use crate::model::Ticks;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::RangeInclusive;

/// Wider than any real audio, and narrow enough that a false header cannot ask for much memory.
const SAMPLE_RATES: RangeInclusive<u32> = 4_000..=384_000;
const CHANNELS: RangeInclusive<usize> = 1..=32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Codec {
    Mp3,
    Mp2,
    Aac,
    Vorbis,
    Opus,
    Flac,
    Pcm,
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mp3 => "MP3",
            Self::Mp2 => "MP2",
            Self::Aac => "AAC",
            Self::Vorbis => "Vorbis",
            Self::Opus => "Opus",
            Self::Flac => "FLAC",
            Self::Pcm => "PCM",
        })
    }
}

/// All that a decoder needs besides the packets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Format {
    pub codec: Codec,
    pub sample_rate: u32,
    pub channels: usize,
    /// The codec's own setup data, in the layout that its module describes.
    pub(super) setup: Vec<u8>,
    /// Whether AAC packets carry spectral band replication, which makes them HE-AAC.
    pub(super) high_efficiency: bool,
}

impl Format {
    pub(super) fn new(
        codec: Codec,
        sample_rate: u32,
        channels: usize,
        setup: Vec<u8>,
    ) -> Result<Self, CodecError> {
        if !SAMPLE_RATES.contains(&sample_rate) {
            return Err(CodecError::Unsupported("a rate outside 4 to 384 kHz"));
        }
        if !CHANNELS.contains(&channels) {
            return Err(CodecError::Unsupported("a channel count outside 1 to 32"));
        }
        Ok(Self {
            codec,
            sample_rate,
            channels,
            setup,
            high_efficiency: false,
        })
    }

    /// Packets of interleaved little-endian 16-bit samples.
    pub fn pcm16(sample_rate: u32, channels: usize) -> Self {
        Self {
            codec: Codec::Pcm,
            sample_rate,
            channels,
            setup: super::pcm::INTEGER_16.to_vec(),
            high_efficiency: false,
        }
    }

    /// How much audio a new decoder must decode and drop before its output is right.
    pub fn preroll(&self) -> Ticks {
        let samples = match self.codec {
            // The bit reservoir reaches back 511 bytes: nine frames at 32 kbit/s, plus the overlap.
            Codec::Mp3 => 11 * 1152,
            Codec::Mp2 => 1152,
            // Band replication waits for its next header, which comes about twice a second.
            Codec::Aac if self.high_efficiency => self.sample_rate as usize / 2,
            Codec::Aac => 2 * 1024,
            Codec::Vorbis => 8192,
            // RFC 7845, section 4.6.
            Codec::Opus => 3840,
            Codec::Flac | Codec::Pcm => 0,
        };
        Ticks::of_samples(samples, self.sample_rate)
    }

    pub(super) fn samples_in(&self, duration: Ticks) -> usize {
        samples_in(duration, self.sample_rate)
    }
}

/// Rounds up, to undo the rounding down of a duration at a rate that ticks do not divide.
pub(super) fn samples_in(duration: Ticks, sample_rate: u32) -> usize {
    (duration.0 * u64::from(sample_rate)).div_ceil(Ticks::PER_SECOND) as usize
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let family = if self.high_efficiency { "HE-" } else { "" };
        let kilohertz = f64::from(self.sample_rate) / 1000.0;
        write!(f, "{family}{}, {kilohertz} kHz, ", self.codec)?;
        match self.channels {
            1 => f.write_str("mono"),
            2 => f.write_str("stereo"),
            many => write!(f, "{many} channels"),
        }
    }
}

/// The smallest piece of a stream that can be decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    pub bytes: Bytes,
    /// Less than the packet decodes to, even zero, where an encoder's lead-in or padding is cut.
    pub duration: Ticks,
}
