//! What the crate offers to other programs. The crate's root re-exports all of it.
//!
//! These types wrap the working ones and offer only whole operations, so no sequence of calls can
//! leave a library with half a song, or with two writers.

mod library;
mod station;

pub use library::Library;
pub use station::{News, Station};

use crate::protocol::Refusal;

/// Why something could not be done, sorted by what to do about it. Each text is one line for a
/// user, with the cause and the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Give it something else: this file, address or song will be refused again.
    #[error("{0}")]
    Input(String),
    /// Try later: another process is writing that library.
    #[error("another tunewatch is using that library; stop it, or wait until it has finished")]
    InUse,
    /// Mend the disk or the library's file.
    #[error("{0}")]
    Storage(String),
}

impl Error {
    fn of(error: impl Into<anyhow::Error>) -> Self {
        match Refusal::from(error.into()) {
            Refusal::Storage(line) => Self::Storage(line),
            other => Self::Input(other.to_string()),
        }
    }

    fn input(error: impl ToString) -> Self {
        Self::Input(error.to_string())
    }
}
