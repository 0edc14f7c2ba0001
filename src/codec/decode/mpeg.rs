//! MP3 and MP2, through nanomp3.

use super::{Backend, Damaged, mix};

#[derive(Default)]
pub struct Mpeg(nanomp3::Decoder);

impl Backend for Mpeg {
    fn decode(
        &mut self,
        packet: &[u8],
        channels: usize,
        output: &mut Vec<f32>,
    ) -> Result<(), Damaged> {
        let mut samples = [0.0; nanomp3::MAX_SAMPLES_PER_FRAME];
        let frame = match self.0.decode(packet, &mut samples).1 {
            Ok(frame) => frame,
            // The first frames after joining a stream lean on bytes that were sent before.
            Err(nanomp3::DecodeError::ReservoirUnavailable(_)) => return Ok(()),
            Err(_) => return Err(Damaged),
        };
        let from = usize::from(frame.channels.num());
        let samples = &samples[..frame.samples_produced * from];
        mix::append(samples, from, &mix::WAV_ORDER, channels, output);
        Ok(())
    }
}
