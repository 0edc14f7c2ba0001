//! Handing ids on from old rows to new ones, so that an id keeps meaning what it meant.

use super::decide::{Identity, Verdict};
use super::facts::Frames;
use crate::model::{Kind, SongId};

/// For each verdict, the ids of `old` first airings that are now its own, each with its frames.
///
/// An id goes to the row that holds most of it, and a first airing has the first call on it. If a
/// row gets several, the first is the one that it is filed under. An id that no row gets is over.
pub fn assign(old: &[(Frames, Kind, SongId)], verdicts: &[Verdict]) -> Vec<Vec<(Frames, SongId)>> {
    let held = |verdict: &Verdict| match verdict.identity {
        Identity::Held(song) => {
            let before = old
                .iter()
                .find(|own| own.2 == song && own.0.touches(verdict.frames));
            vec![(before.map_or(verdict.frames, |own| own.0), song)]
        }
        _ => Vec::new(),
    };
    let mut owners: Vec<Vec<(Frames, SongId)>> = verdicts.iter().map(held).collect();
    let mut old = old.to_vec();
    old.retain(|own| !owners.iter().flatten().any(|held| held.1 == own.2));
    old.sort_by_key(|own| own.2);
    for (frames, kind, id) in old {
        let shared = |&place: &usize| verdicts[place].frames.overlap(frames);
        let is_free = |&place: &usize| {
            verdicts[place].identity == Identity::New
                && owners[place].is_empty()
                && 2 * shared(&place) >= frames.length().min(verdicts[place].frames.length())
        };
        let holds_it = |&place: &usize| {
            verdicts[place].identity != Identity::Nameless
                && (verdicts[place].kind == kind || verdicts[place].identity != Identity::New)
                && 2 * shared(&place) > frames.length()
        };
        let heir = (0..verdicts.len()).filter(is_free).max_by_key(shared);
        if let Some(place) = heir.or_else(|| (0..verdicts.len()).find(holds_it)) {
            owners[place].push((frames, id));
        }
    }
    owners
}
