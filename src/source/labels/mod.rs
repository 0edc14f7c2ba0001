//! Files that say what plays when in a recording: Audacity's labels and cue sheets.
//!
//! [`read`] tells the two apart by their content and gives timed labels, in order of their starts.
//! A label's text is left as it was written, since it stands for what a station sent.

mod audacity;
pub mod cue;

use super::file::AudioFile;
use super::limits;
use crate::text;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Seconds from the start of the recording.
    pub start: f64,
    /// Equal to `start` where no end is given, as for a cue sheet's last track.
    pub end: f64,
    /// May be empty, and has not been cleaned for showing.
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", text::clean(&path.to_string_lossy()))]
pub struct LabelError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}; check the path and its permissions")]
    Io(#[from] io::Error),
    #[error("larger than the limit of {} MB for titles; split it", limits::LABELS_BYTES >> 20)]
    TooLarge,
    #[error("not text, or UTF-16 without a byte order mark; save it in UTF-8")]
    NotText,
    #[error("this cue sheet has no audio track")]
    NoTracks,
    #[error("line {0}: {1}")]
    Line(usize, String),
}

impl Cause {
    fn at(self, path: &Path) -> LabelError {
        LabelError {
            path: path.to_owned(),
            cause: self,
        }
    }
}

/// Reads an Audacity label file or a cue sheet, whatever the file is called.
pub fn read(path: &Path) -> Result<Vec<Label>, LabelError> {
    let labels = read_text(path).and_then(|text| {
        // The files of a sheet follow on, so the later ones start where the earlier ones end.
        parse(&text, |part| {
            let found = part.find_beside(path)?;
            AudioFile::open(&found).ok()?.into_seconds().ok()
        })
    });
    labels.map_err(|cause| cause.at(path))
}

/// `length_of` is asked for the seconds of each file that a cue sheet names, except the last.
pub fn parse(
    text: &str,
    length_of: impl Fn(&cue::Part) -> Option<f64>,
) -> Result<Vec<Label>, Cause> {
    if !cue::is_sheet(text) {
        return audacity::parse(text);
    }
    let parts = cue::parse(text)?;
    let (mut labels, mut offset) = (Vec::<Label>::new(), 0.0);
    for (index, part) in parts.iter().enumerate() {
        for track in &part.tracks {
            let start = offset + track.start;
            if let Some(previous) = labels.last_mut() {
                previous.end = start;
            }
            labels.push(Label {
                start,
                end: start,
                text: track.name().unwrap_or_default(),
            });
        }
        if index + 1 < parts.len() {
            let last_start = part.tracks.last().map_or(0.0, |track| track.start);
            let length = length_of(part).filter(|&length| length >= last_start);
            offset += length.ok_or_else(|| {
                let why = "this file is missing or too short, and later times count from its end";
                Cause::Line(part.line, why.to_owned())
            })?;
        }
    }
    Ok(labels)
}

fn read_text(path: &Path) -> Result<String, Cause> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(limits::LABELS_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limits::LABELS_BYTES {
        return Err(Cause::TooLarge);
    }
    let text = text::decode(&bytes, None);
    if text.trim_end_matches('\0').contains('\0') {
        return Err(Cause::NotText);
    }
    Ok(text)
}

/// The lines that are not blank, trimmed, with the numbers that an editor shows for them.
pub(super) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '\x1a');
    let lines = text
        .split('\n')
        .flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..)
        .zip(lines.map(move |line| line.trim_matches(is_padding)))
        .filter(|(_, line)| !line.is_empty())
}

#[cfg(test)]
mod tests;
