//! Albums that are one audio file and a cue sheet.
//!
//! A track has a path of its own, as if the sheet were a folder: `album.cue/03` is the third. So
//! whatever keeps a song's path can open that song again.

use super::folder::{files_with, has_audio_ending};
use super::{Cause, FileError};
use crate::source::labels::cue::{self, Part};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Where a track is.
pub(super) struct Track {
    pub file: PathBuf,
    pub start: f64,
    /// `None` for the last in its file.
    pub end: Option<f64>,
    pub title: String,
}

fn is_sheet(path: &Path) -> bool {
    (path.extension()).is_some_and(|ending| ending.eq_ignore_ascii_case("cue"))
}

/// The sheet and the number, if this is a track's path.
fn sheet_and_number(path: &Path) -> Option<(&Path, usize)> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let sheet = path.parent()?;
    (is_sheet(sheet) && sheet.is_file()).then_some((sheet, number))
}

/// Whether a file, the sheet of a track, or the file of a part is there.
pub fn exists(path: &Path) -> bool {
    let whole = super::file_and_part(path).map_or(path, |(file, _)| file);
    whole.exists() || sheet_and_number(path).is_some()
}

/// `None` if this is no track's path.
pub(super) fn track_at(path: &Path) -> Result<Option<Track>, Cause> {
    let Some((sheet, number)) = sheet_and_number(path) else {
        return Ok(None);
    };
    let parts = read(sheet)?;
    let places = parts
        .iter()
        .flat_map(|part| (0..part.tracks.len()).map(move |at| (part, at)));
    let place = number
        .checked_sub(1)
        .and_then(|index| places.clone().nth(index));
    let (part, at) = place.ok_or(Cause::NoSuchTrack(places.count()))?;
    let album = sheet.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Some(Track {
        file: audio_of(part, sheet, parts.len())?,
        start: part.tracks[at].start,
        end: part.tracks.get(at + 1).map(|next| next.start),
        title: (part.tracks[at].name())
            .unwrap_or_else(|| crate::text::clean(&format!("{album} {number:02}"))),
    }))
}

fn read(sheet: &Path) -> Result<Vec<Part>, Cause> {
    cue::read(sheet).map_err(Cause::Sheet)
}

/// An album's one file is often renamed along with its sheet, and not inside it.
fn audio_of(part: &Part, sheet: &Path, parts: usize) -> Result<PathBuf, Cause> {
    let namesake = || {
        let file = sheet.file_name()?.to_str()?.to_owned();
        Part {
            file,
            ..Part::default()
        }
        .find_beside(sheet)
        .filter(|_| parts == 1)
    };
    let found = part.find_beside(sheet).or_else(namesake);
    found.ok_or(Cause::NoAlbumAudio(part.line))
}

/// As [`audio_files`](super::audio_files), but an album with a cue sheet gives its tracks.
pub fn songs(path: &Path) -> Vec<Result<PathBuf, FileError>> {
    let mut found = files_with(path, |path| has_audio_ending(path) || is_sheet(path));
    if path.is_file() && !is_sheet(path) {
        let mut beside = ["cue", "CUE"].into_iter().flat_map(|ending| {
            [
                path.with_extension(ending),
                path.with_added_extension(ending),
            ]
        });
        found.extend(beside.find(|sheet| sheet.is_file()).map(Ok));
    }
    let (sheets, files): (Vec<_>, Vec<_>) =
        (found.into_iter()).partition(|file| file.as_deref().is_ok_and(is_sheet));
    let (mut songs, mut in_sheets) = (Vec::new(), HashSet::new());
    let same_file = |file: &Path| file.canonicalize().unwrap_or_else(|_| file.to_owned());
    for sheet in sheets.into_iter().flatten() {
        let parts = read(&sheet).unwrap_or_else(|cause| {
            songs.push(Err(cause.at(&sheet)));
            Vec::new()
        });
        let mut before = 0;
        for part in &parts {
            let numbers = before + 1..=before + part.tracks.len();
            before += part.tracks.len();
            match audio_of(part, &sheet, parts.len()) {
                Err(cause) => songs.push(Err(cause.at(&sheet))),
                // A file that is one track has tags of its own, unless the sheet was asked for.
                Ok(_) if part.tracks.len() == 1 && sheet != path => {}
                Ok(file)
                    if path.is_file() && sheet != path && same_file(&file) != same_file(path) => {}
                // An album may come with two sheets.
                Ok(file) if !in_sheets.insert(same_file(&file)) => {}
                Ok(_) => songs.extend(numbers.map(|number| Ok(sheet.join(format!("{number:02}"))))),
            }
        }
    }
    let is_album = |file: &Path| !in_sheets.is_empty() && in_sheets.contains(&same_file(file));
    let singles = files
        .into_iter()
        .filter(|file| !file.as_deref().is_ok_and(is_album));
    singles.chain(songs).collect()
}
