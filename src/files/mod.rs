//! Work on the library that needs no channel: files through the same analysis, and questions.
//!
//! Each job is a [`Request`], so that it runs the same in the process that holds the library and
//! on behalf of one that does not.

mod analyze;
mod compare;
mod learn;
mod read;
mod scan;

pub use analyze::VoteRow;
pub use compare::{Identified, Similar, Subject, identify, similar, sound_of};
pub use learn::{Learned, learn};
pub use read::each_frame;
pub use scan::{SegmentRow, scan};

use crate::library::{Library, LibraryError};
use crate::model::{ClusterRow, HistoryFilter, PlayRow, SongFilter, SongId, SongRow, Voter};
use crate::source::file::FileError;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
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
    #[error("song {0} is a spot, and only music is compared")]
    Spot(SongId),
}

/// A path as one printable line.
pub fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "?")
}

/// Paths are absolute, and `OsString`s because not every path is text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Learn {
        paths: Vec<OsString>,
        force: bool,
    },
    Scan {
        paths: Vec<OsString>,
        learn: bool,
        voter: Option<Voter>,
    },
    Identify(Vec<OsString>),
    Similar {
        subjects: Vec<Subject>,
        limit: usize,
    },
    Votes {
        path: OsString,
        voter: Option<Voter>,
    },
    Song(SongId),
    Songs(SongFilter),
    Rename(SongId, String),
    Split(SongId),
    Forget(SongId),
    Clusters,
    History(HistoryFilter),
}

/// One result for each file, in order: a bad file does not stop the rest.
pub type Each<T> = Vec<Result<T, String>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Learned(Each<Learned>),
    Scanned(Each<Vec<SegmentRow>>),
    Identified(Each<Identified>),
    Similar(Each<Similar>),
    Votes(Vec<VoteRow>),
    Songs(Vec<SongRow>),
    Clusters(Vec<ClusterRow>),
    History(Vec<PlayRow>),
}

/// Does the job, on all cores. What it changed is on disk when it returns.
pub fn answer(
    library: &Library,
    default_voter: Voter,
    request: Request,
) -> Result<Answer, FilesError> {
    let paths = |paths: Vec<OsString>| paths.into_iter().map(PathBuf::from).collect::<Vec<_>>();
    let row = |id| library.song(id).ok_or(LibraryError::NoSuchSong(id));
    let saved = |answer| library.flush().map(|()| answer);
    Ok(match request {
        Request::Learn {
            paths: files,
            force,
        } => saved(Answer::Learned(each(learn(library, &paths(files), force))))?,
        Request::Scan {
            paths: files,
            learn,
            voter,
        } => {
            let rows = scan(
                library,
                &paths(files),
                voter.unwrap_or(default_voter),
                learn,
            );
            saved(Answer::Scanned(each(rows)))?
        }
        Request::Identify(files) => Answer::Identified(each(
            paths(files)
                .par_iter()
                .map(|path| identify(library, path))
                .collect(),
        )),
        Request::Similar { subjects, limit } => Answer::Similar(each(
            subjects
                .par_iter()
                .map(|subject| similar(library, subject, limit))
                .collect(),
        )),
        Request::Votes { path, voter } => Answer::Votes(analyze::votes(
            library,
            Path::new(&path),
            voter.unwrap_or(default_voter),
        )?),
        Request::Song(id) => Answer::Songs(vec![row(id)?]),
        Request::Songs(filter) => Answer::Songs(library.songs(&filter).rows),
        Request::Rename(id, title) => {
            library.rename(id, &title)?;
            saved(Answer::Songs(vec![row(id)?]))?
        }
        Request::Split(id) => {
            let songs = library.split(id)?;
            saved(Answer::Songs(
                songs.into_iter().map(row).collect::<Result<_, _>>()?,
            ))?
        }
        Request::Forget(id) => {
            let forgotten = row(id)?;
            library.forget(id)?;
            saved(Answer::Songs(vec![forgotten]))?
        }
        Request::Clusters => Answer::Clusters(library.clusters(None)?),
        Request::History(filter) => Answer::History(library.plays(&filter)?),
    })
}

fn each<T>(results: Vec<Result<T, FilesError>>) -> Each<T> {
    results
        .into_iter()
        .map(|result| result.map_err(|error| error.to_string()))
        .collect()
}
