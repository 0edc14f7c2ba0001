//! How one library's files are named.
//!
//! A file is named by its song's id and that id's [`Mark`], as in `12-9f3a01bc.mp3`, so no other
//! library takes it for its own song 12. Files from format 1 have only the id. They belong to the
//! library that was in the home with them, whose mark is noted once in a file beside them.

use crate::model::{Mark, Marks, SongId};
use crate::rewind::save::draft;
use std::path::Path;
use std::{fs, io};

const OWNER_FILE: &str = "format-1-mark";

#[derive(Clone)]
pub(super) struct Names {
    marks: Marks,
    /// The mark that the files with none would have, if they are this library's.
    unmarked: Option<Mark>,
}

impl Names {
    /// For the files under `folder` of the library that has these `marks`.
    pub fn new(folder: &Path, marks: Marks) -> Self {
        if marks.format_1().is_some() {
            // On a full or read-only disk, a later start notes it.
            let _ = settle_unmarked(folder, &marks);
        }
        let unmarked = match fs::read_to_string(folder.join(OWNER_FILE)) {
            Ok(noted) => marks.format_1().filter(|mark| mark.to_string() == noted),
            Err(_) => marks.format_1(),
        };
        Self { marks, unmarked }
    }

    pub fn stem(&self, song: SongId) -> String {
        format!("{song}-{}", self.marks.of(song))
    }

    /// Each stem that a file of this song may have, the newer first.
    pub fn stems(&self, song: SongId) -> impl Iterator<Item = String> + use<> {
        let is_old = self.unmarked == Some(self.marks.of(song));
        let old = is_old.then(|| song.to_string());
        [self.stem(song)].into_iter().chain(old)
    }
}

/// The id in a stem, of whichever library.
pub(super) fn song_of(stem: &str) -> Option<SongId> {
    stem.split('-').next()?.parse().ok().map(SongId)
}

/// Notes that any files with no mark are those of the library with these `marks`, or nobody's if it
/// never was of format 1. The first word on this stands.
pub fn settle_unmarked(folder: &Path, marks: &Marks) -> io::Result<()> {
    let path = folder.join(OWNER_FILE);
    if folder.exists() && !path.exists() {
        let owner = marks.format_1().map(|mark| mark.to_string());
        draft(folder, owner.unwrap_or_default().as_bytes())?.persist(path)?;
    }
    Ok(())
}
