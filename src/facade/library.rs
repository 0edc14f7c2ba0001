//! Songs, and what can be asked about audio files.

use super::Error;
use crate::config::{Home, HomeLock, Settings};
use crate::engine::Store;
use crate::files::{self, Each, Identified, LearnOptions, Learned, SegmentRow, Subject};
use crate::model::{HistoryFilter, Neighbour, PlayRow, SongFilter, SongRow};
use crate::protocol::{Answer, Call, Refusal, Request, request};
use std::path::Path;
use std::sync::Arc;
use tempfile::TempDir;

/// The songs that have been learned, and the history of what was on.
///
/// Clones are the same library, and can be used from any thread. Each call blocks until its work
/// is done, and what it has changed is then on disk.
#[derive(Clone)]
pub struct Library(Arc<Opened>);

/// The store closes before the lock is released, and both before the folder is removed.
struct Opened {
    store: Store,
    _lock: HomeLock,
    _temporary: Option<TempDir>,
}

impl Library {
    /// Opens or starts the library in a folder such as `TUNEWATCH_HOME` names. Until the last clone
    /// is dropped, no other process can write it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_in(folder.as_ref(), None)
    }

    /// An empty library that leaves no trace.
    pub fn temporary() -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(Error::of)?;
        Self::open_in(&folder.path().join("home"), Some(folder))
    }

    fn open_in(folder: &Path, temporary: Option<TempDir>) -> Result<Self, Error> {
        let home = Home::at(folder);
        let lock = home.try_lock().map_err(Error::of)?.ok_or(Error::InUse)?;
        let settings = Settings::load(&home).map_err(Error::of)?;
        Ok(Self(Arc::new(Opened {
            store: Store::open(&home, &settings).map_err(Error::of)?,
            _lock: lock,
            _temporary: temporary,
        })))
    }

    /// Learns a file as one song. A recording that is known already keeps its id.
    pub fn learn(&self, file: impl AsRef<Path>) -> Result<Learned, Error> {
        first(self.ask(request::Learn {
            paths: vec![file.as_ref().into()],
            options: LearnOptions::default(),
        })?)
    }

    /// Cuts a recording of radio into music, talk, spots and silence, and learns its songs.
    pub fn scan(&self, file: impl AsRef<Path>) -> Result<Vec<SegmentRow>, Error> {
        first(self.ask(request::Scan {
            paths: vec![file.as_ref().into()],
            learn: true,
            voter: None,
        })?)
    }

    /// Names the learned song that an excerpt is from. With no match, every field is `None`.
    pub fn identify(&self, file: impl AsRef<Path>) -> Result<Identified, Error> {
        first(self.ask(request::Identify(vec![file.as_ref().into()]))?)
    }

    /// The songs that sound most like a file, best first, and never the same recording.
    pub fn similar(&self, file: impl AsRef<Path>, limit: usize) -> Result<Vec<Neighbour>, Error> {
        let subjects = vec![Subject::File(file.as_ref().into())];
        Ok(first(self.ask(request::Similar { subjects, limit })?)?.matches)
    }

    /// How alike two files sound, from 0, unrelated, to 1. Neither is learned.
    pub fn likeness(&self, a: impl AsRef<Path>, b: impl AsRef<Path>) -> Result<f32, Error> {
        let sound = |file: &Path| files::sound_of(file).map_err(Error::input);
        let (a, b) = (sound(a.as_ref())?, sound(b.as_ref())?);
        Ok(self.store().library.sounds.likeness(&a, &b))
    }

    /// The songs and spots that match. The default filter gives them all.
    pub fn songs(&self, filter: SongFilter) -> Result<Vec<SongRow>, Error> {
        Ok(self.ask(request::Songs(filter))?.rows)
    }

    /// What was on the channels. The default filter gives it all, oldest first.
    pub fn history(&self, filter: HistoryFilter) -> Result<Vec<PlayRow>, Error> {
        self.ask(request::Plays(filter))
    }

    pub(super) fn store(&self) -> &Store {
        &self.0.store
    }

    /// The same requests as the command line makes, so the two cannot differ.
    fn ask<R: Call>(&self, request: R) -> Result<R::Answer, Error> {
        let Request::Stored(request) = request.into() else {
            return Err(Error::of(Refusal::NeedsEngine));
        };
        let reply = self.store().answer(request).map_err(Error::of)?;
        R::Answer::from_reply(reply).ok_or_else(|| Error::of(Refusal::Bug))
    }
}

fn first<T>(each: Each<T>) -> Result<T, Error> {
    let result = each.into_iter().next();
    result
        .ok_or_else(|| Error::of(Refusal::Bug))?
        .map_err(Error::Input)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synth::{self, Song, Style};

    #[test]
    fn a_library_has_one_writer_and_keeps_what_it_learned() {
        let folder = tempfile::tempdir().unwrap();
        let (home, file) = (folder.path().join("home"), folder.path().join("song.wav"));
        let audio = Song::new(1, Style::Rock).lasting(30.0).render(16_000);
        std::fs::write(&file, synth::wav(&audio, 16_000)).unwrap();

        let library = Library::open(&home).unwrap();
        assert_eq!(Library::open(&home).err(), Some(Error::InUse));
        assert!(matches!(
            library.learn("no such file"),
            Err(Error::Input(_))
        ));
        let song = library.learn(&file).unwrap().song;
        drop(library);
        let again = Library::open(&home).unwrap();
        assert_eq!(again.identify(&file).unwrap().song, Some(song));
    }
}
