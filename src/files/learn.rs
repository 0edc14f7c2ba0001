//! Learning a file as one song.

use super::{FilesError, each_frame};
use crate::analysis::frames::{Frame, frames_in};
use crate::analysis::recognition::{Coder, Probe};
use crate::channel::{Matches, Notes};
use crate::identity::{Frames, Match};
use crate::library::{FileFacts, Library, Profile, enter_file};
use crate::model::SongId;
use crate::source::file::AudioFile;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const LONGEST_SONG: u64 = frames_in(20.0 * 60.0);
/// A spot starts and ends where it comes within this of its loudest moment.
const SPOT_DEPTH_DB: f32 = 35.0;
/// Long enough for a match to be given up.
const SILENT_TAIL: u64 = frames_in(6.0);
/// A file is looked for in so many recordings, since the air may have kept it more than once.
const MOST_SEARCHES: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearnOptions {
    /// Take a file of over 20 minutes too.
    pub force: bool,
    /// The files are adverts or idents.
    pub spot: bool,
}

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
    frames: Frames,
    profile: Profile,
}

/// Analyses the files in parallel and learns them in order, so the ids are the same on any machine.
pub fn learn(
    library: &Library,
    paths: &[PathBuf],
    options: LearnOptions,
) -> Vec<Result<Learned, FilesError>> {
    let studies: Vec<_> = paths
        .par_iter()
        .with_max_len(1)
        .map(|path| study(path, options))
        .collect();
    let stored =
        |(study, path): (Result<_, _>, &PathBuf)| Ok(store(library, study?, path, options));
    let stored: Vec<Result<_, FilesError>> = studies.into_iter().zip(paths).map(stored).collect();
    // Only now, since a later file may have joined or parted the songs of earlier ones.
    let learned = |(id, known)| Learned {
        song: library.songs.resolve(id),
        title: library.songs.title(id),
        known,
    };
    stored.into_iter().map(|file| file.map(learned)).collect()
}

fn study(path: &Path, options: LearnOptions) -> Result<Study, FilesError> {
    let mut file = AudioFile::open(path)?;
    let (mut coder, mut notes, mut probes) = (Coder::default(), Notes::default(), Vec::new());
    let is_too_long = |frames| !options.force && frames > LONGEST_SONG;
    let mut levels = Vec::new();
    each_frame(&mut file, |frame| {
        levels.push(frame.level_db);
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
    let floor = levels.iter().copied().fold(f32::MIN, f32::max) - SPOT_DEPTH_DB;
    let sounds = |level: &f32| !options.spot || *level > floor;
    let first = levels.iter().position(sounds).unwrap_or(0);
    let last = levels.iter().rposition(sounds).unwrap_or(0);
    let frames = Frames::new(first as u64, last as u64 + 1);
    let profile = notes.profile(frames);
    if profile.sound.is_none() && probes.iter().all(Probe::is_blank) {
        return Err(FilesError::NothingToLearn(path.to_owned()));
    }
    // The last match ends as one on the air does, with a look at what else it could have been.
    let silence = Frame::default();
    if options.spot {
        probes.extend((0..SILENT_TAIL).filter_map(|_| coder.push(&silence)));
    }
    Ok(Study {
        title: file.title().to_owned(),
        probes,
        frames,
        profile,
    })
}

/// Every stretch of the library that the file matches. Each search leaves out the recording that
/// the last one followed first, so that the next is followed from its start.
fn matches_of(library: &Library, probes: &[Probe]) -> Vec<Match> {
    let (mut skipped, mut all) = (Vec::new(), Vec::<Match>::new());
    for _ in 0..MOST_SEARCHES {
        let (mut matches, mut first) = (Matches::default(), None);
        for probe in probes {
            matches.push(probe, library, |recording| skipped.contains(&recording));
            first = first.or(matches.lock().map(|lock| lock.recording));
        }
        matches.finish(library);
        for heard in matches.take_final(u64::MAX) {
            match all.iter_mut().find(|old| old.is_along(&heard)) {
                Some(old) if old.frames.length() < heard.frames.length() => *old = heard,
                Some(_) => {}
                None => all.push(heard),
            }
        }
        let Some(first) = first else { break };
        skipped.push(first);
    }
    all
}

fn store(library: &Library, study: Study, path: &Path, options: LearnOptions) -> (SongId, bool) {
    let _turn = library.take_turn();
    let codes: Vec<_> = study.probes.iter().filter_map(Probe::code).collect();
    // A drone has too little change to match itself.
    let is_drone = 2 * codes.iter().filter(|code| code.is_blank()).count() > codes.len();
    let sound = study.profile.sound.filter(|_| is_drone);
    let facts = FileFacts {
        path: path.to_owned(),
        title: study.title,
        is_spot: options.spot,
        frames: study.frames,
        matches: matches_of(library, &study.probes),
        twin: sound.and_then(|sound| library.sounds.song_with(&sound)),
        profile: study.profile,
        codes,
    };
    enter_file(library, facts)
}
