//! The first audio track of a container that symphonia reads.
//!
//! Packets of the codecs that stations send are passed on as they are. Any other codec that
//! symphonia knows, such as Apple Lossless or ADPCM, is decoded here into packets of plain samples,
//! so the rest of the program need not know of it.

use super::Output;
use super::output::Trim;
use crate::codec::{Codec, CodecError, Format, aac, flac, mpeg, opus, pcm};
use crate::model::Ticks;
use std::panic::{AssertUnwindSafe, catch_unwind};
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, well_known::*};
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::well_known::FORMAT_ID_ISOMP4;
use symphonia::core::packet::Packet;

/// About a second of AAC, and enough to tell whether it is HE-AAC.
const PACKETS_PER_READ: usize = 40;
/// Apple Lossless has 4,096. A decoder sets this much aside on the header's word alone.
const MAX_SAMPLES_PER_PACKET: u64 = 1 << 16;

enum Reading {
    /// The codec, and the rate at which its packets count samples.
    Passed(Codec, u32),
    Decoded(Box<dyn AudioDecoder>),
}

pub struct Track {
    reader: Box<dyn FormatReader>,
    id: u32,
    parameters: AudioCodecParameters,
    /// Known once the first packets have been seen.
    reading: Option<Reading>,
    /// A damaged index can name the same bytes without end. No more are read than there are.
    bytes_left: u64,
    pub lead_in: Ticks,
    trim: Trim,
}

impl Track {
    pub fn of(reader: Box<dyn FormatReader>, bytes: u64) -> Result<Self, CodecError> {
        let audio = reader
            .tracks()
            .iter()
            .find_map(|track| match &track.codec_params {
                Some(CodecParameters::Audio(parameters)) => Some((track.id, parameters.clone())),
                _ => None,
            });
        let (id, parameters) = audio.ok_or(CodecError::NoAudioTrack)?;
        Ok(Self {
            reader,
            id,
            parameters,
            reading: None,
            bytes_left: bytes,
            lead_in: Ticks::ZERO,
            trim: Trim::default(),
        })
    }

    /// Reads the next few packets, and says whether more may follow.
    pub fn read(&mut self, output: &mut Output) -> Result<bool, CodecError> {
        let id = self.id;
        let packets: Vec<_> = std::iter::from_fn(|| self.next_packet())
            .filter(|packet| packet.track_id == id)
            .take(PACKETS_PER_READ)
            .collect();
        if self.reading.is_none() && !packets.is_empty() {
            self.reading = Some(self.start(&packets, output)?);
        }
        for packet in &packets {
            match &mut self.reading {
                Some(Reading::Passed(codec, sample_rate)) => {
                    if let Some(samples) = samples_in(&packet.data, *codec) {
                        output.packet(&packet.data, self.trim.keep(samples), *sample_rate);
                    }
                }
                Some(Reading::Decoded(decoder)) => decode(&mut **decoder, packet, output)?,
                None => {}
            }
        }
        Ok(packets.len() == PACKETS_PER_READ)
    }

    /// An error is where a file was cut short. What came before it is still good.
    fn next_packet(&mut self) -> Option<Packet> {
        // symphonia panics at an MP4 sample whose offset is past 2^63.
        let read = catch_unwind(AssertUnwindSafe(|| self.reader.next_packet()));
        let packet = read.ok()?.ok()??;
        let bytes = packet.data.len().max(1) as u64;
        self.bytes_left = self.bytes_left.checked_sub(bytes)?;
        Some(packet)
    }

    fn start(&mut self, packets: &[Packet], output: &mut Output) -> Result<Reading, CodecError> {
        let setup = self.parameters.extra_data.as_deref().unwrap_or_default();
        let is_mp4 = self.reader.format_info().format == FORMAT_ID_ISOMP4;
        let mut core_rate = None;
        let format = match self.parameters.codec {
            CODEC_ID_AAC => {
                let (core, declared) = aac::Core::parse_config(setup)?;
                let blocks: Vec<&[u8]> = packets.iter().map(|packet| &*packet.data).collect();
                core_rate = Some(core.sample_rate());
                core.format(declared || core.is_replicated(&blocks))?
            }
            CODEC_ID_MP3 | CODEC_ID_MP2 => mpeg::Header::parse(&packets[0].data)
                .ok_or(CodecError::Damaged("first frame"))?
                .format()?,
            CODEC_ID_FLAC if is_mp4 => flac::format(setup)?,
            CODEC_ID_OPUS if is_mp4 => opus::format_in_mp4(setup)?,
            CODEC_ID_OPUS => {
                let lead_in = opus::Head::parse(setup)?.lead_in;
                self.lead_in = Ticks::of_samples(lead_in, opus::SAMPLE_RATE);
                opus::format(setup)?
            }
            CODEC_ID_AC3 | CODEC_ID_EAC3 => {
                return Err(CodecError::Unsupported("Dolby AC-3 audio"));
            }
            _ => return self.decoder().map(Reading::Decoded),
        };
        let (codec, sample_rate) = (format.codec, core_rate.unwrap_or(format.sample_rate));
        self.trim = Trim::lead_in(self.lead_in.samples(sample_rate));
        output.continue_as(format);
        Ok(Reading::Passed(codec, sample_rate))
    }

    fn decoder(&mut self) -> Result<Box<dyn AudioDecoder>, CodecError> {
        let setup = self.parameters.extra_data.as_deref().unwrap_or_default();
        let stated = match self.parameters.codec {
            CODEC_ID_ALAC => alac_samples_per_packet(setup),
            _ => self.parameters.max_frames_per_packet,
        };
        if stated.is_some_and(|samples| samples > MAX_SAMPLES_PER_PACKET) {
            return Err(CodecError::Damaged("codec header"));
        }
        let codecs = symphonia::default::get_codecs();
        let make = || codecs.make_audio_decoder(&self.parameters, &Default::default());
        let made = catch_unwind(AssertUnwindSafe(make))
            .ok()
            .and_then(Result::ok);
        made.ok_or(CodecError::Unsupported("this audio codec"))
    }
}

/// The first field of its setup, which may stand behind the headers of two atoms.
fn alac_samples_per_packet(mut setup: &[u8]) -> Option<u64> {
    for name in [b"frma", b"alac"] {
        if setup.get(4..8) == Some(name) {
            setup = setup.get(12..)?;
        }
    }
    Some(u32::from_be_bytes(*setup.first_chunk()?).into())
}

fn samples_in(packet: &[u8], codec: Codec) -> Option<usize> {
    match codec {
        Codec::Aac => Some(aac::SAMPLES_PER_BLOCK),
        Codec::Opus => opus::packet_samples(packet),
        Codec::Flac => flac::FrameHeader::parse(packet).map(|header| header.samples),
        _ => mpeg::Header::parse(packet).map(|header| header.samples),
    }
}

/// A damaged packet is left out, as damage in a stream is.
fn decode(
    decoder: &mut dyn AudioDecoder,
    packet: &Packet,
    output: &mut Output,
) -> Result<(), CodecError> {
    let mut samples: Vec<f32> = Vec::new();
    let decoded = catch_unwind(AssertUnwindSafe(|| {
        let audio = decoder.decode(packet).ok()?;
        audio.copy_to_vec_interleaved(&mut samples);
        Some((audio.spec().rate(), audio.num_planes()))
    }));
    if let Ok(Some((sample_rate, channels))) = decoded
        && !samples.is_empty()
    {
        let setup = pcm::FLOAT_32.to_vec();
        output.continue_as(Format::new(Codec::Pcm, sample_rate, channels, setup)?);
        let bytes: Vec<_> = samples.iter().map(|sample| sample.to_le_bytes()).collect();
        output.packet(bytes.as_flattened(), samples.len() / channels, sample_rate);
    }
    Ok(())
}
