//! The best rows for a stretch of a tape, by dynamic programming over its possible cuts.

use super::cuts::{self, Cut};
use super::facts::{Edges, Frames};
use super::names::Namer;
use super::signs::Signs;
use super::weights::{LONGEST_NAMELESS, LONGEST_ROW};
use super::window::Window;
use crate::model::{Kind, SongId};

/// One row, before it has an id.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub frames: Frames,
    pub firm: Edges,
    pub kind: Kind,
    pub identity: Identity,
    /// Other songs that the row shows to be the same as its own.
    pub joins: Vec<SongId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Talk, silence, a sting, or a break that is only marked.
    Nameless,
    /// The first airing of a song or spot.
    New,
    Known(SongId),
    Held(SongId),
}

/// Rows that tile the window.
pub fn decide(window: &Window) -> Vec<Verdict> {
    if window.frames.length() == 0 {
        return Vec::new();
    }
    let signs = Signs::of(window);
    let namer = Namer::new(window, &signs.through);
    let cuts = cuts::weigh(window, signs);
    let last = cuts.len() - 1;
    // For each cut: the best sum up to it, and the cut before it on that path.
    let mut best = vec![(0.0_f32, 0)];
    for end in 1..=last {
        let is_allowed =
            |&start: &usize| start + 1 == end || cuts[end].frame - cuts[start].frame <= LONGEST_ROW;
        let sum = |start: usize| {
            let (_, merit) = namer.name(&cuts[start], &cuts[end]);
            (best[start].0 + merit + cuts[end].odds, start)
        };
        let sums = (0..end).filter(is_allowed).map(sum);
        let winner = sums.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        best.push(winner.unwrap_or((f32::NEG_INFINITY, 0)));
    }
    let path = std::iter::successors(Some(last), |&end| (end > 0).then(|| best[end].1));
    let mut path: Vec<&Cut> = path.map(|place| &cuts[place]).collect();
    path.reverse();
    let verdict = |pair: &[&Cut]| namer.name(pair[0], pair[1]).0;
    let mut verdicts: Vec<Verdict> = path.windows(2).map(verdict).collect();
    // A cut in talk says nothing while neither side is anything more than talk.
    verdicts.dedup_by(|next, kept| {
        let is_more = [kept.identity, next.identity] == [Identity::Nameless; 2]
            && kept.kind == next.kind
            && next.frames.end - kept.frames.start <= LONGEST_NAMELESS;
        if is_more {
            (kept.frames.end, kept.firm.end) = (next.frames.end, next.firm.end);
        }
        is_more
    });
    verdicts
}
