//! Writes a period of a channel to a file, and says what of it is missing.
//!
//! The packets are copied as they are. One file cannot hold two codecs, so where the station
//! changed its codec another file begins. A name that ends in `.wav` or `.flac` asks for decoded
//! sound, which always fits in one. Gaps are left out, not filled with silence that never aired.

use super::read::{NotKept, Sources};
use super::take::{Period, Take, shifted};
use crate::codec::{Codec, Decoder, Format, Muxer, Packet, Purpose};
use crate::model::Ticks;
use crate::rewind::to_pcm16;
use crate::summary::Converter;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::fs::Permissions;
use std::io::{self, BufWriter};
use std::ops::ControlFlow;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::NamedTempFile;

/// Less than this is the slack of the clock, not audio that is missing.
const SHORTEST_GAP_SECONDS: f64 = 0.5;
/// No codec needs more audio than this to settle.
const LONGEST_PREROLL: SignedDuration = SignedDuration::from_millis(500);
/// A station that changes its codec more often than this is clipped as WAV, or in pieces.
const MOST_FILES: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub files: Vec<ClipFile>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClipFile {
    pub path: PathBuf,
    pub codec: Codec,
    pub start: Timestamp,
    pub seconds: f64,
}

/// Part of the period that was asked for, of which no audio is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub start: Timestamp,
    pub seconds: f64,
    /// How much audio the clip has before it, in seconds.
    pub offset: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum ClipError {
    #[error(transparent)]
    NotKept(NotKept),
    #[error("{} exists already; name another file", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Failed { path: PathBuf, cause: io::Error },
}

/// Either every file appears whole, or none does. No file is replaced.
pub fn write_clip(sources: &Sources, period: &Period, path: &Path) -> Result<Clip, ClipError> {
    if path.symlink_metadata().is_ok() {
        return Err(ClipError::Exists(path.to_owned()));
    }
    let failed = |cause| ClipError::Failed {
        path: path.to_owned(),
        cause,
    };
    let mut cutter = Cutter {
        path,
        period,
        drafts: Vec::new(),
        gaps: Vec::new(),
        reached: period.start,
        lead_in: Vec::new(),
        plain: None,
    };
    let with_preroll = shifted(period.start, -LONGEST_PREROLL)..period.end;
    let mut each = |take| cutter.push(take).map(ControlFlow::Continue);
    sources.read(&with_preroll, &mut each).map_err(failed)?;
    if cutter.drafts.is_empty() {
        return Err(ClipError::NotKept(sources.not_kept(period)));
    }
    cutter.note_gap_until(period.end.min(Timestamp::now()));

    let mut finished = Vec::new();
    for (file, muxer) in cutter.drafts {
        if file.path.symlink_metadata().is_ok() {
            return Err(ClipError::Exists(file.path));
        }
        let draft = muxer.finish().and_then(|writer| Ok(writer.into_inner()?));
        finished.push((file, draft.map_err(failed)?));
    }
    let mut files = Vec::new();
    for (file, draft) in finished {
        draft.as_file().sync_data().map_err(failed)?;
        (draft.persist_noclobber(&file.path)).map_err(|refusal| failed(refusal.error))?;
        files.push(file);
    }
    Ok(Clip {
        files,
        gaps: cutter.gaps,
    })
}

struct Cutter<'a> {
    path: &'a Path,
    period: &'a Period,
    drafts: Vec<(ClipFile, Muxer<BufWriter<NamedTempFile>>)>,
    gaps: Vec<Gap>,
    /// The end of the audio so far.
    reached: Timestamp,
    /// What came just before the period.
    lead_in: Vec<Take>,
    plain: Option<Plain>,
}

impl Cutter<'_> {
    fn push(&mut self, mut take: Take) -> io::Result<()> {
        if self.drafts.is_empty() {
            let inside = take.split_off(self.period.start);
            self.lead_in.push(std::mem::replace(&mut take, inside));
        }
        if take.packets.is_empty() {
            return Ok(());
        }
        self.note_gap_until(take.start);
        self.reached = self.reached.max(take.end());
        // A decoder needs a little of what came before, or the first sound is not whole.
        let preroll = SignedDuration::from_secs_f64(take.format.preroll().seconds());
        let needed = shifted(take.start, -preroll)..take.start;
        for before in std::mem::take(&mut self.lead_in) {
            if before.format == take.format
                && let Some(before) = before.within(&needed)
            {
                self.write(before)?;
            }
        }
        self.write(take)
    }

    fn note_gap_until(&mut self, time: Timestamp) {
        let seconds = time.duration_since(self.reached).as_secs_f64();
        if seconds >= SHORTEST_GAP_SECONDS {
            self.gaps.push(Gap {
                start: self.reached,
                seconds,
                offset: self
                    .drafts
                    .iter()
                    .fold(0.0, |sum, (file, _)| sum + file.seconds),
            });
        }
    }

    fn write(&mut self, take: Take) -> io::Result<()> {
        let ending = self.path.extension().unwrap_or_default();
        let take = match ending.to_ascii_lowercase().to_str() {
            Some("wav") => self.decoded(take)?,
            Some("flac") if take.format.codec != Codec::Flac => self.decoded(take)?.compressed(),
            _ => take.compressed(),
        };
        if !(self.drafts.last()).is_some_and(|(_, muxer)| muxer.takes(&take.format)) {
            self.begin_file(&take)?;
        }
        let (file, muxer) = self.drafts.last_mut().expect("one was just begun");
        file.seconds += take.length().seconds();
        muxer.switch(&take.format)?;
        (take.packets.iter()).try_for_each(|packet| muxer.push(&packet.bytes, packet.duration))
    }

    fn decoded(&mut self, take: Take) -> io::Result<Take> {
        let plain = self.plain.get_or_insert_with(|| Plain::like(&take.format));
        plain.decode(&take)
    }

    fn begin_file(&mut self, take: &Take) -> io::Result<()> {
        let codec = take.format.codec;
        let path = match self.drafts.len() {
            0 => self.path.to_owned(),
            MOST_FILES => {
                return Err(io::Error::other(
                    "the codec changes too often; name a file that ends in .wav",
                ));
            }
            earlier => {
                let mut name = self.path.file_stem().unwrap_or_default().to_owned();
                name.push(format!("-{}.{}", earlier + 1, codec.ending()));
                self.path.with_file_name(name)
            }
        };
        let folder = std::path::absolute(self.path)?.with_file_name("");
        // The temporary file's own error would name a path that the user never gave.
        folder.metadata()?;
        // As for any new file, the umask decides who may read it.
        let draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)
            .map_err(|error| io::Error::from(error.kind()))?;
        let file = ClipFile {
            path,
            codec,
            start: take.start,
            seconds: 0.0,
        };
        let muxer = Muxer::new(BufWriter::new(draft), &take.format);
        self.drafts.push((file, muxer));
        Ok(())
    }
}

/// Turns takes of any format into 16-bit samples at one rate.
struct Plain {
    format: Arc<Format>,
    converter: Converter,
    decoder: Option<(Arc<Format>, Decoder)>,
}

impl Plain {
    fn like(first: &Format) -> Self {
        let (rate, channels) = (first.sample_rate, first.channels.min(2));
        Self {
            format: Arc::new(Format::pcm16(rate, channels)),
            converter: Converter::new(rate, channels),
            decoder: None,
        }
    }

    fn decode(&mut self, take: &Take) -> io::Result<Take> {
        let decoder = match &mut self.decoder {
            Some((format, decoder)) if *format == take.format => decoder,
            other => {
                let decoder = Decoder::new(&take.format, Purpose::Listening);
                let decoder = decoder.map_err(io::Error::other)?;
                &mut other.insert((take.format.clone(), decoder)).1
            }
        };
        let (mut decoded, mut samples) = (Vec::new(), Vec::new());
        for packet in &take.packets {
            decoded.clear();
            decoder.decode(packet, &mut decoded);
            let audio = decoder.audio(&decoded);
            (self.converter).push(
                audio.samples,
                audio.sample_rate,
                audio.channels,
                &mut samples,
            );
        }
        let frames = samples.len() / self.format.channels;
        let packet = Packet {
            bytes: to_pcm16(&samples).into(),
            duration: Ticks::of_samples(frames, self.format.sample_rate),
        };
        Ok(Take {
            start: take.start,
            format: self.format.clone(),
            packets: vec![packet],
        })
    }
}
