//! Getting changes onto the disk: every few seconds, on request, and at the end.

use super::catalogue::Catalogue;
use super::store::state;
use super::{LibraryError, Shared};
use jiff::Timestamp;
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
                if goes_on && !shared.disk.saves_by_itself() {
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
    pub(super) fn flush(&self) -> Result<(), LibraryError> {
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
            if let Some(recordings) = LazyLock::get(&self.audio.recordings) {
                let mut recordings = recordings.write();
                let mut changed = recordings.take_changes();
                if !changed.is_empty() {
                    let last_id = recordings.last_id().into();
                    batch.state.insert(state::LAST_RECORDING_ID, last_id);
                }
                batch.recordings.append(&mut changed);
            }
            if self.history.log.lock().is_watching() {
                batch
                    .state
                    .insert(state::ALIVE, Timestamp::now().as_millisecond().into());
            }
            if let Some(space) = LazyLock::get(&self.sounds.space).map(|space| space.read())
                && std::mem::replace(&mut saved.space_revision, space.revision())
                    != space.revision()
            {
                batch.state.insert(state::SPACE, space.save().into());
            }
        })
    }
}
