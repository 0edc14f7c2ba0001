//! Audio files, read through the same demuxer and decoders as stations.

use crate::codec::{Audio, CodecError, Decoder, Demuxer, Format, Item, Mp4File, Packet, Purpose};
use crate::model::Ticks;
use crate::text;
use lofty::config::{ParseOptions, ParsingMode};
use lofty::file::{TaggedFile, TaggedFileExt};
use lofty::tag::Accessor;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use symphonia::core::io::MediaSource;

/// What counts as audio inside a folder. A file that is named directly may end in anything.
const ENDINGS: [&str; 13] = [
    "aac", "adts", "flac", "m4a", "m4b", "mp2", "mp3", "mp4", "mpa", "oga", "ogg", "opus", "wav",
];
const READ_BYTES: usize = 32 * 1024;
/// More than the largest cover picture. Past it, a file with no audio so far is refused.
const MAX_BYTES_BEFORE_AUDIO: u64 = 64 << 20;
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
    #[error("no audio was found in it; use an MP3, AAC, M4A, Ogg, Opus, FLAC or WAV file")]
    NoAudio,
    #[error("not an ordinary file; name an audio file")]
    NotAFile,
    #[error("no audio files are in this folder; name one that has some")]
    EmptyFolder,
}

impl Cause {
    fn at(self, path: &Path) -> FileError {
        FileError {
            path: path.to_owned(),
            cause: self,
        }
    }
}

pub(super) fn has_audio_ending(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ENDINGS
        .iter()
        .any(|known| ending.eq_ignore_ascii_case(known))
}

/// A file gives itself, and a folder the audio files under it, in order of their names.
pub fn audio_files(path: &Path) -> Vec<Result<PathBuf, FileError>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name();
    let files: Vec<_> = (walk.into_iter().filter_entry(|entry| !is_hidden(entry)))
        .filter_map(|entry| match entry {
            Ok(entry) => (entry.file_type().is_file() && has_audio_ending(entry.path()))
                .then(|| Ok(entry.into_path())),
            Err(error) => {
                let path = error.path().unwrap_or(path).to_owned();
                // A link back into the folder has no I/O error, and nothing new behind it.
                error
                    .into_io_error()
                    .map(|error| Err(Cause::Io(error).at(&path)))
            }
        })
        .collect();
    if files.is_empty() {
        vec![Err(Cause::EmptyFolder.at(path))]
    } else {
        files
    }
}

enum Container {
    Stream(Box<dyn MediaSource>, Box<Demuxer>),
    Mp4(Box<Mp4File>),
    Ended,
}

/// A file's packets, one at a time.
struct Packets {
    container: Container,
    ready: VecDeque<(Arc<Format>, Packet)>,
    format: Option<Arc<Format>>,
    bytes_read: u64,
}

impl Packets {
    fn open(mut source: Box<dyn MediaSource>) -> Result<Self, Cause> {
        let mut start = Vec::new();
        source
            .by_ref()
            .take(8)
            .read_to_end(&mut start)
            .map_err(Cause::Io)?;
        source.rewind().map_err(Cause::Io)?;
        let container = if Mp4File::starts(&start) {
            Container::Mp4(Box::new(Mp4File::open(source)?))
        } else {
            Container::Stream(source, Box::default())
        };
        Ok(Self {
            container,
            ready: VecDeque::new(),
            format: None,
            bytes_read: 0,
        })
    }

    /// The next packet, which stays in `ready`. Each run has its own `Arc`.
    fn peek(&mut self) -> Result<Option<&(Arc<Format>, Packet)>, Cause> {
        while self.ready.is_empty() && !matches!(self.container, Container::Ended) {
            for item in self.read()? {
                match (item, &self.format) {
                    (Item::Format(format), _) => self.format = Some(format),
                    (Item::Packets(packets), Some(format)) => {
                        self.ready
                            .extend(packets.into_iter().map(|p| (Arc::clone(format), p)));
                    }
                    _ => {}
                }
            }
            if self.format.is_none() && self.bytes_read > MAX_BYTES_BEFORE_AUDIO {
                return Err(Cause::NoAudio);
            }
        }
        Ok(self.ready.front())
    }

    fn read(&mut self) -> Result<Vec<Item>, Cause> {
        let mut items = Vec::new();
        let more = match &mut self.container {
            Container::Stream(source, demuxer) => {
                let mut bytes = [0; READ_BYTES];
                let count = source.read(&mut bytes).map_err(Cause::Io)?;
                self.bytes_read += count as u64;
                match count {
                    0 => demuxer.finish(&mut items)?,
                    _ => demuxer.push(&bytes[..count], &mut items)?,
                }
                count > 0
            }
            Container::Mp4(file) => file.read(&mut items)?,
            Container::Ended => false,
        };
        if !more {
            self.container = Container::Ended;
        }
        Ok(items)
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
    samples: Vec<f32>,
}

impl AudioFile {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        // Opening a named pipe would wait for ever.
        let source = match path.metadata() {
            Ok(found) if !found.is_file() => Err(Cause::NotAFile),
            _ => File::open(path).map_err(Cause::Io),
        };
        source
            .and_then(|file| Self::new(path, Box::new(file)))
            .map_err(|cause| cause.at(path))
    }

    /// `name` stands in for the path, in errors and for a missing title.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, FileError> {
        let path = Path::new(name);
        Self::new(path, Box::new(Cursor::new(bytes))).map_err(|cause| cause.at(path))
    }

    fn new(path: &Path, mut source: Box<dyn MediaSource>) -> Result<Self, Cause> {
        let tagged = read_tags(&mut source);
        source.rewind().map_err(Cause::Io)?;
        let mut packets = Packets::open(source)?;
        packets.peek()?.ok_or(Cause::NoAudio)?;
        let title = (tagged
            .iter()
            .flat_map(|file| file.primary_tag().into_iter().chain(file.tags())))
        .filter(|tag| tag.title().is_some_and(|title| !title.trim().is_empty()))
        .find_map(|tag| text::song_title(tag.artist().as_deref(), tag.title().as_deref()));
        let stem = || text::clean(&path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(Self {
            path: path.to_owned(),
            title: title.unwrap_or_else(stem),
            packets,
            decoder: None,
            packet_start: Ticks::ZERO,
            wanted_from: Ticks::ZERO,
            samples: Vec::new(),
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
        Ok(self.packet_start.seconds())
    }

    /// Where the next chunk starts, in seconds.
    pub fn position(&self) -> f64 {
        self.packet_start.max(self.wanted_from).seconds()
    }

    /// Makes the next chunk start at this time, without decoding most of the way. Forward only.
    pub fn skip_to(&mut self, seconds: f64) {
        self.wanted_from = self.wanted_from.max(Ticks::of_seconds(seconds));
    }

    /// The next fraction of a second as one channel. The rate may change between chunks.
    pub fn next_mono(&mut self) -> Result<Option<Audio<'_>>, FileError> {
        self.next_chunk(Purpose::Analysis)
    }

    /// The next fraction of a second as one or two channels.
    pub fn next_audio(&mut self) -> Result<Option<Audio<'_>>, FileError> {
        self.next_chunk(Purpose::Listening)
    }

    fn next_chunk(&mut self, purpose: Purpose) -> Result<Option<Audio<'_>>, FileError> {
        self.fill(purpose).map_err(|cause| cause.at(&self.path))?;
        let run = self.decoder.as_ref().filter(|_| !self.samples.is_empty());
        Ok(run.map(|(_, decoder)| decoder.audio(&self.samples)))
    }

    /// Decodes packets of one run into `samples`.
    fn fill(&mut self, purpose: Purpose) -> Result<(), Cause> {
        self.samples.clear();
        while self.samples.len() < CHUNK_SAMPLES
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
                decoder.decode(packet, &mut self.samples);
                let audio = decoder.audio(&self.samples);
                let unwanted = (self.wanted_from - self.packet_start).samples(audio.sample_rate);
                self.samples
                    .drain(..audio.samples.len().min(unwanted * audio.channels));
            }
            self.packet_start = end;
            self.packets.ready.pop_front();
        }
        Ok(())
    }
}

/// A file whose tags cannot be read may still play.
fn read_tags(source: &mut Box<dyn MediaSource>) -> Option<TaggedFile> {
    let options = ParseOptions::new()
        .read_cover_art(false)
        .read_properties(false)
        .parsing_mode(ParsingMode::Relaxed);
    let probe = lofty::probe::Probe::new(BufReader::new(source)).options(options);
    probe.guess_file_type().ok()?.read().ok()
}
