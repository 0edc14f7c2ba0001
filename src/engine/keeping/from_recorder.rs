//! Plays, saves and summarises what only the recorder still has. All of it blocks.

use super::summaries::{Made, Progress, cut, summarize_range};
use crate::engine::channels::Recorded;
use crate::playback::Clip;
use crate::rewind::{self, Tags};
use crate::summary::Options;
use anyhow::Result;
use std::path::Path;

/// With a line for the user.
pub fn clip(recorded: &Recorded) -> Result<(Clip, String)> {
    let loaded = recorded.load()?;
    Ok((Clip::of(loaded.buffer), loaded.note.to_owned()))
}

/// Gives a line for the user. Where the format changes, another file begins.
pub fn save(recorded: &Recorded, folder: &Path) -> Result<String> {
    let loaded = recorded.load()?;
    let tags = Tags {
        title: recorded.title.clone(),
        channel: recorded.sources.channel.clone(),
        aired: Some(recorded.period.start),
    };
    let mut files = Vec::new();
    for part in loaded.buffer.export(loaded.buffer.range()) {
        let file = rewind::save(folder, part.bytes, part.ending, &tags)?;
        files.push(file.display().to_string());
    }
    let note = format!("Saved to {}. {}", files.join(" and "), loaded.note);
    Ok(note.trim_end().to_owned())
}

pub fn summarize(recorded: &Recorded, progress: &Progress) -> Result<Made> {
    let buffer = recorded.load()?.buffer;
    let held = buffer.range();
    progress.expect(buffer.seconds());
    let summary = summarize_range(&buffer, held.clone(), Options::default(), progress)?;
    let clip = cut(&buffer, held.start, &summary.parts)?;
    let (title, channel) = (recorded.title(), recorded.sources.channel.clone());
    Ok(Made::new(title, recorded.song, channel, &summary, clip))
}
