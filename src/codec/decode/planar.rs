//! AAC, Vorbis, FLAC and PCM, through symphonia.

use super::{Backend, Damaged, mix};
use crate::codec::{Codec, CodecError, Format, aac, pcm, vorbis};
use symphonia::core::audio::{Audio, Channels, GenericAudioBufferRef};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_FLAC, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

pub struct Planar {
    decoder: Box<dyn AudioDecoder>,
    codec: Codec,
    interleaved: Vec<f32>,
}

impl Planar {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(match format.codec {
                Codec::Aac => CODEC_ID_AAC,
                Codec::Vorbis => CODEC_ID_VORBIS,
                Codec::Flac => CODEC_ID_FLAC,
                _ => pcm::codec_id(format)?,
            })
            .with_sample_rate(format.sample_rate)
            .with_channels(Channels::Discrete(format.channels as u16))
            .with_extra_data(match format.codec {
                Codec::Vorbis => vorbis::setup_for_symphonia(format).into(),
                _ => format.setup.as_slice().into(),
            });
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(&parameters, &AudioDecoderOptions::default())
            .or(Err(CodecError::Damaged("codec header")))?;
        Ok(Self {
            decoder,
            codec: format.codec,
            interleaved: Vec::new(),
        })
    }
}

impl Backend for Planar {
    fn decode(
        &mut self,
        packet: &[u8],
        channels: usize,
        output: &mut Vec<f32>,
    ) -> Result<(), Damaged> {
        let one_channel = self.codec == Codec::Aac && aac::starts_with_one_channel(packet);
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, packet);
        let decoded = self.decoder.decode_ref(&packet).or(Err(Damaged))?;
        if let GenericAudioBufferRef::F32(planes) = &decoded {
            match (planes.plane(0), planes.plane(1), planes.plane(2)) {
                (Some(only), second, None) if second.is_none() || one_channel => {
                    mix::append(only, 1, &mix::WAV_ORDER, channels, output);
                    return Ok(());
                }
                (Some(left), Some(right), None) if channels == 1 => {
                    output.extend(left.iter().zip(right).map(|(l, r)| 0.5 * (l + r)));
                    return Ok(());
                }
                _ => {}
            }
        }
        decoded.copy_to_vec_interleaved(&mut self.interleaved);
        mix::append(
            &self.interleaved,
            decoded.num_planes(),
            &mix::WAV_ORDER,
            channels,
            output,
        );
        Ok(())
    }
}
