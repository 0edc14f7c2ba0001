//! Which songs hold the same audio, though they are not one song: a clip, an edit, a medley.

use crate::analysis::frames::frames_in;
use crate::identity::{Frames, Place};
use crate::library::Library;
use crate::library::queries;
use crate::model::SongId;
use std::collections::BTreeSet;

/// Less may be an ident that leads into both, or a cut that is a little off.
const SHORTEST_SHARED: u64 = frames_in(20.0);

/// A song itself, and the songs whose first airings matched one of its own.
pub fn copies_of(library: &Library, song: SongId) -> BTreeSet<SongId> {
    let shared = &library.shared;
    let homes: Vec<Place> = {
        let catalogue = shared.catalogue.read();
        let family = catalogue.family(song);
        family.filter_map(|(_, song)| song.home).collect()
    };
    let mut copies = BTreeSet::from([library.songs.resolve(song)]);
    for home in homes {
        let page = shared.ledger.lock().read(&shared.store, home);
        let matched = page.matches.iter().map(|one| (one.frames, one.source));
        let replayed = page.replays.iter().map(|one| (one.frames, one.at));
        for (here, there) in matched.chain(replayed) {
            if shares(home.frames, here) {
                let rows = queries::rows(library, there).into_iter();
                let rows = rows.filter(|row| shares(row.frames, there.frames));
                copies.extend(rows.filter_map(|row| Some(library.songs.resolve(row.song?))));
            }
        }
    }
    copies
}

/// Whether a match covers enough of a song. Of a short match, that is most of it.
fn shares(song: Frames, matched: Frames) -> bool {
    song.overlap(matched) > SHORTEST_SHARED.min(matched.length() / 2)
}
