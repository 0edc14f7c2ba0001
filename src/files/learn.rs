//! Learning a file as one song.

use super::{FilesError, each_frame};
use crate::analysis::frames::frames_in;
use crate::analysis::recognition::{Coder, Probe};
use crate::channel::{Matches, Notes};
use crate::library::{Acoustics, Edges, Library, Origin, Take, TapeId, TitleSource};
use crate::model::{Kind, SongId};
use crate::source::file::AudioFile;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const LONGEST_SONG: u64 = frames_in(20.0 * 60.0);
/// How much of a recording must match, and how well, for a file to be that song: an edit or a remix is another.
const SAME_SHARE: f64 = 0.8;
const SAME_SCORE: f32 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub song: SongId,
    pub title: Option<String>,
    /// The library had this recording already.
    pub known: bool,
}

/// A file's features, which need no library.
struct Study {
    title: String,
    probes: Vec<Probe>,
    acoustics: Acoustics,
}

/// Analyses the files in parallel and learns them in order, so the ids are the same on any machine.
pub fn learn(
    library: &Library,
    paths: &[PathBuf],
    force: bool,
) -> Vec<Result<Learned, FilesError>> {
    let studies: Vec<_> = paths
        .par_iter()
        .with_max_len(1)
        .map(|path| study(path, force))
        .collect();
    studies
        .into_iter()
        .zip(paths)
        .map(|(study, path)| Ok(store(library, study?, path)))
        .collect()
}

fn study(path: &Path, force: bool) -> Result<Study, FilesError> {
    let mut file = AudioFile::open(path)?;
    let (mut coder, mut notes, mut probes) = (Coder::default(), Notes::default(), Vec::new());
    let is_too_long = |frames| !force && frames > LONGEST_SONG;
    each_frame(&mut file, |frame| {
        probes.extend(coder.push(frame));
        notes.push(frame, std::iter::empty());
        if is_too_long(notes.frames()) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    let frames = notes.frames();
    if is_too_long(frames) {
        return Err(FilesError::TooLong(path.to_owned()));
    }
    let take = Take {
        frames,
        firm: Edges {
            start: true,
            end: true,
        },
        origin: Origin {
            tape: TapeId::fresh(),
            frame: 0,
        },
    };
    let acoustics = notes.acoustics(
        &(0..frames),
        take,
        probes.iter().filter_map(Probe::code).collect(),
    );
    if acoustics.sound.is_none() && acoustics.codes.iter().all(|code| code.is_blank()) {
        return Err(FilesError::NothingToLearn(path.to_owned()));
    }
    Ok(Study {
        title: file.title().to_owned(),
        probes,
        acoustics,
    })
}

fn store(
    library: &Library,
    Study {
        title,
        probes,
        acoustics,
    }: Study,
    path: &Path,
) -> Learned {
    let frames = acoustics.take.frames;
    let mut matches = Matches::default();
    probes
        .iter()
        .for_each(|probe| matches.push(probe, library, |_| false));
    matches.finish(library);

    let _turn = library.take_turn();
    let mut same = matches.claims(&(0..frames), library);
    same.retain(|claim| {
        let (holds_it, lies_in_it) = (
            claim.covers(SAME_SHARE, claim.length),
            claim.covers(SAME_SHARE, frames),
        );
        let is_same = match &claim.best {
            Some((stored, _)) if stored.known.from_file => holds_it && lies_in_it,
            // What came from the air may be only a part.
            Some(_) => holds_it,
            None => false,
        };
        is_same && claim.score >= SAME_SCORE && claim.kind == Kind::Music
    });
    // A drone has too little change to match itself.
    let is_drone = 2 * acoustics
        .codes
        .iter()
        .filter(|code| code.is_blank())
        .count()
        > acoustics.codes.len();
    let twin = || library.with_sound(acoustics.sound.as_ref().filter(|_| is_drone)?);
    let known = same.first().map(|claim| claim.song).or_else(twin);
    let old_path = known.and_then(|song| library.song(song)?.path);
    let song = match known {
        Some(song) if old_path.is_some() => song,
        // Beside what the air gave, not over it, so that `split` can part them.
        _ => library.add(Kind::Music),
    };
    if old_path.as_ref().is_none_or(|old| !old.exists()) {
        library.set_path(song, path.to_owned());
    }
    if old_path.is_none() {
        library.record(song, acoustics);
    }
    same.iter()
        .for_each(|claim| library.merge(song, claim.song));
    library.offer_title(song, &title, TitleSource::File);
    library.heard(song, Timestamp::now());
    Learned {
        song: library.resolve(song),
        title: library.title(song),
        known: known.is_some(),
    }
}
