//! How likely a station is to be jumped to, judged by what it played while it ran.

use std::collections::VecDeque;

/// At one a minute, about ten songs.
const READINGS: usize = 40;
/// A station is heard this many times before it is judged at all.
const AUDITION: usize = 3;
/// The benefit of the doubt. It shrinks as readings add up, so that a station which was unlucky in
/// its first song gets another turn.
const DOUBT: f32 = 0.3;
/// A running station keeps its place against one that is only this much better.
const INCUMBENCY: f32 = 0.02;

/// `S` is a song's sound.
pub(super) struct Prospect<S> {
    /// `None` for a minute with no music.
    readings: VecDeque<Option<S>>,
}

impl<S> Default for Prospect<S> {
    fn default() -> Self {
        Self {
            readings: VecDeque::new(),
        }
    }
}

impl<S> Prospect<S> {
    pub fn heard(&mut self, sound: Option<S>) {
        self.readings.push_front(sound);
        self.readings.truncate(READINGS);
    }

    /// `merit` is what a jump would think of a song, from about 0 to 1.
    pub fn promise(&self, is_running: bool, merit: impl Fn(&S) -> f32) -> f32 {
        let (count, lead) = (self.readings.len(), f32::from(is_running) * INCUMBENCY);
        if count < AUDITION {
            return 10.0 + lead;
        }
        let sum: f32 = self.readings.iter().flatten().map(merit).sum();
        sum / count as f32 + DOUBT / (count as f32).sqrt() + lead
    }
}
