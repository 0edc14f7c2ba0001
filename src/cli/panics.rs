//! Keeps a panic that is caught, such as a decoder's on a damaged file, off standard error.

use anyhow::{Result, bail};
use parking_lot::Mutex;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, UnwindSafe};

/// A hook cannot know whether anything will catch a panic, so its message waits here.
static LATEST: Mutex<String> = Mutex::new(String::new());

/// Every panic goes to the engine's log, if there is one. One that ends `work` becomes its error.
pub fn as_errors<T>(work: impl FnOnce() -> Result<T> + UnwindSafe) -> Result<T> {
    panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}");
        let trace = Backtrace::capture();
        *LATEST.lock() = match trace.status() {
            BacktraceStatus::Captured => format!("{panic}\n{trace}"),
            _ => panic.to_string(),
        };
    }));
    match panic::catch_unwind(work) {
        Ok(outcome) => outcome,
        Err(_) => bail!(
            "please report this fault in tunewatch, which {}",
            LATEST.lock()
        ),
    }
}
