//! Turns what links and workers report into channel states and events.

use super::Engine;
use super::channel::Notice;
use crate::channel::ChannelEvent;
use crate::model::Rating;
use crate::protocol::{ChannelId, ChannelState, Event, EventKind};

impl Engine {
    pub(super) fn take_notice(&mut self, id: ChannelId, notice: Notice) {
        let Some(channel) = self.roster.get_mut(id) else {
            return;
        };
        let (kind, message) = match notice {
            Notice::Heard(event) => return self.take_heard(id, *event),
            // It was sent before the channel was paused.
            _ if channel.link.is_none() => return,
            Notice::Format(format) => return channel.format = Some(format),
            Notice::Device(input) => {
                return channel.monitors_us = input.hears(&self.listening.output);
            }
            Notice::Up => {
                (channel.state, channel.error) = (ChannelState::Live, None);
                channel.connections += 1;
                (EventKind::Connected, "live".to_owned())
            }
            Notice::Down(error) => {
                channel.error = Some(error.clone());
                if std::mem::replace(&mut channel.state, ChannelState::Offline)
                    == ChannelState::Offline
                {
                    return;
                }
                (EventKind::Disconnected, error)
            }
        };
        let event = Event::now(kind, Some(channel.name()), message);
        self.emit(event);
    }

    fn take_heard(&mut self, id: ChannelId, event: ChannelEvent) {
        let Some(channel) = self.roster.get_mut(id) else {
            return;
        };
        match event {
            ChannelEvent::SongStarted { song, title } => {
                channel.liked_song =
                    (self.store.rating(Some(song)) == Some(Rating::Liked)).then_some(song);
                let message = title.clone().unwrap_or_else(|| format!("song {song}"));
                let event = Event::now(EventKind::Song, Some(channel.name()), message);
                self.emit(Event {
                    song: Some(song),
                    title,
                    ..event
                });
            }
            ChannelEvent::Closed { segment, hook, .. } => self.keep_audio(id, segment, hook),
        }
    }
}
