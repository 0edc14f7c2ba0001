//! The library in the hands of a command, for as long as no engine wants it.
//!
//! A command may take hours over a scan, or wait for its pager, and the monitor must start all the
//! same. So a thread watches for a waiting engine, and lets go of the library at once. A request is
//! saved whole or not at all, so one that was cut off can be sent to that engine from the start.

use crate::config::{Home, HomeLock, Settings};
use crate::engine::Store;
use crate::library::Library;
use crate::protocol::Reply;
use crate::protocol::request::Stored;
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Borrowed {
    // Declared first, since the store must close before the watcher releases the lock.
    store: Store,
    given_up: Arc<AtomicBool>,
    _watcher: Watcher,
}

impl Borrowed {
    pub fn open(home: &Home, lock: HomeLock) -> Result<Self> {
        let store = Store::open(home, &Settings::load(home)?)?;
        store.library.disk.save_only_when_asked();
        let (home, library, (stop, stopped)) = (home.clone(), store.library.clone(), channel());
        let given_up = Arc::<AtomicBool>::default();
        let told = given_up.clone();
        let thread = std::thread::spawn(move || {
            watch(&home, library, &stopped, &told);
            drop(lock);
        });
        Ok(Self {
            store,
            given_up,
            _watcher: Watcher(stop, Some(thread)),
        })
    }

    /// Gives `None`, and has changed nothing, if an engine took the library before the end.
    pub fn answer(&self, request: Stored) -> Result<Option<Reply>> {
        let library = &self.store.library;
        if self.given_up.load(SeqCst) {
            return Ok(None);
        }
        let only_reads = Store::only_reads(&request);
        let saved = self.store.answer(request).and_then(|reply| {
            library.disk.loaded_whole()?;
            if !only_reads {
                library.flush()?;
            }
            Ok(reply)
        });
        if self.given_up.load(SeqCst) && (only_reads || saved.is_err()) {
            return Ok(None);
        }
        saved.map(Some)
    }
}

fn watch(home: &Home, library: Library, stopped: &Receiver<()>, given_up: &AtomicBool) {
    while stopped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
        if home.lock_is_asked_for() {
            given_up.store(true, SeqCst);
            if library.disk.abandon().is_ok() {
                return;
            }
        }
    }
}

struct Watcher(Sender<()>, Option<JoinHandle<()>>);

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(());
        let _ = self.1.take().map(JoinHandle::join);
    }
}
