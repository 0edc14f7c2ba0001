//! What was heard. A fact is written once and never edited.

use super::weights::{
    LEAST_SCORE, LEAST_SPOT_SCORE, LONGEST_SPOT, SAME_OFFSET, SHORT_DROPOUT, SONG_DROPOUT,
};
use crate::model::{Kind, SongId};
use serde::{Deserialize, Serialize};

/// One unbroken run of a channel or file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TapeId(pub i64);

/// A stretch of one tape, in frames from the tape's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(u64, u64)", into = "(u64, u64)")]
pub struct Frames {
    pub start: u64,
    pub end: u64,
}

impl Frames {
    pub const fn new(start: u64, end: u64) -> Self {
        Self { start, end }
    }

    pub const fn length(self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    /// The part that both hold, which may have no length.
    pub fn within(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    pub fn overlap(self, other: Self) -> u64 {
        self.within(other).length()
    }

    pub fn touches(self, other: Self) -> bool {
        self.overlap(other) > 0
    }

    pub fn widened(self, by: u64) -> Self {
        Self::new(self.start.saturating_sub(by), self.end.saturating_add(by))
    }

    /// Whether `frame` lies inside, further than `margin` from both ends.
    pub fn surrounds(self, frame: u64, margin: u64) -> bool {
        self.start + margin < frame && frame + margin < self.end
    }

    /// What lies from `near` to `far` before it, and after it.
    pub fn sides(self, near: u64, far: u64) -> (Self, Self) {
        let (inner, outer) = (self.widened(near), self.widened(far));
        (
            Self::new(outer.start, inner.start),
            Self::new(inner.end, outer.end),
        )
    }

    pub fn range(self) -> std::ops::Range<u64> {
        self.start..self.end
    }
}

impl From<(u64, u64)> for Frames {
    fn from((start, end): (u64, u64)) -> Self {
        Self { start, end }
    }
}

impl From<Frames> for (u64, u64) {
    fn from(frames: Frames) -> Self {
        (frames.start, frames.end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub tape: TapeId,
    pub frames: Frames,
}

/// Which ends of a stretch are cuts. At the others the tape starts or ends, or is still running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edges {
    pub start: bool,
    pub end: bool,
}

impl Edges {
    pub const FIRM: Self = Self {
        start: true,
        end: true,
    };
}

/// What a stretch sounds like to the segmenter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    pub frames: Frames,
    pub kind: Kind,
    /// False if it only goes on from the piece before.
    pub is_cut: bool,
}

impl Piece {
    /// What is left of it from `frame` on.
    pub fn from(&self, frame: u64) -> Self {
        Self {
            frames: Frames::new(self.frames.start.max(frame), self.frames.end),
            is_cut: self.is_cut && self.frames.start >= frame,
            kind: self.kind,
        }
    }
}

/// The station began to say something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TitleChange {
    pub frame: u64,
    pub says: Says,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Says {
    /// It names another song than it last did.
    Song,
    Advert,
    /// A slogan, nothing, or the same song again.
    Other,
}

/// These frames are the same audio as an earlier place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub frames: Frames,
    pub source: Place,
    /// How well the two agree: 0 for strangers, 1 for the same samples.
    pub score: f32,
    /// It is the middle of a longer match at this end, which is therefore no edge of anything.
    pub clipped: Edges,
}

impl Match {
    fn speed(&self) -> f64 {
        self.source.frames.length().max(1) as f64 / self.frames.length().max(1) as f64
    }

    /// The frame here that is the source's `frame`, which may lie outside the match.
    pub fn here(&self, frame: u64) -> u64 {
        let ahead = (frame as f64 - self.source.frames.start as f64) / self.speed();
        (self.frames.start as f64 + ahead).round() as u64
    }

    /// Where the source's `frames` lie here.
    pub fn extent_of(&self, frames: Frames) -> Frames {
        Frames::new(self.here(frames.start), self.here(frames.end))
    }

    /// The source's frame that is heard at `frame`.
    pub fn there(&self, frame: u64) -> u64 {
        let ahead = (frame as f64 - self.frames.start as f64) * self.speed();
        (self.source.frames.start as f64 + ahead).round() as u64
    }

    /// The part within `frames`.
    pub fn clipped_to(&self, frames: Frames) -> Self {
        let frames = self.frames.within(frames);
        let mut part = *self;
        part.source.frames = Frames::new(self.there(frames.start), self.there(frames.end));
        part.clipped.start |= frames.start > self.frames.start;
        part.clipped.end |= frames.end < self.frames.end;
        Self { frames, ..part }
    }

    /// Whether it agrees well enough to be the same audio, and not only to share a music bed.
    pub fn is_sure(&self) -> bool {
        let is_brief = self.frames.length() <= LONGEST_SPOT;
        self.score
            >= if is_brief {
                LEAST_SPOT_SCORE
            } else {
                LEAST_SCORE
            }
    }

    /// Whether both tell of the same frames in the same way.
    pub fn is_along(&self, other: &Self) -> bool {
        let shared = self.frames.within(other.frames);
        self.source.tape == other.source.tape
            && shared.length() > 0
            && self.there(shared.start).abs_diff(other.there(shared.start)) <= 2 * SAME_OFFSET
    }

    /// Whether `next` is this match going on, after a quiet bar or a few words over it.
    fn goes_on_in(&self, next: &Self) -> bool {
        let longer = match self.frames.length() >= next.frames.length() {
            true => self,
            false => next,
        };
        // Between two spots there may be a third of the same length as last time.
        let dropout = match longer.frames.length() > LONGEST_SPOT {
            true => SONG_DROPOUT,
            false => SHORT_DROPOUT,
        };
        let gap = next.frames.start as f64 - self.frames.end as f64;
        let gap_there = next.source.frames.start as f64 - self.source.frames.end as f64;
        self.source.tape == next.source.tape
            && gap <= dropout as f64
            && (gap * longer.speed() - gap_there).abs() <= SAME_OFFSET as f64
    }
}

/// Adds a match that the recogniser found, as part of an earlier one if it is that going on.
pub fn join(matches: &mut Vec<Match>, new: Match) {
    let Some(old) = matches.iter_mut().rfind(|old| old.goes_on_in(&new)) else {
        return matches.push(new);
    };
    let [old_weight, new_weight] = [&*old, &new].map(|part| part.frames.length() as f32);
    old.score =
        (old.score * old_weight + new.score * new_weight) / (old_weight + new_weight).max(1.0);
    if new.frames.end > old.frames.end {
        (old.frames.end, old.source.frames.end) = (new.frames.end, new.source.frames.end);
        old.clipped.end = new.clipped.end;
    }
}

/// A match as its source sees it: these frames aired again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub frames: Frames,
    /// Where they aired again.
    pub at: Place,
    pub before: Neighbour,
    pub after: Neighbour,
    /// It is a file that the user registered as a spot, whole.
    pub is_registered: bool,
}

impl Replay {
    /// Gives its neighbours the ids that they have now.
    pub fn resolve(&mut self, resolve: impl Fn(SongId) -> SongId) {
        for neighbour in [&mut self.before, &mut self.after] {
            if let Neighbour::Song(song) = neighbour {
                *song = resolve(*song);
            }
        }
    }
}

/// What lay beside a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Neighbour {
    /// Nothing: the tape or the match was cut off there.
    Unheard,
    /// The same song, or music that went on with no cut. The match may just have been lost.
    Unclear,
    Song(SongId),
    /// Talk, silence, or new music after a cut.
    Other,
}

/// The user's word that these frames are exactly this song: a file, or a part that was split off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub frames: Frames,
    pub song: SongId,
}

/// How many of the frames `within` lie in any of the spans.
pub fn covered(spans: impl Iterator<Item = Frames>, within: Frames) -> u64 {
    let spans = spans.map(|span| span.within(within));
    let mut spans: Vec<Frames> = spans.filter(|span| span.length() > 0).collect();
    spans.sort_unstable_by_key(|span| span.start);
    let mut reached = 0;
    let new = spans.iter().map(|span| {
        let from = span.start.max(reached);
        reached = reached.max(span.end);
        span.end.saturating_sub(from)
    });
    new.sum()
}
