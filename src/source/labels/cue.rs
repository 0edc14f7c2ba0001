//! Cue sheets: the tracks inside one long file, or inside several.
//!
//! A track starts at its `INDEX 01`, in whichever `FILE` was named last by then. So the gap that
//! `INDEX 00` marks stays with the track before, as it does on a CD. Commands that say nothing of
//! times or names are passed over.

use super::{Cause, numbered_lines, read_text};
use crate::text;
use std::path::{Path, PathBuf};

const FRAMES_PER_SECOND: u32 = 75;

/// One audio file of a sheet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// As the sheet has it: perhaps with another machine's folders, or empty.
    pub file: String,
    pub line: usize,
    /// In order of their starts, and never empty.
    pub tracks: Vec<Track>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track {
    /// Seconds into its file.
    pub start: f64,
    /// The track's own, else the album's.
    pub performer: Option<String>,
    pub title: Option<String>,
}

impl Track {
    /// "Artist - Title". A performer alone names no song.
    pub fn name(&self) -> Option<String> {
        text::song_title(self.performer.as_deref(), Some(self.title.as_deref()?))
    }
}

impl Part {
    /// The audio file, which has often been moved, or compressed under another ending, since the
    /// sheet was written.
    pub fn find_beside(&self, sheet: &Path) -> Option<PathBuf> {
        let named = sheet.parent()?.join(self.file.replace('\\', "/"));
        if named.is_file() && named != sheet {
            return Some(named);
        }
        let stem = |path: &Path| Some(path.file_stem()?.to_string_lossy().to_lowercase());
        let wanted = stem(&named)?;
        let siblings = sheet.with_file_name(".").read_dir().ok()?.flatten();
        siblings
            .map(|entry| sheet.with_file_name(entry.file_name()))
            .filter(|path| crate::source::file::has_audio_ending(path))
            .filter(|path| stem(path).as_ref() == Some(&wanted))
            .min()
    }
}

pub fn read(path: &Path) -> Result<Vec<Part>, Cause> {
    parse(&read_text(path)?)
}

pub(super) fn is_sheet(text: &str) -> bool {
    numbered_lines(text).any(|(_, line)| word_and_rest(line).0.eq_ignore_ascii_case("TRACK"))
}

/// A track whose lines are still being read.
#[derive(Default)]
struct Draft {
    line: usize,
    is_data: bool,
    /// The part that it starts in, and the seconds into that.
    start: Option<(usize, f64)>,
    performer: Option<String>,
    title: Option<String>,
}

pub fn parse(text: &str) -> Result<Vec<Part>, Cause> {
    // A sheet inside a file's tags, or one for a recording, may name no file.
    let mut parts = vec![Part::default()];
    let mut drafts: Vec<Draft> = Vec::new();
    let mut album_performer = None;
    for (number, line) in numbered_lines(text) {
        let (command, rest) = word_and_rest(line);
        match (command.to_ascii_uppercase().as_str(), drafts.last_mut()) {
            ("FILE", _) => parts.push(Part {
                file: file_name(rest).to_owned(),
                line: number,
                tracks: Vec::new(),
            }),
            ("TRACK", _) => {
                let kind = word_and_rest(rest).1.to_ascii_uppercase();
                drafts.push(Draft {
                    line: number,
                    is_data: kind.starts_with("MODE") || kind.starts_with("CDI"),
                    ..Draft::default()
                });
            }
            ("PERFORMER", None) => album_performer = value(rest),
            ("PERFORMER", Some(draft)) => draft.performer = value(rest),
            ("TITLE", Some(draft)) => draft.title = value(rest),
            ("INDEX", Some(draft)) => {
                let (index, time) = word_and_rest(rest);
                let (Ok(index), Some(seconds)) = (index.parse::<u32>(), seconds(time)) else {
                    let why = "write a start as INDEX 01 minutes:seconds:frames, like 03:25:00";
                    return Err(Cause::Line(number, why.to_owned()));
                };
                if index == 1 || draft.start.is_none() {
                    (draft.line, draft.start) = (number, Some((parts.len() - 1, seconds)));
                }
            }
            _ => {}
        }
    }
    for draft in drafts.into_iter().filter(|draft| !draft.is_data) {
        let fault = |why: &str| Cause::Line(draft.line, why.to_owned());
        let (part, start) = draft
            .start
            .ok_or_else(|| fault("this track has no INDEX 01 to say where it starts"))?;
        let tracks = &mut parts[part].tracks;
        if tracks.last().is_some_and(|last| start < last.start) {
            return Err(fault("this track starts before the one above it"));
        }
        tracks.push(Track {
            start,
            performer: draft.performer.or_else(|| album_performer.clone()),
            title: draft.title,
        });
    }
    parts.retain(|part| !part.tracks.is_empty());
    if parts.is_empty() {
        return Err(Cause::NoTracks);
    }
    Ok(parts)
}

fn word_and_rest(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word, rest.trim())
}

/// Quotation marks inside a value are never escaped, and those around it may be missing.
fn value(rest: &str) -> Option<String> {
    let inner = match rest.strip_prefix('"') {
        Some(open) if open.ends_with('"') || !open.contains('"') => {
            open.strip_suffix('"').unwrap_or(open)
        }
        _ => rest,
    };
    Some(text::clean(inner)).filter(|value| !value.is_empty())
}

/// The name is followed by the file's type, such as `WAVE`.
fn file_name(rest: &str) -> &str {
    if let Some(open) = rest.strip_prefix('"') {
        return open.rsplit_once('"').map_or(open, |(name, _)| name);
    }
    match rest.rsplit_once(char::is_whitespace) {
        Some((name, kind)) if !kind.contains('.') => name.trim_end(),
        _ => rest,
    }
}

/// `minutes:seconds:frames`. Sheets of long recordings may put hours first, and typed ones may
/// leave the frames out.
fn seconds(time: &str) -> Option<f64> {
    let numbers = time.split(':').map(|part| part.trim().parse().ok());
    let (hours, minutes, seconds, frames) = match numbers.collect::<Option<Vec<u32>>>()?[..] {
        [minutes, seconds] => (0, minutes, seconds, 0),
        [minutes, seconds, frames] => (0, minutes, seconds, frames),
        [hours, minutes, seconds, frames] => (hours, minutes, seconds, frames),
        _ => return None,
    };
    // Some programs write hundredths for frames, which is a third of a second out at most.
    if seconds >= 60 || frames >= 100 {
        return None;
    }
    let whole = (f64::from(hours) * 60.0 + f64::from(minutes)) * 60.0 + f64::from(seconds);
    Some(whole + f64::from(frames) / f64::from(FRAMES_PER_SECOND))
}
