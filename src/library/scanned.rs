//! Where in a scanned recording a song can be heard again.

use super::Library;
use crate::model::{SongId, Span};
use crate::source::file;
use rusqlite::{Connection, OptionalExtension, params};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// An airing may lack this much of its song, as after a crossfade, and still stand for it.
const MOST_MISSING_SECONDS: f64 = 8.0;

#[derive(Clone, Debug)]
pub struct Scanned {
    path: PathBuf,
    span: Span,
    stamp: Stamp,
}

/// A file's size and when it was written. Loggers use their names again, for other audio.
type Stamp = (i64, i64);

fn stamp_of(path: &Path) -> Option<Stamp> {
    let found = path.metadata().ok()?;
    Some((found.len() as i64, found.mtime()))
}

impl Scanned {
    fn read(db: &Connection, song: SongId) -> rusqlite::Result<Option<Self>> {
        let sql = "SELECT path, start, end, bytes, modified FROM scanned WHERE song = ?";
        let mut query = db.prepare_cached(sql)?;
        let found = query.query_row([song], |row| {
            Ok(Self {
                path: OsString::from_vec(row.get(0)?).into(),
                span: Span {
                    start: row.get(1)?,
                    end: row.get(2)?,
                },
                stamp: (row.get(3)?, row.get(4)?),
            })
        });
        found.optional()
    }

    /// Writes nothing for a song that was forgotten meanwhile.
    pub(super) fn write(&self, db: &Connection, song: SongId) -> rusqlite::Result<()> {
        let (Self { path, span, stamp }, sql) = (
            self,
            "REPLACE INTO scanned SELECT id, ?2, ?3, ?4, ?5, ?6 FROM songs WHERE id = ?1 AND NOT retired",
        );
        let path = path.as_os_str().as_bytes();
        let values = params![song, path, span.start, span.end, stamp.0, stamp.1];
        db.prepare_cached(sql)?.execute(values).map(drop)
    }
}

/// Notes that these seconds of a file are a song, unless a fuller airing is known.
pub fn note_scanned(library: &Library, song: SongId, path: &Path, span: Span) {
    let usual = library.catalogue.read().seconds(song);
    let known = scanned(library, song).map_or(0.0, |known| known.span.seconds());
    if span.seconds() > known.max(usual - MOST_MISSING_SECONDS)
        && let Some(stamp) = stamp_of(path)
    {
        let path = path.to_owned();
        let scanned = Scanned { path, span, stamp };
        library.store.waiting().scanned.insert(song, scanned);
    }
}

/// A path that opens as this song alone: the file that it was learned from, or else its place
/// in a scanned recording. Nothing if those are gone or have changed.
pub fn file_of(library: &Library, song: SongId) -> Option<PathBuf> {
    let row = library.songs.get(song)?;
    if let Some(learned) = row.path.filter(|path| file::exists(path)) {
        return Some(learned);
    }
    let ids = row.aliases.into_iter().chain([row.song]);
    let places = ids.filter_map(|id| scanned(library, id));
    let fullest = places.max_by(|a, b| a.span.seconds().total_cmp(&b.span.seconds()))?;
    Some(file::part_of(&fullest.path, fullest.span))
}

/// What was noted under this very id, if the file is still the same.
fn scanned(library: &Library, song: SongId) -> Option<Scanned> {
    let store = &library.store;
    let waiting = store.waiting().scanned.get(&song).cloned();
    let noted = waiting.or_else(|| store.ask(|db| Scanned::read(db, song)).ok()?);
    noted.filter(|noted| stamp_of(&noted.path) == Some(noted.stamp))
}
