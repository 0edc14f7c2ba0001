//! What a replay says about cuts.
//!
//! A replay has other neighbours than the first airing had. So where it follows the first airing
//! across a cut, that cut was false; and a short piece that comes back alone is a spot.

use super::matches::{Hit, Stored, Target, frame_at};
use super::{Frames, length};
use crate::analysis::frames::frames_in;
use crate::analysis::segments::Hint;
use crate::library::index::Lock;
use crate::library::{Take, TapeId};
use crate::model::Kind;

/// A match that is lost for less than this, in a quiet bar or under a voice, is still one match.
const LONGEST_DROPOUT: u64 = frames_in(30.0);
/// Time for the recogniser to find what comes next, before an end is judged.
const SETTLE: u64 = frames_in(6.0);
/// A crossfade hides up to this much of a song's edge.
pub(super) const EDGE: u64 = frames_in(3.0);
/// Playout repeats a sequence to the frame; two different crossfades rarely agree this well.
const SAME_OFFSET: f64 = frames_in(0.25) as f64;
/// A part this long could be a song by itself, so a cut beside it is not overruled.
const WHOLE_SONG: u64 = frames_in(100.0);
const SPOT_FRAMES: Frames = frames_in(4.0)..frames_in(65.0);
/// A piece of music that is longer stays a song, however often it recurs.
const LONGEST_JINGLE: u64 = frames_in(45.0);

/// Successive matches with one stored recording.
struct Stretch<'a> {
    stored: Stored,
    frames: Frames,
    locks: Vec<&'a Lock>,
}

impl Stretch<'_> {
    /// The frame at which the recording starts, if the match began about there.
    fn start(&self) -> Option<u64> {
        self.near(0, self.frames.start)
    }

    fn end(&self) -> Option<u64> {
        self.near(self.stored.take.frames, self.frames.end)
    }

    fn near(&self, position: u64, edge: u64) -> Option<u64> {
        let frames = self
            .locks
            .iter()
            .filter_map(|lock| u64::try_from(frame_at(lock, position as f64)).ok());
        frames
            .min_by_key(|frame| frame.abs_diff(edge))
            .filter(|frame| frame.abs_diff(edge) <= EDGE)
    }

    fn is_open(&self) -> bool {
        self.locks.iter().any(|lock| lock.open)
    }

    /// Whether `next` carries on from this just as it did when both were first heard.
    fn runs_into(&self, next: &Self) -> bool {
        let (own, other) = (self.stored.take.origin, next.stored.take.origin);
        let joint = next.frames.start;
        own.tape == other.tape
            && joint.saturating_sub(self.frames.end) < LONGEST_DROPOUT
            && self.locks.iter().any(|a| {
                let here = own.frame as f64 + a.recording_frame_at(joint);
                let there = |b: &&Lock| other.frame as f64 + b.recording_frame_at(joint);
                next.locks
                    .iter()
                    .any(|b| (here - there(b)).abs() <= SAME_OFFSET)
            })
    }

    fn is_music(&self) -> bool {
        self.stored.known.kind == Kind::Music
    }

    fn may_be_a_spot(&self) -> bool {
        let Stored { known, take, .. } = self.stored;
        let is_jingle = take.frames <= LONGEST_JINGLE
            && take.firm.start
            && take.firm.end
            && !(known.titled || known.settled)
            && 10 * length(&self.frames) >= 7 * take.frames;
        SPOT_FRAMES.contains(&length(&self.frames)) && (known.kind == Kind::Talk || is_jingle)
    }
}

/// Whether two recordings were cut from one tape, one right after the other.
pub(super) fn were_neighbours(a: &Take, b: &Take) -> bool {
    let follows =
        |a: &Take, b: &Take| (a.origin.frame + a.frames as i64).abs_diff(b.origin.frame) <= EDGE;
    a.origin.tape == b.origin.tape && (follows(a, b) || follows(b, a))
}

#[derive(Default)]
pub(super) struct Findings {
    pub hints: Vec<Hint>,
    /// Short pieces that have come back alone for the first time.
    pub new_spots: Vec<Frames>,
}

/// Reads the matches of `tape` up to frame `now`, which is its last if it has `ended`.
pub(super) fn read(hits: &[Hit], tape: TapeId, now: u64, ended: bool) -> Findings {
    let stretches = stretches(hits, tape);
    let mut findings = Findings::default();
    let mut whole_from = 0;
    for (place, stretch) in stretches.iter().enumerate() {
        let before = place.checked_sub(1).map(|place| &stretches[place]);
        let after = stretches.get(place + 1);
        let from_before = before.filter(|before| before.runs_into(stretch));
        let into_after = after.filter(|after| stretch.runs_into(after));
        let is_over =
            !stretch.is_open() && (ended || after.is_some() || now > stretch.frames.end + SETTLE);
        let Stored { known, take, .. } = stretch.stored;
        if length(&stretch.frames) < SPOT_FRAMES.start.min(take.frames / 2) {
            continue;
        }

        let is_alone = from_before
            .or(into_after)
            .is_none_or(|neighbour| !neighbour.is_music());
        let was_heard_whole = stretch.frames.start > EDGE && stretch.frames.end + EDGE < now;
        if known.kind == Kind::Spot {
            let lock = stretch.locks[0];
            let [start, end] =
                [0, take.frames].map(|position| frame_at(lock, position as f64).max(0) as u64);
            // An advert that shares only its tag with this one is not cut to this one's length.
            let start = if stretch.frames.start > start + SETTLE {
                stretch.frames.start
            } else {
                start
            };
            findings
                .hints
                .extend([Hint::Cut(start), Hint::Same(start..stretch.frames.end)]);
            if !stretch.is_open() {
                let end = if end > stretch.frames.end + SETTLE {
                    stretch.frames.end
                } else {
                    end
                };
                findings.hints.push(Hint::Cut(end));
            }
        } else if is_over && is_alone && was_heard_whole && stretch.may_be_a_spot() {
            let start = stretch.start().unwrap_or(stretch.frames.start);
            let end = stretch.end().unwrap_or(stretch.frames.end);
            findings
                .hints
                .extend([Hint::Cut(start), Hint::Same(start..end), Hint::Cut(end)]);
            findings.new_spots.push(start..end);
        } else if stretch.is_music() {
            let joins =
                |other: &&Stretch| other.is_music() && is_one_song(other, stretch, &stretches);
            let joins_before = before.filter(joins).is_some();
            if !joins_before {
                whole_from = stretch.frames.start;
            }
            findings.hints.push(Hint::Same(
                whole_from.min(stretch.frames.start)..stretch.frames.end,
            ));

            let cut_at = |frame, neighbour: Option<&Stretch>| {
                let is_other_song = neighbour.is_some_and(|other| are_strangers(stretch, other));
                if known.from_file || is_other_song {
                    Hint::Cut(frame)
                } else {
                    Hint::Likely(frame)
                }
            };
            if take.firm.start && !joins_before && from_before.is_none() {
                findings
                    .hints
                    .extend(stretch.start().map(|frame| cut_at(frame, before)));
            }
            if take.firm.end && is_over && after.filter(joins).or(into_after).is_none() {
                findings
                    .hints
                    .extend(stretch.end().map(|frame| cut_at(frame, after)));
            }
        }
    }
    findings
}

/// Whether two successive stretches are parts of one song that was stored in two.
fn is_one_song(a: &Stretch, b: &Stretch, all: &[Stretch]) -> bool {
    let (first, second) = if a.frames.start <= b.frames.start {
        (a, b)
    } else {
        (b, a)
    };
    let (one, other) = (first.stored, second.stored);
    if second.frames.start.saturating_sub(first.frames.end) > LONGEST_DROPOUT {
        return false;
    }
    if one.known.song == other.known.song {
        // Two airings in a row meet at the song's own edges.
        let (ends, starts) = (
            one.take.firm.end && first.end().is_some(),
            other.take.firm.start && second.start().is_some(),
        );
        return first.runs_into(second) || !(ends && starts);
    }
    if !were_neighbours(&one.take, &other.take) || (one.known.titled && other.known.titled) {
        return false;
    }
    // A song that repeats itself leaps between its parts; two songs never do.
    let leaps_back = other.take.origin.frame < one.take.origin.frame && second.start().is_none();
    let is_short = |part: &Stretch| {
        let heard = if part.is_open() {
            part.stored.take.frames
        } else {
            length(&part.frames)
        };
        heard < WHOLE_SONG && (part.frames.start > EDGE || part.stored.take.frames < WHOLE_SONG)
    };
    // A whole programme that is repeated shows nothing about its cuts.
    let is_rerun = first.frames.start <= EDGE
        || all.iter().any(|earlier| {
            earlier.frames.start < first.frames.start
                && earlier.runs_into(first)
                && !is_short(earlier)
                && !is_short(first)
        });
    leaps_back || (first.runs_into(second) && !is_rerun && (is_short(first) || is_short(second)))
}

/// Whether two stretches are different songs that each played long enough to be sure of.
fn are_strangers(a: &Stretch, b: &Stretch) -> bool {
    let is_sure = |part: &Stretch| part.is_music() && length(&part.frames) > frames_in(10.0);
    let is_whole = |part: &Stretch| part.stored.take.firm.start && part.stored.take.firm.end;
    let apart = a
        .frames
        .start
        .max(b.frames.start)
        .saturating_sub(a.frames.end.min(b.frames.end));
    [a, b].iter().all(|part| is_sure(part) && is_whole(part))
        && apart < LONGEST_DROPOUT
        && a.stored.known.song != b.stored.known.song
        && !were_neighbours(&a.stored.take, &b.stored.take)
}

fn stretches(hits: &[Hit], tape: TapeId) -> Vec<Stretch<'_>> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for Hit { lock, target } in hits {
        let Target::Stored(stored) = target else {
            continue;
        };
        let take = stored.take;
        // The part of this very airing that is already stored only shows that the song repeats itself.
        let since_stored = frame_at(lock, 0.0) - (take.origin.frame + take.frames as i64);
        let is_recent = lock.frames.start as i64 - (take.origin.frame + take.frames as i64)
            < frames_in(240.0) as i64;
        if take.origin.tape == tape
            && stored.known.kind == Kind::Music
            && is_recent
            && since_stored.unsigned_abs() > EDGE
            && stored.known.airings < 2
            && length(&lock.frames) < take.frames / 2
        {
            continue;
        }
        let goes_on = |last: &&mut Stretch| {
            let dropout = lock.frames.start.saturating_sub(last.frames.end);
            let fits = lock.frames.end.saturating_sub(last.frames.start) as f64 * lock.speed
                <= (take.frames + 2 * EDGE) as f64;
            let restarts = last.end().is_some()
                && frame_at(lock, 0.0).abs_diff(lock.frames.start as i64) <= EDGE;
            let allowed = if stored.known.kind == Kind::Music {
                LONGEST_DROPOUT
            } else {
                SETTLE
            };
            last.stored.id == stored.id && dropout < allowed && (fits || !restarts)
        };
        match stretches.last_mut().filter(goes_on) {
            Some(last) => {
                last.frames =
                    last.frames.start.min(lock.frames.start)..last.frames.end.max(lock.frames.end);
                last.locks.push(lock);
            }
            None => stretches.push(Stretch {
                stored: *stored,
                frames: lock.frames.clone(),
                locks: vec![lock],
            }),
        }
    }
    stretches
}
