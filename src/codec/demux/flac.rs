//! Native FLAC. Its frames state no length: one ends where the next header starts.

use super::{Input, Output, Step};
use crate::codec::flac::{self, FrameHeader};
use crate::codec::{CodecError, vorbis};
use symphonia::core::checksum::Crc16Ansi;
use symphonia::core::io::Monitor;

const MARKER: &[u8] = b"fLaC";
/// The rest of a larger block is a picture or padding, and is skipped unread.
const MAX_BLOCK_READ_BYTES: usize = 64 * 1024;
/// No frame is larger than its samples written out in full, at up to 33 bits each.
const MAX_BYTES_PER_SAMPLE: usize = 5;
const MAX_FRAME_OVERHEAD: usize = 64;

#[derive(Default)]
pub struct Flac {
    in_metadata: bool,
    /// The sample rate and the number of channels.
    stream: Option<(u32, usize)>,
    /// How far the search for the current frame's end has come.
    searched: usize,
    /// The current frame's checksum, and how many of its bytes that covers.
    checksum: (u16, usize),
}

impl Flac {
    pub fn start(&mut self) -> Step {
        *self = Self {
            in_metadata: true,
            ..Self::default()
        };
        Step::Took(MARKER.len())
    }

    /// Whether a stream that was lost goes on here.
    pub fn resumes(&self, input: Input) -> bool {
        !self.in_metadata && self.stream.is_some() && FrameHeader::parse(input.bytes).is_some()
    }

    pub fn read(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        if self.in_metadata {
            return self.read_block(input.bytes, output);
        }
        let Some((sample_rate, channels)) = self.stream else {
            return Ok(Step::Lost);
        };
        if input.bytes.len() < flac::MAX_HEADER_BYTES && !input.ended {
            return Ok(Step::Wait);
        }
        let Some(header) = FrameHeader::parse(input.bytes) else {
            return Ok(Step::Lost);
        };
        let longest = header.samples * channels * MAX_BYTES_PER_SAMPLE + MAX_FRAME_OVERHEAD;
        let step = self.find_end(input, header, longest);
        if let Step::Took(length) = step {
            output.packet(&input.bytes[..length], header.samples, sample_rate);
            (self.searched, self.checksum) = (0, (0, 0));
        }
        Ok(step)
    }

    fn read_block(&mut self, bytes: &[u8], output: &mut Output) -> Result<Step, CodecError> {
        const LAST_BLOCK: u8 = 0x80;
        let Some((&[kind, a, b, c], rest)) = bytes.split_first_chunk() else {
            return Ok(Step::Wait);
        };
        let length = u32::from_be_bytes([0, a, b, c]) as usize;
        let Some(block) = rest.get(..length.min(MAX_BLOCK_READ_BYTES)) else {
            return Ok(Step::Wait);
        };
        match kind & !LAST_BLOCK {
            0 => {
                let format = flac::format(block)?;
                self.stream = Some((format.sample_rate, format.channels));
                output.begin(format);
            }
            flac::COMMENT_BLOCK => output.title(vorbis::comment_title(block)),
            _ => {}
        }
        self.in_metadata = kind & LAST_BLOCK == 0;
        Ok(Step::Took(4 + length))
    }

    /// A header can occur by chance, so it counts only if it has the next number or the frame's
    /// checksum holds up to it. A damaged frame ends at its greatest possible length.
    fn find_end(&mut self, input: Input, header: FrameHeader, longest: usize) -> Step {
        let Input { bytes, ended } = input;
        let unsure = if ended { 0 } else { flac::MAX_HEADER_BYTES };
        let limit = (bytes.len() - unsure).min(longest);
        for at in (self.searched.max(1)..limit).filter(|&at| matches!(bytes[at], 0xff | b'f')) {
            let next = FrameHeader::parse(&bytes[at..]);
            if next.is_some_and(|next| next.follows(header))
                || (next.is_some() || bytes[at..].starts_with(MARKER))
                    && self.is_whole(&bytes[..at])
            {
                return Step::Took(at);
            }
        }
        self.searched = limit;
        if ended || limit == longest {
            Step::Took(limit)
        } else {
            Step::Wait
        }
    }

    fn is_whole(&mut self, frame: &[u8]) -> bool {
        let (so_far, covered) = self.checksum;
        let mut checksum = Crc16Ansi::new(so_far);
        checksum.process_buf_bytes(&frame[covered..]);
        self.checksum = (checksum.crc(), frame.len());
        checksum.crc() == 0
    }
}
