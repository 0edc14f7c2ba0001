//! What the engine's loop knows of one channel.

use super::feed::{Feed, Heard};
use super::intake::Intake;
use super::rating;
use super::relays::Relay;
use crate::analysis::likeness::Sound;
use crate::channel::{ChannelEvent, Segment};
use crate::codec::Format;
use crate::config::Entry;
use crate::library::Library;
use crate::meter::{SoundLimits, SoundWatch};
use crate::model::{MapPlace, Rating, SongId};
use crate::protocol::{ChannelId, ChannelState, Event, EventKind};
use crate::recorder::{Recorder, Tap};
use crate::sound::{self, OutputChoice};
use crate::source::Traffic;
use jiff::SignedDuration;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// Half a minute of readings, which evens out HLS's bursts.
const METER_READINGS: usize = 16;
const TRAIL_PLACES: usize = 30;

/// From an intake or a worker to the loop.
pub(in crate::engine) enum Notice {
    Up,
    Down(String),
    Format(Arc<Format>),
    Device(Box<sound::Input>),
    Heard(Box<ChannelEvent>),
}

pub(in crate::engine) struct Channel {
    pub id: ChannelId,
    pub entry: Entry,
    pub state: ChannelState,
    /// Why it is offline or resting.
    pub error: Option<String>,
    /// `None` until it is first active, so that a long list of paused stations costs nothing.
    pub feed: Option<Arc<Feed>>,
    pub(super) intake: Option<Intake>,
    /// When to connect again after a panic.
    pub(super) retry_at: Option<Instant>,
    pub(super) last_rest: Option<Range<Instant>>,
    pub format: Option<Arc<Format>>,
    /// Whether it is a sound card that carries what we play.
    pub monitors_us: bool,
    pub connections: u32,
    pub traffic: Traffic,
    /// Recent readings of `traffic`, oldest first.
    meter: VecDeque<(Instant, u64)>,
    pub trail: VecDeque<MapPlace>,
    /// The song that is on, if it was liked when it started.
    pub liked_song: Option<SongId>,
    /// `None` unless it is recorded.
    pub(super) tap: Option<Tap>,
    pub(super) sound_limits: SoundLimits,
    pub relay: Option<Relay>,
    /// Whether another entry names it as its original.
    pub(super) has_copy: bool,
}

impl Channel {
    pub fn new(id: ChannelId, entry: Entry) -> Self {
        Self {
            id,
            entry,
            state: ChannelState::Paused,
            error: None,
            feed: None,
            intake: None,
            retry_at: None,
            last_rest: None,
            format: None,
            monitors_us: false,
            connections: 0,
            traffic: Traffic::default(),
            meter: VecDeque::new(),
            trail: VecDeque::new(),
            liked_song: None,
            tap: None,
            sound_limits: SoundLimits::default(),
            relay: None,
            has_copy: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.entry.name
    }

    /// What it carries now, if it is live.
    pub fn heard(&self) -> Option<Arc<Heard>> {
        self.feed
            .as_ref()
            .filter(|_| self.state == ChannelState::Live)
            .map(|feed| feed.heard())
    }

    pub fn on(&self) -> Option<Segment> {
        self.heard()?.report.on.clone()
    }

    /// Oldest first. It stays when the channel is offline or paused.
    pub fn timeline(&self) -> Vec<Segment> {
        self.feed
            .as_ref()
            .map(|feed| feed.timeline())
            .unwrap_or_default()
    }

    /// How like `sound` it is now, from 0 to 1.
    pub fn likeness(&self, sound: Option<&Sound>, library: &Library) -> Option<f32> {
        Some(
            library
                .sounds
                .likeness(sound?, &self.heard()?.report.sound?),
        )
    }

    pub fn bits_per_second(&self) -> u64 {
        match (self.meter.front(), self.meter.back()) {
            (Some((from, before)), Some((to, after))) if to > from => {
                ((after - before) as f64 * 8.0 / (*to - *from).as_secs_f64()) as u64
            }
            _ => 0,
        }
    }

    /// Whether the user counts on it for more than jumps: it is recorded, is a copy or has one, or
    /// its entry sets an alert of its own.
    pub fn is_watched(&self) -> bool {
        let entry = &self.entry;
        entry.record.is_some()
            || entry.copy_of.is_some()
            || self.has_copy
            || entry.alerts.asks_for_any()
    }

    /// Whether it has a connection, or is trying for one.
    pub fn is_active(&self) -> bool {
        self.intake.is_some()
    }

    pub(super) fn take_notice(
        &mut self,
        notice: Notice,
        output: &OutputChoice,
        library: &Library,
    ) -> Option<Event> {
        match notice {
            Notice::Heard(event) => return self.take_heard(*event, library),
            // It was sent before the channel was paused.
            _ if !self.is_active() => {}
            Notice::Format(format) => self.format = Some(format),
            Notice::Device(input) => self.monitors_us = input.hears(output),
            Notice::Up => {
                (self.state, self.error) = (ChannelState::Live, None);
                self.connections += 1;
                return Some(self.event(EventKind::Connected, "live".into()));
            }
            Notice::Down(error) => {
                self.error = Some(error.clone());
                if self.state != ChannelState::Offline {
                    self.state = ChannelState::Offline;
                    return Some(self.event(EventKind::Disconnected, error));
                }
            }
        }
        None
    }

    fn take_heard(&mut self, event: ChannelEvent, library: &Library) -> Option<Event> {
        let ChannelEvent::SongStarted { song, title } = event else {
            return None;
        };
        let is_liked = rating(library, Some(song)) == Some(Rating::Liked);
        self.liked_song = is_liked.then_some(song);
        let message = title.clone().unwrap_or_else(|| format!("song {song}"));
        Some(Event {
            song: Some(song),
            title,
            ..self.event(EventKind::Song, message)
        })
    }

    fn event(&self, kind: EventKind, message: String) -> Event {
        Event::now(kind, Some(self.name()), message)
    }

    /// Adds to the bit rate's meter and to the trail on the map.
    pub(super) fn take_reading(&mut self, now: Instant, library: &Library) {
        if !self.is_active() {
            return;
        }
        self.meter.push_back((now, self.traffic.bytes()));
        if self.meter.len() > METER_READINGS {
            self.meter.pop_front();
        }
        let sound = self.heard().and_then(|heard| heard.report.sound);
        self.trail
            .extend(sound.map(|sound| library.sounds.place(&sound)));
        if sound.is_none() || self.trail.len() > TRAIL_PLACES {
            self.trail.pop_front();
        }
    }

    /// Starts or stops recording, or goes on under another name, as its entry now says.
    pub(super) fn follow_recording(&mut self, recorder: &Recorder) {
        let keep = self
            .entry
            .record
            .map(|keep| keep.try_into().unwrap_or(SignedDuration::MAX));
        let wanted = keep.map(|keep| (self.name(), keep));
        if wanted != self.tap.as_ref().map(|tap| (tap.channel(), tap.keep())) {
            self.tap = wanted.map(|(name, keep)| recorder.tap(name, keep));
        }
    }

    /// Passes its tap and its limits on to its feed.
    pub(super) fn set_instruments(&self) {
        if let Some(feed) = &self.feed {
            feed.instruments.tap.lock().clone_from(&self.tap);
            feed.instruments.sound.lock().limits = self.sound_limits;
        }
    }

    /// Ends the connection and whatever was on.
    pub fn disconnect(&mut self, state: ChannelState, error: Option<String>) {
        self.intake = None;
        (self.state, self.error, self.retry_at) = (state, error, None);
        self.meter.clear();
        self.trail.clear();
        // A pause clears the alerts, and what is wrong after it is another fault.
        if !state.is_monitored()
            && let Some(feed) = &self.feed
        {
            *feed.instruments.sound.lock() = SoundWatch::default();
            self.set_instruments();
        }
    }
}
