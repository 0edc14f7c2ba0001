//! Requests about audio files. Each works on all cores, and a bad file does not stop the rest.

use super::Store;
use crate::files::{
    self, Each, FilesError, Identified, Learned, SegmentRow, Similar, SoundRow, VoteRow,
};
use crate::library::scanned;
use crate::library::{Library, LibraryError};
use crate::protocol::request;
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn learn(library: &Library, request: request::Learn) -> Result<Each<Learned>> {
    let learned = files::learn(library, &paths(request.paths), request.options);
    library.flush()?;
    Ok(each(learned))
}

pub fn scan(store: &Store, request: request::Scan) -> Result<Each<Vec<SegmentRow>>> {
    let voter = request.voter.unwrap_or(store.voter);
    let rows = files::scan(&store.library, &paths(request.paths), voter, request.learn);
    if request.learn {
        store.library.flush()?;
    }
    Ok(each(rows))
}

pub fn scan_as_aired(
    store: &Store,
    request: request::ScanAsAired,
) -> Result<Each<Vec<SegmentRow>>> {
    let (voter, paths) = (request.voter.unwrap_or(store.voter), paths(request.paths));
    if let Some(format) = &request.title_format {
        let channel = store.library.history.channel(&request.airtime.channel);
        crate::library::set_title_format(&store.library, channel, Some(format));
    }
    let rows = files::scan_as_aired(&store.library, &paths, voter, &request.airtime)?;
    store.library.flush()?;
    Ok(each(rows))
}

pub fn identify(library: &Library, request: request::Identify) -> Each<Identified> {
    let identify = |path| files::identify(library, Path::new(path));
    each(request.0.par_iter().map(identify).collect())
}

pub fn similar(library: &Library, request: request::Similar) -> Each<Similar> {
    let similar = |subject| files::similar(library, subject, request.limit);
    each(request.subjects.par_iter().map(similar).collect())
}

pub fn votes(store: &Store, request: request::Votes) -> Result<Vec<VoteRow>> {
    let voter = request.voter.unwrap_or(store.voter);
    Ok(files::votes(
        &store.library,
        Path::new(&request.path),
        voter,
    )?)
}

pub fn sounds(library: &Library, request: request::Sounds) -> Each<SoundRow> {
    let sound = |subject| files::whole_sound(library, subject);
    each(request.0.par_iter().map(sound).collect())
}

pub fn segment_sounds(library: &Library, request: request::SegmentSounds) -> Result<Vec<SoundRow>> {
    Ok(files::segment_sounds(library, Path::new(&request.0))?)
}

pub fn song_file(
    library: &Library,
    request::SongFile(song): request::SongFile,
) -> Result<OsString> {
    library
        .songs
        .get(song)
        .ok_or(LibraryError::NoSuchSong(song))?;
    let path = scanned::file_of(library, song).with_context(|| {
        format!(
            "no file is known to hold song {song}; learn or scan one that does, or use --what sound"
        )
    })?;
    Ok(path.into())
}

fn paths(paths: Vec<OsString>) -> Vec<PathBuf> {
    paths.into_iter().map(PathBuf::from).collect()
}

pub fn each<T>(results: Vec<Result<T, FilesError>>) -> Each<T> {
    results
        .into_iter()
        .map(|result| result.map_err(|error| error.to_string()))
        .collect()
}
