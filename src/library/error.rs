//! Why the library could not do what was asked.

use crate::model::SongId;
use rusqlite::ErrorCode;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error(
        "the library {} was written by a newer tunewatch (format {found}; this one reads up to \
         {known}) and was left as it is. Upgrade tunewatch",
        path.display()
    )]
    Newer {
        path: PathBuf,
        found: usize,
        known: usize,
    },
    #[error(
        "the library {} is damaged ({cause}) and was left as it is. `tunewatch restore FILE` puts a \
         backup in its place; moving the file away starts afresh",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error("cannot use the library {}: {cause}. Check the disk's free space and the file's permissions", path.display())]
    Storage { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}. Check that there is room, and that you may write there", path.display())]
    Unwritten { path: PathBuf, cause: String },
    #[error("the library is not open for writing in this process")]
    ReadOnly,
    #[error("{} already exists. Choose another name", .0.display())]
    Exists(PathBuf),
    #[error("there is no song {0}. `tunewatch songs` lists them")]
    NoSuchSong(SongId),
    #[error("song {0} was never merged with another, so there is nothing to split")]
    NotMerged(SongId),
    #[error(
        "song {part} is no part of song {song} that has audio of its own. `tunewatch why {song}` lists the parts"
    )]
    NoPart { song: SongId, part: SongId },
    #[error("those are both song {0} already")]
    OneAlready(SongId),
    #[error("song {0} is on for the first time. Try again two minutes after it ends")]
    StillOn(SongId),
    #[error("song {song} lasts {}, so there is nothing to cut there", crate::text::clock(*seconds))]
    OutsideSong { song: SongId, seconds: f64 },
    #[error(
        "the history has no channel called {0}. `tunewatch report uptime` lists those that it has"
    )]
    NoHistory(String),
    #[error("there is no correction to undo")]
    NothingToUndo,
    #[error("the title is empty. Give the song a name")]
    EmptyTitle,
}

impl LibraryError {
    /// Sorts what SQLite says of the library at `path`.
    pub(super) fn at(path: &Path) -> impl Fn(rusqlite::Error) -> Self {
        move |error| match error.sqlite_error_code() {
            // No code: a value of the wrong type. `Unknown`: a table or column is missing.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::damaged(path, &error.to_string()),
            Some(_) => Self::Storage {
                path: path.to_owned(),
                cause: error.to_string(),
            },
        }
    }

    /// Without the advice, to go into another sentence.
    pub(super) fn cause(&self) -> String {
        match self {
            Self::Damaged { cause, .. }
            | Self::Storage { cause, .. }
            | Self::Unwritten { cause, .. } => cause.clone(),
            other => other.to_string(),
        }
    }

    pub(super) fn no_history(channel: &str) -> Self {
        Self::NoHistory(crate::text::clean(channel))
    }

    pub(super) fn damaged(path: &Path, cause: &str) -> Self {
        Self::Damaged {
            path: path.to_owned(),
            cause: crate::text::clean(cause),
        }
    }

    pub(super) fn unwritten(path: &Path, cause: impl ToString) -> Self {
        Self::Unwritten {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}
