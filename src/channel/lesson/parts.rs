//! One airing in two parts: an outage or a false cut came between them.

use super::Lesson;
use super::music::Learned;
use crate::analysis::frames::seconds_of;
use crate::analysis::likeness::Sound;
use crate::channel::airing::Before;
use crate::channel::hints::WHOLE_SONG;
use crate::channel::length;
use crate::channel::matches::{Claim, frame_at};
use crate::channel::naming::LEAST_PARTIAL_MATCH;
use crate::channel::stretch::{EDGE, were_neighbours};
use crate::library::space::Space;
use crate::model::SongId;

/// Two songs are hardly ever this alike, so it needs no title beside it.
const SAME_SOUND: f32 = 0.95;
/// What keeps out an advert or a song that a station left under the last one's title. One pair of
/// songs in six is this alike, which is enough if a part is too short to be a song.
const LIKE_SOUND: f32 = 0.5;
/// One pair in fifty is this alike, as two parts of a song's length must be.
const VERY_LIKE_SOUND: f32 = 0.85;

/// What the station called a piece.
#[derive(Clone, Copy, PartialEq)]
pub enum Titled {
    Anew,
    /// The title of the song before it stayed on, and changed afterwards.
    AsBefore,
    Not,
}

impl Lesson<'_> {
    /// Whether this piece, which is known as `song`, is the rest of the new song `before` it.
    pub fn is_rest_of(&self, before: &Before, song: SongId, titled: Titled) -> bool {
        let library = self.library;
        let is_new = !library.is_recorded(song);
        let are_fragments = is_new
            && library
                .known(before.song)
                .is_some_and(|known| known.airings == 1 && !known.from_file);
        if before.broken_off {
            return are_fragments
                && match library.title(before.song).zip(library.title(song)) {
                    Some((first, second)) => first == second,
                    None => self.sounds(before).is_some_and(|(first, second)| {
                        library.likeness(&first, &second) >= SAME_SOUND
                    }),
                };
        }
        let is_another_song = !is_new && library.resolve(song) != library.resolve(before.song);
        if titled == Titled::Anew || is_another_song {
            return false;
        }
        self.claims
            .iter()
            .any(|claim| self.is_refrain(claim, before))
            || (titled == Titled::AsBefore && are_fragments && self.may_share_a_title(before))
    }

    /// Stores this piece beside the part `before` it, where `split` can reach it.
    pub fn rest_of(&self, before: &Before, song: SongId, own: Option<SongId>) -> Learned {
        let (library, frames) = (self.library, length(&self.frames));
        let is_longest = library
            .known(before.song)
            .is_none_or(|known| frames > known.longest);
        let rest = self.unrecorded(own);
        let hook = self.record(rest).filter(|_| is_longest);
        library.merge(song, rest);
        library.merge(before.song, rest);
        library.lengthen(rest, seconds_of(before.frames + frames));
        Learned { song: rest, hook }
    }

    /// Whether the piece repeats some of the part before it, other than by playing it again.
    fn is_refrain(&self, claim: &Claim, before: &Before) -> bool {
        claim.song == self.library.resolve(before.song)
            && claim.covered >= LEAST_PARTIAL_MATCH
            && claim.best.as_ref().is_some_and(|(stored, lock)| {
                let is_replay = frame_at(lock, 0.0).abs_diff(self.frames.start as i64) <= EDGE;
                were_neighbours(&stored.take, &self.take()) && !is_replay
            })
    }

    fn may_share_a_title(&self, before: &Before) -> bool {
        let least = match before.frames.min(length(&self.frames)) < WHOLE_SONG {
            true => LIKE_SOUND,
            false => VERY_LIKE_SOUND,
        };
        // In an empty space, since a library of few songs draws every sound towards them.
        self.sounds(before)
            .is_some_and(|(first, second)| Space::default().likeness(&first, &second) >= least)
    }

    fn sounds(&self, before: &Before) -> Option<(Sound, Sound)> {
        self.library
            .sound_of(before.song)
            .zip(self.notes.sound(&self.frames))
    }
}
