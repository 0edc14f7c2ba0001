//! Whether a piece is a known song.
//!
//! A wrong merge is the worst error, so it is only if most of one lies in the other.

use super::matches::{Claim, Stored, frame_at};
use super::{Frames, length};
use crate::analysis::frames::frames_in;
use crate::library::Edges;
use crate::model::Kind;

/// Music gets an id after this long: time enough to recognise it, and longer than a sting.
pub(super) const SHORTEST_SONG: u64 = frames_in(10.0);
/// The least that a match must last to name anything, and to join two partial recordings.
const LEAST_MATCH: u64 = frames_in(2.5);
pub(super) const LEAST_PARTIAL_MATCH: u64 = frames_in(15.0);
/// A replay agrees better than this after any processing; a remix of the same stems agrees less.
const LEAST_SCORE: f32 = 0.53;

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
