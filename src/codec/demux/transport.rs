//! MPEG transport streams (ISO 13818-1): the first audio track, and timed ID3 tags.
//!
//! Tracks are known by their own packet headers, since the tables may come after the audio. The
//! programme table only confirms the choice, or says why there is none.

use super::scanner::Scanner;
use super::{Input, Output, Step, id3};
use crate::codec::{CodecError, field};
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

const PACKET_BYTES: usize = 188;
const SYNC: u8 = 0x47;
/// Text holds the sync byte often enough that three in step would occur by chance.
const PACKETS_TO_LOCK: usize = 5;
const PROGRAMME_TABLE: u8 = 2;
const PRIVATE_STREAM: u8 = 0xbd;

pub struct Transport {
    audio_id: Option<u16>,
    /// The table that named the audio, so that other programmes do not take over.
    table_id: Option<u16>,
    audio: Scanner,
    /// A tag that is being gathered, and the id of its packets.
    tag: Option<(u16, Vec<u8>)>,
}

impl Default for Transport {
    fn default() -> Self {
        Self {
            audio_id: None,
            table_id: None,
            audio: Scanner::of_frames(),
            tag: None,
        }
    }
}

impl Transport {
    /// Takes nothing, but agrees to read on if the input starts with packets in step.
    pub fn lock(input: Input) -> Step {
        const HAS_CONTENT: u8 = 0x30;
        let mut found = 0;
        for packet in input
            .bytes
            .as_chunks::<PACKET_BYTES>()
            .0
            .iter()
            .take(PACKETS_TO_LOCK)
        {
            if packet[0] != SYNC || packet[3] & HAS_CONTENT == 0 {
                return Step::Lost;
            }
            found += 1;
        }
        if found == PACKETS_TO_LOCK {
            Step::Took(0)
        } else {
            Step::Wait
        }
    }

    pub fn read(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        match input.bytes.first_chunk::<PACKET_BYTES>() {
            None => Ok(Step::Wait),
            Some(packet @ [SYNC, ..]) => self
                .read_packet(packet, output)
                .map(|()| Step::Took(PACKET_BYTES)),
            Some(_) => Ok(Step::Lost),
        }
    }

    pub fn finish(&mut self, output: &mut Output) -> Result<(), CodecError> {
        self.audio.push(&[], true, output)
    }

    fn read_packet(
        &mut self,
        packet: &[u8; PACKET_BYTES],
        output: &mut Output,
    ) -> Result<(), CodecError> {
        let id = packet_id([packet[1], packet[2]]);
        let starts_unit = packet[1] & 0x40 != 0;
        let mut payload = match packet[3] >> 4 {
            1 => &packet[4..],
            3 => packet.get(5 + usize::from(packet[4])..).unwrap_or_default(),
            // Empty or scrambled.
            _ => return Ok(()),
        };
        if starts_unit {
            let [0, 0, 1, stream, _, _, _, _, header_bytes, rest @ ..] = payload else {
                return self.read_table(id, payload);
            };
            payload = rest.get(usize::from(*header_bytes)..).unwrap_or_default();
            match *stream {
                0xc0..=0xdf => self.audio_id = self.audio_id.or(Some(id)),
                PRIVATE_STREAM if id3::length(payload).is_some() => {
                    self.tag = Some((id, Vec::new()))
                }
                _ => {}
            }
        }
        if self.audio_id == Some(id) {
            return self.audio.push(payload, false, output);
        }
        if let Some((_, tag)) = self.tag.as_mut().filter(|(tag_id, _)| *tag_id == id) {
            tag.extend_from_slice(payload);
            if id3::length(tag).is_none_or(|length| tag.len() >= length.min(id3::MAX_READ_BYTES)) {
                output.title(id3::title(tag));
                self.tag = None;
            }
        }
        Ok(())
    }

    fn read_table(&mut self, id: u16, payload: &[u8]) -> Result<(), CodecError> {
        let Some(tracks) = tracks(payload).filter(|_| self.table_id.is_none_or(|ours| ours == id))
        else {
            return Ok(());
        };
        if let Some(track) = tracks
            .iter()
            .find(|track| matches!(track.kind, 0x03 | 0x04 | 0x0f))
        {
            (self.table_id, self.audio_id) = (Some(id), Some(track.id));
            return Ok(());
        }
        let name = tracks.iter().find_map(Track::unsupported_audio);
        Err(name.map_or(CodecError::NoAudioTrack, CodecError::Unsupported))
    }
}

fn packet_id(bytes: [u8; 2]) -> u16 {
    u16::from_be_bytes(bytes) & 0x1fff
}

struct Track<'a> {
    kind: u8,
    id: u16,
    descriptors: &'a [u8],
}

impl Track<'_> {
    fn unsupported_audio(&self) -> Option<&'static str> {
        let registered = |name: &[u8]| self.descriptors.windows(4).any(|found| found == name);
        Some(match self.kind {
            0x11 => "AAC in LATM framing",
            0x81 | 0x87 => "Dolby AC-3 audio",
            0xcf | 0xc1 | 0xc2 => "copy-protected audio (SAMPLE-AES)",
            0x06 if registered(b"Opus") => "Opus in MPEG-TS",
            0x06 if registered(b"AC-3") || matches!(self.descriptors, [0x6a | 0x7a, ..]) => {
                "Dolby AC-3 audio"
            }
            _ => return None,
        })
    }
}

/// The tracks of the programme table in this payload, if it holds a whole and undamaged one.
fn tracks(payload: &[u8]) -> Option<Vec<Track<'_>>> {
    let length_at = |bytes, at| Some(usize::from(u16::from_be_bytes(field(bytes, at)?) & 0xfff));
    let section = payload.get(1 + usize::from(*payload.first()?)..)?;
    let section = section.get(..3 + length_at(section, 1)?)?;
    let mut checksum = Crc32::new(u32::MAX);
    checksum.process_buf_bytes(section);
    if section[0] != PROGRAMME_TABLE || checksum.crc() != 0 {
        return None;
    }
    let mut rest = section.get(12 + length_at(section, 10)?..section.len() - 4)?;
    let mut tracks = Vec::new();
    while let [kind, high, low, _, _, after @ ..] = rest {
        let descriptors;
        (descriptors, rest) = after.split_at_checked(length_at(rest, 3)?)?;
        tracks.push(Track {
            kind: *kind,
            id: packet_id([*high, *low]),
            descriptors,
        });
    }
    Some(tracks)
}
