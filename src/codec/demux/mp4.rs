//! MP4, through symphonia: whole files, and the fragments that HLS sends.

use super::output::Trim;
use super::{Item, Output, id3};
use crate::codec::{Codec, CodecError, Format, aac, field, flac, mpeg, opus};
use crate::model::Ticks;
use std::io::{Cursor, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::{AudioCodecParameters, well_known::*};
use symphonia::core::formats::FormatReader;
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::default::formats::IsoMp4Reader;

const DAMAGED: CodecError = CodecError::Damaged("MP4 index");
/// About a second of AAC, and enough to tell whether it is HE-AAC.
const PACKETS_PER_READ: usize = 40;
/// An edit list is about the eighth atom on the way in.
const MAX_ATOMS_SEARCHED: usize = 32;

/// An MP4 or M4A file. Its index may be at the end, so it is read by seeking.
pub struct Mp4File {
    track: Track,
    output: Output,
}

impl Mp4File {
    /// Whether a file or a segment that starts with these bytes is MP4.
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.get(4..8) == Some(b"ftyp")
    }

    pub fn open(mut source: Box<dyn MediaSource>) -> Result<Self, CodecError> {
        let lead_in = first_edit(&mut source);
        source.rewind().or(Err(DAMAGED))?;
        let mut track = Track::open(source)?;
        if let (Some(lead_in), [only]) = (lead_in, track.reader.tracks())
            && let Some(base) = only.time_base
        {
            track.lead_in = Ticks::of_samples(lead_in as usize, base.denom.get());
        }
        Ok(Self {
            track,
            output: Output::default(),
        })
    }

    /// Appends the next few packets to `items`, and says whether more may follow.
    pub fn read(&mut self, items: &mut Vec<Item>) -> Result<bool, CodecError> {
        let more = self.track.read(&mut self.output);
        self.output.hand_over(items);
        more
    }
}

pub fn read_segment(header: &[u8], segment: &[u8], output: &mut Output) -> Result<(), CodecError> {
    let mut rest = segment;
    while let Some(size @ 8..) = field(rest, 0).map(|size| u32::from_be_bytes(size) as usize)
        && let Some((atom, after)) = rest.split_at_checked(size)
    {
        if &atom[4..8] == b"emsg" {
            let tag = (0..size)
                .map(|at| &atom[at..])
                .find(|tail| id3::length(tail).is_some());
            output.title(tag.and_then(id3::title));
        }
        rest = after;
    }
    let mut track = Track::open(Box::new(Cursor::new([header, segment].concat())))?;
    while track.read(output)? {}
    Ok(())
}

/// Where the first edit list starts to play, in its track's units of time. That skips the
/// encoder's lead-in. symphonia does not apply edit lists.
fn first_edit(source: &mut Box<dyn MediaSource>) -> Option<u32> {
    let mut read_atom = |skip: i64| {
        let mut bytes = [0; 24];
        source
            .seek_relative(skip)
            .and_then(|()| source.read_exact(&mut bytes))
            .ok()?;
        Some(bytes)
    };
    let mut skip = 0;
    for _ in 0..MAX_ATOMS_SEARCHED {
        let atom = read_atom(skip)?;
        let size = match &atom[4..] {
            [b'e', b'l', b's', b't', 0, ..] => {
                return i32::from_be_bytes(field(&atom, 20)?).try_into().ok();
            }
            name if [b"moov", b"trak", b"edts"]
                .iter()
                .any(|parent| name.starts_with(*parent)) =>
            {
                8
            }
            _ => u32::from_be_bytes(field(&atom, 0)?),
        };
        skip = i64::from(size) - atom.len() as i64;
    }
    None
}

struct Track {
    reader: IsoMp4Reader<'static>,
    id: u32,
    parameters: AudioCodecParameters,
    /// The codec, and the rate at which its packets count samples, once the first has been seen.
    timing: Option<(Codec, u32)>,
    /// A damaged index can name the same bytes without end. No more are read than there are.
    bytes_left: u64,
    lead_in: Ticks,
    trim: Trim,
}

impl Track {
    fn open(source: Box<dyn MediaSource>) -> Result<Self, CodecError> {
        let bytes_left = source.byte_len().unwrap_or(0);
        let stream = MediaSourceStream::new(source, Default::default());
        let reader = IsoMp4Reader::try_new(stream, Default::default()).or(Err(DAMAGED))?;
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
            timing: None,
            bytes_left,
            lead_in: Ticks::ZERO,
            trim: Trim::default(),
        })
    }

    fn read(&mut self, output: &mut Output) -> Result<bool, CodecError> {
        // An error is where a file was cut short. What came before it is still good.
        let next = || {
            // symphonia panics at a sample whose offset is past 2^63.
            let read = catch_unwind(AssertUnwindSafe(|| self.reader.next_packet()));
            let packet = read.ok()?.ok()??;
            self.bytes_left = self
                .bytes_left
                .checked_sub(packet.data.len().max(1) as u64)?;
            Some(packet)
        };
        let packets: Vec<_> = std::iter::from_fn(next)
            .filter(|packet| packet.track_id == self.id)
            .take(PACKETS_PER_READ)
            .collect();
        let packets: Vec<&[u8]> = packets.iter().map(|packet| &*packet.data).collect();
        if packets.is_empty() {
            return Ok(false);
        }
        let (codec, sample_rate) = match self.timing {
            Some(timing) => timing,
            None => {
                let (format, sample_rate) = self.format(&packets)?;
                let timing = *self.timing.insert((format.codec, sample_rate));
                self.trim = Trim::lead_in(self.lead_in.samples(sample_rate));
                output.continue_as(format);
                timing
            }
        };
        for packet in &packets {
            let samples = match codec {
                Codec::Aac => Some(aac::SAMPLES_PER_BLOCK),
                Codec::Opus => opus::packet_samples(packet),
                Codec::Flac => flac::FrameHeader::parse(packet).map(|header| header.samples),
                _ => mpeg::Header::parse(packet).map(|header| header.samples),
            };
            if let Some(samples) = samples {
                output.packet(packet, self.trim.keep(samples), sample_rate);
            }
        }
        Ok(packets.len() == PACKETS_PER_READ)
    }

    fn format(&self, packets: &[&[u8]]) -> Result<(Format, u32), CodecError> {
        let setup = self.parameters.extra_data.as_deref().unwrap_or_default();
        let format = match self.parameters.codec {
            CODEC_ID_AAC => {
                let (core, declared) = aac::Core::parse_config(setup)?;
                let format = core.format(declared || core.is_replicated(packets))?;
                return Ok((format, core.sample_rate()));
            }
            CODEC_ID_MP3 | CODEC_ID_MP2 => {
                mpeg::Header::parse(packets[0]).ok_or(DAMAGED)?.format()?
            }
            CODEC_ID_FLAC => flac::format(setup)?,
            CODEC_ID_OPUS => opus::format_in_mp4(setup)?,
            CODEC_ID_ALAC => return Err(CodecError::Unsupported("Apple Lossless")),
            CODEC_ID_AC3 | CODEC_ID_EAC3 => {
                return Err(CodecError::Unsupported("Dolby AC-3 audio"));
            }
            _ => return Err(CodecError::Unsupported("the audio codec in this MP4")),
        };
        let sample_rate = format.sample_rate;
        Ok((format, sample_rate))
    }
}
