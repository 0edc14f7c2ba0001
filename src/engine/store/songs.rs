//! The user's corrections to songs.

use super::Store;
use crate::engine::channels::song_title;
use crate::library::{Library, LibraryError};
use crate::model::{Kind, SongId, SongRow};
use crate::protocol::Edited;
use anyhow::Result;

pub fn rename(library: &Library, song: SongId, title: &str) -> Result<Edited> {
    library.correct().rename(song, title)?;
    let note = format!("Renamed to {}.", song_title(library, song));
    saved(library, rows(library, &[song])?, note)
}

pub fn merge(library: &Library, [a, b]: [SongId; 2]) -> Result<Edited> {
    let songs = library.correct().merge(a, b)?;
    let note = format!("Merged: both are now {}.", song_title(library, a));
    saved(library, rows(library, &songs)?, note)
}

pub fn mark(library: &Library, song: SongId, kind: Kind) -> Result<Edited> {
    let songs = library.correct().mark(song, kind)?;
    let kind = if kind == Kind::Spot {
        "a spot"
    } else {
        "music"
    };
    let note = format!("{} is now {kind}.", song_title(library, song));
    saved(library, rows(library, &songs)?, note)
}

pub fn undo(library: &Library) -> Result<Edited> {
    let (said, songs) = library.correct().undo()?;
    saved(library, rows(library, &songs)?, format!("Undid: {said}."))
}

pub fn split(library: &Library, song: SongId, part: Option<SongId>) -> Result<Edited> {
    parted(library, library.correct().split(song, part)?)
}

pub fn cut(library: &Library, song: SongId, seconds: f64) -> Result<Edited> {
    parted(library, library.correct().cut(song, seconds)?)
}

fn parted(library: &Library, songs: Vec<SongId>) -> Result<Edited> {
    let ids: Vec<_> = songs.iter().map(SongId::to_string).collect();
    let note = format!("Split: now songs {}.", ids.join(", "));
    saved(library, rows(library, &songs)?, note)
}

pub fn forget(store: &Store, song: SongId) -> Result<Edited> {
    let library = &store.library;
    let (songs, ids) = (rows(library, &[song])?, store.audio.ids_of(song));
    let title = song_title(library, song);
    library.correct().forget(song)?;
    let note = format!("Forgot {title}. Its plays stay in the history.");
    let edited = saved(library, songs, note)?;
    for id in ids {
        store.audio.forget(id);
    }
    Ok(edited)
}

fn rows(library: &Library, songs: &[SongId]) -> Result<Vec<SongRow>, LibraryError> {
    let row = |&id: &SongId| library.songs.get(id).ok_or(LibraryError::NoSuchSong(id));
    songs.iter().map(row).collect()
}

fn saved(library: &Library, songs: Vec<SongRow>, note: String) -> Result<Edited> {
    library.flush()?;
    Ok(Edited { songs, note })
}
