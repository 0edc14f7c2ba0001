//! Starts the jobs and chores that make summaries and keep hooks.

use super::Engine;
use super::airing::{Airing, Subject, song_title};
use super::jobs::Ticket;
use super::summaries::{self, Made, Progress};
use crate::channel::Segment;
use crate::model::{Kind, Rating, SongId, Ticks};
use crate::protocol::{ChannelId, Reply};
use anyhow::Result;
use std::ops::Range;
use std::sync::Arc;

/// Shorter music in a digest is a jingle or a scrap of a song.
const SHORTEST_DIGESTED_SECONDS: f64 = 15.0;

impl Engine {
    pub(super) fn play_hook(&self, ticket: Ticket, song: SongId) {
        let (store, airing) = (self.store.clone(), self.longest_airing(song));
        self.in_background(
            ticket,
            move || store.hook_clip(song, airing),
            move |engine, clip| {
                engine
                    .listening
                    .play_clip(song_title(&engine.store.library, song), clip);
                Ok(Reply::Done(String::new()))
            },
        );
    }

    pub(super) fn summarize(&mut self, ticket: Ticket, subject: Subject) {
        let store = self.store.clone();
        self.start_summary(
            ticket,
            subject.title(&self.store.library),
            move |progress| {
                let song = subject.song();
                match (subject.airing(), song) {
                    (Ok(airing), _) => store.summarize_airing(&airing, progress),
                    (Err(_), Some(song)) => store.summarize_stored(song),
                    (Err(gone), None) => Err(gone),
                }
            },
        );
    }

    pub(super) fn digest(&mut self, ticket: Ticket, name: &str, minutes: u32) -> Result<()> {
        let channel = self.roster.named(name)?;
        let timeline = channel.timeline();
        let since = timeline.last().map_or(Ticks::ZERO, |on| {
            on.end - Ticks::of_seconds(f64::from(minutes) * 60.0)
        });
        let music = timeline
            .into_iter()
            .filter(|segment| segment.kind == Kind::Music && segment.end > since);
        let songs = music.filter_map(|segment| Airing::new(channel, segment));
        let songs: Vec<_> = songs
            .filter(|song| song.held_seconds() >= SHORTEST_DIGESTED_SECONDS)
            .collect();
        let title = format!("the last {minutes} minutes of {}", channel.name());
        self.start_summary(ticket, title.clone(), move |progress| {
            summaries::digest(title, &songs, progress)
        });
        Ok(())
    }

    fn start_summary(
        &mut self,
        ticket: Ticket,
        title: String,
        make: impl FnOnce(&Progress) -> Result<Made> + Send + 'static,
    ) {
        let Some(client) = self.clients.get_mut(ticket.client) else {
            return;
        };
        let progress = Arc::<Progress>::default();
        client.cancel_job();
        client.job = Some((title, progress.clone()));
        let work = move || Ok((make(&progress), progress));
        self.in_background(ticket, work, move |engine, (made, progress)| {
            let made = made.map(Arc::new);
            if let Some(client) = engine.clients.get_mut(ticket.client)
                && client
                    .job
                    .take_if(|(_, job)| Arc::ptr_eq(job, &progress))
                    .is_some()
                && let Ok(made) = &made
            {
                client.summary = Some(made.clone());
            }
            Ok(Reply::Summary(made?.view.clone()))
        });
    }

    /// Keeps a summary of a song that was just liked, from what there is of it now.
    pub(super) fn keep_liked(&self, song: SongId) {
        let airing = self
            .longest_airing(song)
            .filter(|airing| !airing.feed.buffer.is_private());
        let store = self.store.clone();
        self.chores.add(move || match airing {
            Some(airing) => store
                .summarize_airing(&airing, &Progress::default())
                .map(drop),
            None => store.summarize_stored(song).map(drop),
        });
    }

    /// A song has ended: caches its hook, and completes its summary if it has or deserves one.
    pub(super) fn keep_audio(
        &self,
        channel: ChannelId,
        segment: Segment,
        hook: Option<Range<Ticks>>,
    ) {
        let Some(song) = segment.song.filter(|_| segment.kind == Kind::Music) else {
            return;
        };
        let airing = self
            .roster
            .get(channel)
            .and_then(|channel| Airing::new(channel, segment));
        let Some(airing) = airing.filter(|airing| !airing.feed.buffer.is_private()) else {
            return;
        };
        let store = self.store.clone();
        self.chores.add(move || {
            if let Some(hook) = hook {
                store
                    .shelf
                    .keep_hook(store.library.resolve(song), &airing.feed.buffer, hook)?;
            }
            if store
                .improves_on_kept(&airing)
                .unwrap_or_else(|| store.rating(Some(song)) == Some(Rating::Liked))
            {
                store.summarize_airing(&airing, &Progress::default())?;
            }
            Ok(())
        });
    }
}
