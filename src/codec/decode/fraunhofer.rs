//! HE-AAC with its treble, and AAC in surround, through Fraunhofer's library. Its licence is not
//! this project's, so it is built only on request.

use super::{Backend, mix};
use crate::codec::aac::SAMPLES_PER_BLOCK;
use crate::codec::{CodecError, Format};
use fdk_aac::dec::{Decoder, Transport};

/// The library works in the output buffer, on up to eight channels at twice the core's rate.
const WORK_SAMPLES: usize = 8 * 2 * SAMPLES_PER_BLOCK;

pub struct Fraunhofer {
    decoder: Decoder,
    /// Per channel, at the format's rate.
    block_samples: usize,
}

impl Fraunhofer {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        let mut decoder = Decoder::new(Transport::Raw);
        (decoder.config_raw(&format.setup))
            .and_then(|()| decoder.set_max_output_channels(2))
            .or(Err(CodecError::Damaged("AAC header")))?;
        let block_samples = SAMPLES_PER_BLOCK << u8::from(format.high_efficiency);
        Ok(Self {
            decoder,
            block_samples,
        })
    }
}

impl Backend for Fraunhofer {
    fn decode(&mut self, packet: &[u8], channels: usize, output: &mut Vec<f32>) {
        let mut work = [0; WORK_SAMPLES];
        if self
            .decoder
            .fill(packet)
            .and_then(|_| self.decoder.decode_frame(&mut work))
            .is_err()
        {
            return;
        }
        let info = self.decoder.stream_info();
        let (from, length) = (info.numChannels as usize, info.frameSize as usize);
        // A block that lacks replication data comes at the core's rate, and is stretched to fit.
        let frames = (0..self.block_samples)
            .map(|at| &work[at * length / self.block_samples * from..][..from]);
        let samples: Vec<_> = frames
            .flatten()
            .map(|&sample| f32::from(sample) / 32768.0)
            .collect();
        mix::append(&samples, from, &mix::WAV_ORDER, channels, output);
    }
}
