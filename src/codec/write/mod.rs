//! Packets, as they were received, back into a file that any player reads.
//!
//! A [`Muxer`] wraps packets in their codec's usual container as they come, and encodes nothing
//! again. Whatever it has flushed plays, even if the file is never finished. Finishing only enters
//! the length in the file's head.

mod ogg;

use super::{Codec, Format, aac, flac, mpeg, pcm};
use crate::model::Ticks;
use ogg::Chain;
use std::io::{self, Cursor, Seek, Write};
use std::ops::Range;

pub struct Written {
    pub bytes: Vec<u8>,
    /// The file name's ending, without the dot.
    pub ending: &'static str,
}

/// A whole file in memory, from packets of one format.
pub fn write<'a>(format: &Format, packets: impl IntoIterator<Item = (&'a [u8], Ticks)>) -> Written {
    let mut muxer = Muxer::new(Cursor::new(Vec::new()), format);
    let file = packets
        .into_iter()
        .try_for_each(|(bytes, duration)| muxer.push(bytes, duration))
        .and_then(|()| muxer.finish());
    Written {
        bytes: file.expect("writing to memory cannot fail").into_inner(),
        ending: format.codec.ending(),
    }
}

impl Codec {
    /// The ending of the files that a [`Muxer`] writes, without the dot.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Mp3 => "mp3",
            Self::Mp2 => "mp2",
            Self::Aac => "aac",
            Self::Vorbis => "ogg",
            Self::Opus => "opus",
            Self::Flac => "flac",
            Self::Pcm => "wav",
        }
    }
}

pub struct Muxer<W> {
    file: W,
    /// Of the packets that come next.
    format: Format,
    position: u64,
    setup: Range<u64>,
    length: Ticks,
    /// The first packet's first bytes, from which an MP3 file's head is made.
    first: Option<Vec<u8>>,
    chain: Option<Chain>,
}

impl<W: Write + Seek> Muxer<W> {
    /// Writes nothing before the first packet.
    pub fn new(file: W, format: &Format) -> Self {
        Self {
            file,
            format: format.clone(),
            position: 0,
            setup: 0..0,
            length: Ticks::ZERO,
            first: None,
            chain: None,
        }
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    /// Whether packets of this format can follow in the same file.
    pub fn takes(&self, format: &Format) -> bool {
        match format.codec {
            codec if codec != self.format.codec => false,
            Codec::Flac => flac::file_head(format, 0) == flac::file_head(&self.format, 0),
            Codec::Pcm => *format == self.format,
            _ => true,
        }
    }

    /// Goes on in a format that it [`takes`](Self::takes).
    pub fn switch(&mut self, format: &Format) -> io::Result<()> {
        if *format != self.format {
            self.format = format.clone();
            self.end_chain()?;
        }
        Ok(())
    }

    pub fn push(&mut self, packet: &[u8], duration: Ticks) -> io::Result<()> {
        self.begin(packet)?;
        let start = self.length;
        self.length += duration;
        if let Some(chain) = &mut self.chain {
            let pages = chain.push(packet, self.format.samples_in(duration));
            return self.put(&pages);
        }
        match self.format.codec {
            Codec::Aac => {
                let (core, _) = aac::Core::parse_config(&self.format.setup)
                    .expect("the setup was made from a core");
                self.put(&core.adts_header(packet.len()))?;
                self.put(packet)
            }
            Codec::Flac => self.put(&flac::renumbered(packet, self.format.samples_in(start))),
            _ => self.put(packet),
        }
    }

    /// Where `packet` will start if it is pushed next. A demuxer that has been given the first
    /// range of the file's bytes can join the file at the second value.
    pub fn entrance(&mut self, packet: &[u8]) -> io::Result<(Range<u64>, u64)> {
        self.begin(packet)?;
        if let Some(pages) = self.chain.as_mut().map(Chain::flush) {
            self.put(&pages)?;
        }
        Ok((self.setup.clone(), self.position))
    }

    /// Writes out all but at most one packet, and gives the file.
    pub fn flush(&mut self) -> io::Result<&mut W> {
        if let Some(pages) = self.chain.as_mut().map(Chain::flush_all_but_last) {
            self.put(&pages)?;
        }
        self.file.flush()?;
        Ok(&mut self.file)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.end_chain()?;
        self.file.rewind()?;
        self.file.write_all(&self.head())?;
        self.file.flush()?;
        Ok(self.file)
    }

    /// Writes the headers that must come before this packet, if any must.
    fn begin(&mut self, packet: &[u8]) -> io::Result<()> {
        if self.first.is_none() {
            self.first = Some(packet.iter().take(4).copied().collect());
            self.put(&self.head())?;
            if self.format.codec != Codec::Mp3 {
                self.setup = 0..self.position;
            }
        }
        if self.chain.is_none() && matches!(self.format.codec, Codec::Vorbis | Codec::Opus) {
            let (chain, headers) = Chain::begin(&self.format);
            self.chain = Some(chain);
            self.setup = self.position..self.position + headers.len() as u64;
            self.put(&headers)?;
        }
        Ok(())
    }

    /// What starts the file, with the length so far. Its size is always the same.
    fn head(&self) -> Vec<u8> {
        let first = self.first.as_deref().unwrap_or_default();
        match self.format.codec {
            Codec::Mp3 => mpeg::length_frame(first, self.length).unwrap_or_default(),
            Codec::Flac => flac::file_head(&self.format, self.format.samples_in(self.length)),
            Codec::Pcm if self.length == Ticks::ZERO => pcm::wav_header(&self.format, u32::MAX),
            Codec::Pcm => {
                let bytes = self.position - self.setup.end;
                pcm::wav_header(&self.format, bytes.try_into().unwrap_or(u32::MAX))
            }
            _ => Vec::new(),
        }
    }

    fn end_chain(&mut self) -> io::Result<()> {
        match self.chain.take() {
            Some(chain) => self.put(&chain.end()),
            None => Ok(()),
        }
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.file.write_all(bytes)
    }
}
