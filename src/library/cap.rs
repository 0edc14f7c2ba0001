//! What the library forgets, so that it can run for years.

use super::Library;
use super::catalogue::Catalogue;
use crate::analysis::frames::frames_in;
use crate::model::SongId;

/// The same on every machine, so that moving a library to a smaller one costs no song.
pub(super) const MOST_SONGS: usize = 50_000;
/// Adverts come round within hours, even when twenty stations fill the pool.
const POOL_FRAMES: u64 = frames_in(12.0 * 3600.0);

/// A crash during a first airing leaves a song with no audio: only the history needs it.
pub(super) fn retire_unfinished(catalogue: &mut Catalogue) {
    let is_unfinished = |&id: &SongId| {
        catalogue
            .family(id)
            .all(|(_, song)| song.take.is_none() && !song.is_the_users())
    };
    let unfinished: Vec<_> = catalogue
        .listed()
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
        .filter(|&(id, _)| catalogue.principal(id).is_some())
        .filter(|&(id, _)| !catalogue.family(id).any(|(_, song)| song.is_the_users()))
        .map(|(id, song)| {
            let airings: u32 = catalogue.family(id).map(|(_, song)| song.airings).sum();
            (airings > 1, song.last_heard, id)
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

fn surplus_pool(catalogue: &Catalogue) -> Vec<SongId> {
    let mut frames = 0;
    let surplus = catalogue.pool().rev().skip_while(|(_, piece)| {
        frames += piece.take.map_or(0, |take| take.frames);
        frames <= POOL_FRAMES
    });
    surplus.map(|(id, _)| id).collect()
}

impl Library {
    /// Makes room after `newest` was added.
    pub(super) fn keep_to_cap(&self, newest: SongId) {
        let surplus = {
            let catalogue = self.shared.catalogue.read();
            if newest >= super::song::FIRST_POOL_ID {
                surplus_pool(&catalogue)
            } else {
                let newest = catalogue.resolve(newest);
                surplus_songs(&catalogue, self.shared.options.max_songs, newest)
            }
        };
        for id in surplus {
            self.remove(id);
        }
    }
}
