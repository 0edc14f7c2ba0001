//! What all the remembered visits say of one station.

use super::ear::Sample;
use super::memory::Visits;
use super::visit::Visit;
use crate::library::space::Taste;
use jiff::{SignedDuration, Timestamp};

/// A station that was heard is heard again after this, and its sound is then that of both visits.
const REFINE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);
/// It may have been in a bulletin or a break.
const RETRY_TALK_AFTER: SignedDuration = SignedDuration::from_hours(1);
/// The fault may have been the user's network.
const RETRY_FAILURE_AFTER: SignedDuration = SignedDuration::from_mins(10);
/// With less music than this in all that was heard, a station's score falls in proportion.
const FULL_MUSIC_SHARE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Unheard,
    Music,
    NoMusic,
    Unreachable,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Profile(pub Visits);

impl Profile {
    pub fn state(&self) -> State {
        match self.latest() {
            None => State::Unheard,
            Some(visit) if visit.seconds == 0.0 => State::Unreachable,
            Some(_) if self.samples().next().is_none() => State::NoMusic,
            Some(_) => State::Music,
        }
    }

    pub fn latest(&self) -> Option<&Visit> {
        self.0.first().map(|(_, visit)| visit)
    }

    pub fn is_due(&self, now: Timestamp) -> bool {
        let rest = match self.state() {
            State::Unheard => return true,
            State::Music => REFINE_AFTER,
            State::NoMusic => RETRY_TALK_AFTER,
            State::Unreachable => RETRY_FAILURE_AFTER,
        };
        now.duration_since(self.0[0].0).abs() >= rest
    }

    pub fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.0.iter().flat_map(|(_, visit)| &visit.samples)
    }

    /// The mean fit of its songs, each counted by how long it was heard.
    pub fn score(&self, taste: &Taste) -> Option<f32> {
        let heard: f32 = self.0.iter().map(|(_, visit)| visit.seconds).sum();
        let music: f32 = self.samples().map(|sample| sample.seconds).sum();
        let weighted = |sample: &Sample| Some(sample.seconds * taste.fit(&sample.sound)?);
        let sum: Option<f32> = self.samples().map(weighted).sum();
        Some(sum? / music.max(FULL_MUSIC_SHARE * heard).max(1.0))
    }
}
