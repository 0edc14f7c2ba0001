//! The user's likes: giving them to files and songs, and what follows from them.
//!
//! A rating belongs to a song in the library, so a file is learned before it is rated. The taste
//! itself is in [`crate::library::space`].

mod playlist;

pub use playlist::{Folder, m3u};

use crate::files::{self, FilesError, LearnOptions, Subject};
use crate::library::queries;
use crate::library::{Library, LibraryError};
use crate::model::{HistoryFilter, Kind, Rating, SongId};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Several hours of a station, so one odd show does not decide its fit.
const SONGS_OF_A_CHANNEL: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rated {
    pub song: SongId,
    pub title: Option<String>,
    pub rating: Option<Rating>,
}

/// How well a channel's latest songs fit the user's taste.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelFit {
    pub name: String,
    /// From 0 to 1. `None` until it has played a song, and until something is liked.
    pub fit: Option<f32>,
    /// The plays that the fit is the mean of.
    pub songs: usize,
    /// Those of them that were of a liked song.
    pub liked: usize,
}

/// One result for each subject. `None` takes a rating back.
pub fn rate(
    library: &Library,
    subjects: &[Subject],
    rating: Option<Rating>,
) -> Vec<Result<Rated, FilesError>> {
    let paths: Vec<PathBuf> = (subjects.iter())
        .filter_map(|subject| match subject {
            Subject::File(path) => Some(path.into()),
            Subject::Song(_) => None,
        })
        .collect();
    let mut learned = files::learn(library, &paths, LearnOptions::default()).into_iter();
    let rated = subjects.iter().filter_map(|subject| match subject {
        Subject::File(_) => Some(learned.next()?.map(|learned| learned.song)),
        Subject::Song(song) => Some(Ok(*song)),
    });
    let row = |song: Result<SongId, FilesError>| {
        let song = song?;
        let row = library
            .songs
            .get(song)
            .ok_or(LibraryError::NoSuchSong(song))?;
        Ok(Rated {
            song: row.song,
            title: row.title,
            rating,
        })
    };
    let rated: Vec<_> = rated.map(row).collect();
    library
        .songs
        .rate_all(rated.iter().flatten().map(|rated| rated.song), rating);
    rated
}

/// Best first.
pub fn channel_fits(
    library: &Library,
    names: impl IntoIterator<Item = String>,
) -> Result<Vec<ChannelFit>, LibraryError> {
    let mut fits = Vec::new();
    for name in names {
        fits.push(channel_fit(library, name)?);
    }
    fits.sort_by(|a, b| b.fit.unwrap_or(-1.0).total_cmp(&a.fit.unwrap_or(-1.0)));
    Ok(fits)
}

fn channel_fit(library: &Library, name: String) -> Result<ChannelFit, LibraryError> {
    let plays = queries::plays(
        library,
        &HistoryFilter {
            channels: vec![name.clone()],
            kind: Some(Kind::Music),
            newest_first: true,
            limit: Some(SONGS_OF_A_CHANNEL),
            ..HistoryFilter::default()
        },
    )?;
    let (mut sum, mut songs, mut liked) = (0.0, 0, 0);
    for song in plays
        .iter()
        .filter_map(|play| library.songs.get(play.song?))
    {
        let fit = match song.rating {
            Some(Rating::Liked) => Some(1.0),
            Some(Rating::Disliked) => Some(0.0),
            None => (library.sounds.of(song.song)).and_then(|sound| library.sounds.fit(&sound)),
        };
        if let Some(fit) = fit {
            (sum, songs) = (sum + fit, songs + 1);
            liked += usize::from(song.rating == Some(Rating::Liked));
        }
    }
    Ok(ChannelFit {
        name,
        fit: (songs > 0).then(|| sum / songs as f32),
        songs,
        liked,
    })
}
