//! Gathering what the decision needs for a stretch of one tape.

use super::book::Book;
use super::page::Page;
use crate::analysis::frames::frames_in;
use crate::identity::{Echo, Edges, Frames, Match, Original, Place, TitleChange, Window};
use crate::library::Shared;

/// The rows that lie this close to a match may have an edge that belongs to it.
const BESIDE_MATCH: u64 = frames_in(10.0);

/// The window at `place`, whose facts are on `page`.
pub(super) fn gather(
    book: &mut Book,
    library: &Shared,
    place: Place,
    firm: Edges,
    page: &Page,
) -> Window {
    let mut matches = page.matches.clone();
    matches.sort_by_key(|heard| heard.frames.start);
    let mut window = Window {
        frames: place.frames,
        firm,
        pieces: page.pieces.clone(),
        replays: page.replays.clone(),
        holds: page.holds.clone(),
        ..Window::default()
    };
    let changes = page.announcements.iter().map(|own| TitleChange {
        frame: own.frame,
        says: own.says,
    });
    window.titles.extend(changes);
    for heard in matches {
        let open = book.open.get(&place.tape);
        let is_news = open.is_some_and(|open| open.growing.contains(&heard));
        let mut echo = echo(book, library, heard, is_news);
        if let Some(end) = page.follows {
            allow_for_burst(&mut echo, end);
        }
        window.add(place.tape, echo);
    }
    let catalogue = library.catalogue.read();
    let songs = page
        .rows
        .iter()
        .filter_map(|row| Some((row.frames, catalogue.resolve_by_air(row.song?))));
    window.songs.extend(songs);
    for replay in &mut window.replays {
        replay.resolve(|song| catalogue.resolve_by_air(song));
    }
    window
}

/// A server opens with some seconds that were on before. If those are the `end` of the channel's
/// last tape, the song that was cut off there goes on here, however little of it matches.
fn allow_for_burst(echo: &mut Echo, end: Place) {
    let Match { frames, source, .. } = echo.heard;
    let is_burst = frames.start < BESIDE_MATCH
        && source.tape == end.tape
        && source.frames.widened(BESIDE_MATCH).touches(end.frames);
    for row in &mut echo.originals {
        if is_burst && row.frames.touches(end.frames) {
            row.song_length = row.frames.overlap(source.frames);
        }
    }
}

fn echo(book: &mut Book, library: &Shared, heard: Match, is_news: bool) -> Echo {
    let source = Place {
        frames: heard.source.frames.widened(BESIDE_MATCH),
        ..heard.source
    };
    let rows = book.rows(&library.store, source, |row| {
        (row.frames, row.firm, row.kind, row.song)
    });
    let running = book
        .open
        .get(&source.tape)
        .map(|open| (open.closed_until, open.now));
    let catalogue = library.catalogue.read();
    let original = |(frames, firm, kind, id): (Frames, Edges, _, _)| {
        // A song that was forgotten names nothing.
        let id = Option::filter(id, |&id| catalogue.get(id).is_some());
        // The row that is on has grown since it was decided.
        let is_on = running.is_some_and(|(_, now)| frames.end == now && !firm.end);
        let song = id.map(|id| catalogue.resolve_by_air(id));
        let entries = || {
            [id, song]
                .into_iter()
                .flatten()
                .filter_map(|id| catalogue.get(id))
        };
        let lengths = entries().map(|own| frames_in(own.seconds));
        Original {
            frames: Frames::new(frames.start, frames.end + BESIDE_MATCH * u64::from(is_on)),
            firm,
            kind: entries().next().map_or(kind, |own| own.kind),
            id,
            song,
            song_length: lengths.fold(frames.length(), u64::max),
            is_file: id.is_some_and(|id| catalogue.telling(id).any(|(_, own)| own.path.is_some())),
        }
    };
    // What is still open on the source is as new to it as to us.
    let is_live = running.is_some_and(|(closed_until, _)| heard.source.frames.end > closed_until);
    Echo {
        heard,
        originals: rows.into_iter().map(original).collect(),
        is_news: is_news && !is_live,
    }
}
