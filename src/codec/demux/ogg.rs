//! Ogg (RFC 3533) with Vorbis, Opus or FLAC inside. A station starts a new chain for each song.

use super::output::Trim;
use super::{Input, Output, Step};
use crate::codec::{CodecError, flac, opus, vorbis};
use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

const HEADER_BYTES: usize = 27;
/// Larger than any packet of audio. Comments with pictures are cut here.
const MAX_PACKET_BYTES: usize = 2 << 20;
const CONTINUED: u8 = 1;
const FIRST_PAGE: u8 = 2;
const LAST_PAGE: u8 = 4;

struct Page<'a> {
    flags: u8,
    /// The samples up to the last packet that ends on this page.
    position: u64,
    serial: u32,
    number: u32,
    lacing: &'a [u8],
    body: &'a [u8],
}

impl<'a> Page<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self, Step> {
        let (header, rest) = bytes
            .split_first_chunk::<HEADER_BYTES>()
            .ok_or(Step::Wait)?;
        if !header.starts_with(b"OggS\0") {
            return Err(Step::Lost);
        }
        let (lacing, rest) = rest.split_at_checked(header[26].into()).ok_or(Step::Wait)?;
        let body = rest
            .get(..lacing.iter().copied().map(usize::from).sum())
            .ok_or(Step::Wait)?;
        let word = |at| u32::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
        let mut checksum = Crc32::new(0);
        for part in [&header[..22], &[0; 4], &header[26..], lacing, body] {
            checksum.process_buf_bytes(part);
        }
        if checksum.crc() != word(22) {
            return Err(Step::Lost);
        }
        let position = u64::from(word(10)) << 32 | u64::from(word(6));
        Ok(Self {
            flags: header[5],
            position,
            serial: word(14),
            number: word(18),
            lacing,
            body,
        })
    }
}

#[derive(Default)]
pub struct Ogg {
    /// The chain's first audio stream. Any other is ignored.
    stream: Option<Stream>,
    /// Whether the last page opened a stream, so that more streams of its chain may follow.
    opening: bool,
    refusal: Option<CodecError>,
}

impl Ogg {
    pub fn read(&mut self, input: Input, output: &mut Output) -> Result<Step, CodecError> {
        let page = match Page::parse(input.bytes) {
            Ok(page) => page,
            Err(step) => return Ok(step),
        };
        let opens = page.flags & FIRST_PAGE != 0;
        if opens && !self.opening {
            *self = Self::default();
        }
        match &mut self.stream {
            None if opens => match Content::identify(page.body, output) {
                Ok(content) => self.stream = Some(Stream::new(&page, content)),
                Err(CodecError::NoAudioTrack) if self.refusal.is_some() => {}
                Err(refusal) => self.refusal = Some(refusal),
            },
            None => self.refusal.take().map_or(Ok(()), Err)?,
            Some(stream) if stream.serial == page.serial && !opens => stream.read(&page, output)?,
            Some(_) => {}
        }
        self.opening = opens;
        Ok(Step::Took(
            HEADER_BYTES + page.lacing.len() + page.body.len(),
        ))
    }
}

/// Joins one logical stream's pages into packets.
struct Stream {
    serial: u32,
    page_number: u32,
    position: u64,
    partial: Vec<u8>,
    content: Content,
}

impl Stream {
    fn new(page: &Page, content: Content) -> Self {
        Self {
            serial: page.serial,
            page_number: page.number,
            position: 0,
            partial: Vec::new(),
            content,
        }
    }

    fn read(&mut self, page: &Page, output: &mut Output) -> Result<(), CodecError> {
        // A listener gets the headers and then whichever page is current.
        let in_order = page.number == self.page_number.wrapping_add(1);
        let continued = page.flags & CONTINUED != 0;
        if !in_order || !continued {
            self.partial.clear();
        }
        let mut headless = continued && self.partial.is_empty();
        // The last page's position says where the sound ends and padding starts.
        let mut allowed = (page.position.checked_sub(self.position))
            .filter(|_| in_order && page.flags & LAST_PAGE != 0)
            .map_or(usize::MAX, |samples| {
                samples.try_into().unwrap_or(usize::MAX)
            });
        let mut body = page.body;
        for lacing in page.lacing.split_inclusive(|&length| length < 255) {
            let piece;
            (piece, body) = body.split_at(lacing.iter().copied().map(usize::from).sum());
            if std::mem::take(&mut headless) {
                continue;
            }
            let complete = lacing.last() != Some(&255);
            if complete && self.partial.is_empty() {
                self.content.read(piece, &mut allowed, output)?;
                continue;
            }
            self.partial
                .extend(piece.iter().take(MAX_PACKET_BYTES - self.partial.len()));
            if complete {
                self.content
                    .read(&std::mem::take(&mut self.partial), &mut allowed, output)?;
            }
        }
        self.page_number = page.number;
        if page.position != u64::MAX {
            self.position = page.position;
        }
        Ok(())
    }
}

/// What a logical stream's packets mean.
enum Content {
    VorbisHeaders {
        identification: Vec<u8>,
    },
    Vorbis {
        timer: vorbis::PacketTimer,
        sample_rate: u32,
    },
    Opus(Trim),
    Flac {
        sample_rate: u32,
    },
}

impl Content {
    fn identify(packet: &[u8], output: &mut Output) -> Result<Self, CodecError> {
        const STREAM_INFO_AT: usize = 17;
        if packet.starts_with(b"\x01vorbis") {
            Ok(Self::VorbisHeaders {
                identification: packet.to_vec(),
            })
        } else if packet.starts_with(b"OpusHead") {
            output.begin(opus::format(packet)?);
            Ok(Self::Opus(Trim::lead_in(
                opus::Head::parse(packet)?.lead_in,
            )))
        } else if packet.starts_with(b"\x7fFLAC") {
            let format = flac::format(packet.get(STREAM_INFO_AT..).unwrap_or_default())?;
            let sample_rate = format.sample_rate;
            output.begin(format);
            Ok(Self::Flac { sample_rate })
        } else if packet.starts_with(b"Speex") {
            Err(CodecError::Unsupported("Speex"))
        } else {
            Err(CodecError::NoAudioTrack)
        }
    }

    fn read(
        &mut self,
        packet: &[u8],
        allowed: &mut usize,
        output: &mut Output,
    ) -> Result<(), CodecError> {
        let mut allow = |samples: usize| {
            let kept = samples.min(*allowed);
            *allowed -= kept;
            kept
        };
        match self {
            Self::VorbisHeaders { identification } => {
                if let Some(comments) = packet.strip_prefix(b"\x03vorbis") {
                    output.title(vorbis::comment_title(comments));
                } else if packet.starts_with(b"\x05vorbis") {
                    let format = vorbis::format(identification, packet)?;
                    let timer = vorbis::PacketTimer::new(&format)?;
                    *self = Self::Vorbis {
                        timer,
                        sample_rate: format.sample_rate,
                    };
                    output.begin(format);
                }
            }
            Self::Vorbis { timer, sample_rate } => {
                if let Some(samples) = timer.samples(packet) {
                    output.packet(packet, allow(samples), *sample_rate);
                }
            }
            Self::Opus(trim) => {
                if let Some(comments) = packet.strip_prefix(b"OpusTags") {
                    output.title(vorbis::comment_title(comments));
                } else if let Some(samples) = opus::packet_samples(packet) {
                    output.packet(packet, trim.keep(allow(samples)), opus::SAMPLE_RATE);
                }
            }
            Self::Flac { sample_rate } => {
                if let Some(header) = flac::FrameHeader::parse(packet) {
                    output.packet(packet, header.samples, *sample_rate);
                } else if let [kind, _, _, _, comments @ ..] = packet
                    && kind & 0x7f == flac::COMMENT_BLOCK
                {
                    output.title(vorbis::comment_title(comments));
                }
            }
        }
        Ok(())
    }
}
