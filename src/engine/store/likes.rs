//! Requests about the user's likes.

use super::Store;
use super::files::each;
use crate::config::Stations;
use crate::files::{Each, FilesError, Subject, shown};
use crate::library::space::Likes;
use crate::library::{Library, LibraryError};
use crate::likes::{self, ChannelFit, Rated};
use crate::model::{Rating, SongId};
use crate::protocol::request;
use crate::source::file::songs;
use anyhow::{Result, anyhow};
use std::path::Path;

/// A folder is liked in groups, so that the taste grows while the rest is read.
const FILES_AT_ONCE: usize = 24;

pub fn rate(library: &Library, request: request::RateAll) -> Result<Each<Rated>> {
    let rated = likes::rate(library, &request.subjects, request.rating);
    library.flush()?;
    Ok(each(rated))
}

pub fn like_folder(library: &Library, folder: &Path) -> Result<String> {
    let (mut liked, mut failures) = (0, Vec::new());
    let mut subjects = Vec::new();
    for file in songs(folder) {
        match file {
            Ok(path) => subjects.push(Subject::File(path.into())),
            Err(error) => failures.push(error.to_string()),
        }
    }
    for group in subjects.chunks(FILES_AT_ONCE) {
        for rated in likes::rate(library, group, Some(Rating::Liked)) {
            match rated {
                Ok(_) => liked += 1,
                Err(error) => failures.push(error.to_string()),
            }
        }
        library.flush()?;
    }
    let plural = if liked == 1 { "" } else { "s" };
    let note = format!("Liked {liked} song{plural} in {}.", shown(folder));
    match (liked, failures.first()) {
        (0, Some(why)) => Err(anyhow!("{why}")),
        (_, Some(why)) => Ok(format!(
            "{note} Left out {}; the first: {why}",
            failures.len()
        )),
        (_, None) => Ok(note),
    }
}

/// The user's taste, or that of someone who likes just these songs.
pub fn taste(library: &Library, songs: Option<Vec<SongId>>) -> Result<Likes> {
    let Some(songs) = songs else {
        return Ok(library.sounds.likes());
    };
    let mut sounds = Vec::new();
    for song in songs {
        library
            .songs
            .living(song)
            .ok_or(LibraryError::NoSuchSong(song))?;
        sounds.push(library.sounds.of(song).ok_or(FilesError::NoSound(song))?);
    }
    Ok(Likes::only(sounds))
}

pub fn channel_fits(store: &Store) -> Result<Vec<ChannelFit>> {
    let names = Stations::load(&store.home)?
        .into_iter()
        .map(|entry| entry.name);
    Ok(likes::channel_fits(&store.library, names)?)
}
