//! Which song a piece is, and what the library learns from it once it is final.
//!
//! A wrong merge is the worst error, so a piece is a known song only if most of one lies in the
//! other, and an airing that adds much to a song is stored beside it, where `split` can reach it.

use super::hints::WHOLE_SONG;
use super::matches::{Claim, Stored, frame_at};
use super::notes::Notes;
use super::stretch::{EDGE, were_neighbours};
use super::{Frames, length};
use crate::analysis::frames::{frames_in, seconds_of};
use crate::analysis::recognition::{code_at_frame, frame_of_code};
use crate::analysis::timbre::Timbre;
use crate::library::index::Lock;
use crate::library::{Acoustics, Edges, Library, Origin, Take, TapeWriter};
use crate::model::{Kind, SongId, Span};

/// Music gets an id after this long: time enough to recognise it, and longer than a sting.
pub(super) const SHORTEST_SONG: u64 = frames_in(10.0);
/// The least that a match must last to name anything, and to join two partial recordings.
const LEAST_MATCH: u64 = frames_in(2.5);
const LEAST_PARTIAL_MATCH: u64 = frames_in(15.0);
/// A replay agrees better than this after any processing; a remix of the same stems agrees less.
const LEAST_SCORE: f32 = 0.53;
/// A cut may be off by this much. A larger difference between two airings is another matter.
const MISPLACED_CUT: u64 = frames_in(25.0);
/// A recording is taken for two songs only if both parts are this long, and together longer than
/// most songs.
const PART_OF_TWO: u64 = frames_in(90.0);
const TWO_SONGS: u64 = frames_in(300.0);
/// Shorter talk holds no spot.
const SHORTEST_POOLED: u64 = frames_in(4.0);
/// Two parts of one song are usually this alike, and two songs hardly ever.
const SAME_SOUND: f32 = 0.95;
/// Bounds what a song with many edits costs on disk.
const MOST_ALIASES: usize = 6;

/// The claim that names a piece of this kind, if any does.
pub(super) fn naming<'a>(
    claims: &'a [Claim],
    piece: &Frames,
    firm: Edges,
    kind: Kind,
) -> Option<&'a Claim> {
    claims
        .iter()
        .filter(|claim| {
            claim.kind == kind && claim.covered >= LEAST_MATCH && claim.score >= LEAST_SCORE
        })
        .find(|claim| {
            // A spot within a longer piece does not make all of that a spot.
            let shorter = if kind == Kind::Music {
                claim.length.min(length(piece))
            } else {
                length(piece)
            };
            claim.covers(0.5, shorter) || completes(claim, piece, firm)
        })
}

/// Whether the piece and a recording are the two ends of a song, and agree where they overlap.
fn completes(claim: &Claim, piece: &Frames, firm: Edges) -> bool {
    let Some((Stored { take, .. }, lock)) = &claim.best else {
        return false;
    };
    let [start, end] = [0, take.frames].map(|position| frame_at(lock, position as f64));
    let shared = end.min(piece.end as i64) - start.max(piece.start as i64);
    let are_open_ended = if start < piece.start as i64 {
        !firm.start && !take.firm.end
    } else {
        !firm.end && !take.firm.start
    };
    are_open_ended
        && claim.covered >= LEAST_PARTIAL_MATCH
        && claim.covers(0.7, shared.max(0) as u64)
}

/// A piece that is final, and all that is known of it.
pub(super) struct Lesson<'a> {
    pub library: &'a Library,
    pub tape: &'a TapeWriter,
    pub notes: &'a Notes,
    pub frames: Frames,
    pub firm: Edges,
    pub claims: &'a [Claim],
}

/// The id that a play is filed under, and the hook if the song's sound was taken from this airing.
pub(super) struct Learned {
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
                library.heard(learned.song, seconds_of(length(&self.frames)));
                return learned;
            }
            best => self.mend(song, best, own, &mut learned),
        }
        library.merge(song, learned.song);
        for claim in self.claims.iter().filter(|claim| claim.kind == Kind::Music) {
            if self.is_part_of(claim, song) {
                library.merge(song, claim.song);
            }
        }
        library.heard(song, seconds_of(length(&self.frames)));
        learned
    }

    /// Joins the two parts of a song that an outage came between. They share no audio, so it goes
    /// by their titles or, where one has none, by their sound.
    pub fn resume(&self, first_part: SongId, second_part: SongId) {
        let library = self.library;
        let is_fragment = |id| {
            library
                .known(id)
                .is_some_and(|known| known.airings == 1 && !known.from_file)
        };
        let is_same = match library.title(first_part).zip(library.title(second_part)) {
            Some((first, second)) => first == second,
            None => {
                let sounds = library
                    .sound_of(first_part)
                    .zip(library.sound_of(second_part));
                sounds
                    .is_some_and(|(first, second)| library.likeness(&first, &second) >= SAME_SOUND)
            }
        };
        if is_same && is_fragment(first_part) && is_fragment(second_part) {
            library.merge(first_part, second_part);
        }
    }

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
            library.heard(spot, 0.0);
        }
        // The pool must not answer for it any more.
        if let Some((stored, lock)) =
            first_airing.filter(|(stored, _)| stored.known.kind == Kind::Talk)
        {
            let whole = library
                .acoustics(stored.id)
                .filter(|whole| whole.take == stored.take);
            library.remove(stored.id);
            let heard = self.place_in(stored, lock);
            for rest in [0..heard.start, heard.end..stored.take.frames] {
                if let Some(whole) = whole.as_ref().filter(|_| length(&rest) >= SHORTEST_POOLED) {
                    library.record(library.add(Kind::Talk), cropped(whole, &rest));
                }
            }
        }
        spot
    }

    /// Keeps talk and stings for a while, unless they are kept already.
    pub fn pool(&self, is_repeat: bool) {
        let frames = length(&self.frames);
        let is_kept = self
            .claims
            .iter()
            .any(|claim| claim.kind == Kind::Talk && claim.covers(0.7, frames));
        if frames >= SHORTEST_POOLED && !is_kept && !is_repeat {
            self.library
                .record(self.library.add(Kind::Talk), self.codes_only());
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

    fn take(&self) -> Take {
        let first_frame = frame_of_code(code_at_frame(self.frames.start));
        let origin = Origin {
            tape: self.tape.id(),
            frame: first_frame as i64,
        };
        Take {
            frames: length(&self.frames),
            firm: self.firm,
            origin,
        }
    }

    fn record(&self, id: SongId) -> Option<Span> {
        let acoustics = self.notes.acoustics(
            &self.frames,
            self.take(),
            self.tape.codes(self.frames.clone()),
        );
        let hook = acoustics.hook;
        self.library.record(id, acoustics);
        hook
    }

    /// The frames of the stored recording that this piece lines up with.
    fn place_in(&self, stored: &Stored, lock: &Lock) -> Frames {
        let position =
            |frame| (lock.recording_frame_at(frame).max(0.0) as u64).min(stored.take.frames);
        position(self.frames.start)..position(self.frames.end)
    }

    /// Whether the air may change this recording, and the lock surely says where the piece lies in it.
    fn may_recut(&self, stored: &Stored, lock: &Lock) -> bool {
        let is_unchanged = self
            .library
            .known(stored.id)
            .is_some_and(|known| known.take == Some(stored.take));
        let matched = super::overlap(&lock.frames, &self.frames);
        is_unchanged
            && !stored.known.settled
            && 10 * matched >= 7 * length(&self.place_in(stored, lock))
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
            && stored.known.airings == 1
            && self.may_recut(stored, lock)
    }

    /// Cuts a recording in two. Its first part keeps the id.
    fn part(&self, stored: &Stored, lock: &Lock, own: Option<SongId>) -> Learned {
        let library = self.library;
        let heard = self.place_in(stored, lock);
        let second = own.unwrap_or_else(|| library.add(Kind::Music));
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
        best: Option<&(Stored, Lock)>,
        own: Option<SongId>,
        learned: &mut Learned,
    ) {
        let library = self.library;
        let Some(row) = library.song(song).filter(|row| row.path.is_none()) else {
            return;
        };
        let known_frames = frames_in(row.seconds);
        let speed = best.map_or(1.0, |(_, lock)| lock.speed);
        let frames = (length(&self.frames) as f64 * speed) as u64;
        let only_recording =
            best.filter(|(stored, _)| stored.take.frames.abs_diff(known_frames) <= 1);
        let added = match only_recording {
            Some((stored, lock)) if self.may_recut(stored, lock) => {
                let heard = self.place_in(stored, lock);
                let added = frames.saturating_sub(length(&heard));
                let is_whole = length(&heard) + 2 * EDGE >= stored.take.frames;
                if is_whole && (2 * EDGE..=MISPLACED_CUT).contains(&added) {
                    learned.hook = self.record(stored.id);
                } else if added < 2 * EDGE {
                    self.trim(stored, &heard);
                }
                added
            }
            _ => frames.saturating_sub(known_frames),
        };
        let already_joined = self
            .claims
            .iter()
            .filter(|claim| self.is_part_of(claim, song))
            .map(|claim| claim.covered)
            .sum::<u64>();
        if added.saturating_sub(already_joined) > MISPLACED_CUT && row.aliases.len() < MOST_ALIASES
        {
            let unused =
                own.filter(|&own| library.known(own).is_some_and(|known| known.take.is_none()));
            learned.song = unused.unwrap_or_else(|| library.add(Kind::Music));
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
        // The piece itself may be the second part, if it repeats what came before the cut.
        if were_neighbours(&stored.take, &self.take()) && claim.covered >= LEAST_PARTIAL_MATCH {
            return true;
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
            let lies_within =
                super::overlap(&lock.frames, &other_lock.frames) > length(&lock.frames) / 2;
            let was_cut_falsely =
                were_neighbours(first, second) && first.frames.min(second.frames) < WHOLE_SONG;
            are_fragments || lies_within || was_cut_falsely
        };
        claim.covers(0.5, claim.length)
            && claim.covered >= SHORTEST_SONG / 2
            && self.claims.iter().any(belongs_with)
    }
}

/// The part of a recording in `frames`. The edges that this makes are not firm: only one airing
/// speaks for them.
fn cropped(whole: &Acoustics, frames: &Frames) -> Acoustics {
    let [first, last] = [frames.start, frames.end]
        .map(|frame| (code_at_frame(frame) as usize).min(whole.codes.len()));
    let start = frame_of_code(first as u64);
    let Take { firm, origin, .. } = whole.take;
    let kept = Span {
        start: seconds_of(start),
        end: seconds_of(frames.end),
    };
    let hook = whole
        .hook
        .filter(|hook| hook.overlap(kept) > hook.seconds() / 2.0);
    Acoustics {
        take: Take {
            frames: frames.end.saturating_sub(start),
            firm: Edges {
                start: firm.start && start == 0,
                end: firm.end && frames.end == whole.take.frames,
            },
            origin: Origin {
                frame: origin.frame + start as i64,
                ..origin
            },
        },
        codes: whole.codes[first..last].to_vec(),
        hook: hook.map(|hook| Span {
            start: (hook.start - kept.start).max(0.0),
            end: hook.end.min(kept.end) - kept.start,
        }),
        ..whole.clone()
    }
}
