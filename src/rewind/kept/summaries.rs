//! Summaries that are kept for good: a WAV file and notes for each song.

use super::names::{Names, song_of};
use super::remove;
use crate::model::{Marks, SongId};
use crate::rewind::save::draft;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Clone)]
pub struct Summaries {
    folder: PathBuf,
    names: Names,
}

impl Summaries {
    /// Those under `audio` of the library that has these `marks`.
    pub fn open(audio: &Path, marks: Marks) -> Self {
        Self {
            folder: Self::folder(audio),
            names: Names::new(audio, marks),
        }
    }

    pub fn folder(audio: &Path) -> PathBuf {
        audio.join("summaries")
    }

    /// Keeps a summary's audio, and whatever the caller needs to show it again.
    pub fn keep(&self, song: SongId, wav: &[u8], notes: &[u8]) -> io::Result<()> {
        let [wav_path, notes_path] = self.paths(&self.names.stem(song));
        let (wav, notes) = (draft(&self.folder, wav)?, draft(&self.folder, notes)?);
        wav.persist(wav_path)?;
        notes.persist(notes_path)?;
        self.remove(self.names.stems(song).skip(1));
        Ok(())
    }

    /// A summary's WAV file and notes.
    pub fn get(&self, song: SongId) -> Option<(PathBuf, Vec<u8>)> {
        self.names.stems(song).find_map(|stem| {
            let [wav, notes] = self.paths(&stem);
            let notes = fs::read(notes).ok()?;
            wav.exists().then_some((wav, notes))
        })
    }

    pub fn forget(&self, song: SongId) {
        self.remove(self.names.stems(song));
    }

    /// All of this library's files, each under the name that it would be given today.
    pub fn files(&self) -> BTreeMap<String, PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let files = entries.filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let (stem, ending) = name.split_once('.')?;
            let song = song_of(stem)?;
            let is_ours = self.names.stems(song).any(|ours| ours == stem);
            is_ours.then(|| (format!("{}.{ending}", self.names.stem(song)), entry.path()))
        });
        files.collect()
    }

    fn remove(&self, stems: impl Iterator<Item = String>) {
        for path in stems.flat_map(|stem| self.paths(&stem)) {
            remove(&path);
        }
    }

    fn paths(&self, stem: &str) -> [PathBuf; 2] {
        ["wav", "json"].map(|ending| self.folder.join(format!("{stem}.{ending}")))
    }
}
