//! The player's controls.

use super::mixer::Mixer;
use super::pump::{self, Shared};
use super::tap::Taps;
use super::track::Track;
use super::{Clip, Cue, Status, Tap};
use crate::model::Ticks;
use crate::sound::OutputChoice;
use std::sync::Arc;
use std::thread;

/// Each call has taken effect when it returns. Those that start something new first measure its
/// loudness, which takes some milliseconds; they do that without holding up the sound.
pub struct Player(Arc<Shared>);

impl Player {
    /// The device is open only while something plays.
    pub fn new(output: OutputChoice) -> Self {
        let shared = Arc::new(Shared::new());
        let pumped = shared.clone();
        thread::spawn(move || pump::run(&pumped, &output));
        Self(shared)
    }

    /// How far live is behind the newest audio, from the next time that it is sought.
    pub fn set_delay(&self, seconds: f64) {
        self.change(|mixer| mixer.deck.delay = Ticks::of_seconds(seconds));
    }

    /// Plays a channel, or another place in the same one. It ends a clip, a pause and a plan.
    pub fn play(&self, cue: Cue) {
        let track = self.track(cue);
        self.change(|mixer| mixer.deck.tune(Some(track)));
    }

    /// Plans a switch, so that nothing of the current channel from `at` on is heard. It happens
    /// at once if the playhead is past that, and also if the channel runs dry before.
    pub fn switch_at(&self, at: Ticks, cue: Cue) {
        let (start, track) = (cue.start, self.track(cue));
        self.change(|mixer| mixer.deck.plan_switch(at, track, start));
    }

    pub fn cancel_switch(&self) {
        self.change(|mixer| mixer.deck.cancel_switch());
    }

    /// Moves within the clip if one plays, else within the channel.
    pub fn seek_by(&self, seconds: f64) {
        self.change(|mixer| mixer.deck.seek_by(seconds));
    }

    pub fn set_paused(&self, paused: bool) {
        self.change(|mixer| mixer.deck.set_paused(paused));
    }

    pub fn stop(&self) {
        self.change(|mixer| mixer.deck.tune(None));
    }

    /// Plays a clip, then returns to the channel: live if it was live, else where it was.
    pub fn play_clip(&self, clip: Clip) {
        let track = Track::of_clip(clip.0);
        self.change(|mixer| mixer.deck.play_clip(track));
    }

    pub fn stop_clip(&self) {
        self.change(|mixer| mixer.deck.stop_clip());
    }

    pub fn set_volume(&self, percent: u8) {
        self.change(|mixer| mixer.volume = percent.min(100));
    }

    pub fn set_muted(&self, muted: bool) {
        self.change(|mixer| mixer.muted = muted);
    }

    pub fn listen(&self) -> Tap {
        self.change(|mixer| mixer.taps.add())
    }

    pub fn status(&self) -> Status {
        let state = self.0.state.lock();
        let Mixer { deck, .. } = &state.mixer;
        Status {
            channel: deck.playhead(),
            clip: deck.clip_progress(),
            paused: deck.is_paused(),
            switch_planned: deck.has_plan(),
            volume: state.mixer.volume,
            muted: state.mixer.muted,
            device_problem: state.device_problem.as_ref().map(ToString::to_string),
        }
    }

    fn track(&self, cue: Cue) -> Track {
        let delay = self.0.state.lock().mixer.deck.delay;
        Track::new(cue.buffer, cue.start, delay)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Mixer) -> T) -> T {
        let result = change(&mut self.0.state.lock().mixer);
        self.0.changed.notify_one();
        result
    }
}

/// A player with no thread, whose playhead a test moves without making any sound.
#[cfg(test)]
impl Player {
    pub fn moved_by_hand() -> Self {
        Self(Arc::new(Shared::new()))
    }

    pub fn move_by_hand(&self, seconds: f64) {
        self.change(|mixer| mixer.deck.pass(Ticks::of_seconds(seconds)));
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.0.state.lock().closed = true;
        self.change(|mixer| mixer.taps = Taps::default());
    }
}
