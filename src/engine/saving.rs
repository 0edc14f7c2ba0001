//! Saves songs to the user's folder. A song that is still on is saved at once as far as it goes,
//! and the file is completed when the song ends.

use super::Engine;
use super::airing::{Airing, GONE};
use super::jobs::Ticket;
use crate::model::Ticks;
use crate::protocol::{ChannelState, Reply};
use crate::rewind::{self, Tags};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Until this long after a song's end, its cut may yet move or vanish.
const SETTLED: Ticks = Ticks::of_seconds(120.0);
/// A song that ends this near to the newest audio has not ended.
const STILL_ON: Ticks = Ticks::of_seconds(2.0);
const MOST_UNFINISHED: usize = 64;

pub(super) struct Unfinished {
    airing: Airing,
    /// Where the song began and ended when it was saved.
    saved: std::ops::Range<Ticks>,
    file: PathBuf,
    /// A file that the user has changed since is not ours to replace.
    written: Option<SystemTime>,
}

impl Unfinished {
    /// The song as it is cut now.
    fn latest(&self) -> Option<Airing> {
        let middle = Ticks(self.saved.start.0.midpoint(self.saved.end.0));
        Some(Airing {
            segment: self.airing.feed.segment_at(middle)?,
            ..self.airing.clone()
        })
    }

    fn complete(self, folder: &Path) -> Result<()> {
        // Less of its start may be held by now, and a file must not get shorter.
        let saved_seconds = (self.saved.end - self.saved.start).seconds();
        let Some(whole) = self
            .latest()
            .filter(|whole| whole.held_seconds() > saved_seconds)
        else {
            return Ok(());
        };
        let lost_start = whole.held().start > self.saved.start.max(whole.segment.start);
        let Some(written) = modified(&self.file) else {
            return Ok(());
        };
        let file = write(&whole, folder)?;
        if Some(written) == self.written && !lost_start && file.extension() == self.file.extension()
        {
            let same_title = whole.segment.title == self.airing.segment.title;
            if same_title {
                fs::rename(file, self.file)
            } else {
                fs::remove_file(self.file)
            }?;
        }
        Ok(())
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).ok()?.modified().ok()
}

/// A song within which the format changes becomes several files. Gives the first.
fn write(airing: &Airing, folder: &Path) -> Result<PathBuf> {
    let tags = Tags {
        title: airing.segment.title.clone(),
        channel: airing.channel.clone(),
        aired: airing.segment.started,
    };
    let recordings = airing.feed.buffer.export(airing.held()).into_iter();
    let files =
        recordings.map(|recording| rewind::save(folder, recording.bytes, recording.ending, &tags));
    files
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .next()
        .context(GONE)
}

impl Engine {
    pub(super) fn save(&mut self, ticket: Ticket, airing: Airing) -> Result<()> {
        let unfinished = !self.has_ended(&airing);
        let is_on = unfinished && airing.segment.end >= airing.feed.heard().now - STILL_ON;
        let same = |other: &&Unfinished| {
            other.airing.id == airing.id
                && other.saved.end > airing.segment.start
                && other.saved.start < airing.segment.end
        };
        if let Some(earlier) = self.unfinished_saves.iter().find(same) {
            anyhow::bail!("it is being saved already, to {}", earlier.file.display());
        }
        ensure!(
            !unfinished || self.unfinished_saves.len() < MOST_UNFINISHED,
            "too many songs are being saved; wait for one to end"
        );
        if let Some(song) = airing.segment.song {
            self.store.library.protect(song);
        }
        let (folder, saved, to_write) = (self.save_folder(), airing.held(), airing.clone());
        self.in_background(
            ticket,
            move || write(&to_write, &folder),
            move |engine, file| {
                let mut message = format!("Saved to {}.", file.display());
                if saved.start > airing.segment.start {
                    message += " Its start had left the rewind buffer.";
                }
                if is_on {
                    message += " The rest follows two minutes after it ends.";
                }
                if unfinished {
                    engine.unfinished_saves.push(Unfinished {
                        airing,
                        saved,
                        written: modified(&file),
                        file,
                    });
                }
                Ok(Reply::Done(message))
            },
        );
        Ok(())
    }

    pub(super) fn complete_saves(&mut self) {
        for save in std::mem::take(&mut self.unfinished_saves) {
            if save.latest().is_none_or(|airing| self.has_ended(&airing)) {
                let folder = self.save_folder();
                self.chores.add(move || save.complete(&folder));
            } else {
                self.unfinished_saves.push(save);
            }
        }
    }

    pub(super) fn save_folder(&self) -> PathBuf {
        self.settings.playback.save_folder(&self.home)
    }

    fn has_ended(&self, airing: &Airing) -> bool {
        let active = self
            .roster
            .get(airing.id)
            .is_some_and(|channel| channel.state != ChannelState::Paused);
        !active || airing.feed.heard().now > airing.segment.end + SETTLED
    }
}
