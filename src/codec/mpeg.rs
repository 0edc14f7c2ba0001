//! The frame header of MPEG audio, layers II and III (ISO 11172-3 and 13818-3).

use super::{Codec, CodecError, Format};
use crate::model::Ticks;

const KBPS_MPEG1_LAYER2: [u16; 14] = [
    32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384,
];
const KBPS_MPEG1_LAYER3: [u16; 14] = [
    32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320,
];
const KBPS_MPEG2: [u16; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub codec: Codec,
    pub sample_rate: u32,
    pub channels: usize,
    pub frame_bytes: usize,
    pub samples: usize,
    mpeg1: bool,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xff, kind @ 0xe0..=0xff, rates, mode] = bytes.first_chunk()? else {
            return None;
        };
        let rate_shift = [Some(2), None, Some(1), Some(0)][usize::from(kind >> 3 & 3)]?;
        let mpeg1 = rate_shift == 0;
        let (codec, samples, kbps) = match (kind >> 1 & 3, mpeg1) {
            (1, true) => (Codec::Mp3, 1152, &KBPS_MPEG1_LAYER3),
            (1, false) => (Codec::Mp3, 576, &KBPS_MPEG2),
            (2, true) => (Codec::Mp2, 1152, &KBPS_MPEG1_LAYER2),
            (2, false) => (Codec::Mp2, 1152, &KBPS_MPEG2),
            _ => return None,
        };
        let kbps = u32::from(*kbps.get(usize::from(rates >> 4).checked_sub(1)?)?);
        let sample_rate = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? >> rate_shift;
        Some(Self {
            codec,
            sample_rate,
            channels: if mode >> 6 == 3 { 1 } else { 2 },
            frame_bytes: (samples * kbps * 125 / sample_rate) as usize
                + usize::from(rates >> 1 & 1),
            samples: samples as usize,
            mpeg1,
        })
    }

    pub fn format(self) -> Result<Format, CodecError> {
        Format::new(self.codec, self.sample_rate, self.channels, Vec::new())
    }

    /// The size of a layer III frame's side information.
    pub fn side_bytes(self) -> usize {
        match (self.mpeg1, self.channels) {
            (true, 2) => 32,
            (false, 1) => 9,
            _ => 17,
        }
    }
}

/// A frame that holds no audio, only a Xing tag that gives `length` in frames like
/// `first`. Without it players guess the length of a variable-rate file from its first frame.
pub fn length_frame(first: &[u8], length: Ticks) -> Option<Vec<u8>> {
    const NO_CHECKSUM: u8 = 1;
    const ROOMY_BIT_RATE: u8 = 9 << 4;
    const HAS_FRAME_COUNT: u32 = 1;
    let &[sync, kind, rates, mode] = first.first_chunk()?;
    let mut frame = vec![
        sync,
        kind | NO_CHECKSUM,
        ROOMY_BIT_RATE | rates & 0x0c,
        mode,
    ];
    let header = Header::parse(&frame)?;
    let frames = length.samples(header.sample_rate).div_ceil(header.samples) as u32;
    frame.resize(4 + header.side_bytes(), 0);
    frame.extend(
        [
            *b"Xing",
            HAS_FRAME_COUNT.to_be_bytes(),
            frames.to_be_bytes(),
        ]
        .as_flattened(),
    );
    frame.resize(header.frame_bytes, 0);
    Some(frame)
}
