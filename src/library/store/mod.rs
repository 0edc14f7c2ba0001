//! The library on disk: SQLite in WAL mode, written in batches.
//!
//! A change joins the waiting batch and returns at once. Writing, reading codes and answering
//! questions each have their own connection, so none waits for another.

mod batch;
mod columns;
mod connections;
mod draft;
mod file;
pub mod load;
mod marks;
pub mod plays;
mod schema;
pub mod search;

pub use batch::{Batch, Recording};
pub use draft::Draft;
pub use file::{files_of, is_outdated, marks_of};

use super::error::LibraryError;
use crate::analysis::recognition::Code;
use crate::model::{Marks, SongId};
use connections::{Connections, Place};
use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, OptionalExtension, Row};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Names in the `state` table.
pub mod state {
    pub const LAST_SONG_ID: &str = "last song id";
    pub const MARKS: &str = "marks";
    pub const ALIVE: &str = "alive";
    pub const SPACE: &str = "space";
    pub const LISTENED: &str = "listened";
}

type Writer = (Connection, Place);
type Recordings = BTreeMap<SongId, Option<Arc<Recording>>>;

pub struct Store {
    path: PathBuf,
    // Declared before the writer, which must close last to fold the log into the file.
    codes: Mutex<Connection>,
    questions: Mutex<Connection>,
    writer: Mutex<Writer>,
    marks: Marks,
    waiting: Mutex<Batch>,
    /// The recordings of the batch that is being written, which must stay readable.
    in_flight: Mutex<Recordings>,
    failure: Mutex<Option<String>>,
    /// The latest mishap that was put right, until it has been told.
    notice: Mutex<Option<String>>,
}

impl Store {
    fn new(path: &Path, connections: Connections) -> Result<Self, LibraryError> {
        let marks = marks::begin_run(&connections.questions).map_err(LibraryError::at(path))?;
        let [path, ..] = files_of(path);
        Ok(Self {
            path,
            codes: Mutex::new(connections.codes),
            questions: Mutex::new(connections.questions),
            writer: Mutex::new((connections.writer, connections.place)),
            marks,
            waiting: Mutex::default(),
            in_flight: Mutex::default(),
            failure: Mutex::default(),
            notice: Mutex::default(),
        })
    }

    pub fn open(path: &Path) -> Result<Self, LibraryError> {
        Self::new(path, Connections::to_write(path)?)
    }

    pub fn open_to_read(path: &Path) -> Result<Self, LibraryError> {
        Self::new(path, Connections::to_read(path)?)
    }

    pub fn marks(&self) -> &Marks {
        &self.marks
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
        let written = self.write(&mut batch, &mut writer);
        let mut waiting = self.waiting();
        if written.is_err() {
            batch.append(std::mem::take(&mut waiting));
            batch.shed();
            *waiting = batch;
        }
        self.in_flight.lock().clear();
        drop(waiting);
        // Also after a failure: a stand-in that has filled up can only go on from the disk.
        let saved = self.keep_on_disk(&mut writer).and(written);
        *self.failure.lock() = saved.as_ref().err().map(LibraryError::cause);
        saved
    }

    fn write(&self, batch: &mut Batch, (db, place): &mut Writer) -> Result<(), LibraryError> {
        if batch.is_empty() {
            return Ok(());
        }
        if *place == Place::ReadOnly {
            return Err(LibraryError::ReadOnly);
        }
        // A new id and its mark are saved together.
        if batch.state.contains_key(state::LAST_SONG_ID) {
            batch
                .state
                .insert(state::MARKS, self.marks.to_bytes().into());
        }
        batch.write(db).map_err(LibraryError::at(&self.path))
    }

    fn keep_on_disk(&self, writer: &mut Writer) -> Result<(), LibraryError> {
        let (db, place) = &mut *writer;
        if *place != Place::ReadOnly && !place.is_at(&self.path) {
            let (connections, notice) = place.write_out(db, &self.path)?;
            self.reconnect(writer, connections);
            *self.notice.lock() = notice;
        }
        Ok(())
    }

    fn reconnect(&self, writer: &mut Writer, connections: Connections) {
        *self.codes.lock() = connections.codes;
        *self.questions.lock() = connections.questions;
        *writer = (connections.writer, connections.place);
    }

    /// Lets go of the file at once. Nothing more is read or written.
    pub fn close(&self) -> Result<(), LibraryError> {
        let closed = Connections::closed().map_err(LibraryError::at(&self.path))?;
        self.reconnect(&mut self.writer.lock(), closed);
        Ok(())
    }

    pub fn take_notice(&self) -> Option<String> {
        self.notice.lock().take()
    }

    /// Why the last write failed, if it did.
    pub fn failure(&self) -> Option<String> {
        self.failure.lock().clone()
    }

    pub fn ask<T>(
        &self,
        question: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, LibraryError> {
        question(&self.questions.lock()).map_err(LibraryError::at(&self.path))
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
        row.map_err(LibraryError::at(&self.path))
            .inspect_err(|error| tracing::warn!("{error}"))
            .ok()?
    }

    pub fn check(&self) -> Result<(), LibraryError> {
        file::vet(&self.path, &self.questions.lock(), true).map(drop)
    }

    /// A copy for `target`, with the changes that could not be saved here.
    pub fn draft(&self, target: &Path) -> Result<Draft, LibraryError> {
        // Changes that wait fit only the state that they were to be written to.
        let unsaved = self.failure().map(|_| self.writer.lock());
        let mut draft = Draft::copy(&self.questions.lock(), &self.path, target)?;
        if unsaved.is_some() {
            let written = self.waiting().write(&mut draft.db);
            written.map_err(|error| draft.failure(error))?;
        }
        Ok(draft)
    }
}

fn codes_in(bytes: &[u8], positions: Range<usize>) -> impl Iterator<Item = Code> {
    let codes = bytes.chunks_exact(size_of::<Code>()).skip(positions.start);
    codes
        .take(positions.len())
        .map(bytemuck::pod_read_unaligned)
}
