//! FLAC's headers (RFC 9639). A format's setup is the STREAMINFO block.

use super::{Codec, CodecError, Format, field};
use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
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

pub fn format_of_16_bits(sample_rate: u32, channels: usize) -> Result<Format, CodecError> {
    let layout = sample_rate << 12 | (channels as u32 - 1) << 9 | 15 << 4;
    format(&stream_info(layout.to_be_bytes(), 0))
}

/// A STREAMINFO block that allows frames of any size. `layout` holds the rate, channels and bits.
fn stream_info(layout: [u8; 4], samples: u64) -> [u8; STREAM_INFO_BYTES] {
    let mut info = [0; STREAM_INFO_BYTES];
    info[..4].copy_from_slice(&[0, 16, 0xff, 0xff]);
    let numbers = u64::from(u32::from_be_bytes(layout)) << 32 | samples & 0xf_ffff_ffff;
    info[10..18].copy_from_slice(&numbers.to_be_bytes());
    info
}

/// All that comes before the frames in a file. Zero `samples` say that the length is unknown.
pub fn file_head(format: &Format, samples: usize) -> Vec<u8> {
    // Taggers expect a block that they can replace.
    const NO_COMMENTS: [u8; 12] = [0x80 | COMMENT_BLOCK, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0];
    let info = stream_info(field(&format.setup, 10).unwrap_or_default(), samples as u64);
    [b"fLaC\x00\x00\x00\x22", &info[..], &NO_COMMENTS].concat()
}

/// The frame, marked as the one that starts at this sample. Players seek by these numbers, so in
/// a file that is cut from a stream they must start again from zero. A damaged frame is left as it is.
pub fn renumbered(frame: &[u8], first_sample: usize) -> Vec<u8> {
    let parts = FrameHeader::parse(frame).and_then(|header| {
        let sound = frame.get(header.bytes..frame.len() - 2)?;
        Some((&frame[header.number_end..header.bytes - 1], sound))
    });
    let Some((sizes, sound)) = parts else {
        return frame.to_vec();
    };
    // The number is coded like a character of UTF-8, in the longest form if it needs that.
    let number = first_sample as u64 & 0xf_ffff_ffff;
    let more = (1..6)
        .find(|more| number >> (5 * more + 6) == 0)
        .unwrap_or(6);
    let mut bytes = vec![0xff, 0xf9, frame[2], frame[3]];
    if number < 0x80 {
        bytes.push(number as u8);
    } else {
        bytes.push(!(0x7f >> more) | (number >> (6 * more)) as u8);
        bytes.extend(
            (0..more)
                .rev()
                .map(|k| 0x80 | (number >> (6 * k)) as u8 & 0x3f),
        );
    }
    bytes.extend(sizes);
    let mut header_sum = Crc8Ccitt::new(0);
    header_sum.process_buf_bytes(&bytes);
    bytes.push(header_sum.crc());
    bytes.extend(sound);
    let mut frame_sum = Crc16Ansi::new(0);
    frame_sum.process_buf_bytes(&bytes);
    bytes.extend(frame_sum.crc().to_be_bytes());
    bytes
}

#[derive(Clone, Copy, Debug)]
pub struct FrameHeader {
    pub samples: usize,
    bytes: usize,
    number_end: usize,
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
        let number_end = 4 + ones.max(1);
        let mut at = number_end;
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
        (checksum.crc() == 0).then_some(Self {
            samples,
            bytes: at + 1,
            number_end,
            number,
        })
    }

    pub fn follows(self, earlier: Self) -> bool {
        [1, earlier.samples as u64].contains(&self.number.wrapping_sub(earlier.number))
    }
}
