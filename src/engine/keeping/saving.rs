//! Saves songs to the user's folder. A song that is still on is saved at once as far as it goes,
//! and the file is completed when the song ends. If that fails, the user is told, and it is tried
//! again for as long as the song is in the rewind buffer.

use super::{SummaryDesk, from_recorder};
use crate::engine::channels::{Airing, Channels, GONE, Subject};
use crate::engine::handle::{Handle, Input};
use crate::engine::jobs::{Background, Ticket};
use crate::library::Library;
use crate::model::Ticks;
use crate::protocol::{Event, EventKind, Refusal};
use crate::rewind::{self, Tags};
use anyhow::{Context, Result, bail};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

/// Until this long after a song's end, its cut may yet move or vanish.
const SETTLED: Ticks = Ticks::of_seconds(120.0);
/// A song that ends this near to the newest audio has not ended.
const STILL_ON: Ticks = Ticks::of_seconds(2.0);
const RETRY_AFTER: Duration = Duration::from_secs(20);
const MOST_UNFINISHED: usize = 64;

pub(in crate::engine) struct Unfinished {
    airing: Airing,
    /// Where the song began and ended when it was saved.
    saved: std::ops::Range<Ticks>,
    file: PathBuf,
    /// A file that the user has changed since is not ours to replace.
    written: Option<SystemTime>,
    /// Whether the song had yet to end when it was saved.
    was_on: bool,
    /// When completing it last failed.
    failed: Option<Instant>,
}

/// A try at completing a save, and how it went.
type Attempt = (Unfinished, Result<()>);

impl Unfinished {
    /// The song as it is cut now.
    fn latest(&self) -> Option<Airing> {
        let middle = Ticks(self.saved.start.0.midpoint(self.saved.end.0));
        Some(Airing {
            segment: self.airing.feed.segment_at(middle)?,
            ..self.airing.clone()
        })
    }

    fn complete(&self, folder: &Path) -> Result<()> {
        if self.was_on && self.latest().is_none() {
            bail!(GONE);
        }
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
                fs::rename(file, &self.file)
            } else {
                fs::remove_file(&self.file)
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

pub(in crate::engine) struct Saves {
    folder: PathBuf,
    library: Library,
    engine: Handle,
    pub unfinished: Vec<Unfinished>,
    /// Holds no more than were unfinished.
    attempts: (Sender<Attempt>, Receiver<Attempt>),
}

impl Saves {
    pub fn new(folder: PathBuf, library: Library, engine: Handle) -> Self {
        Self {
            folder,
            library,
            engine,
            unfinished: Vec::new(),
            attempts: channel(),
        }
    }

    pub fn save(&self, ticket: Ticket<String>, subject: Result<Subject>, channels: &Channels) {
        if let Ok(Subject::Recorded(recorded)) = subject {
            let folder = self.folder.clone();
            return ticket.work(move || from_recorder::save(&recorded, &folder));
        }
        let airing = match subject.and_then(|subject| self.admit(subject.airing()?, channels)) {
            Ok(airing) => airing,
            Err(error) => return ticket.answer(Err(error)),
        };
        if let Some(song) = airing.segment.song {
            self.library.songs.protect(song);
        }
        let (unfinished, saved) = (!has_ended(&airing, channels), airing.held());
        let is_on = unfinished && airing.segment.end >= airing.feed.heard().now - STILL_ON;
        let (folder, engine) = (self.folder.clone(), self.engine.clone());
        tokio::task::spawn_blocking(move || {
            let file = match write(&airing, &folder) {
                Ok(file) => file,
                Err(error) => return ticket.answer(Err(error)),
            };
            let mut note = format!("Saved to {}.", file.display());
            if saved.start > airing.segment.start {
                note += " Its start had left the rewind buffer.";
            }
            if is_on {
                note += " The rest follows two minutes after it ends.";
            }
            if !unfinished {
                return ticket.answer(Ok(note));
            }
            let save = Unfinished {
                airing,
                saved,
                written: modified(&file),
                was_on: is_on,
                failed: None,
                file,
            };
            engine.send_blocking(Input::Saved(Box::new(save), note, ticket));
        });
    }

    /// Refuses a song that is being saved already, and one too many.
    fn admit(&self, airing: Airing, channels: &Channels) -> Result<Airing> {
        let same = |other: &&Unfinished| {
            other.airing.id == airing.id
                && other.saved.end > airing.segment.start
                && other.saved.start < airing.segment.end
        };
        if let Some(earlier) = self.unfinished.iter().find(same) {
            bail!("it is being saved already, to {}", earlier.file.display());
        }
        if self.unfinished.len() >= MOST_UNFINISHED && !has_ended(&airing, channels) {
            bail!(Refusal::NotYet(
                "too many songs are being saved; wait for one to end".into()
            ));
        }
        Ok(airing)
    }

    pub fn save_summary(&self, ticket: Ticket<String>, desk: &SummaryDesk) {
        let (made, folder) = (desk.latest(), self.folder.clone());
        ticket.work(move || {
            let made = made?;
            let tags = Tags {
                title: Some(format!("{} (summary)", made.view.title)),
                channel: made.channel.clone(),
                aired: None,
            };
            let file = rewind::save(&folder, made.clip.wav(), "wav", &tags)?;
            Ok(format!("Saved to {}.", file.display()))
        });
    }

    pub fn complete_later(&mut self, save: Unfinished) {
        self.unfinished.push(save);
    }

    /// Starts on the saves whose song has ended. With `is_last`, a failed one does not rest first.
    pub fn complete_ended(&mut self, channels: &Channels, background: &Background, is_last: bool) {
        let ended = self.unfinished.extract_if(.., |save| {
            let rests = !is_last && save.failed.is_some_and(|at| at.elapsed() < RETRY_AFTER);
            !rests
                && save
                    .latest()
                    .is_none_or(|airing| has_ended(&airing, channels))
        });
        for save in ended {
            let (folder, attempts) = (self.folder.clone(), self.attempts.0.clone());
            background.add(move || {
                let outcome = save.complete(&folder);
                let _ = attempts.send((save, outcome));
                Ok(())
            });
        }
    }

    /// Tells of each file that is left cut short, and again if it could be completed after all.
    pub fn take_events(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        for (mut save, outcome) in self.attempts.1.try_iter() {
            let file = save.file.display();
            let told = match (&outcome, save.failed) {
                (Err(error), None) => Some((
                    EventKind::Problem,
                    format!("{file} is cut short: {error:#}"),
                )),
                (Ok(()), Some(_)) if modified(&save.file) != save.written => {
                    Some((EventKind::Recovered, format!("{file} has been completed")))
                }
                _ => None,
            };
            events.extend(told.map(|(kind, line)| Event::now(kind, None, line)));
            if outcome.is_err() && save.latest().is_some() {
                save.failed = Some(Instant::now());
                self.unfinished.push(save);
            }
        }
        events
    }
}

fn has_ended(airing: &Airing, channels: &Channels) -> bool {
    let channel = channels.get(airing.id);
    let is_active = channel.is_some_and(|channel| channel.state.is_monitored());
    !is_active || airing.feed.heard().now > airing.segment.end + SETTLED
}
