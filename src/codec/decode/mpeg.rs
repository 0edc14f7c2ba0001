//! MP3 and MP2, through nanomp3.

use super::{Backend, mix};

#[derive(Default)]
pub struct Mpeg(nanomp3::Decoder);

impl Backend for Mpeg {
    fn decode(&mut self, packet: &[u8], channels: usize, output: &mut Vec<f32>) {
        let mut samples = [0.0; nanomp3::MAX_SAMPLES_PER_FRAME];
        if let (_, Ok(frame)) = self.0.decode(packet, &mut samples) {
            let from = usize::from(frame.channels.num());
            let samples = &samples[..frame.samples_produced * from];
            mix::append(samples, from, &mix::WAV_ORDER, channels, output);
        }
    }
}
