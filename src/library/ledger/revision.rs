//! Deciding a stretch anew, and then each replay of the rows that changed.

use super::book::Book;
use super::page::{Page, PageKey, Row};
use super::posting::Posting;
use super::window;
use crate::analysis::frames::frames_in;
use crate::identity::{self, Edges, Frames, Match, Place, TapeId, Window};
use crate::library::Shared;
use std::collections::VecDeque;

/// One new fact redraws at most this many stretches.
const MOST_STRETCHES: usize = 256;
/// The facts this far outside a window still bear on its edges.
const BESIDE_WINDOW: u64 = frames_in(12.0);

/// Holds the ledger's lock, so no two revisions are ever under way.
pub(super) struct Revision<'a> {
    pub book: parking_lot::MutexGuard<'a, Book>,
    pub library: &'a Shared,
    waiting: VecDeque<Place>,
}

impl<'a> Revision<'a> {
    pub fn begin(library: &'a Shared) -> Self {
        Self {
            book: library.ledger.lock(),
            library,
            waiting: VecDeque::new(),
        }
    }

    /// Notes that the rows at `place`, and the one on each side, may be out of date.
    pub fn doubt(&mut self, place: Place) {
        let mut frames = place.frames;
        for _ in 0..2 {
            let reach = Place {
                frames: frames.widened(1),
                ..place
            };
            let rows = self.book.rows(&self.library.store, reach, |row| row.frames);
            frames = rows.iter().fold(frames, |all, row| {
                Frames::new(all.start.min(row.start), all.end.max(row.end))
            });
        }
        self.queue(Place { frames, ..place });
    }

    /// Notes that just the rows at `place` may be out of date.
    pub fn queue(&mut self, place: Place) {
        let is_covered = |other: &Place| {
            other.tape == place.tape && other.frames.overlap(place.frames) == place.frames.length()
        };
        if !self.waiting.iter().any(is_covered) {
            self.waiting.push_back(place);
        }
    }

    /// Brings all that is in doubt up to date.
    pub fn settle(&mut self) {
        for _ in 0..MOST_STRETCHES {
            let Some(place) = self.waiting.pop_front() else {
                return;
            };
            self.decide(place);
        }
        self.waiting.clear();
    }

    /// The facts of the whole rows at `place`, and the window that they make.
    pub fn read(&mut self, place: Place) -> Option<(Page, Window)> {
        let store = &self.library.store;
        let rows = self.book.rows(store, place, |row| (row.frames, row.firm));
        let open = self.book.open.get(&place.tape);
        let (start, firm_start) = match (rows.first(), open) {
            (Some((frames, firm)), _) => (frames.start, firm.start),
            (None, Some(open)) => (open.closed_until, open.firm.start),
            (None, None) => return None,
        };
        // The last row of a running tape grows.
        let last_end = open
            .and_then(|open| open.page.rows.last())
            .map(|last| last.frames.end);
        let (end, firm_end) = match (rows.last(), open) {
            (Some((frames, firm)), _)
                if open.is_none() || firm.end && Some(frames.end) < last_end =>
            {
                (frames.end, firm.end)
            }
            (_, open) => open.map(|open| (open.now, open.firm.end))?,
        };
        let firm = Edges {
            start: firm_start,
            end: firm_end,
        };
        let frames = Frames::new(start, end);
        let around = Place {
            frames: frames.widened(BESIDE_WINDOW),
            ..place
        };
        let page = self.book.read(store, around);
        let place = Place { frames, ..place };
        let window = window::gather(&mut self.book, self.library, place, firm, &page);
        Some((page, window))
    }

    fn decide(&mut self, place: Place) {
        let Some((page, window)) = self.read(place) else {
            return;
        };
        // Rows whose facts have been dropped stay as they are.
        let heard: u64 = page
            .pieces
            .iter()
            .map(|piece| piece.frames.overlap(window.frames))
            .sum();
        if heard < window.frames.length() {
            return;
        }
        let place = Place {
            frames: window.frames,
            ..place
        };
        let is_inside = |row: &&Row| row.frames.touches(place.frames);
        let old: Vec<Row> = page.rows.iter().filter(is_inside).cloned().collect();
        let before = page
            .follows
            .filter(|_| page.time_of(place.frames.start) == page.time_of(0))
            .and_then(|end| self.book.rows(&self.library.store, end, Row::clone).pop());
        let open = self.book.open.get(&place.tape);
        let posting = Posting::new(self.library, place, &page, open, before);
        let (rows, merged) = posting.post(&old, identity::decide(&window));
        if rows == old {
            return;
        }
        self.book.set_rows(&self.library.store, place, &rows);
        // A song that is stored in parts may have been parted by an outage.
        merged.into_iter().for_each(|home| self.queue(home));
        let is_as_before = |row: &Row| {
            old.iter().any(|old| {
                let has_grown = !row.firm.end && old.frames.start == row.frames.start;
                (old.frames == row.frames || has_grown)
                    && (old.kind, old.song) == (row.kind, row.song)
            })
        };
        for replay in &page.replays {
            let mut touched = rows.iter().filter(|row| row.frames.touches(replay.frames));
            if !touched.all(is_as_before) {
                self.doubt(replay.at);
            }
        }
    }

    /// Files matches that will grow no more, and tells their sources.
    pub fn file_matches(&mut self, tape: TapeId, matches: &[Match], registered: bool) {
        let store = &self.library.store;
        for heard in matches {
            let key = PageKey::of(tape, heard.frames.start);
            self.book.edit(store, key, |page| page.matches.push(*heard));
        }
        for heard in matches {
            let place = Place {
                tape,
                frames: heard.frames,
            };
            let replay = self
                .read(place)
                .and_then(|(_, window)| window.replay_of(heard, tape, registered));
            if let Some(replay) = replay {
                let key = PageKey::of(heard.source.tape, replay.frames.start);
                self.book.edit(store, key, |page| page.add_replay(replay));
                self.doubt(heard.source);
            }
        }
        for heard in matches {
            self.doubt(Place {
                tape,
                frames: heard.frames,
            });
        }
    }
}
