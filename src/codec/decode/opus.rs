//! Opus, through opus-pure.

use super::{Backend, mix};
use crate::codec::opus::{Head, SAMPLE_RATE, packet_samples};
use crate::codec::{CodecError, Format};
use opus_pure::OpusMSDecoder;

pub struct Opus {
    decoder: OpusMSDecoder,
    head: Head,
    samples: Vec<f32>,
}

impl Opus {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        let head = Head::parse(&format.setup)?;
        let decoder = OpusMSDecoder::new(SAMPLE_RATE as i32, head.channels, head.mapping_family)
            .or(Err(CodecError::Unsupported(
                "Opus with this channel layout",
            )))?;
        Ok(Self {
            decoder,
            head,
            samples: Vec::new(),
        })
    }
}

impl Backend for Opus {
    fn decode(&mut self, packet: &[u8], channels: usize, output: &mut Vec<f32>) {
        let Some(length) = packet_samples(packet) else {
            return;
        };
        self.samples.resize(length * self.head.channels, 0.0);
        if self
            .decoder
            .decode(packet, length, &mut self.samples)
            .is_ok()
        {
            self.samples
                .iter_mut()
                .for_each(|sample| *sample *= self.head.gain);
            mix::append(
                &self.samples,
                self.head.channels,
                &mix::VORBIS_ORDER,
                channels,
                output,
            );
        }
    }
}
