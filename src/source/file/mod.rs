//! Audio files, read through the same demuxer and decoders as stations.
//!
//! [`audio_files`] finds the files in a folder, and an [`AudioFile`] gives one's title and samples.
//! [`songs`] also cuts albums into their tracks.

mod album;
mod folder;
mod packets;
mod part;
mod tags;

pub use album::{exists, songs};
pub use folder::audio_files;
pub(super) use folder::has_audio_ending;
pub use part::{file_and_part, part_of};

use crate::codec::{Audio, CodecError, DecodeError, Decoder, Fold, Format, Purpose};
use crate::model::Ticks;
use crate::text;
use packets::Packets;
use std::fs::File;
use std::io::{self, Cursor};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Long enough to make a call cheap, and short enough to stay in the processor's cache.
const CHUNK_SAMPLES: usize = 8192;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", text::clean(&path.to_string_lossy()))]
pub struct FileError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}; check the path and its permissions")]
    Io(io::Error),
    #[error("{0}")]
    Codec(#[from] CodecError),
    #[error("{0}")]
    Decode(#[from] DecodeError),
    #[error("no audio that can be read was found in it; convert it to FLAC, MP3, AAC, Opus or WAV")]
    NoAudio,
    #[error("not an ordinary file; name an audio file")]
    NotAFile,
    #[error("no audio files are in this folder; name one that has some")]
    EmptyFolder,
    #[error("{0}")]
    Sheet(super::labels::Cause),
    #[error("the audio file of line {0} is not beside this sheet; put it there")]
    NoAlbumAudio(usize),
    #[error("the sheet's tracks are numbered 1 to {0}")]
    NoSuchTrack(usize),
}

impl Cause {
    fn at(self, path: &Path) -> FileError {
        FileError {
            path: path.to_owned(),
            cause: self,
        }
    }
}

/// An open file that is known to hold audio. Read it as mono or in full, not both.
pub struct AudioFile {
    path: PathBuf,
    title: String,
    packets: Packets,
    decoder: Option<(Arc<Format>, Decoder)>,
    /// Where the next packet starts.
    packet_start: Ticks,
    /// Nothing before this is given out.
    wanted_from: Ticks,
    /// The part of the file that is read. Times outside this type count from its start.
    range: Range<Ticks>,
    has_played: bool,
    samples: Vec<f32>,
    fold: Fold,
    mono: Vec<f32>,
}

impl AudioFile {
    /// Opens a file, a track that [`songs`] gave, or a [`part_of`] a file.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        if let Some((file, part)) = file_and_part(path) {
            return Ok(Self::open_whole(file)?.within(part.start, Some(part.end)));
        }
        let Some(track) = album::track_at(path).map_err(|cause| cause.at(path))? else {
            return Self::open_whole(path);
        };
        let file = Self::open_whole(&track.file)?.within(track.start, track.end);
        Ok(Self {
            title: track.title,
            ..file
        })
    }

    fn within(mut self, start: f64, end: Option<f64>) -> Self {
        // To the nearest tick, so that no sample is in two tracks.
        let ticks = |seconds: f64| Ticks((seconds * Ticks::PER_SECOND as f64).round() as u64);
        self.range = ticks(start)..end.map_or(self.range.end, ticks);
        self.wanted_from = self.range.start;
        self
    }

    fn open_whole(path: &Path) -> Result<Self, FileError> {
        // Opening a named pipe would wait for ever.
        let source = match path.metadata() {
            Ok(found) if !found.is_file() => Err(Cause::NotAFile),
            _ => File::open(path).map_err(Cause::Io),
        };
        let new = |file: File| Self::new(path, &|| Ok(Box::new(file.try_clone()?)));
        source.and_then(new).map_err(|cause| cause.at(path))
    }

    /// `name` stands in for the path, in errors and for a missing title.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, FileError> {
        let path = Path::new(name);
        let bytes = bytes::Bytes::from(bytes);
        let new = Self::new(path, &|| Ok(Box::new(Cursor::new(bytes.clone()))));
        new.map_err(|cause| cause.at(path))
    }

    fn new(path: &Path, open: packets::Open) -> Result<Self, Cause> {
        let tagged = tags::title(&mut packets::rewound(open)?);
        let packets = Packets::open(open)?;
        let title = tagged.or_else(|| packets.title.clone());
        let stem = || text::clean(&path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Self {
            path: path.to_owned(),
            title: title.unwrap_or_else(stem),
            packets,
            decoder: None,
            packet_start: Ticks::ZERO,
            wanted_from: Ticks::ZERO,
            range: Ticks::ZERO..Ticks(u64::MAX),
            has_played: false,
            samples: Vec::new(),
            fold: Fold::default(),
            mono: Vec::new(),
        })
    }

    /// "Artist - Title" from the tags, else the file's name without its ending.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The file's length, which takes reading the rest of it but no decoding.
    pub fn into_seconds(mut self) -> Result<f64, FileError> {
        self.wanted_from = Ticks(u64::MAX);
        self.next_mono()?;
        Ok((self.packet_start.min(self.range.end) - self.range.start).seconds())
    }

    /// Where the next chunk starts, in seconds.
    pub fn position(&self) -> f64 {
        let position = self.packet_start.min(self.range.end).max(self.wanted_from);
        (position - self.range.start).seconds()
    }

    /// Makes the next chunk start at this time, without decoding most of the way. Forward only.
    pub fn skip_to(&mut self, seconds: f64) {
        let wanted = self
            .range
            .start
            .0
            .saturating_add(Ticks::of_seconds(seconds).0);
        self.wanted_from = self.wanted_from.max(Ticks(wanted));
    }

    /// The next fraction of a second as one channel. The rate may change between chunks.
    pub fn next_mono(&mut self) -> Result<Option<Audio<'_>>, FileError> {
        self.fill(Purpose::Metering)
            .map_err(|cause| cause.at(&self.path))?;
        let Some((_, decoder)) = self.decoder.as_ref().filter(|_| !self.samples.is_empty()) else {
            return Ok(None);
        };
        let audio = decoder.audio(&self.samples);
        self.mono.clear();
        self.fold.push(audio, &mut self.mono);
        Ok(Some(Audio {
            samples: &self.mono,
            channels: 1,
            ..audio
        }))
    }

    /// The next fraction of a second as one or two channels.
    pub fn next_audio(&mut self) -> Result<Option<Audio<'_>>, FileError> {
        self.fill(Purpose::Listening)
            .map_err(|cause| cause.at(&self.path))?;
        let run = self.decoder.as_ref().filter(|_| !self.samples.is_empty());
        Ok(run.map(|(_, decoder)| decoder.audio(&self.samples)))
    }

    /// Decodes packets of one run into `samples`.
    fn fill(&mut self, purpose: Purpose) -> Result<(), Cause> {
        self.samples.clear();
        while self.samples.len() < CHUNK_SAMPLES
            && self.packet_start < self.range.end
            && let Some((format, packet)) = self.packets.peek()?
        {
            let end = self.packet_start + packet.duration;
            if end + format.preroll() < self.wanted_from {
                self.decoder = None;
            } else {
                let decoder = match &mut self.decoder {
                    Some((current, decoder)) if Arc::ptr_eq(current, format) => decoder,
                    _ if !self.samples.is_empty() => break,
                    other => {
                        &mut other
                            .insert((Arc::clone(format), Decoder::new(format, purpose)?))
                            .1
                    }
                };
                match decoder.try_decode(packet, &mut self.samples) {
                    Ok(()) | Err(DecodeError::Skip) => {}
                    // A recording may come back after any length of damage, if it ever played.
                    Err(error @ DecodeError::GiveUp) if !self.has_played => {
                        return Err(error.into());
                    }
                    Err(DecodeError::Reset | DecodeError::GiveUp) => decoder.reset(),
                }
                self.has_played |= decoder.has_decoded();
                let audio = decoder.audio(&self.samples);
                let samples_in = |ticks: Ticks| ticks.samples(audio.sample_rate) * audio.channels;
                let (early, late) = (
                    samples_in(self.wanted_from - self.packet_start),
                    samples_in(end - self.range.end),
                );
                self.samples
                    .truncate(self.samples.len().saturating_sub(late));
                self.samples.drain(..self.samples.len().min(early));
            }
            self.packet_start = end;
            self.packets.pop();
        }
        Ok(())
    }
}
