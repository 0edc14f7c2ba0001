//! Opus, through opus-pure.

use super::{Backend, Damaged, mix};
use crate::codec::opus::{Head, SAMPLE_RATE, packet_samples};
use crate::codec::{CodecError, Format};
use opus_pure::OpusMSDecoder;

pub struct Opus {
    decoder: OpusMSDecoder,
    /// What `decoder` gives.
    channels: usize,
    gain: f32,
    samples: Vec<f32>,
}

impl Opus {
    pub fn new(format: &Format, wanted_channels: usize) -> Result<Self, CodecError> {
        let head = Head::parse(&format.setup)?;
        // A lone stream decodes to any channel count, and to one with half the transforms.
        let channels = match head.mapping_family {
            0 => wanted_channels,
            _ => head.channels,
        };
        let decoder = OpusMSDecoder::new(SAMPLE_RATE as i32, channels, head.mapping_family).or(
            Err(CodecError::Unsupported("Opus with this channel layout")),
        )?;
        Ok(Self {
            decoder,
            channels,
            gain: head.gain,
            samples: Vec::new(),
        })
    }
}

impl Backend for Opus {
    fn decode(
        &mut self,
        packet: &[u8],
        channels: usize,
        output: &mut Vec<f32>,
    ) -> Result<(), Damaged> {
        let length = packet_samples(packet).ok_or(Damaged)?;
        let samples = &mut self.samples;
        samples.resize(length * self.channels, 0.0);
        self.decoder
            .decode(packet, length, samples)
            .or(Err(Damaged))?;
        samples.iter_mut().for_each(|sample| *sample *= self.gain);
        mix::append(samples, self.channels, &mix::VORBIS_ORDER, channels, output);
        Ok(())
    }
}
