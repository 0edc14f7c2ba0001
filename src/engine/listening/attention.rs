//! What follows from playback being heard: a song that the user stays with feeds their taste, and
//! a sound card that hears our playback must not count it as a play.

use crate::engine::channels::Channels;
use crate::library::Library;
use crate::model::SongId;
use crate::playback::Status;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// Half a minute of rounds: a song heard for that long was listened to.
const ROUNDS_LISTENED: u32 = 60;
/// The sound card hears our playback for a moment after it stops, and a short pause is no programme.
const ECHO: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Attention {
    /// The song at the playhead, and for how many rounds it has been heard.
    song: Option<(SongId, u32)>,
    last_sounded: Option<Instant>,
}

impl Attention {
    /// Called once a round.
    pub fn hearing(&mut self, song: SongId, library: &Library) {
        let rounds = match self.song {
            Some((same, rounds)) if same == song => rounds + 1,
            _ => 0,
        };
        self.song = Some((song, rounds));
        if rounds == ROUNDS_LISTENED {
            library.sounds.listened_to(song);
        }
    }

    pub fn mark_own_playback(&mut self, status: &Status, channels: &Channels, now: Instant) {
        if status.is_sounding() {
            self.last_sounded = Some(now);
        }
        let has_sounded = self.last_sounded.is_some_and(|last| now - last < ECHO);
        for channel in channels.iter() {
            if let Some(feed) = &channel.feed {
                let hears_us = channel.monitors_us && has_sounded;
                feed.hears_us.store(hears_us, Ordering::Relaxed);
            }
        }
    }
}
