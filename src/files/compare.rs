//! Which song a file is, and which songs it sounds like.

use super::FilesError;
use crate::analysis::frames::{FRAME_SECONDS, Framer, frames_in};
use crate::analysis::likeness::{Listener, Moments, Sound};
use crate::analysis::recognition::Excerpt;
use crate::library::index::{self, Match};
use crate::library::queries;
use crate::library::{Library, LibraryError, copies_of};
use crate::model::{Kind, Neighbour, SongId, SongRow};
use crate::source::file::AudioFile;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::Path;

/// A library may hold a recording a few times over: whole, edited, and as a clip.
const MOST_COPIES: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identified {
    pub song: Option<SongId>,
    pub title: Option<String>,
    pub score: Option<f32>,
    /// Where in the song the excerpt starts, in seconds.
    pub offset: Option<f64>,
    /// The file went on after the minute that was read.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    File(OsString),
    Song(SongId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Similar {
    pub matches: Vec<Neighbour>,
}

/// Names the song in the first minute of a file.
pub fn identify(library: &Library, path: &Path) -> Result<Identified, FilesError> {
    let (mut file, mut excerpt) = (AudioFile::open(path)?, Excerpt::default());
    while !excerpt.is_full()
        && let Some(audio) = file.next_mono()?
    {
        excerpt.push(audio.samples, audio.sample_rate);
    }
    let (song, found) = find(library, &excerpt, &[]).unzip();
    Ok(Identified {
        song,
        title: song.and_then(|song| library.songs.title(song)),
        score: found.as_ref().map(|found| found.score),
        offset: found.map(|found| (found.offset_seconds * 100.0).round() / 100.0),
        truncated: matches!(file.next_mono(), Ok(Some(_))),
    })
}

/// The best match among the listed songs, `but` some.
fn find(library: &Library, excerpt: &Excerpt, but: &[SongId]) -> Option<(SongId, Match)> {
    let found = index::identify(excerpt, &library.bus, |recording| {
        (queries::songs_in(library, recording).iter()).all(|song| but.contains(song))
    })?;
    // A recording may hold several spots, so the excerpt's first seconds say which.
    let inside = frames_in(found.offset_seconds + 1.5);
    let (song, frame) = queries::song_at(library, found.recording, inside)?;
    let offset_seconds = found.offset_seconds + (frame - inside as i64) as f64 * FRAME_SECONDS;
    Some((
        song,
        Match {
            offset_seconds,
            ..found
        },
    ))
    .filter(|_| !but.contains(&song))
}

/// The songs that sound most like a file or song, never the same recording.
pub fn similar(library: &Library, subject: &Subject, limit: usize) -> Result<Similar, FilesError> {
    let (sound, same) = match subject {
        Subject::Song(id) => {
            let SongRow {
                song, kind, path, ..
            } = library
                .songs
                .get(*id)
                .ok_or(LibraryError::NoSuchSong(*id))?;
            if kind == Kind::Spot {
                return Err(FilesError::Spot(*id));
            }
            let sound = library.sounds.of(song).ok_or(FilesError::NoSound(*id))?;
            // A library of format 1 kept no matches, but the song's file may still show its copies.
            let found = path.and_then(|path| sound_and_copies(library, &path).ok());
            let mut same = found.map(|(_, same)| same).unwrap_or_default();
            same.push(song);
            (sound, same)
        }
        Subject::File(path) => sound_and_copies(library, Path::new(path))?,
    };
    let copies = same.into_iter().flat_map(|song| copies_of(library, song));
    Ok(Similar {
        matches: library
            .sounds
            .nearest(&sound, limit, &Vec::from_iter(copies)),
    })
}

/// A file's sound, and the songs that hold its first minute.
fn sound_and_copies(library: &Library, path: &Path) -> Result<(Sound, Vec<SongId>), FilesError> {
    let mut excerpt = Excerpt::default();
    let sound = listen(path, |samples, rate| excerpt.push(samples, rate))?;
    let mut same = Vec::from_iter(library.sounds.song_with(&sound));
    while same.len() < MOST_COPIES
        && let Some((song, _)) = find(library, &excerpt, &same)
    {
        same.push(song);
    }
    Ok((sound, same))
}

/// What a whole file sounds like. [`Library::likeness`] compares two.
pub fn sound_of(path: &Path) -> Result<Sound, FilesError> {
    listen(path, |_, _| ())
}

fn listen(path: &Path, mut also: impl FnMut(&[f32], u32)) -> Result<Sound, FilesError> {
    let mut file = AudioFile::open(path)?;
    let (mut framer, mut listener, mut sum) =
        (Framer::default(), Listener::default(), Moments::default());
    while let Some(audio) = file.next_mono()? {
        also(audio.samples, audio.sample_rate);
        framer.push(audio.samples, audio.sample_rate, |frame| {
            listener
                .push(frame)
                .iter()
                .for_each(|moments| sum += moments);
        });
    }
    sum.sound()
        .ok_or_else(|| FilesError::NothingToCompare(path.to_owned()))
}
