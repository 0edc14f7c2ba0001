//! The library on disk: SQLite in WAL mode, written in batches.
//!
//! A change joins the waiting batch and returns at once. Writing, reading codes and answering
//! questions each have their own connection, so none waits for another.

mod batch;
pub mod blocks;
mod codes;
mod columns;
mod connections;
mod draft;
mod file;
pub mod load;
mod marks;
mod old_secrets;
pub mod plays;
mod schema;
pub mod search;
mod shedding;

pub use batch::{Batch, StoredProfile};
pub use draft::Draft;
pub use file::{files_of, is_outdated, marks_of};

use super::error::LibraryError;
use super::index::RecordingId;
use super::ledger::{Page, PageKey};
use crate::analysis::recognition::Code;
use crate::model::{Marks, SongId};
use batch::Unsaved;
use columns::Json;
use connections::{Connections, Place};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, OptionalExtension, Row};
use shedding::Lost;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Names in the `state` table.
pub mod state {
    pub const LAST_SONG_ID: &str = "last song id";
    pub const LAST_RECORDING_ID: &str = "last recording id";
    pub const CORRECTIONS: &str = "corrections";
    pub const MARKS: &str = "marks";
    pub const ALIVE: &str = "alive";
    pub const SPACE: &str = "space";
    pub const LISTENED: &str = "listened";
}

type Writer = (Connection, Place);

pub struct Database {
    path: PathBuf,
    // Declared before the writer, which must close last to fold the log into the file.
    codes: Mutex<Connection>,
    questions: Mutex<Connection>,
    writer: Mutex<Writer>,
    marks: Marks,
    waiting: Mutex<Batch>,
    /// Of the batch that is being written.
    in_flight: Mutex<Unsaved>,
    failure: Mutex<Option<String>>,
    /// The latest mishap, until it has been told.
    notice: Mutex<Option<String>>,
    /// What was dropped since the last write that worked.
    lost: Mutex<Lost>,
    /// Why a part could not be loaded.
    damage: OnceLock<String>,
}

impl Database {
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
            lost: Mutex::default(),
            damage: OnceLock::new(),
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

    /// Writes what waits, after `complete` has added to it while holding `still`. What fails
    /// waits for the next try.
    pub fn flush<T>(
        &self,
        still: &Mutex<T>,
        complete: impl FnOnce(&mut Batch),
    ) -> Result<(), LibraryError> {
        let mut writer = self.writer.lock();
        let still = still.lock();
        let mut batch = {
            let mut waiting = self.waiting();
            self.in_flight.lock().clone_from(&waiting.unsaved);
            std::mem::take(&mut *waiting)
        };
        complete(&mut batch);
        drop(still);
        let written = self.write(&mut batch, &mut writer);
        let mut waiting = self.waiting();
        if written.is_err() {
            batch.append(std::mem::take(&mut waiting));
            self.lose(shedding::shed(&mut batch));
            *waiting = batch;
        } else if let Some(lost) = std::mem::take(&mut *self.lost.lock()).described() {
            *self.notice.lock() = Some(format!(
                "while it could not be saved, the library lost {lost}"
            ));
        }
        *self.in_flight.lock() = Unsaved::default();
        drop(waiting);
        // Also after a failure: a stand-in that has filled up can only go on from the disk.
        let saved = self.keep_on_disk(&mut writer).and(written);
        *self.failure.lock() = saved.as_ref().err().map(LibraryError::cause);
        saved
    }

    /// The first loss is told at once, and their sum when writing works again.
    fn lose(&self, more: Lost) {
        let mut lost = self.lost.lock();
        if *lost == Lost::default() && more != Lost::default() {
            let line = "too many changes wait to be saved, so the oldest are being dropped";
            *self.notice.lock() = Some(format!("{line}; make room on the disk"));
        }
        lost.add(more);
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
            if notice.is_some() {
                *self.notice.lock() = notice;
            }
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

    /// Like [`Self::ask`], for a part whose user cannot stop. A failure is kept, and told.
    pub fn load<T: Default>(&self, question: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> T {
        self.load_through(&self.questions, question)
    }

    /// Every recording's keys. Questions do not wait for this, nor does the loading of other parts.
    pub fn load_keys(&self, each: impl FnMut(RecordingId, &[u8])) {
        self.load_through(&self.codes, |db| load::each_keys(db, each));
    }

    fn load_through<T: Default>(
        &self,
        db: &Mutex<Connection>,
        question: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> T {
        let answer = question(&db.lock()).map_err(LibraryError::at(&self.path));
        answer.unwrap_or_else(|error| {
            let _ = self.damage.set(error.cause());
            *self.notice.lock() = Some(error.to_string());
            T::default()
        })
    }

    pub fn loaded_whole(&self) -> Result<(), LibraryError> {
        let damaged = |cause: &String| Err(LibraryError::damaged(&self.path, cause));
        self.damage.get().map_or(Ok(()), damaged)
    }

    /// A song's sound and timbre, saved or not.
    pub fn profile(&self, id: SongId) -> Option<Arc<StoredProfile>> {
        self.unsaved(|unsaved| unsaved.profiles.get(&id).cloned())
            .unwrap_or_else(|| {
                self.read_row(
                    "SELECT sound, timbre FROM profiles WHERE song = ?",
                    [id],
                    |row| {
                        let (sound, timbre) = (row.get(0)?, row.get(1)?);
                        Ok(Arc::new(StoredProfile { sound, timbre }))
                    },
                )
            })
    }

    /// The events from a time on, saved or not.
    pub fn events_since(&self, since: Option<Timestamp>) -> Result<Vec<String>, LibraryError> {
        let _no_flush = self.writer.lock();
        let mut events = self.ask(|db| plays::events_since(db, since))?;
        let waiting = self.waiting();
        let unsaved = waiting.events.iter().filter(|event| Some(event.0) >= since);
        events.extend(unsaved.map(|event| event.1.clone()));
        Ok(events)
    }

    pub fn page(&self, key: PageKey) -> Option<Arc<Page>> {
        self.unsaved(|unsaved| unsaved.pages.get(&key).cloned())
            .or_else(|| {
                let sql = "SELECT json FROM pages WHERE tape = ? AND number = ?";
                self.read_row(sql, (key.tape, key.number as i64), |row| {
                    Ok(Arc::new(row.get::<_, Json<Page>>(0)?.0))
                })
            })
    }

    /// Appends a recording's codes at `positions` to `into`, and returns how many it has in all.
    pub fn codes(
        &self,
        id: RecordingId,
        positions: Range<usize>,
        into: &mut Vec<Code>,
    ) -> Option<usize> {
        if let Some(codes) = self.unsaved(|unsaved| unsaved.codes.get(&id).cloned()) {
            let codes = codes?;
            into.extend(codes.iter().take(positions.end).skip(positions.start));
            return Some(codes.len());
        }
        let sql = "SELECT keys, codes FROM keys JOIN codes USING (recording) WHERE recording = ?";
        self.read_row(sql, [id], |row| {
            let codes = codes::joined(row.get_ref(0)?.as_blob()?, row.get_ref(1)?.as_blob()?);
            let count = codes.len();
            into.extend(codes.take(positions.end).skip(positions.start));
            Ok(count)
        })
    }

    fn unsaved<T>(&self, find: impl Fn(&Unsaved) -> Option<T>) -> Option<T> {
        let waiting = self.waiting();
        find(&waiting.unsaved).or_else(|| find(&self.in_flight.lock()))
    }

    /// A channel goes on without what cannot be read, so a failure is only logged.
    fn read_row<T>(
        &self,
        sql: &str,
        key: impl rusqlite::Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Option<T> {
        let db = self.codes.lock();
        let row = db
            .prepare_cached(sql)
            .and_then(|mut query| query.query_row(key, read).optional());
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
