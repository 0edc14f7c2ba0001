//! What the library forgets, so that it can run for years.

use super::catalogue::Catalogue;
use super::{Shared, songs};
use crate::model::SongId;

/// The same on every machine, so that moving a library to a smaller one costs no song.
pub(super) const MOST_SONGS: usize = 50_000;

/// A crash during a first airing leaves a song with no audio: only the history needs it.
pub(super) fn retire_unfinished(catalogue: &mut Catalogue) {
    let is_unfinished = |&id: &SongId| {
        catalogue
            .family(id)
            .all(|(_, song)| song.home.is_none() && !song.is_the_users())
    };
    let unfinished: Vec<_> = catalogue
        .listed()
        .filter(|(_, song)| song.home.is_none())
        .map(|(id, _)| id)
        .filter(is_unfinished)
        .collect();
    for id in unfinished {
        catalogue.remove(id);
    }
}

/// The songs to forget: those heard once before any other, and the longest unheard first.
fn surplus_songs(catalogue: &Catalogue, max_songs: usize, spared: SongId) -> Vec<SongId> {
    let surplus = catalogue.listed_count().saturating_sub(max_songs);
    // Choosing takes a pass over the library, so it makes room for a while: one song in 200.
    let batch = max_songs / 200;
    if surplus == 0 {
        return Vec::new();
    }
    let mut candidates: Vec<_> = catalogue
        .listed()
        .filter(|&(id, song)| id != spared && !song.is_the_users())
        .filter(|&(id, _)| catalogue.has_home(id))
        .filter(|&(id, _)| !catalogue.family(id).any(|(_, song)| song.is_the_users()))
        .map(|(id, _)| {
            let last_heard = catalogue
                .family(id)
                .filter_map(|(_, song)| song.last_heard)
                .max();
            let airings: u32 = catalogue.family(id).map(|(_, song)| song.airings).sum();
            (airings > 1, last_heard, id)
        })
        .collect();
    // The latest songs get time for a second airing, even if older ones fill the library.
    candidates.sort_unstable_by_key(|&(_, last_heard, id)| (last_heard, id));
    candidates.truncate(candidates.len().saturating_sub(max_songs / 5));
    candidates.sort_unstable();
    candidates
        .iter()
        .take(surplus + batch)
        .map(|&(.., id)| id)
        .collect()
}

/// Makes room after `newest` was added.
pub(super) fn make_room(library: &Shared, newest: SongId) {
    let surplus = {
        let catalogue = library.catalogue.read();
        surplus_songs(&catalogue, library.max_songs, catalogue.resolve(newest))
    };
    songs::remove(library, &surplus, true);
}
