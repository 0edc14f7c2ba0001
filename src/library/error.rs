//! Why the library could not do what was asked.

use crate::model::SongId;
use rusqlite::ErrorCode;
use std::path::PathBuf;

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
        "the library {} is damaged ({cause}) and was left as it is. Restore a backup, or move the \
         file away to start afresh",
        path.display()
    )]
    Damaged { path: PathBuf, cause: String },
    #[error("cannot use the library {}: {cause}. Check the disk's free space and the file's permissions", path.display())]
    Storage { path: PathBuf, cause: String },
    #[error("cannot write the backup {}: {cause}. Choose a place with room that you can write to", path.display())]
    Backup { path: PathBuf, cause: String },
    #[error("{} already exists. Choose another name", .0.display())]
    Exists(PathBuf),
    #[error("there is no song {0}. `tunewatch songs` lists them")]
    NoSuchSong(SongId),
    #[error("song {0} was never merged with another, so there is nothing to split")]
    NotMerged(SongId),
    #[error("the title is empty. Give the song a name")]
    EmptyTitle,
}

impl LibraryError {
    pub(super) fn of_sqlite(path: PathBuf, error: &rusqlite::Error) -> Self {
        let cause = error.to_string();
        match error.sqlite_error_code() {
            // No code: a value of the wrong type. `Unknown`: a table or column is missing.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::Damaged { path, cause },
            Some(_) => Self::Storage { path, cause },
        }
    }
}
