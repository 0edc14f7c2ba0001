//! The station, the volume and follow mode, as the user last left them.

use crate::config::PlaybackSettings;
use crate::engine::channels::{Channel, Channels};
use crate::engine::memory::{Memory, Override};
use crate::playback::Status;

#[derive(Clone, PartialEq)]
pub(super) struct Choices {
    pub station: Option<String>,
    pub is_playing: bool,
    pub volume: u8,
    pub follow: bool,
}

pub(super) struct Habits {
    pub now: Choices,
    settings: PlaybackSettings,
    memory: Memory,
}

impl Habits {
    pub fn new(settings: &PlaybackSettings, memory: &Memory) -> Self {
        let remembered = memory.get();
        Self {
            now: Choices {
                station: remembered.station,
                is_playing: remembered.was_playing,
                volume: Override::apply(remembered.volume, settings.volume),
                follow: Override::apply(remembered.follow, settings.follow),
            },
            settings: settings.clone(),
            memory: memory.clone(),
        }
    }

    pub fn last_station<'a>(&self, channels: &'a Channels) -> Option<&'a Channel> {
        let channel = channels.named(self.now.station.as_ref()?).ok()?;
        channel.entry.is_stream().then_some(channel)
    }

    /// A sound card is never remembered, so that a microphone is not played unasked.
    pub fn note(&mut self, playing: Option<&Channel>, status: &Status, follow: bool) {
        let station = playing.filter(|channel| channel.entry.is_stream());
        let now = Choices {
            station: station
                .map(|channel| channel.name().to_owned())
                .or_else(|| self.now.station.clone()),
            is_playing: station.is_some() && !status.paused && !status.muted,
            volume: status.volume,
            follow,
        };
        if now == self.now {
            return;
        }
        self.memory.update(|memory| {
            memory.station.clone_from(&now.station);
            memory.was_playing = now.is_playing;
            memory.volume = Override::of(self.settings.volume, now.volume);
            memory.follow = Override::of(self.settings.follow, now.follow);
        });
        self.now = now;
    }
}
