//! What the user hears: the playhead, the current song, and moving about within a channel.

use super::Engine;
use super::channel::Channel;
use super::follow::{self, Follow};
use super::jump::Jumps;
use super::steering::Plan;
use crate::analysis::likeness::Sound;
use crate::channel::Segment;
use crate::config::{self, PlaybackSettings};
use crate::model::{Kind, SongId, Ticks};
use crate::playback::{Clip, Cue, Player, Start};
use crate::protocol::{ChannelId, ChannelState, Event, EventKind, Seek};
use crate::sound::OutputChoice;
use anyhow::{Context, Result, bail};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// How far behind live playback runs when not following.
const DELAY_SECONDS: f64 = 6.0;
/// Within this much of a song's start, "previous" means the song before.
const JUST_BEGUN: Ticks = Ticks::of_seconds(4.0);
/// Within this much before a song's start, "next" means the song after.
const ABOUT_TO_BEGIN: Ticks = Ticks::of_seconds(0.5);
/// Half a minute of rounds: a song heard for that long was listened to.
const ROUNDS_LISTENED: u32 = 60;
/// The sound card hears our playback for a moment after it stops, and a short pause is no programme.
const ECHO: Duration = Duration::from_secs(3);

pub(super) struct Listening {
    pub player: Player,
    pub output: OutputChoice,
    pub jumps: Jumps<Sound>,
    pub following: bool,
    pub follow: Follow,
    pub plan: Option<Plan>,
    /// The latest music at the playhead, to match when talk has taken its place.
    pub last_sound: Option<Sound>,
    pub clip_title: String,
    /// The song at the playhead, and for how many rounds it has been heard.
    attention: Option<(SongId, u32)>,
    last_sounded: Option<Instant>,
}

impl Listening {
    pub fn new(settings: &PlaybackSettings, beside_listener: bool) -> Self {
        let output = match &settings.output {
            config::OutputChoice::Auto if beside_listener => OutputChoice::Default,
            config::OutputChoice::Auto | config::OutputChoice::None => OutputChoice::None,
            config::OutputChoice::Default => OutputChoice::Default,
            config::OutputChoice::Named(name) => OutputChoice::Named(name.clone()),
        };
        let mut listening = Self {
            player: Player::new(output.clone()),
            output,
            jumps: Jumps::new(),
            following: false,
            follow: Follow::default(),
            plan: None,
            last_sound: None,
            clip_title: String::new(),
            attention: None,
            last_sounded: None,
        };
        listening.player.set_volume(settings.volume);
        listening.set_following(settings.follow);
        listening
    }

    pub fn set_following(&mut self, on: bool) {
        self.following = on;
        self.follow.release();
        self.player.set_delay(if on {
            follow::DELAY_SECONDS
        } else {
            DELAY_SECONDS
        });
    }

    pub fn play_clip(&mut self, title: String, clip: Clip) {
        self.clip_title = title;
        self.player.play_clip(clip);
    }

    pub fn position(&self) -> Ticks {
        self.player
            .status()
            .channel
            .map_or(Ticks::ZERO, |playhead| playhead.position)
    }
}

/// A place in a channel, with the segment that holds it.
pub(super) struct Place<'a> {
    pub channel: &'a Channel,
    pub at: Ticks,
    pub segment: Option<Segment>,
}

impl<'a> Place<'a> {
    pub fn live(channel: &'a Channel) -> Self {
        let segment = channel.on();
        Self {
            channel,
            at: segment.as_ref().map_or(Ticks::ZERO, |on| on.end),
            segment,
        }
    }

    pub fn song(&self) -> Option<SongId> {
        self.segment.as_ref()?.song
    }

    pub fn sound(&self) -> Option<Sound> {
        self.music()?.sound
    }

    pub fn music(&self) -> Option<&Segment> {
        self.segment
            .as_ref()
            .filter(|segment| segment.kind == Kind::Music)
    }
}

impl Engine {
    pub(super) fn playhead(&self) -> Option<Place<'_>> {
        let playhead = self.listening.player.status().channel?;
        let channel = self.roster.owner_of(&playhead.buffer)?;
        // At the very edge the playhead may be a little past what is analysed.
        let segment = channel.feed.as_ref()?.segment_at(playhead.position);
        let segment = segment.or_else(|| channel.on().filter(|on| on.start <= playhead.position));
        Some(Place {
            channel,
            at: playhead.position,
            segment,
        })
    }

    /// The playhead; else the sound card, if it carries music; else the selected channel.
    pub(super) fn current(&self, selected: Option<ChannelId>) -> Option<Place<'_>> {
        self.playhead().or_else(|| {
            let inputs = self
                .roster
                .channels
                .iter()
                .filter(|channel| !channel.entry.is_stream());
            let mut inputs = inputs.map(Place::live);
            inputs
                .find(|input| input.music().is_some())
                .or_else(|| Some(Place::live(self.roster.get(selected?)?)))
        })
    }

    pub(super) fn cue(&self, id: ChannelId, start: Start) -> Result<Cue> {
        let channel = self.roster.get(id).context("that channel was removed")?;
        if channel.monitors_us {
            bail!(
                "{} hears what tunewatch plays, so playing it would feed back; choose another channel",
                channel.name()
            );
        }
        let feed = channel
            .feed
            .as_ref()
            .with_context(|| format!("{} has no audio yet; resume it first", channel.name()))?;
        Ok(Cue {
            buffer: feed.buffer.clone(),
            start,
        })
    }

    /// Every move to a channel that the user asks for ends here.
    pub(super) fn tune(&mut self, id: ChannelId, start: Start) -> Result<()> {
        let cue = self.cue(id, start)?;
        self.listening.plan = None;
        self.listening.player.play(cue);
        let position = self.listening.position();
        self.listening.follow.arrived(position);
        self.listening.jumps.end_search();
        let event = Event::now(
            EventKind::Play,
            self.roster.get(id).map(Channel::name),
            "playing",
        );
        self.emit(event);
        Ok(())
    }

    pub(super) fn play(&mut self, name: &str) -> Result<String> {
        let channel = self.roster.named(name)?;
        let (id, name) = (channel.id, channel.name().to_owned());
        let trouble = channel
            .error
            .as_ref()
            .map(|error| format!(" It is offline: {error}"))
            .unwrap_or_default();
        if channel.state == ChannelState::Paused {
            super::admission::set_paused(&self.home, &name, false)?;
            self.reload_stations()?;
        }
        self.tune(id, Start::Live)?;
        let unheard =
            matches!(self.listening.output, OutputChoice::None) && self.clients.listeners() == 0;
        let hint = if unheard && trouble.is_empty() {
            " Hear it with `tunewatch listen | mpv -`."
        } else {
            ""
        };
        Ok(format!("Playing {name}.{trouble}{hint}"))
    }

    pub(super) fn seek(&mut self, seek: Seek) -> Result<()> {
        let player = &self.listening.player;
        match seek {
            Seek::By(seconds) if player.status().clip.is_some() => {
                player.seek_by(seconds);
                return Ok(());
            }
            Seek::Live if player.status().clip.is_some() => player.stop_clip(),
            _ => {}
        }
        let Some(playhead) = self.playhead() else {
            return if seek == Seek::Live {
                Ok(())
            } else {
                bail!("nothing is playing; play a channel first")
            };
        };
        let timeline = playhead.channel.timeline();
        let mut songs = timeline
            .iter()
            .filter(|segment| segment.kind == Kind::Music)
            .map(|song| song.start);
        let play = |start| {
            self.cue(playhead.channel.id, start)
                .map(|cue| player.play(cue))
        };
        match seek {
            Seek::By(seconds) => player.seek_by(seconds),
            Seek::PreviousSong => play(Start::At(
                songs
                    .rfind(|&start| start + JUST_BEGUN < playhead.at)
                    .unwrap_or_default(),
            ))?,
            Seek::NextSong => play(
                songs
                    .find(|&start| start > playhead.at + ABOUT_TO_BEGIN)
                    .map_or(Start::Live, Start::At),
            )?,
            Seek::Live => play(Start::Live)?,
        }
        let position = self.listening.position();
        self.listening.plan = None;
        match seek {
            Seek::Live => self.listening.follow.arrived(position),
            _ => self.listening.follow.chose(position),
        }
        Ok(())
    }

    /// Keeps our own playback from counting as a play on the sound card.
    pub(super) fn mark_own_playback(&mut self, now: Instant) {
        let listening = &mut self.listening;
        if listening.player.status().is_sounding() {
            listening.last_sounded = Some(now);
        }
        let has_sounded = listening.last_sounded.is_some_and(|last| now - last < ECHO);
        for channel in &self.roster.channels {
            if let Some(feed) = &channel.feed {
                feed.hears_us
                    .store(channel.monitors_us && has_sounded, Ordering::Relaxed);
            }
        }
    }

    /// Feeds the user's taste.
    pub(super) fn note_listening(&mut self) {
        let status = self.listening.player.status();
        let playhead = self
            .playhead()
            .filter(|playhead| !playhead.channel.monitors_us);
        let Some((song, sound)) = playhead.map(|playhead| (playhead.song(), playhead.sound()))
        else {
            // The channel was removed, or has turned out to be our own output.
            if status.channel.is_some() {
                self.listening.player.stop();
            }
            return;
        };
        let listening = &mut self.listening;
        listening.last_sound = sound.or(listening.last_sound);
        if let Some(song) =
            song.filter(|_| !status.paused && !status.muted && status.clip.is_none())
        {
            listening.follow.hearing(song);
            let rounds = listening
                .attention
                .filter(|(same, _)| *same == song)
                .map_or(0, |(_, rounds)| rounds + 1);
            listening.attention = Some((song, rounds));
            if rounds == ROUNDS_LISTENED {
                self.store.library.listened_to(song);
            }
        }
    }
}
