//! Saves a liked song from the air, once, if the settings ask for that.

use crate::engine::channels::Airing;
use crate::library::Library;
use crate::likes::Folder;
use crate::model::{Rating, Ticks};
use crate::rewind::{self, Tags};
use anyhow::Result;
use std::path::Path;

/// Less of a song than this, as when a station fades it early, waits for a better airing.
const WHOLE_SHARE: f64 = 0.9;
/// A song that began this soon after the channel did was joined in the middle.
const JOINED: Ticks = Ticks::of_seconds(1.0);

/// Takes an airing that has ended. It blocks.
pub(super) fn save(airing: &Airing, library: &Library, save_folder: &Path) -> Result<()> {
    let song = airing.segment.song.and_then(|song| library.songs.get(song));
    let Some(song) = song.filter(|song| song.rating == Some(Rating::Liked)) else {
        return Ok(());
    };
    let (held, start) = (airing.held(), airing.segment.start);
    let has_start = start > JOINED && held.start <= start;
    let folder = Folder::inside(save_folder);
    if !has_start
        || airing.held_seconds() < WHOLE_SHARE * song.seconds
        || folder.file_of(&song).is_some()
    {
        return Ok(());
    }
    let tags = Tags {
        title: Some(Folder::title_of(&song)),
        channel: airing.channel.clone(),
        aired: airing.segment.started,
    };
    // One within which the format changed would be several files.
    if let Ok([whole]) = <[_; 1]>::try_from(airing.feed.buffer.export(held)) {
        rewind::save(&folder.path, whole.bytes, whole.ending, &tags)?;
    }
    Ok(())
}
