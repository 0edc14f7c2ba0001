//! The library on disk: SQLite in WAL mode, written in batches.
//!
//! A change joins the waiting batch and returns at once. Writing, reading codes and answering
//! questions each have their own connection, so none waits for another.

mod batch;
mod columns;
pub mod load;
pub mod plays;
mod schema;
pub mod search;

pub use batch::{Batch, Recording};

use super::error::LibraryError;
use crate::analysis::recognition::Code;
use crate::model::SongId;
use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Names in the `state` table.
pub mod state {
    pub const LAST_SONG_ID: &str = "last song id";
    pub const ALIVE: &str = "alive";
    pub const SPACE: &str = "space";
    pub const LISTENED: &str = "listened";
}

/// A library up to this size is checked page by page when it opens; a larger one only as it is
/// read, since it must be ready within a second. `check` covers any size.
const CHECKED_AT_START_BYTES: u64 = 32 << 20;

type Recordings = BTreeMap<SongId, Option<Arc<Recording>>>;

pub struct Store {
    path: PathBuf,
    // Declared before the writer, which must close last to fold the log into the file.
    codes: Mutex<Connection>,
    questions: Mutex<Connection>,
    writer: Mutex<Connection>,
    waiting: Mutex<Batch>,
    /// The recordings of the batch that is being written, which must stay readable.
    in_flight: Mutex<Recordings>,
    failure: Mutex<Option<String>>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, LibraryError> {
        let failed = |error| LibraryError::of_sqlite(path.to_owned(), &error);
        let reader = || Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
        if let Some(size) = path
            .metadata()
            .ok()
            .map(|file| file.len())
            .filter(|&size| size > 0)
        {
            vet(
                path,
                &reader().map_err(failed)?,
                size <= CHECKED_AT_START_BYTES,
            )?;
        }
        let mut writer = Connection::open(path).map_err(failed)?;
        // NORMAL survives a crash whole, and a power cut but for the last batches.
        let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                        PRAGMA journal_size_limit = 8388608";
        writer.execute_batch(settings).map_err(failed)?;
        schema::migrate(&mut writer, schema::MIGRATIONS).map_err(failed)?;
        Ok(Self {
            path: path.to_owned(),
            codes: Mutex::new(reader().map_err(failed)?),
            questions: Mutex::new(reader().map_err(failed)?),
            writer: Mutex::new(writer),
            waiting: Mutex::default(),
            in_flight: Mutex::default(),
            failure: Mutex::default(),
        })
    }

    pub fn waiting(&self) -> MutexGuard<'_, Batch> {
        self.waiting.lock()
    }

    /// Writes what waits, after `complete` has added to it. What fails waits for the next try.
    pub fn flush(&self, complete: impl FnOnce(&mut Batch)) -> Result<(), LibraryError> {
        let mut writer = self.writer.lock();
        let mut batch = {
            let mut waiting = self.waiting();
            self.in_flight.lock().clone_from(&waiting.recordings);
            std::mem::take(&mut *waiting)
        };
        complete(&mut batch);
        let written = if batch.is_empty() {
            Ok(())
        } else {
            batch.write(&mut writer)
        };
        let mut waiting = self.waiting();
        if written.is_err() {
            batch.append(std::mem::take(&mut waiting));
            batch.shed();
            *waiting = batch;
        }
        self.in_flight.lock().clear();
        *self.failure.lock() = written.as_ref().err().map(ToString::to_string);
        written.map_err(|error| self.error(&error))
    }

    /// Why the last write failed, if it did.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().clone()
    }

    pub fn ask<T>(
        &self,
        question: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, LibraryError> {
        question(&self.questions.lock()).map_err(|error| self.error(&error))
    }

    /// A song's acoustic data, saved or not.
    pub fn recording(&self, id: SongId) -> Option<Arc<Recording>> {
        self.unsaved(id).unwrap_or_else(|| {
            let sql = "SELECT * FROM profiles JOIN codes USING (song) WHERE song = ?";
            self.read_row(sql, id, |row| {
                let profile = load::profile(row)?;
                Ok(Arc::new(Recording {
                    sound: profile.sound.map(<[u8]>::to_vec),
                    timbre: profile.timbre.to_vec(),
                    keys: profile.keys.to_vec(),
                    codes: codes_in(row.get_ref("codes")?.as_blob()?, 0..usize::MAX).collect(),
                }))
            })
        })
    }

    /// Appends a song's codes at `positions` to `into`, and returns how many it has in all.
    pub fn codes(
        &self,
        id: SongId,
        positions: Range<usize>,
        into: &mut Vec<Code>,
    ) -> Option<usize> {
        let mut copy = |bytes: &[u8]| {
            into.extend(codes_in(bytes, positions.clone()));
            bytes.len() / size_of::<Code>()
        };
        match self.unsaved(id) {
            Some(recording) => Some(copy(bytemuck::cast_slice(&recording?.codes))),
            None => self.read_row("SELECT codes FROM codes WHERE song = ?", id, |row| {
                Ok(copy(row.get_ref(0)?.as_blob()?))
            }),
        }
    }

    fn unsaved(&self, id: SongId) -> Option<Option<Arc<Recording>>> {
        let waiting = self.waiting();
        waiting
            .recordings
            .get(&id)
            .cloned()
            .or_else(|| self.in_flight.lock().get(&id).cloned())
    }

    /// A channel goes on without what cannot be read, so a failure is only logged.
    fn read_row<T>(
        &self,
        sql: &str,
        id: SongId,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Option<T> {
        let db = self.codes.lock();
        let row = db
            .prepare_cached(sql)
            .and_then(|mut query| query.query_row([id], read).optional());
        row.inspect_err(|error| tracing::warn!("{}", self.error(error)))
            .ok()?
    }

    pub fn check(&self) -> Result<(), LibraryError> {
        vet(&self.path, &self.questions.lock(), true)
    }

    /// Copies one consistent state of the library, while it goes on being written.
    pub fn backup(&self, to: &Path) -> Result<(), LibraryError> {
        let failed = |cause: String| LibraryError::Backup {
            path: to.to_owned(),
            cause,
        };
        if to.symlink_metadata().is_ok() {
            return Err(LibraryError::Exists(to.to_owned()));
        }
        let folder = to.parent().unwrap_or(Path::new("."));
        // The whole error would name the draft, which the user never sees.
        let copy = tempfile::NamedTempFile::new_in(folder)
            .map_err(|error| failed(error.kind().to_string()))?;
        let copy_all = || {
            let mut target = Connection::open(copy.path())?;
            // In one step, since a copy in several starts again at each write.
            rusqlite::backup::Backup::new(&self.questions.lock(), &mut target)?.step(-1)
        };
        match copy_all().map_err(|error| failed(error.to_string()))? {
            rusqlite::backup::StepResult::Done => copy
                .persist_noclobber(to)
                .map(drop)
                .map_err(|error| failed(error.to_string())),
            _ => Err(failed("the library is busy".into())),
        }
    }

    fn error(&self, error: &rusqlite::Error) -> LibraryError {
        LibraryError::of_sqlite(self.path.clone(), error)
    }
}

/// Refuses what is no library, a newer one or, if `thorough`, one with any damaged page.
fn vet(path: &Path, db: &Connection, thorough: bool) -> Result<(), LibraryError> {
    let failed = |error| LibraryError::of_sqlite(path.to_owned(), &error);
    let damaged = |cause: &str| LibraryError::Damaged {
        path: path.to_owned(),
        cause: crate::text::clean(cause),
    };
    let number = |sql| {
        db.query_row(sql, [], |row| row.get::<_, i32>(0))
            .map_err(failed)
    };
    let is_blank = number("SELECT count(*) FROM sqlite_schema")? == 0;
    if !is_blank && number("PRAGMA application_id")? != schema::APPLICATION_ID {
        return Err(damaged("it is another program's database"));
    }
    let (found, known) = (
        schema::format(db).map_err(failed)?,
        schema::MIGRATIONS.len(),
    );
    if found > known {
        return Err(LibraryError::Newer {
            path: path.to_owned(),
            found,
            known,
        });
    }
    if thorough {
        let verdict: String = db
            .query_row("PRAGMA quick_check(1)", [], |row| row.get(0))
            .map_err(failed)?;
        if verdict != "ok" {
            return Err(damaged(&verdict));
        }
    }
    Ok(())
}

fn codes_in(bytes: &[u8], positions: Range<usize>) -> impl Iterator<Item = Code> {
    let codes = bytes.chunks_exact(size_of::<Code>()).skip(positions.start);
    codes
        .take(positions.len())
        .map(bytemuck::pod_read_unaligned)
}
