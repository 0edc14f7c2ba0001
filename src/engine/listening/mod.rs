//! What the user hears, and every way of changing it.
//!
//! [`Tuner`] knows where playback is. [`jump`] and [`follow`] decide where it should go, and know
//! no clock and no I/O. [`Listening`] joins them: each move that the user asks for goes through it,
//! so that follow mode and the way back always know of it.

mod attention;
mod follow;
mod following;
mod habits;
mod homing;
mod jump;
mod ranking;
mod rating;
mod reason;
mod seeking;
#[cfg(test)]
mod tests;
mod tuner;

pub(super) use rating::Rated;
pub(super) use tuner::{Place, Tuner};

use super::Store;
use super::allowance::Demand;
use super::channels::{Airing, Channel, Channels, Subject};
use super::events::Events;
use super::memory::Memory;
use crate::analysis::likeness::{Sound, shared_words};
use crate::config::PlaybackSettings;
use crate::library::Library;
use crate::model::Rating;
use crate::playback::Start;
use crate::protocol::{ChannelId, Event, EventKind, Jumped, Seek};
use crate::sound::OutputChoice;
use anyhow::{Context, Result};
use attention::Attention;
use following::Following;
use habits::Habits;
use jump::{Candidate, Departure, Jumps, Search};
use ranking::{Ranking, song_start};
use std::time::Instant;
use tuner::cue;

pub(super) struct Listening {
    pub tuner: Tuner,
    library: Library,
    jumps: Jumps<Sound>,
    following: Following,
    attention: Attention,
    habits: Habits,
}

impl Listening {
    pub fn new(
        settings: &PlaybackSettings,
        store: &Store,
        memory: &Memory,
        beside_listener: bool,
    ) -> Self {
        let (tuner, mut following) = (Tuner::new(settings, beside_listener), Following::default());
        let habits = Habits::new(settings, memory);
        tuner.player.set_volume(habits.now.volume);
        following.set(habits.now.follow, &tuner);
        Self {
            tuner,
            library: store.library.clone(),
            jumps: Jumps::new(),
            following,
            attention: Attention::default(),
            habits,
        }
    }

    /// What "play" means while nothing plays: the station that the user chose last, in this run or
    /// an earlier one, or else the first that is not paused.
    pub fn station_to_start(&self, channels: &Channels) -> Option<String> {
        let status = self.tuner.player.status();
        if status.channel.is_some() || status.clip.is_some() {
            return None;
        }
        let is_station = |channel: &&Channel| channel.entry.is_stream() && !channel.entry.paused;
        let station = self.habits.last_station(channels);
        Some(
            station
                .or_else(|| channels.iter().find(is_station))?
                .name()
                .to_owned(),
        )
    }

    /// As the engine starts: plays what was playing when it stopped, unless that is paused or gone.
    pub fn play_on(&mut self, channels: &mut Channels, events: &mut Events) {
        if let Some(channel) = self.habits.last_station(channels)
            && self.habits.now.is_playing
            && !channel.entry.paused
        {
            let (id, name) = (channel.id, channel.name().to_owned());
            channels.resume(&name);
            self.tune(id, Start::Live, channels, events).ok();
        }
    }

    pub fn demand(&self, has_screen: bool, channels: &Channels) -> Demand {
        let playing = self.tuner.playing(channels).map(|channel| channel.id);
        Demand {
            played: [playing, self.following.home()],
            sound: self.tuner.last_sound,
            is_attended: has_screen || (playing.is_some() && !self.tuner.player.status().paused),
        }
    }

    /// Notes what the next run should start with.
    pub fn remember(&mut self, channels: &Channels) {
        let home = self.following.home().and_then(|home| channels.get(home));
        let station = home.or_else(|| self.tuner.playing(channels));
        let status = self.tuner.player.status();
        self.habits.note(station, &status, self.following.on);
    }

    pub fn is_following(&self) -> bool {
        self.following.on
    }

    /// `None` toggles.
    pub fn set_following(&mut self, on: Option<bool>) -> String {
        let on = on.unwrap_or(!self.following.on);
        self.following.set(on, &self.tuner);
        if on {
            "Following: talk, spots and disliked songs are skipped.".into()
        } else {
            "No longer following.".into()
        }
    }

    /// `listeners` counts the `listen` commands that are connected.
    pub fn play(
        &mut self,
        name: &str,
        listeners: usize,
        channels: &Channels,
        events: &mut Events,
    ) -> Result<String> {
        let channel = channels.named(name)?;
        self.tune(channel.id, Start::Live, channels, events)?;
        let mut note = format!("Playing {}.", channel.name());
        if let Some(error) = &channel.error {
            note += &format!(" It is offline: {error}");
        } else if matches!(self.tuner.output, OutputChoice::None) && listeners == 0 {
            note += " Hear it with `tunewatch listen | mpv -`.";
        }
        Ok(note)
    }

    pub fn play_from(
        &mut self,
        airing: &Airing,
        channels: &Channels,
        events: &mut Events,
    ) -> Result<String> {
        let start = airing.segment.start;
        self.tune(airing.id, Start::At(start), channels, events)?;
        self.following.chose(start);
        Ok(String::new())
    }

    pub fn seek(&mut self, seek: Seek, channels: &Channels) -> Result<String> {
        match (seeking::seek(&self.tuner, seek, channels)?, seek) {
            (Some(at), Seek::Live) => self.following.arrived(at),
            (Some(at), _) => self.following.chose(at),
            (None, _) => {}
        }
        Ok(String::new())
    }

    /// The channel that a jump would go to now.
    pub fn jump_target(&self, current: Option<&Place>, channels: &Channels) -> Option<ChannelId> {
        Some(self.next_jump(current, channels)?.0.channel)
    }

    /// Where a jump would go now, and the search that it would be part of.
    fn next_jump(
        &self,
        current: Option<&Place>,
        channels: &Channels,
    ) -> Option<(Candidate, Search<Sound>)> {
        let library = &self.library;
        let ranking = Ranking { channels, library };
        let search = self
            .jumps
            .ongoing(Instant::now())
            .unwrap_or_else(|| Search {
                sound: self.tuner.sound_to_match(current),
                visits: Vec::from_iter(current.map(|place| ranking.visit(place))),
            });
        let best = jump::best(ranking.candidates(search.sound.as_ref()), &search.visits)?;
        Some((best, search))
    }

    pub fn jump(
        &mut self,
        selected: Option<ChannelId>,
        channels: &Channels,
        events: &mut Events,
    ) -> Result<Jumped> {
        let current = self.tuner.current(selected, channels);
        let from = current.as_ref().map(|place| place.channel.id);
        let Some((to, search)) = self.next_jump(current.as_ref(), channels) else {
            let note = match self.jumps.ongoing(Instant::now()) {
                Some(_) => "Nothing else fits, so staying here.",
                None => "No other channel is on music that fits, so staying here.",
            };
            self.jumps.end_search();
            return Ok(jumped(channels, from, None, |_| note.into()));
        };
        self.leave_for(from, to.channel, channels, events)?;
        let theirs = (channels.get(to.channel)).and_then(|channel| channel.heard()?.report.sound);
        let shared = (search.sound.zip(theirs)).map(|(ours, theirs)| shared_words(&ours, &theirs));
        self.jumps.landed(search, &to, Instant::now());
        let note = |name: &str| reason::of_jump(name, &to, &shared.unwrap_or_default());
        Ok(Jumped {
            likeness: to.likeness,
            ..jumped(channels, from, Some(to.channel), note)
        })
    }

    pub fn jump_back(&mut self, channels: &Channels, events: &mut Events) -> Result<Jumped> {
        let from = self.tuner.playing(channels).map(|channel| channel.id);
        let mut departures = std::iter::from_fn(|| self.jumps.back());
        let Some(left) = departures.find(|left| channels.get(left.channel).is_some()) else {
            let note = |_: &str| "There is no jump to go back from.".into();
            return Ok(jumped(channels, from, None, note));
        };
        match left.at {
            Some(at) => {
                self.tune(left.channel, Start::At(at), channels, events)?;
                self.following.chose(at + follow::MARGIN);
            }
            None => self.tuner.player.stop(),
        }
        let note = |name: &str| format!("Back to {name}.");
        Ok(jumped(channels, from, Some(left.channel), note))
    }

    /// A jump to a given channel.
    pub fn go_to(
        &mut self,
        to: ChannelId,
        channels: &Channels,
        events: &mut Events,
    ) -> Result<Jumped> {
        let from = self.tuner.playing(channels).map(|channel| channel.id);
        self.leave_for(from, to, channels, events)?;
        let note = |name: &str| format!("Playing {name}.");
        Ok(jumped(channels, from, Some(to), note))
    }

    pub fn rate(&mut self, subject: &Subject, rating: Option<Rating>) -> Result<Rated> {
        let rated = rating::rate(&self.library, subject, rating)?;
        if rating == Some(Rating::Disliked) {
            self.following.rules.release();
        }
        Ok(rated)
    }

    /// Follow mode's turn, ten times a second. Gives the event of a move that it has made.
    pub fn steer(&mut self, channels: &Channels) -> Option<Event> {
        let library = &self.library;
        let ranking = Ranking { channels, library };
        let (departure, event) = self.following.steer(&self.tuner, ranking)?;
        self.jumps.end_search();
        self.jumps.leave(departure);
        Some(event)
    }

    pub fn round(&mut self, channels: &Channels, now: Instant) {
        let status = self.tuner.player.status();
        self.remember(channels);
        self.attention.mark_own_playback(&status, channels, now);
        let playhead = self.tuner.playhead(channels);
        let Some(playhead) = playhead.filter(|playhead| !playhead.channel.monitors_us) else {
            // The channel was removed, or has turned out to be our own output.
            if status.channel.is_some() {
                self.tuner.player.stop();
            }
            return;
        };
        self.tuner.last_sound = self.tuner.sound_to_match(Some(&playhead));
        let is_heard = !status.paused && !status.muted && status.clip.is_none();
        if is_heard && let Some(song) = playhead.song() {
            self.following.rules.hearing(song);
            self.attention.hearing(song, &self.library);
        }
    }

    /// Starts the song on `to`, and remembers the way back.
    fn leave_for(
        &mut self,
        from: Option<ChannelId>,
        to: ChannelId,
        channels: &Channels,
        events: &mut Events,
    ) -> Result<()> {
        let at = self.tuner.playhead(channels).map(|playhead| playhead.at);
        let start = channels.get(to).map_or(Start::Live, song_start);
        self.tune(to, start, channels, events)?;
        if let Some(channel) = from {
            self.jumps.leave(Departure { channel, at });
        }
        Ok(())
    }

    /// Every move to a channel that the user asks for ends here.
    fn tune(
        &mut self,
        id: ChannelId,
        start: Start,
        channels: &Channels,
        events: &mut Events,
    ) -> Result<()> {
        let channel = channels.get(id).context("that channel was removed")?;
        self.tuner.player.play(cue(channel, start)?);
        self.following.tuned(self.tuner.position());
        self.jumps.end_search();
        events.emit(Event::now(EventKind::Play, Some(channel.name()), "playing"));
        Ok(())
    }
}

/// `note` gets the name of `to`.
fn jumped(
    channels: &Channels,
    from: Option<ChannelId>,
    to: Option<ChannelId>,
    note: impl FnOnce(&str) -> String,
) -> Jumped {
    let name = |id: Option<ChannelId>| Some(channels.get(id?)?.name().to_owned());
    let to = name(to);
    Jumped {
        from: name(from),
        note: note(to.as_deref().unwrap_or_default()),
        to,
        likeness: None,
    }
}
