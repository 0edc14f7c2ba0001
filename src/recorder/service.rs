//! The recorder's thread, and the engine's handle on it.

use super::archive::Archive;
use super::tap::Tap;
use super::writer::{Writer, free_bytes};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// With the half second that audio waits for its worker, a crash loses less than 5 s.
const ROUND: Duration = Duration::from_secs(3);

/// No method waits for the disk. Dropping it does: that writes what is left and closes the files.
pub struct Recorder {
    archive: Archive,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    new_taps: Mutex<Vec<Tap>>,
    trouble: Mutex<Option<String>>,
    stopping: AtomicBool,
}

impl Recorder {
    /// Touches the disk only if something is or was recorded.
    pub fn start(archive: Archive, leave_free_bytes: u64) -> Self {
        let root = archive.root().to_owned();
        let writer = Writer::new(archive.clone(), leave_free_bytes, move || free_bytes(&root));
        let shared = Arc::<Shared>::default();
        let theirs = shared.clone();
        Self {
            archive,
            shared,
            thread: Some(thread::spawn(move || work(writer, &theirs))),
        }
    }

    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Starts to record a channel.
    pub fn tap(&self, channel: &str, keep: SignedDuration) -> Tap {
        let tap = Tap::new(channel, keep);
        self.shared.new_taps.lock().push(tap.clone());
        tap
    }

    /// What keeps the recorder from its job, as a line for the user.
    pub fn trouble(&self) -> Option<String> {
        if self.thread.as_ref().is_some_and(JoinHandle::is_finished) {
            return Some("the recorder has failed; see the log, and restart the engine".into());
        }
        self.shared.trouble.lock().clone()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::Release);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            // A panic there was logged when it happened.
            let _ = thread.join();
        }
    }
}

fn work(mut writer: Writer, shared: &Shared) {
    let mut began = Instant::now();
    loop {
        // The first round waits too, so that the stations have said how long they keep.
        thread::park_timeout(ROUND.saturating_sub(began.elapsed()));
        began = Instant::now();
        let stopping = shared.stopping.load(Ordering::Acquire);
        for tap in std::mem::take(&mut *shared.new_taps.lock()) {
            writer.add(tap);
        }
        if stopping {
            return writer.finish(Timestamp::now());
        }
        let trouble = writer.round(Timestamp::now());
        *shared.trouble.lock() = trouble;
    }
}
