//! What the matches within a span say that it is.

use super::facts::{Edges, Frames, covered};
use super::weights::*;
use super::window::{Original, Window};
use crate::model::Kind;

/// A song's or spot's row on an earlier tape, laid over this one.
pub struct Claim {
    pub original: Original,
    /// What matched, and where the whole row would lie.
    pub matched: Frames,
    extent: Frames,
    score: f32,
    is_news: bool,
}

/// The claims of one song or spot within a span.
pub struct Support<'a> {
    /// The one that matched longest.
    pub best: &'a Claim,
    pub matched: Vec<Frames>,
    /// How many of the span's frames those cover.
    pub frames: u64,
    span: Frames,
    firm: Edges,
}

pub fn claims(window: &Window) -> Vec<Claim> {
    let mut claims = Vec::new();
    for echo in &window.echoes {
        for &original in echo.originals.iter().filter(|row| row.song.is_some()) {
            let extent = echo.heard.extent_of(original.frames);
            let heard = match original.kind {
                Kind::Spot => window.reached_back(&echo.heard).frames,
                _ => echo.heard.frames,
            };
            claims.push(Claim {
                original,
                matched: extent.within(heard),
                extent,
                score: echo.heard.score,
                is_news: echo.is_news,
            });
        }
    }
    claims.retain(|claim| claim.matched.length() > 0 && claim.score >= LEAST_SCORE);
    claims
}

/// The songs and spots that match within a span, the best supported first.
pub fn supports(claims: &[Claim], span: Frames, firm: Edges) -> Vec<Support<'_>> {
    let mut supports: Vec<Support> = Vec::new();
    for claim in claims.iter().filter(|claim| claim.matched.touches(span)) {
        let matched = claim.matched.within(span);
        match supports
            .iter_mut()
            .find(|own| own.best.original.song == claim.original.song)
        {
            Some(support) => {
                support.matched.push(matched);
                support.frames = covered(support.matched.iter().copied(), span);
                if matched.length() > support.best.matched.overlap(span) {
                    support.best = claim;
                }
            }
            None => supports.push(Support {
                best: claim,
                matched: vec![matched],
                frames: matched.length(),
                span,
                firm,
            }),
        }
    }
    let weight = |support: &Support| support.frames as f32 * support.best.score;
    supports.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    supports
}

impl Support<'_> {
    /// Whether the span is an airing of this song or spot.
    pub fn names(&self) -> bool {
        let (original, length, firm) = (&self.best.original, self.span.length(), self.firm);
        if original.kind == Kind::Spot {
            // Adverts share beds and tags, so each must match the other from end to end.
            let reaches = |edge: u64, reach| {
                self.matched
                    .iter()
                    .any(|own| own.widened(reach).range().contains(&edge))
            };
            let starts = reaches(self.best.extent.start, SPOT_REACH)
                && reaches(self.span.start, SHORTEST_ROW);
            let ends =
                reaches(self.best.extent.end, SPOT_REACH) && reaches(self.span.end, SHORTEST_ROW);
            return self.best.score >= LEAST_SPOT_SCORE
                && 2 * self.frames >= length
                && (starts || !firm.start)
                && (ends || !firm.end);
        }
        // A short song with two firm edges is all there is of it, so it names nothing much longer.
        let song = match original.firm == Edges::FIRM {
            true => original.song_length.max(USUAL_SONG),
            false => original.song_length,
        };
        let is_quoted =
            firm == Edges::FIRM && length <= LONGEST_SPOT && 3 * length < original.frames.length();
        2 * self.frames >= length.min(song) && self.frames >= SHORTEST_ROW && !is_quoted
    }

    /// Whether this is another entry of what `named` names. Only matches that are over can say so.
    pub fn is_same_as(&self, named: &Support) -> bool {
        let (own, other) = (&self.best.original, &named.best.original);
        if own.song == other.song
            || own.kind != other.kind
            || self.best.is_news
            || named.best.is_news
        {
            return false;
        }
        if own.kind == Kind::Spot {
            let edges = |claim: &Claim| [claim.extent.start, claim.extent.end, claim.matched.end];
            let mut pairs = edges(self.best).into_iter().zip(edges(named.best));
            return self.firm == Edges::FIRM
                && self.names()
                && pairs.all(|(a, b)| a.abs_diff(b) <= SPOT_REACH / 2)
                && !(own.is_file && other.is_file);
        }
        let (first, second) = match self.best.matched.start < named.best.matched.start {
            true => (own, other),
            false => (other, own),
        };
        // One was broken off, and the other joined late.
        let are_fragments = !first.firm.end && !second.firm.start;
        let is_inside =
            2 * covered(named.matched.iter().copied(), self.best.matched) >= own.song_length;
        self.span.length() > LONGEST_SPOT
            && 2 * self.frames >= own.song_length
            && (are_fragments || is_inside)
    }

    /// Whether the span, which is a file, is this song. An edit is another file, but the air may
    /// have given only a part.
    pub fn is_the_file(&self) -> bool {
        let original = &self.best.original;
        let is_most_of = |length: u64| 10 * self.frames >= 8 * length;
        match original.kind {
            Kind::Spot => {
                self.names()
                    && self.best.matched.widened(SPOT_REACH).overlap(self.span)
                        == self.span.length()
            }
            _ => {
                is_most_of(original.song_length)
                    && (is_most_of(self.span.length()) || !original.is_file)
            }
        }
    }
}
