//! Opus's identification header (RFC 7845), which is a format's setup.

use super::{Codec, CodecError, Format, field};

pub const SAMPLE_RATE: u32 = 48_000;

pub struct Head {
    pub channels: usize,
    /// Samples to drop at the start.
    pub lead_in: usize,
    pub gain: f32,
    pub mapping_family: u8,
}

impl Head {
    pub fn parse(bytes: &[u8]) -> Result<Self, CodecError> {
        let head: [u8; 19] = field(bytes, 0).ok_or(CodecError::Damaged("Opus header"))?;
        let decibels = f32::from(i16::from_le_bytes([head[16], head[17]])) / 256.0;
        Ok(Self {
            channels: head[9].into(),
            lead_in: u16::from_le_bytes([head[10], head[11]]).into(),
            gain: 10f32.powf(decibels / 20.0),
            mapping_family: head[18],
        })
    }
}

pub fn format(head: &[u8]) -> Result<Format, CodecError> {
    Format::new(
        Codec::Opus,
        SAMPLE_RATE,
        Head::parse(head)?.channels,
        head.to_vec(),
    )
}

/// MP4 keeps the same header, with its numbers the other way round.
pub fn format_in_mp4(head: &[u8]) -> Result<Format, CodecError> {
    let mut head = head.to_vec();
    if let Some(fields) = head.get_mut(8..18) {
        fields[0] = 1;
        for number in [2..4, 4..8, 8..10] {
            fields[number].reverse();
        }
    }
    format(&head)
}

pub fn packet_samples(packet: &[u8]) -> Option<usize> {
    opus_pure::packet::samples_48k(packet).ok()
}
