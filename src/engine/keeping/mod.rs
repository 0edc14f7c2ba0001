//! Audio that outlives the rewind buffers: saved songs, summaries and hooks.
//!
//! [`Keeping`] runs on the loop. It picks the audio, and starts the work elsewhere: as a job if a
//! client waits for it, else in the background. [`KeptAudio`] and [`summaries`] do that work.

mod desk;
mod from_recorder;
mod kept;
mod liked;
mod saving;
mod summaries;

pub(super) use desk::SummaryDesk;
pub(super) use kept::KeptAudio;
pub(super) use saving::Unfinished;

use super::channels::{Airing, Channel, Channels, Recorded, Subject, rating, song_title};
use super::handle::Input;
use super::jobs::{Background, Ticket};
use super::listening::Rated;
use super::{Handle, Store};
use crate::channel::Segment;
use crate::config::{Home, PlaybackSettings};
use crate::library::Library;
use crate::model::{Kind, Rating, SongId, Ticks};
use crate::protocol::{Event, SummaryView, request};
use crate::recorder::NotKept;
use anyhow::Result;
use saving::Saves;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use summaries::Progress;

/// Shorter music in a digest is a jingle or a scrap of a song.
const SHORTEST_DIGESTED_SECONDS: f64 = 15.0;
/// This often, the cache of hooks gives way if the disk is filling up.
const DISK_CHECK_EVERY: Duration = Duration::from_secs(60);

pub(super) struct Keeping {
    pub saves: Saves,
    /// The folder of saved songs, if liked ones are saved unasked.
    save_liked_in: Option<PathBuf>,
    audio: KeptAudio,
    library: Library,
    background: Background,
    engine: Handle,
    last_disk_check: Instant,
}

impl Keeping {
    pub fn new(store: &Store, settings: &PlaybackSettings, home: &Home, engine: &Handle) -> Self {
        let folder = settings.save_folder(home);
        Self {
            save_liked_in: settings.save_liked.then(|| folder.clone()),
            saves: Saves::new(folder, store.library.clone(), engine.clone()),
            audio: store.audio.clone(),
            library: store.library.clone(),
            background: Background::start(),
            engine: engine.clone(),
            last_disk_check: Instant::now(),
        }
    }

    /// Loads a song's hook, and sends it to the loop to be played.
    pub fn find_hook(&self, ticket: Ticket<String>, song: SongId, channels: &Channels) {
        let (audio, engine) = (self.audio.clone(), self.engine.clone());
        let (title, airing) = (
            song_title(&self.library, song),
            channels.longest_airing(song),
        );
        tokio::task::spawn_blocking(move || match audio.hook_clip(song, airing) {
            Ok(clip) => engine.send_blocking(Input::Clip(title, clip, String::new(), ticket)),
            Err(error) => ticket.answer(Err(error)),
        });
    }

    /// Loads a recording, and sends it to the loop to be played.
    pub fn find_recording(&self, ticket: Ticket<String>, recorded: Recorded) {
        let engine = self.engine.clone();
        tokio::task::spawn_blocking(move || match from_recorder::clip(&recorded) {
            Ok((clip, note)) => {
                engine.send_blocking(Input::Clip(recorded.title(), clip, note, ticket))
            }
            Err(error) => ticket.answer(Err(error)),
        });
    }

    pub fn summarize(
        &self,
        ticket: Ticket<SummaryView>,
        subject: Result<Subject>,
        desk: &SummaryDesk,
    ) {
        let subject = match subject {
            Ok(subject) => subject,
            Err(error) => return ticket.answer(Err(error)),
        };
        let audio = self.audio.clone();
        desk.start(ticket, subject.title(&self.library), move |progress| {
            let song = subject.song();
            if let Subject::Recorded(recorded) = &subject {
                return match (from_recorder::summarize(recorded, progress), song) {
                    (Err(gone), Some(song)) if gone.is::<NotKept>() => audio.summarize_stored(song),
                    (made, _) => made,
                };
            }
            match (subject.airing(), song) {
                (Ok(airing), _) => audio.summarize_airing(&airing, progress),
                (Err(_), Some(song)) => audio.summarize_stored(song),
                (Err(gone), None) => Err(gone),
            }
        });
    }

    pub fn digest(
        &self,
        ticket: Ticket<SummaryView>,
        request: &request::Digest,
        channels: &Channels,
        desk: &SummaryDesk,
    ) {
        let channel = match channels.named(&request.channel) {
            Ok(channel) => channel,
            Err(error) => return ticket.answer(Err(error.into())),
        };
        let (timeline, minutes) = (channel.timeline(), request.minutes);
        let since = timeline.last().map_or(Ticks::ZERO, |on| {
            on.end - Ticks::of_seconds(f64::from(minutes) * 60.0)
        });
        let songs: Vec<_> = timeline
            .into_iter()
            .filter(|segment| segment.kind == Kind::Music && segment.end > since)
            .filter_map(|segment| Airing::new(channel, segment))
            .filter(|song| song.held_seconds() >= SHORTEST_DIGESTED_SECONDS)
            .collect();
        let title = format!("the last {minutes} minutes of {}", channel.name());
        desk.start(ticket, title.clone(), move |progress| {
            summaries::digest(title, &songs, progress)
        });
    }

    /// Confirms a rating once it is on disk. Of a liked song it also keeps a summary, from what
    /// there is of it now.
    pub fn keep_rating(&self, ticket: Ticket<String>, rated: Result<Rated>, channels: &Channels) {
        let Rated { song, rating, note } = match rated {
            Ok(rated) => rated,
            Err(error) => return ticket.answer(Err(error)),
        };
        if rating == Some(Rating::Liked) {
            let airing = channels.longest_airing(song);
            let airing = airing.filter(|airing| !airing.feed.buffer.is_private());
            let audio = self.audio.clone();
            self.background.add(move || {
                match airing {
                    Some(airing) => audio.summarize_airing(&airing, &Progress::default())?,
                    None => audio.summarize_stored(song)?,
                };
                Ok(())
            });
        }
        let library = self.library.clone();
        ticket.work(move || Ok(library.flush().map(|()| note)?));
    }

    /// Caches a song's hook, and completes its summary if it has or deserves one.
    pub fn song_ended(&self, channel: &Channel, segment: &Segment, hook: Option<Range<Ticks>>) {
        let (Kind::Music, Some(song)) = (segment.kind, segment.song) else {
            return;
        };
        let airing = Airing::new(channel, segment.clone());
        let Some(airing) = airing.filter(|airing| !airing.feed.buffer.is_private()) else {
            return;
        };
        if let Some(folder) = self.save_liked_in.clone() {
            let (airing, library) = (airing.clone(), self.library.clone());
            self.background
                .add(move || liked::save(&airing, &library, &folder));
        }
        let (audio, library) = (self.audio.clone(), self.library.clone());
        self.background.add(move || {
            audio.keep_hook(song, &airing, hook)?;
            let is_liked = || rating(&library, Some(song)) == Some(Rating::Liked);
            if audio.improves_on_kept(&airing).unwrap_or_else(is_liked) {
                audio.summarize_airing(&airing, &Progress::default())?;
            }
            Ok(())
        });
    }

    pub fn round(&mut self, channels: &Channels, now: Instant) -> Vec<Event> {
        self.saves.complete_ended(channels, &self.background, false);
        if now - self.last_disk_check >= DISK_CHECK_EVERY {
            self.last_disk_check = now;
            let hooks = self.audio.hooks.clone();
            self.background.add(move || {
                hooks.yield_to_disk();
                Ok(())
            });
        }
        self.saves.take_events()
    }

    /// Returns when all that was begun is on disk.
    pub fn finish(mut self, channels: &Channels) -> Vec<Event> {
        self.saves.complete_ended(channels, &self.background, true);
        let hooks = self.audio.hooks.clone();
        self.background.add(move || Ok(hooks.write_all()?));
        self.background.finish();
        self.saves.take_events()
    }
}
