//! Liking and disliking what is on.

use crate::engine::channels::Subject;
use crate::library::Library;
use crate::model::{Kind, Rating, SongId};
use crate::protocol::Refusal;
use anyhow::{Result, bail};

/// A rating that the library has taken, and has yet to save.
pub(in crate::engine) struct Rated {
    pub song: SongId,
    pub rating: Option<Rating>,
    pub note: String,
}

pub(super) fn rate(library: &Library, subject: &Subject, rating: Option<Rating>) -> Result<Rated> {
    let title = subject.title(library);
    let song = match (subject.song(), subject) {
        (Some(song), _) => song,
        (None, Subject::Airing(airing)) if airing.segment.kind != Kind::Music => {
            bail!("that is {title}, not a song")
        }
        (None, _) => bail!(Refusal::NotYet(
            "too little of this song has been heard; try again in a few seconds".into()
        )),
    };
    library.songs.rate(song, rating)?;
    let note = match rating {
        Some(Rating::Liked) => format!("Liked {title}."),
        Some(Rating::Disliked) => format!("Disliked {title}."),
        None => format!("Took back the rating of {title}."),
    };
    Ok(Rated { song, rating, note })
}
