//! Why a request was not carried out.

use crate::config::ConfigError;
use crate::library::LibraryError;
use serde::{Deserialize, Serialize};

/// Sorted by what the caller should do next. Each text is one line for the user, with the cause
/// and the next step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// Ask for something else: the same request would be refused again.
    #[error("{0}")]
    Invalid(String),
    /// Ask again in a moment.
    #[error("{0}")]
    NotYet(String),
    /// Start an engine, and ask it.
    #[error("that needs a running engine; start one with `tunewatch serve --detach`")]
    NeedsEngine,
    /// Mend the disk or a file. What was asked may be undone by a restart.
    #[error("{0}")]
    Storage(String),
    /// Do nothing: the caller's own newer request is answered in its place.
    #[error("a newer request took its place")]
    Replaced,
    /// Report it.
    #[error("that failed by a fault in tunewatch; the log has details")]
    Bug,
}

/// Handlers return plain errors, and a `Refusal` where they know better than this sorting.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        if let Some(refusal) = error.downcast_ref::<Self>() {
            return refusal.clone();
        }
        let line = format!("{error:#}");
        if error.chain().any(is_storage) {
            Self::Storage(line)
        } else {
            Self::Invalid(line)
        }
    }
}

fn is_storage(cause: &(dyn std::error::Error + 'static)) -> bool {
    use LibraryError::{Damaged, Storage, Unwritten};
    cause.is::<std::io::Error>()
        || matches!(cause.downcast_ref(), Some(ConfigError::Io { .. }))
        || matches!(
            cause.downcast_ref(),
            Some(Storage { .. } | Damaged { .. } | Unwritten { .. })
        )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::SongId;
    use anyhow::Error;

    #[test]
    fn errors_are_sorted_by_what_the_caller_does() {
        let full = Error::from(std::io::Error::other("disk full")).context("cannot save");
        assert_eq!(
            Refusal::from(full),
            Refusal::Storage("cannot save: disk full".into())
        );
        let unknown = Error::from(LibraryError::NoSuchSong(SongId(9)));
        assert!(matches!(unknown.into(), Refusal::Invalid(_)));
        let early = Refusal::NotYet("wait".into());
        assert_eq!(Refusal::from(Error::from(early.clone())), early);
    }
}
