//! What talk and spots teach.

use super::{Lesson, cropped};
use crate::analysis::frames::frames_in;
use crate::analysis::timbre::Timbre;
use crate::channel::stretch::EDGE;
use crate::channel::{Frames, length};
use crate::library::Acoustics;
use crate::model::{Kind, SongId};

/// Shorter talk holds no spot.
const SHORTEST_POOLED: u64 = frames_in(4.0);

impl Lesson<'_> {
    /// A spot that has come back for the first time, as a short song or from the pool.
    pub fn new_spot(&self) -> SongId {
        let library = self.library;
        let first_airing = self.claims.first().and_then(|claim| claim.best.as_ref());
        let spot = match first_airing {
            Some((stored, _)) if stored.known.kind == Kind::Music => stored.known.song,
            _ => library.add(Kind::Spot),
        };
        library.mark_spot(spot);
        if !library.is_recorded(spot) {
            library.record(spot, self.codes_only());
            library.heard(spot, self.started);
        }
        // The pool must not answer for it any more.
        if let Some((stored, lock)) =
            first_airing.filter(|(stored, _)| stored.known.kind == Kind::Talk)
            && let Some(whole) = library
                .acoustics(stored.id)
                .filter(|whole| whole.take == stored.take)
        {
            library.remove(stored.id);
            self.pool_the_rest(&whole, &self.place_in(stored, lock));
        }
        spot
    }

    /// Keeps talk and stings for a while, unless they are kept already.
    pub fn pool(&self) {
        let frames = length(&self.frames);
        let is_kept = self
            .claims
            .iter()
            .any(|claim| claim.kind == Kind::Talk && claim.covers(0.7, frames));
        if frames >= SHORTEST_POOLED && !is_kept {
            self.library
                .record(self.library.add(Kind::Talk), self.codes_only());
            self.free_from_song();
        }
    }

    /// Talk that a missed cut left on the edge of a song would be found there, and never as a spot.
    fn free_from_song(&self) {
        let song = self
            .claims
            .iter()
            .find(|claim| claim.kind == Kind::Music && claim.covers(0.5, length(&self.frames)));
        let Some((stored, lock)) = song.and_then(|claim| claim.best.as_ref()) else {
            return;
        };
        // A match that runs on is a song that somebody talked over.
        let is_alone = lock.frames.start + EDGE >= self.frames.start
            && lock.frames.end <= self.frames.end + EDGE;
        let heard = self.place_in(stored, lock);
        let rest = match (heard.start <= EDGE, heard.end + EDGE >= stored.take.frames) {
            (true, false) => heard.end..stored.take.frames,
            (false, true) => 0..heard.start,
            _ => return,
        };
        if is_alone
            && length(&rest) > length(&heard)
            && self.may_recut(stored, lock)
            && let Some(whole) = self.library.acoustics(stored.id)
        {
            self.library.record(stored.id, cropped(&whole, &rest));
        }
    }

    /// Pools what a recording holds before and after `frames`.
    pub(super) fn pool_the_rest(&self, whole: &Acoustics, frames: &Frames) {
        for rest in [0..frames.start, frames.end..whole.take.frames] {
            if length(&rest) >= SHORTEST_POOLED {
                let codes_only = Acoustics {
                    timbre: Timbre::default(),
                    sound: None,
                    hook: None,
                    ..cropped(whole, &rest)
                };
                self.library
                    .record(self.library.add(Kind::Talk), codes_only);
            }
        }
    }

    fn codes_only(&self) -> Acoustics {
        let codes = self.tape.codes(self.frames.clone());
        Acoustics {
            take: self.take(),
            codes,
            timbre: Timbre::default(),
            sound: None,
            hook: None,
        }
    }
}
