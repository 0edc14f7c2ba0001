//! WAV, as a file or as a stream of no stated length.

use super::{Input, Output, Step};
use crate::codec::{CodecError, pcm};

const SAMPLES_PER_PACKET: usize = 2048;
/// All that is read of a `fmt ` chunk.
const MAX_FORMAT_BYTES: usize = 40;
/// Programs that cannot know the length write zero, or a size from about here up.
const UNKNOWN_SIZE: u32 = 0x7fff_0000;
/// The format tags of MP2 and MP3.
const MPEG_TAGS: [[u8; 2]; 2] = [[0x50, 0], [0x55, 0]];

#[derive(Default)]
pub struct Wav {
    /// The sample rate, and the bytes of one sample of every channel.
    layout: Option<(u32, usize)>,
    /// The bytes of samples still to come, once they have started.
    remaining: Option<u64>,
}

impl Wav {
    pub fn start(&mut self) -> Step {
        *self = Self::default();
        Step::Took(b"RIFF....WAVE".len())
    }

    pub fn read(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        let Some(remaining) = &mut self.remaining else {
            return self.read_chunk(input.bytes, output);
        };
        let (sample_rate, frame_bytes) = self.layout.ok_or(CodecError::Damaged("WAV header"))?;
        let wanted = (*remaining).min((SAMPLES_PER_PACKET * frame_bytes) as u64) as usize;
        if input.bytes.len() < wanted && !input.ended {
            return Ok(Step::Wait);
        }
        let samples = wanted.min(input.bytes.len()) / frame_bytes;
        if samples == 0 {
            return Ok(Step::Lost);
        }
        let packet = &input.bytes[..samples * frame_bytes];
        output.packet(packet, samples, sample_rate);
        *remaining -= packet.len() as u64;
        Ok(Step::Took(packet.len()))
    }

    fn read_chunk(&mut self, bytes: &[u8], output: &mut Output) -> Result<Step, CodecError> {
        let Some(([name @ .., a, b, c, d], body)) = bytes.split_first_chunk::<8>() else {
            return Ok(Step::Wait);
        };
        let size = u32::from_le_bytes([*a, *b, *c, *d]);
        match name {
            b"data" => {
                let known = (1..UNKNOWN_SIZE).contains(&size);
                self.remaining = Some(if known { size.into() } else { u64::MAX });
                return Ok(Step::Took(8));
            }
            b"fmt " => {
                let Some(chunk) = body.get(..MAX_FORMAT_BYTES.min(size as usize)) else {
                    return Ok(Step::Wait);
                };
                if MPEG_TAGS.iter().any(|tag| chunk.starts_with(tag)) {
                    // The frames are found as in any other stream.
                    return Ok(Step::Lost);
                }
                let format = pcm::format(chunk)?;
                self.layout = Some((format.sample_rate, pcm::frame_bytes(&format)));
                output.begin(format);
            }
            _ => {}
        }
        Ok(Step::Took(
            (size as usize).saturating_add(8 + size as usize % 2),
        ))
    }
}
