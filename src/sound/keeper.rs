//! The thread that keeps a device open: it watches the stream, and tries again after a failure.

use super::SoundError;
use parking_lot::Mutex;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

const CHECK_INTERVAL: Duration = Duration::from_millis(250);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// A stream that makes no call for this long is dead, even if it has reported nothing.
const LONGEST_STALL: Duration = Duration::from_secs(5);

/// What is kept open.
pub trait Job: Send + 'static {
    /// Opens the device and uses it while [`Watch::wait`] says so. It may return `Ok` sooner, to
    /// be run again at once.
    fn run(&mut self, watch: &Watch) -> Result<(), SoundError>;

    fn failed(&mut self, error: SoundError);
}

/// Stops the job when dropped. It does not wait for that: a sound server that hangs would hang
/// the caller.
pub struct Keeper {
    _alive: Sender<Infallible>,
}

impl Keeper {
    pub fn start(mut job: impl Job) -> Self {
        let (alive, owner) = mpsc::channel();
        thread::spawn(move || {
            let mut pause = Duration::ZERO;
            while outlasts(&owner, pause) {
                let watch = Watch {
                    owner: &owner,
                    health: Health::new(),
                };
                pause = Duration::ZERO;
                if let Err(error) = job.run(&watch) {
                    job.failed(error);
                    pause = RETRY_INTERVAL;
                }
            }
        });
        Self { _alive: alive }
    }
}

/// Waits, and says whether the owner is still there.
fn outlasts(owner: &Receiver<Infallible>, time: Duration) -> bool {
    owner.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
}

pub struct Watch<'a> {
    owner: &'a Receiver<Infallible>,
    pub health: Health,
}

impl Watch<'_> {
    /// Waits a moment. Returns false when it is time to stop, and an error if the stream is dead.
    pub fn wait(&self) -> Result<bool, SoundError> {
        if !outlasts(self.owner, CHECK_INTERVAL) {
            return Ok(false);
        }
        let last_beat = self.health.0.lock().clone()?;
        if last_beat.elapsed() > LONGEST_STALL {
            return Err(SoundError::Failed("it stopped responding".to_owned()));
        }
        Ok(true)
    }
}

/// When a stream last called back, or why it never will again.
#[derive(Clone)]
pub struct Health(Arc<Mutex<Result<Instant, SoundError>>>);

impl Health {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(Ok(Instant::now()))))
    }

    #[cfg(feature = "sound")]
    pub fn beat(&self) {
        if let Ok(last_beat) = &mut *self.0.lock() {
            *last_beat = Instant::now();
        }
    }

    pub fn fail(&self, error: SoundError) {
        *self.0.lock() = Err(error);
    }
}
