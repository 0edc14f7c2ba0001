//! HE-AAC with its treble, and AAC in surround, through rusty_aac: symphonia decodes neither.

use super::{Backend, mix};
use crate::codec::{CodecError, Format};
use rusty_aac::decode::Decoder;

pub struct ExtendedAac {
    decoder: Decoder,
    format: Format,
}

impl ExtendedAac {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        let decoder = rusty_aac::config::parse(&format.setup).and_then(|mut config| {
            // Said outright, so that every block comes at the format's rate, whatever it holds.
            config.sbr = format.high_efficiency;
            config.sbr_explicitly_absent = !format.high_efficiency;
            config.ext_sample_rate = format.sample_rate;
            Decoder::with_stream_config(config)
        });
        Ok(Self {
            decoder: decoder.or(Err(CodecError::Damaged("AAC header")))?,
            format: format.clone(),
        })
    }
}

impl Backend for ExtendedAac {
    fn decode(&mut self, packet: &[u8], channels: usize, output: &mut Vec<f32>) {
        if let Ok(audio) = self.decoder.decode(packet, None)
            && audio.channels > 0
        {
            let from = usize::from(audio.channels);
            mix::append(&audio.samples, from, &mix::WAV_ORDER, channels, output);
        } else if let Ok(fresh) = Self::new(&self.format) {
            // Damage may read as a new channel layout, which no later packet would fit.
            *self = fresh;
        }
    }
}
