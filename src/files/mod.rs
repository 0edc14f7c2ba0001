//! Work on the library that needs no channel: files go through the same analysis as stations do.

mod analyze;
mod compare;
pub mod labelling;
mod learn;
mod read;
mod scan;
mod scanner;

pub use analyze::{SoundRow, VoteRow, segment_sounds, votes, whole_sound};
pub use compare::{Identified, Similar, Subject, identify, similar, sound_of};
pub use learn::{LearnOptions, Learned, learn};
pub use read::each_frame;
pub use scan::{Airtime, SegmentRow, scan, scan_as_aired};

use crate::library::LibraryError;
use crate::model::SongId;
use crate::source::file::FileError;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum FilesError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error(
        "{} lasts over 20 minutes, which is hardly one song. `tunewatch scan` cuts a recording into \
         songs; --force learns it as one",
        shown(.0)
    )]
    TooLong(PathBuf),
    #[error("{} is silent or too short to learn anything from", shown(.0))]
    NothingToLearn(PathBuf),
    #[error("{} has under 6 s of music, too little to compare", shown(.0))]
    NothingToCompare(PathBuf),
    #[error("the sound of song {0} is not known. A new song's is, two minutes after it ends")]
    NoSound(SongId),
    #[error("{} was left out, since the file before it could not be read, and so its time is not known", shown(.0))]
    NoTime(PathBuf),
    #[error("song {0} is a spot, and only music is compared")]
    Spot(SongId),
}

/// A path as one printable line.
pub fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "?")
}

/// One result for each file, in order: a bad file does not stop the rest.
pub type Each<T> = Vec<Result<T, String>>;
