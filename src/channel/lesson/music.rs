//! What a song's airing teaches.
//!
//! An airing that adds much to a song is stored beside it, where `split` can reach it.

use super::{Lesson, cropped};
use crate::analysis::frames::{frames_in, seconds_of};
use crate::channel::hints::WHOLE_SONG;
use crate::channel::matches::{Claim, Stored};
use crate::channel::naming::SHORTEST_SONG;
use crate::channel::stretch::{EDGE, may_be_parts};
use crate::channel::{Frames, length, overlap};
use crate::library::index::Lock;
use crate::model::{Kind, SongId, Span};

/// A cut may be off by this much. A larger difference between two airings is another matter.
const MISPLACED_CUT: u64 = frames_in(25.0);
/// A recording is taken for two songs only if both parts are this long, and together longer than
/// most songs.
const PART_OF_TWO: u64 = frames_in(90.0);
const TWO_SONGS: u64 = frames_in(300.0);
/// Bounds what a song with many edits costs on disk.
const MOST_RECORDINGS: usize = 7;

/// The id that a play is filed under, and the hook if the song's sound was taken from this airing.
pub struct Learned {
    pub song: SongId,
    pub hook: Option<Span>,
}

impl Lesson<'_> {
    /// `song` is what the piece was recognised as, or else `own`: the id that it was given while on.
    pub fn music(&self, song: SongId, own: Option<SongId>) -> Learned {
        let library = self.library;
        let claim = self
            .claims
            .iter()
            .find(|claim| claim.song == library.resolve(song));
        let mut learned = Learned {
            song: own.unwrap_or(song),
            hook: None,
        };
        match claim.and_then(|claim| claim.best.as_ref()) {
            _ if !library.is_recorded(song) => learned.hook = self.record(learned.song),
            Some((stored, lock)) if self.holds_two_songs(stored, lock) => {
                let learned = self.part(stored, lock, own);
                library.heard(learned.song, self.started);
                return learned;
            }
            _ => self.mend(song, claim, own, &mut learned),
        }
        library.merge(song, learned.song);
        for claim in self.claims.iter().filter(|claim| claim.kind == Kind::Music) {
            if self.is_part_of(claim, song) {
                library.merge(song, claim.song);
            }
        }
        library.heard(song, self.started);
        library.lengthen(song, seconds_of(length(&self.frames)));
        learned
    }

    /// The piece's own id if nothing is stored under it, else a new one.
    pub(super) fn unrecorded(&self, own: Option<SongId>) -> SongId {
        let is_unused = |&own: &SongId| {
            self.library
                .known(own)
                .is_some_and(|known| known.take.is_none())
        };
        own.filter(is_unused)
            .unwrap_or_else(|| self.library.add(Kind::Music))
    }

    pub(super) fn record(&self, id: SongId) -> Option<Span> {
        let acoustics = self.notes.acoustics(
            &self.frames,
            self.take(),
            self.tape.codes(self.frames.clone()),
        );
        let hook = acoustics.hook;
        self.library.record(id, acoustics);
        hook
    }

    /// A missed cut shows when one of the two songs comes back without the other.
    fn holds_two_songs(&self, stored: &Stored, lock: &Lock) -> bool {
        let heard = self.place_in(stored, lock);
        let (before, after) = (heard.start, stored.take.frames - heard.end);
        stored.take.frames >= TWO_SONGS
            && length(&heard) >= PART_OF_TWO
            && before.max(after) >= PART_OF_TWO
            && before.min(after) <= MISPLACED_CUT
            && (self.firm.start && self.firm.end)
            && stored.known.airings <= 2
            && self.may_recut(stored, lock)
    }

    /// Cuts a recording in two. Its first part keeps the id.
    fn part(&self, stored: &Stored, lock: &Lock, own: Option<SongId>) -> Learned {
        let library = self.library;
        let heard = self.place_in(stored, lock);
        let second = self.unrecorded(own);
        let is_first = heard.start < stored.take.frames - heard.end;
        let (song, other, rest) = match is_first {
            true => (stored.id, second, heard.end..stored.take.frames),
            false => (second, stored.id, 0..heard.start),
        };
        if let Some(whole) = library.acoustics(stored.id) {
            library.record(other, cropped(&whole, &rest));
        }
        Learned {
            song,
            hook: self.record(song),
        }
    }

    /// Completes or trims a recorded song by this airing.
    fn mend(
        &self,
        song: SongId,
        claim: Option<&Claim>,
        own: Option<SongId>,
        learned: &mut Learned,
    ) {
        let library = self.library;
        let Some(row) = library.song(song).filter(|row| row.path.is_none()) else {
            return;
        };
        let best = claim.and_then(|claim| claim.best.as_ref());
        let known_frames = frames_in(row.seconds);
        let speed = best.map_or(1.0, |(_, lock)| lock.speed);
        let frames = (length(&self.frames) as f64 * speed) as u64;
        let only_recording =
            best.filter(|(stored, _)| stored.take.frames.abs_diff(known_frames) <= 1);
        let added = match only_recording {
            Some((stored, lock)) if self.lines_up(stored, lock) => {
                let heard = self.place_in(stored, lock);
                let added = frames.saturating_sub(length(&heard));
                let is_whole = length(&heard) + 2 * EDGE >= stored.take.frames;
                if is_whole && (2 * EDGE..=MISPLACED_CUT).contains(&added) {
                    learned.hook = self.record(stored.id);
                } else if added < 2 * EDGE && self.may_recut(stored, lock) {
                    self.trim(stored, &heard);
                }
                // In a song that repeats itself, the lock may be on another repeat and seem to
                // leave much over.
                let unmatched = length(&self.frames) - claim.map_or(0, |claim| claim.recorded);
                added
                    .min(unmatched)
                    .max(frames.saturating_sub(known_frames))
            }
            _ => frames.saturating_sub(known_frames),
        };
        let already_joined = self
            .claims
            .iter()
            .filter(|claim| self.is_part_of(claim, song))
            .map(|claim| claim.covered)
            .sum::<u64>();
        let has_room = library
            .known(song)
            .is_some_and(|known| known.recordings < MOST_RECORDINGS);
        if added.saturating_sub(already_joined) > MISPLACED_CUT && has_room {
            learned.song = self.unrecorded(own);
            learned.hook = self.record(learned.song).filter(|_| frames > known_frames);
        }
    }

    /// Drops the bit of a neighbour that a misplaced cut left on a first airing.
    fn trim(&self, stored: &Stored, heard: &Frames) {
        let whole = stored.take.frames;
        let is_surplus = |frames: u64| (EDGE + 1..=MISPLACED_CUT).contains(&frames);
        let start = if self.firm.start && is_surplus(heard.start) {
            heard.start
        } else {
            0
        };
        let end = if self.firm.end && is_surplus(whole - heard.end) {
            heard.end
        } else {
            whole
        };
        if stored.known.airings == 1
            && (start..end) != (0..whole)
            && let Some(acoustics) = self.library.acoustics(stored.id)
        {
            self.library
                .record(stored.id, cropped(&acoustics, &(start..end)));
            self.pool_the_rest(&acoustics, &(start..end));
        }
    }

    /// Whether another entry is a fragment of the song in this piece, or the rest of it past a false cut.
    fn is_part_of(&self, claim: &Claim, song: SongId) -> bool {
        let Some((stored, lock)) = &claim.best else {
            return false;
        };
        let library = self.library;
        if claim.kind != Kind::Music || library.resolve(claim.song) == library.resolve(song) {
            return false;
        }
        let titles = library.title(song).zip(library.title(claim.song));
        if stored.known.from_file || titles.is_some_and(|(a, b)| a != b) {
            return false;
        }
        let belongs_with = |other: &Claim| {
            let Some((other, other_lock)) =
                other.best.as_ref().filter(|_| other.song != claim.song)
            else {
                return false;
            };
            let (first, second) = match lock.frames.start < other_lock.frames.start {
                true => (&stored.take, &other.take),
                false => (&other.take, &stored.take),
            };
            let are_fragments = !first.firm.end && !second.firm.start;
            let lies_within = overlap(&lock.frames, &other_lock.frames) > length(&lock.frames) / 2;
            let was_cut_falsely =
                may_be_parts(stored, other) && first.frames.min(second.frames) < WHOLE_SONG;
            are_fragments || lies_within || was_cut_falsely
        };
        claim.covers(0.5, claim.length)
            && claim.covered >= SHORTEST_SONG / 2
            && self.claims.iter().any(belongs_with)
    }
}
