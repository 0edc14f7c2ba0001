//! Songs' audio on disk: a cache of hooks, and summaries that are kept for good.
//!
//! All methods here may wait for the disk, and clones share their state.

mod hooks;
mod names;
mod summaries;
#[cfg(test)]
mod tests;

pub use hooks::{HookLimits, Hooks, Recurrence};
pub use names::settle_unmarked;
pub use summaries::Summaries;

use std::path::Path;
use std::{fs, io};

fn remove(path: &Path) {
    if let Err(error) = fs::remove_file(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!("cannot delete {}: {error}", path.display());
    }
}
