//! What the user is likely to like, from ratings and from what they listened to lately.

use super::direction::{Origin, Vector};
use super::measure::Scale;
use crate::analysis::kernels::dot;
use crate::analysis::likeness::Sound;

/// Taste decides between channels that are about as alike; it never outvotes a clear match.
const MOST_LEAN: f32 = 0.15;
const MOST_RATINGS: usize = 100;
const MOST_RECENT: usize = 24;
/// Listening says less than a like: the user may have left the room.
const RECENT_SHARE: f32 = 0.3;
/// Each song back in the listening counts this much of the one after it.
const RECENT_DECAY: f32 = 0.85;
/// A user may like both metal and piano, so the nearest rated song counts most, not their mean.
const NEAREST_SHARE: f32 = 0.75;

#[derive(Clone, Debug, Default)]
pub struct Taste {
    origin: Origin,
    liked: Vec<Vector>,
    disliked: Vec<Vector>,
    recent: Vec<Vector>,
}

impl Taste {
    pub(super) fn new(
        origin: Origin,
        liked: &[Sound],
        disliked: &[Sound],
        recent: &[Sound],
    ) -> Self {
        let directions = |sounds: &[Sound], most| {
            sounds
                .iter()
                .take(most)
                .map(|sound| origin.towards(sound))
                .collect()
        };
        Self {
            origin,
            liked: directions(liked, MOST_RATINGS),
            disliked: directions(disliked, MOST_RATINGS),
            recent: directions(recent, MOST_RECENT),
        }
    }

    /// From -0.15 to 0.15, to add to a likeness or to sort by. Zero if nothing is known.
    pub fn lean(&self, sound: &Sound) -> f32 {
        let direction = self.origin.towards(sound);
        let rated = |songs: &[Vector]| {
            let cosines = songs.iter().map(|song| dot(song, &direction));
            let (nearest, sum) = cosines.fold((-1.0, 0.0), |(nearest, sum), cosine| {
                (cosine.max(nearest), sum + cosine)
            });
            let cosine = NEAREST_SHARE * nearest + (1.0 - NEAREST_SHARE) * sum / songs.len() as f32;
            if songs.is_empty() {
                0.0
            } else {
                Scale::PLAIN.score(cosine)
            }
        };
        let scores = self
            .recent
            .iter()
            .map(|song| Scale::PLAIN.score(dot(song, &direction)));
        let recent = scores.rfold(0.0, |older, score| {
            RECENT_DECAY * older + (1.0 - RECENT_DECAY) * score
        });
        MOST_LEAN
            * ((1.0 - RECENT_SHARE) * rated(&self.liked) + RECENT_SHARE * recent
                - rated(&self.disliked))
    }
}
