//! What the engine's loop knows of one channel.

use super::feed::{Feed, Heard};
use super::link::Link;
use crate::channel::{ChannelEvent, Segment};
use crate::codec::Format;
use crate::config::Entry;
use crate::model::{MapPlace, SongId};
use crate::protocol::{ChannelId, ChannelState};
use crate::sound;
use crate::source::Traffic;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

/// From a link or a worker to the loop.
pub(super) enum Notice {
    Up,
    Down(String),
    Format(Arc<Format>),
    Device(Box<sound::Input>),
    Heard(Box<ChannelEvent>),
}

pub(super) struct Channel {
    pub id: ChannelId,
    pub entry: Entry,
    pub state: ChannelState,
    /// Why it is offline.
    pub error: Option<String>,
    /// `None` until it is first active, so that a long list of paused stations costs nothing.
    pub feed: Option<Arc<Feed>>,
    pub link: Option<Link>,
    /// When to connect again after a panic.
    pub retry_at: Option<Instant>,
    pub last_rest: Option<Range<Instant>>,
    pub format: Option<Arc<Format>>,
    /// Whether it is a sound card that carries what we play.
    pub monitors_us: bool,
    pub connections: u32,
    pub traffic: Traffic,
    /// Recent readings of `traffic`, oldest first.
    pub meter: VecDeque<(Instant, u64)>,
    pub trail: VecDeque<MapPlace>,
    /// The song that is on, if it was liked when it started.
    pub liked_song: Option<SongId>,
}

impl Channel {
    pub fn new(id: ChannelId, entry: Entry) -> Self {
        Self {
            id,
            entry,
            state: ChannelState::Paused,
            error: None,
            feed: None,
            link: None,
            retry_at: None,
            last_rest: None,
            format: None,
            monitors_us: false,
            connections: 0,
            traffic: Traffic::default(),
            meter: VecDeque::new(),
            trail: VecDeque::new(),
            liked_song: None,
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

    pub fn bits_per_second(&self) -> u64 {
        match (self.meter.front(), self.meter.back()) {
            (Some((from, before)), Some((to, after))) if to > from => {
                ((after - before) as f64 * 8.0 / (*to - *from).as_secs_f64()) as u64
            }
            _ => 0,
        }
    }

    /// Ends the connection and whatever was on.
    pub fn disconnect(&mut self, state: ChannelState, error: Option<String>) {
        self.link = None;
        (self.state, self.error, self.retry_at) = (state, error, None);
        self.meter.clear();
        self.trail.clear();
    }
}
