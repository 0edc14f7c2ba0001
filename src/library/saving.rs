//! Getting changes onto the disk: every few seconds, on request, and at the end.

use super::catalogue::Catalogue;
use super::store::state;
use super::{Draft, Library, LibraryError, Shared};
use crate::model::Marks;
use jiff::Timestamp;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// A crash may lose 5 s, and this leaves one for the write. Each counts on an SD card.
const SAVE_EVERY: Duration = Duration::from_secs(4);

/// What was last handed to the store, so that it is not written again.
pub(super) struct Saved {
    last_id: u32,
    space_revision: u64,
}

impl Saved {
    pub fn of(catalogue: &Catalogue) -> Self {
        Self {
            last_id: catalogue.last_id(),
            space_revision: 0,
        }
    }
}

pub(super) struct Saver {
    stop: mpsc::SyncSender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Saver {
    pub fn start(shared: Arc<Shared>) -> Self {
        let (stop, stopped) = mpsc::sync_channel(1);
        let thread = thread::spawn(move || {
            loop {
                let goes_on = stopped.recv_timeout(SAVE_EVERY) == Err(RecvTimeoutError::Timeout);
                if goes_on && !shared.saves_by_itself.load(Relaxed) {
                    continue;
                }
                let was_failing = shared.store.failure().is_some();
                if let (Err(error), false) = (shared.flush(), was_failing) {
                    tracing::error!("{error}");
                }
                if !goes_on {
                    return;
                }
            }
        });
        Self {
            stop,
            thread: Some(thread),
        }
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        if self.stop.send(()).is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

impl Shared {
    fn flush(&self) -> Result<(), LibraryError> {
        // Under the ledger's lock, so that a crash leaves no revision half made.
        self.store.flush(&self.ledger, |batch| {
            let mut saved = self.saved.lock();
            let (mut songs, last_id) = {
                let mut catalogue = self.catalogue.write();
                (catalogue.take_changes(), catalogue.last_id())
            };
            batch.songs.append(&mut songs);
            if std::mem::replace(&mut saved.last_id, last_id) != last_id {
                batch.state.insert(state::LAST_SONG_ID, last_id.into());
            }
            batch
                .channels
                .append(&mut self.channels.write().take_changes());
            if let Some(recordings) = LazyLock::get(&self.recordings) {
                let mut recordings = recordings.write();
                let mut changed = recordings.take_changes();
                if !changed.is_empty() {
                    let last_id = recordings.last_id().into();
                    batch.state.insert(state::LAST_RECORDING_ID, last_id);
                }
                batch.recordings.append(&mut changed);
            }
            if self.log.lock().is_watching() {
                batch
                    .state
                    .insert(state::ALIVE, Timestamp::now().as_millisecond().into());
            }
            if let Some(space) = LazyLock::get(&self.space).map(|space| space.read())
                && std::mem::replace(&mut saved.space_revision, space.revision())
                    != space.revision()
            {
                batch.state.insert(state::SPACE, space.save().into());
            }
        })
    }
}

impl Library {
    /// Writes every change so far.
    pub fn flush(&self) -> Result<(), LibraryError> {
        self.shared.flush()
    }

    /// From now on only [`Self::flush`] saves, so that a job is saved whole or not at all.
    pub fn save_only_when_asked(&self) {
        self.shared.saves_by_itself.store(false, Relaxed);
    }

    /// Fails if a part that was loaded after the start could not be read.
    pub fn loaded_whole(&self) -> Result<(), LibraryError> {
        self.shared.store.loaded_whole()
    }

    /// Why changes cannot be saved at present. They wait in memory and are tried again.
    pub fn save_error(&self) -> Option<String> {
        self.shared.store.failure()
    }

    /// A mishap with the library's file that was put right. Each is given once.
    pub fn take_notice(&self) -> Option<String> {
        self.shared.store.take_notice()
    }

    /// What tells this library's songs from those of any other.
    pub fn marks(&self) -> Marks {
        self.shared.store.marks().clone()
    }

    /// A consistent copy that can become the file `target`, even if the library's disk is full.
    pub fn draft(&self, target: &Path) -> Result<Draft, LibraryError> {
        self.flush().ok();
        self.shared.store.draft(target)
    }

    /// Writes a consistent copy to `to`, which must not exist.
    pub fn backup(&self, to: &Path) -> Result<(), LibraryError> {
        self.draft(to)?.keep_as_new()
    }

    /// Lets go of the file at once, for another process to take. What was not saved is dropped,
    /// and a later [`Self::flush`] with anything to write fails with [`LibraryError::ReadOnly`].
    pub fn abandon(&self) -> Result<(), LibraryError> {
        self.shared.store.close()
    }

    /// Reads the whole file and reports any damage.
    pub fn check(&self) -> Result<(), LibraryError> {
        self.shared.store.check()
    }
}
