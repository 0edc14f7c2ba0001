//! Files that symphonia takes apart: MP4, Matroska and WebM, AIFF, CAF, compressed WAV and MPEG
//! layer I. Their index may be at the end, so they are read by seeking, and never as a stream.

use super::mp4;
use super::track::Track;
use super::{Item, Output, matroska};
use crate::codec::CodecError;
use crate::model::Ticks;
use crate::text;
use std::io::{Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatReader;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::meta::StandardTag;

const DAMAGED: CodecError = CodecError::Damaged("header");

pub struct ContainerFile {
    track: Track,
    output: Output,
    title: Option<String>,
}

impl ContainerFile {
    /// `None` if the file is of no kind that symphonia knows.
    pub fn open(source: Box<dyn MediaSource>) -> Result<Option<Self>, CodecError> {
        // Some of symphonia's readers panic at a false header.
        catch_unwind(AssertUnwindSafe(|| Self::open_unguarded(source))).unwrap_or(Err(DAMAGED))
    }

    fn open_unguarded(mut source: Box<dyn MediaSource>) -> Result<Option<Self>, CodecError> {
        let (bytes, mut start) = (source.byte_len().unwrap_or(0), [0; 8]);
        let is_mp4 = source.read_exact(&mut start).is_ok() && mp4::is_mp4(&start);
        source.rewind().or(Err(DAMAGED))?;
        let (mut first_edit, mut segment_title) = (None, None);
        let mut reader = if is_mp4 {
            first_edit = mp4::first_edit(&mut source);
            source.rewind().or(Err(DAMAGED))?;
            mp4::reader(source)?
        } else {
            segment_title = matroska::title(&mut source);
            source.rewind().or(Err(DAMAGED))?;
            let stream = MediaSourceStream::new(source, Default::default());
            let probe = symphonia::default::get_probe();
            match probe.probe(&Hint::new(), stream, Default::default(), Default::default()) {
                Ok(reader) => reader,
                Err(Error::Unsupported(_)) => return Ok(None),
                Err(_) => return Err(DAMAGED),
            }
        };
        let title = title(&mut *reader, segment_title);
        let lead_in = match (first_edit, reader.tracks()) {
            (Some(edit), [only]) => {
                (only.time_base).map(|base| Ticks::of_samples(edit as usize, base.denom.get()))
            }
            _ => None,
        };
        let mut track = Track::of(reader, bytes)?;
        track.lead_in = lead_in.unwrap_or_default();
        Ok(Some(Self {
            track,
            output: Output::default(),
            title,
        }))
    }

    /// "Artist - Title", if the container's own tags have a title.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// Appends the next few packets to `items`, and says whether more may follow.
    pub fn read(&mut self, items: &mut Vec<Item>) -> Result<bool, CodecError> {
        let more = self.track.read(&mut self.output);
        self.output.hand_over(items);
        more
    }
}

fn title(reader: &mut dyn FormatReader, fallback: Option<String>) -> Option<String> {
    let (mut artist, mut title) = (None, None);
    let mut log = reader.metadata();
    while let Some(revision) = log.current() {
        let of_tracks = revision.per_track.iter().map(|track| &track.metadata);
        for tag in of_tracks.chain([&revision.media]).flat_map(|all| &all.tags) {
            // Matroska's keys come as `TITLE` or as `ALBUM@TITLE`.
            let key = tag.raw.key.rsplit('@').next().unwrap_or_default();
            let found = match &tag.std {
                Some(StandardTag::Artist(_)) => &mut artist,
                Some(StandardTag::TrackTitle(_)) => &mut title,
                _ if key.eq_ignore_ascii_case("artist") => &mut artist,
                _ if key.eq_ignore_ascii_case("title") => &mut title,
                _ => continue,
            };
            found.get_or_insert_with(|| tag.raw.value.to_string());
        }
        if log.pop().is_none() {
            break;
        }
    }
    text::song_title(artist.as_deref(), Some(&title.or(fallback)?))
}
