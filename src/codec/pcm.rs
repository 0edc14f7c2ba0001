//! WAV's description of plain samples. A format's setup is WAV's format tag and the bytes that
//! one sample takes.

use super::{Codec, CodecError, Format, field};
use symphonia::core::codecs::audio::{AudioCodecId, well_known::*};

pub const INTEGER_16: [u8; 2] = [1, 2];
pub const FLOAT_32: [u8; 2] = [3, 4];
const UNSUPPORTED: CodecError = CodecError::Unsupported("this kind of compressed WAV");

/// Reads the body of a `fmt ` chunk.
pub fn format(chunk: &[u8]) -> Result<Format, CodecError> {
    const EXTENSIBLE: u16 = 0xfffe;
    let damaged = || CodecError::Damaged("WAV header");
    let short = |at| field(chunk, at).map(u16::from_le_bytes).ok_or_else(damaged);
    let tag = match short(0)? {
        EXTENSIBLE => short(24)?,
        tag => tag,
    };
    let sample_rate = field(chunk, 4)
        .map(u32::from_le_bytes)
        .ok_or_else(damaged)?;
    let setup = [tag, short(14)?.div_ceil(8)].map(|n| u8::try_from(n).unwrap_or(0));
    let format = Format::new(Codec::Pcm, sample_rate, short(2)?.into(), setup.to_vec())?;
    codec_id(&format)?;
    Ok(format)
}

pub fn codec_id(format: &Format) -> Result<AudioCodecId, CodecError> {
    Ok(match format.setup[..] {
        [1, 1] => CODEC_ID_PCM_U8,
        [1, 2] => CODEC_ID_PCM_S16LE,
        [1, 3] => CODEC_ID_PCM_S24LE,
        [1, 4] => CODEC_ID_PCM_S32LE,
        [3, 4] => CODEC_ID_PCM_F32LE,
        [3, 8] => CODEC_ID_PCM_F64LE,
        [6, 1] => CODEC_ID_PCM_ALAW,
        [7, 1] => CODEC_ID_PCM_MULAW,
        _ => return Err(UNSUPPORTED),
    })
}

/// The bytes of one sample of every channel.
pub fn frame_bytes(format: &Format) -> usize {
    usize::from(format.setup[1]) * format.channels
}

impl Format {
    /// [`frame_bytes`], if the packets are plain samples.
    pub(crate) fn pcm_frame_bytes(&self) -> Option<usize> {
        (self.codec == Codec::Pcm).then(|| frame_bytes(self))
    }
}

/// All of a WAV file but its samples.
pub fn wav_header(format: &Format, data_bytes: u32) -> Vec<u8> {
    let frame_bytes = frame_bytes(format) as u32;
    let pair = |low: u32, high: u32| (low | high << 16).to_le_bytes();
    let words = [
        *b"RIFF",
        data_bytes.saturating_add(36).to_le_bytes(),
        *b"WAVE",
        *b"fmt ",
        16u32.to_le_bytes(),
        pair(format.setup[0].into(), format.channels as u32),
        format.sample_rate.to_le_bytes(),
        (format.sample_rate * frame_bytes).to_le_bytes(),
        pair(frame_bytes, 8 * u32::from(format.setup[1])),
        *b"data",
        data_bytes.to_le_bytes(),
    ];
    words.as_flattened().to_vec()
}
