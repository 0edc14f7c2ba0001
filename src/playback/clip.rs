//! A short piece of audio to play in place of the channel: a summary or a hook.

use crate::model::{Span, Ticks};
use crate::rewind::{Buffer, Limits, Pool, Samples};
use crate::source::file::{AudioFile, FileError};
use std::path::Path;

/// A clip is held as samples, 11 MB a minute, so it stops here.
const LONGEST: Ticks = Ticks::of_seconds(600.0);

#[derive(Clone, Debug)]
pub struct Clip(pub(super) Buffer);

impl Clip {
    pub fn new(pieces: impl IntoIterator<Item = Samples>) -> Self {
        let clip = Self::empty();
        for piece in pieces.into_iter().take_while(|_| !clip.is_full()) {
            clip.append(&piece);
        }
        clip.0.mark_gap();
        clip
    }

    /// Audio that is in a buffer of its own already, and has ended.
    pub fn of(buffer: Buffer) -> Self {
        Self(buffer)
    }

    /// Decodes an audio file, or a part of it.
    pub fn open(path: &Path, part: Option<Span>) -> Result<Self, FileError> {
        let (clip, mut file) = (Self::empty(), AudioFile::open(path)?);
        file.skip_to(part.map_or(0.0, |part| part.start));
        let length = part.map_or(LONGEST, |part| {
            LONGEST.min(Ticks::of_seconds(part.seconds()))
        });
        while clip.0.range().end < length
            && let Some(audio) = file.next_audio()?
        {
            clip.append(&audio.into());
        }
        clip.0.mark_gap();
        Ok(clip)
    }

    pub fn seconds(&self) -> f64 {
        self.0.seconds()
    }

    fn empty() -> Self {
        let unlimited = Limits {
            bytes: usize::MAX,
            seconds: f64::INFINITY,
        };
        Self(Pool::new(unlimited).station())
    }

    fn is_full(&self) -> bool {
        self.0.range().end >= LONGEST
    }

    fn append(&self, piece: &Samples) {
        self.0.push_samples(self.0.range().end, piece);
    }
}
