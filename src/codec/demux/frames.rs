//! MPEG audio and ADTS: bare frames, each with its own header, which a listener joins anywhere.

use super::output::Trim;
use super::{Input, Output, Step};
use crate::codec::{Codec, CodecError, aac, mpeg};

/// One header turns up by chance every few kilobytes; three in a row do not.
const HEADERS_TO_LOCK: usize = 3;
/// Enough for either kind of header.
const HEADER_BYTES: usize = 7;
/// The delay of an MP3 decoder, which an encoder's own figures leave out.
const DECODER_DELAY: usize = 529;

/// What all frames of one run have in common.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Mpeg(Codec, u32, usize),
    Adts(aac::Core),
}

struct Frame {
    shape: Shape,
    sample_rate: u32,
    samples: usize,
    /// Where in the frame the packet starts.
    packet_start: usize,
    length: usize,
}

impl Frame {
    fn parse(bytes: &[u8]) -> Option<Self> {
        if let Some(header) = mpeg::Header::parse(bytes) {
            return Some(Self {
                shape: Shape::Mpeg(header.codec, header.sample_rate, header.channels),
                sample_rate: header.sample_rate,
                samples: header.samples,
                packet_start: 0,
                length: header.frame_bytes,
            });
        }
        aac::AdtsHeader::parse(bytes).map(|header| Self {
            shape: Shape::Adts(header.core),
            sample_rate: header.core.sample_rate(),
            samples: header.samples,
            packet_start: header.header_bytes,
            length: header.frame_bytes,
        })
    }
}

#[derive(Default)]
pub struct Frames {
    shape: Option<Shape>,
    trim: Trim,
    started: bool,
}

impl Frames {
    /// Takes nothing, but agrees to read on if the input starts with a run of like frames.
    pub fn lock(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        let Some(first) = Frame::parse(input.bytes) else {
            return Ok(Step::Lost);
        };
        let (mut rest, mut packets) = (input.bytes, Vec::new());
        while packets.len() < HEADERS_TO_LOCK {
            if input.ended && rest.is_empty() && packets.len() > 1 {
                break;
            }
            if rest.len() < HEADER_BYTES {
                return Ok(Step::Wait);
            }
            let Some(frame) = Frame::parse(rest).filter(|frame| frame.shape == first.shape) else {
                return Ok(Step::Lost);
            };
            let Some((whole, after)) = rest.split_at_checked(frame.length) else {
                return Ok(Step::Wait);
            };
            packets.push(&whole[frame.packet_start..]);
            rest = after;
        }
        let format = match (first.shape, mpeg::Header::parse(input.bytes)) {
            (Shape::Adts(core), _) => {
                // Once found, band replication stays: the next three frames may hide it.
                let replicated = core.format(true)?;
                if output.format() == Some(&replicated) || core.is_replicated(&packets) {
                    replicated
                } else {
                    core.format(false)?
                }
            }
            (_, Some(header)) => header.format()?,
            _ => return Ok(Step::Lost),
        };
        output.continue_as(format);
        self.shape = Some(first.shape);
        Ok(Step::Took(0))
    }

    pub fn read(&mut self, input: Input, output: &mut Output) -> Step {
        if input.bytes.len() < HEADER_BYTES {
            return Step::Wait;
        }
        let Some(frame) = Frame::parse(input.bytes).filter(|f| Some(f.shape) == self.shape) else {
            return Step::Lost;
        };
        let Some(packet) = input.bytes.get(frame.packet_start..frame.length) else {
            return Step::Wait;
        };
        if !(matches!(frame.shape, Shape::Mpeg(Codec::Mp3, ..)) && self.read_tag(packet, &frame)) {
            output.packet(packet, self.trim.keep(frame.samples), frame.sample_rate);
            self.started = true;
        }
        Step::Took(frame.length)
    }

    /// Whether this frame holds an encoder's tag in place of sound. The length in a tag ends
    /// nothing: stations put a tagged advert in front of the live stream.
    fn read_tag(&mut self, packet: &[u8], frame: &Frame) -> bool {
        const VBRI_AT: usize = 36;
        // A tag's side information is blank, which spares real frames a closer look.
        if packet.get(6..12) != Some(&[0; 6]) {
            return false;
        }
        let Some(tag) = nanomp3::VbrTag::parse(packet) else {
            return packet.get(VBRI_AT..VBRI_AT + 4) == Some(b"VBRI");
        };
        if let (Some(frames), Some((delay, padding)), false) =
            (tag.frames, tag.encoder_delay_padding, self.started)
        {
            let end = (frames as usize).saturating_mul(frame.samples);
            let padding = usize::from(padding).saturating_sub(DECODER_DELAY);
            self.trim = Trim::lead_in(usize::from(delay) + DECODER_DELAY);
            self.trim.padding = end.saturating_sub(padding)..end;
        }
        true
    }
}
