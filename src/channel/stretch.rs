//! Successive matches with one stored recording, and how two such stretches relate.

use super::matches::{Hit, Stored, Target, frame_at};
use super::{Frames, length};
use crate::analysis::frames::frames_in;
use crate::library::index::Lock;
use crate::library::{Take, TapeId};
use crate::model::Kind;

/// A match that is lost for less than this, in a quiet bar or under a voice, is still one match.
const LONGEST_DROPOUT: u64 = frames_in(30.0);
/// Time for the recogniser to find what comes next.
pub(super) const SETTLE: u64 = frames_in(6.0);
/// A crossfade hides up to this much of a song's edge.
pub(super) const EDGE: u64 = frames_in(3.0);
/// Playout repeats a sequence to the frame; two different crossfades rarely agree this well.
const SAME_OFFSET: f64 = frames_in(0.25) as f64;
/// For about a song's length after a cut, what was stored before it may be this very airing.
const SAME_AIRING: i64 = frames_in(240.0) as i64;

pub(super) struct Stretch<'a> {
    pub stored: Stored,
    pub frames: Frames,
    locks: Vec<&'a Lock>,
}

/// The stretches of `tape`, in order.
pub(super) fn stretches(hits: &[Hit], tape: TapeId) -> Vec<Stretch<'_>> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for Hit { lock, target } in hits {
        let &Target::Stored(stored) = target else {
            continue;
        };
        if is_own_refrain(lock, &stored, tape) {
            continue;
        }
        match stretches
            .last_mut()
            .filter(|last| last.goes_on_in(lock, &stored))
        {
            Some(last) => {
                last.frames =
                    last.frames.start.min(lock.frames.start)..last.frames.end.max(lock.frames.end);
                last.locks.push(lock);
            }
            None => stretches.push(Stretch {
                stored,
                frames: lock.frames.clone(),
                locks: vec![lock],
            }),
        }
    }
    stretches
}

/// After a false cut, a song that repeats itself matches its own first part. That is no replay.
fn is_own_refrain(lock: &Lock, Stored { known, take, .. }: &Stored, tape: TapeId) -> bool {
    let stored_until = take.origin.frame + take.frames as i64;
    take.origin.tape == tape
        && (known.kind, known.airings) == (Kind::Music, 1)
        && lock.frames.start as i64 - stored_until < SAME_AIRING
        && frame_at(lock, 0.0).abs_diff(lock.frames.start as i64) > EDGE
}

/// Whether two recordings were cut from one tape, one right after the other.
pub(super) fn were_neighbours(a: &Take, b: &Take) -> bool {
    let follows =
        |a: &Take, b: &Take| (a.origin.frame + a.frames as i64).abs_diff(b.origin.frame) <= EDGE;
    a.origin.tape == b.origin.tape && (follows(a, b) || follows(b, a))
}

/// Whether two songs may be the parts of one that a false cut divided. Parts are heard equally
/// often: one that came back without the other is whole. Until either comes back, one may still
/// count twice, for having stood on both sides of the other.
pub(super) fn may_be_parts(a: &Stored, b: &Stored) -> bool {
    let is_new = |part: &Stored| part.known.airings as usize <= part.known.recordings;
    were_neighbours(&a.take, &b.take)
        && (a.known.airings == b.known.airings || is_new(a) && is_new(b))
}

impl Stretch<'_> {
    fn goes_on_in(&self, lock: &Lock, stored: &Stored) -> bool {
        let allowed = if self.is_music() {
            LONGEST_DROPOUT
        } else {
            SETTLE
        };
        let played = lock.frames.end.saturating_sub(self.frames.start) as f64 * lock.speed;
        let starts_again = played > (stored.take.frames + 2 * EDGE) as f64
            && self.end().is_some()
            && frame_at(lock, 0.0).abs_diff(lock.frames.start as i64) <= EDGE;
        self.stored.id == stored.id
            && lock.frames.start < self.frames.end + allowed
            && !starts_again
    }

    /// The frame at which the recording starts, if the match began about there.
    pub fn start(&self) -> Option<u64> {
        self.start_within(EDGE)
    }

    pub fn end(&self) -> Option<u64> {
        self.end_within(EDGE)
    }

    pub fn start_within(&self, reach: u64) -> Option<u64> {
        self.place_of(0, self.frames.start, reach)
    }

    pub fn end_within(&self, reach: u64) -> Option<u64> {
        self.place_of(self.stored.take.frames, self.frames.end, reach)
    }

    /// A song that repeats itself gives locks at several offsets, and any may be the true one.
    fn place_of(&self, position: u64, near: u64, reach: u64) -> Option<u64> {
        let frames = self
            .locks
            .iter()
            .map(|lock| frame_at(lock, position as f64).max(0) as u64);
        frames
            .min_by_key(|frame| frame.abs_diff(near))
            .filter(|frame| frame.abs_diff(near) <= reach)
    }

    pub fn length(&self) -> u64 {
        length(&self.frames)
    }

    pub fn is_open(&self) -> bool {
        self.locks.iter().any(|lock| lock.open)
    }

    pub fn is_music(&self) -> bool {
        self.stored.known.kind == Kind::Music
    }

    pub fn adjoins(&self, next: &Self) -> bool {
        next.frames.start < self.frames.end + LONGEST_DROPOUT
    }

    /// Whether the recording lies at the very frames that it was cut from, as when a file is
    /// scanned again.
    pub fn is_in_its_old_place(&self) -> bool {
        let start = self.frames.start;
        let is_unmoved =
            |lock: &&Lock| (self.on_first_tape(lock, start) - start as f64).abs() <= SAME_OFFSET;
        self.locks.iter().any(is_unmoved)
    }

    /// Where the audio of `frame` lay on the tape that the recording was cut from.
    fn on_first_tape(&self, lock: &Lock, frame: u64) -> f64 {
        self.stored.take.origin.frame as f64 + lock.recording_frame_at(frame)
    }

    /// Whether `next` carries on from this just as it did when both were first heard.
    pub fn runs_into(&self, next: &Self) -> bool {
        let joint = next.frames.start;
        let lines_up = |own: &&Lock| {
            let place = self.on_first_tape(own, joint);
            let mut others = next.locks.iter();
            others.any(|other| (next.on_first_tape(other, joint) - place).abs() <= SAME_OFFSET)
        };
        self.stored.take.origin.tape == next.stored.take.origin.tape
            && self.adjoins(next)
            && self.locks.iter().any(lines_up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::{Edges, Known, Origin, TapeId};
    use crate::model::SongId;

    /// The `place`th piece of one tape.
    fn piece(place: u32, airings: u32, recordings: usize) -> Stored {
        let (id, frames) = (SongId(place), 1000);
        let take = Take {
            frames,
            firm: Edges::default(),
            origin: Origin {
                tape: TapeId(1),
                frame: i64::from(place) * frames as i64,
            },
        };
        let known = Known {
            song: id,
            kind: Kind::Music,
            take: Some(take),
            recordings,
            longest: frames,
            airings,
            titled: false,
            settled: false,
            from_file: false,
        };
        Stored { id, known, take }
    }

    #[test]
    fn a_part_on_both_sides_of_another_has_not_come_back_alone() {
        let middle = piece(2, 1, 1);
        assert!(may_be_parts(&piece(1, 2, 2), &middle));
        assert!(!may_be_parts(&piece(1, 2, 1), &middle));
        assert!(!may_be_parts(&piece(4, 1, 1), &middle));
    }
}
