//! FLAC's headers (RFC 9639). A format's setup is the STREAMINFO block.

use super::{Codec, CodecError, Format, field};
use symphonia::core::checksum::Crc8Ccitt;
use symphonia::core::io::Monitor;

pub const STREAM_INFO_BYTES: usize = 34;
pub const MAX_HEADER_BYTES: usize = 16;
pub const COMMENT_BLOCK: u8 = 4;

pub fn format(stream_info: &[u8]) -> Result<Format, CodecError> {
    let mut info: [u8; STREAM_INFO_BYTES] =
        field(stream_info, 0).ok_or(CodecError::Damaged("FLAC header"))?;
    let sample_rate = u32::from_be_bytes([0, info[10], info[11], info[12]]) >> 4;
    let channels = usize::from(info[12] >> 1 & 7) + 1;
    // The length and the checksum of the whole would be wrong for a saved stretch.
    info[13] &= 0xf0;
    info[14..].fill(0);
    Format::new(Codec::Flac, sample_rate, channels, info.to_vec())
}

#[derive(Clone, Copy, Debug)]
pub struct FrameHeader {
    pub samples: usize,
    /// Counts frames, or samples in a stream whose blocks vary in size.
    number: u64,
}

impl FrameHeader {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xff, 0xf8 | 0xf9, sizes, layout, lead] = bytes.first_chunk()? else {
            return None;
        };
        let ones = lead.leading_ones() as usize;
        if matches!(ones, 1 | 8) || sizes & 15 == 15 || layout >> 4 > 10 || layout & 1 == 1 {
            return None;
        }
        let mut at = 4 + ones.max(1);
        let number = (bytes.get(5..at)?.iter()).fold(u64::from(lead & 0x7f >> ones), |n, byte| {
            n << 6 | u64::from(byte & 0x3f)
        });
        let samples = match sizes >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            code @ (6 | 7) => {
                let size = bytes.get(at..at + usize::from(code - 5))?;
                at += size.len();
                1 + size.iter().fold(0, |n, &byte| n << 8 | usize::from(byte))
            }
            code => 1 << code,
        };
        at += match sizes & 15 {
            12 => 1,
            13 | 14 => 2,
            _ => 0,
        };
        let mut checksum = Crc8Ccitt::new(0);
        checksum.process_buf_bytes(bytes.get(..=at)?);
        (checksum.crc() == 0).then_some(Self { samples, number })
    }

    pub fn follows(self, earlier: Self) -> bool {
        [1, earlier.samples as u64].contains(&self.number.wrapping_sub(earlier.number))
    }
}
