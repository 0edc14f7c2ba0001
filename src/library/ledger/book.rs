//! The pages of all tapes: those on disk, read on demand, and the end of each running tape.

use super::page::{PAGE_FRAMES, Page, PageKey, Row};
use crate::identity::{Edges, Frames, LONGEST_ROW, Match, Place, TapeId};
use crate::library::store::Database;
use std::collections::HashMap;
use std::sync::Arc;

/// Pages are about 3 kB. When so many are cached, those not used since the last time are dropped.
const CACHED_PAGES: usize = 1024;
/// A file that was learned as one song may be a row of this many pages.
const MOST_PAGES_OF_A_ROW: u64 = 150;

/// A tape that is still running.
pub(in crate::library) struct Open {
    /// Facts and rows from here on may still change, and are in `page`.
    pub closed_until: u64,
    pub now: u64,
    /// Both are firm for a file that is one song.
    pub firm: Edges,
    pub has_ended: bool,
    /// Otherwise it is only named, and leaves no trace.
    pub learns: bool,
    pub page: Page,
    /// The matches on `page` that may still grow.
    pub growing: Vec<Match>,
}

#[derive(Default)]
pub(in crate::library) struct Book {
    cached: HashMap<PageKey, Arc<Page>>,
    stale: HashMap<PageKey, Arc<Page>>,
    pub(super) open: HashMap<TapeId, Open>,
}

impl Book {
    fn page(&mut self, store: &Database, key: PageKey) -> Arc<Page> {
        if let Some(page) = self.cached.get(&key) {
            return page.clone();
        }
        // Each running tape reads a few pages every second.
        if self.cached.len() >= CACHED_PAGES.max(6 * self.open.len()) {
            self.stale = std::mem::take(&mut self.cached);
        }
        let page = self.stale.remove(&key).or_else(|| store.page(key));
        self.cached
            .entry(key)
            .or_insert(page.unwrap_or_default())
            .clone()
    }

    pub fn edit(&mut self, store: &Database, key: PageKey, change: impl FnOnce(&mut Page)) {
        let old = self.page(store, key);
        let mut page = Page::clone(&old);
        change(&mut page);
        if page != *old {
            let page = Arc::new(page);
            store.waiting().unsaved.pages.insert(key, page.clone());
            self.cached.insert(key, page);
        }
    }

    /// The pages that may have something at `place`, oldest first.
    fn pages_at(&mut self, store: &Database, Place { tape, frames }: Place) -> Vec<Arc<Page>> {
        let open = self.open.get(&tape);
        if open.is_some_and(|open| !open.learns) {
            return Vec::new();
        }
        let end = open.map_or(frames.end, |open| frames.end.min(open.now));
        let usual = frames.start.saturating_sub(LONGEST_ROW) / PAGE_FRAMES;
        let (mut pages, mut has_rows) = (Vec::new(), false);
        for number in (usual.saturating_sub(MOST_PAGES_OF_A_ROW)..=end / PAGE_FRAMES).rev() {
            if number < usual && has_rows {
                break;
            }
            let page = self.page(store, PageKey { tape, number });
            has_rows |= !page.rows.is_empty();
            pages.push(page);
        }
        pages.reverse();
        pages
    }

    /// All that is known at `place`, as one page.
    pub fn read(&mut self, store: &Database, place: Place) -> Page {
        let (pages, mut whole) = (self.pages_at(store, place), Page::default());
        let open = self.open.get(&place.tape).map(|open| &open.page);
        for page in pages.iter().map(Arc::as_ref).chain(open) {
            whole.append(page, place.frames);
        }
        whole
    }

    /// Something of each row at `place`, in order.
    pub fn rows<T>(&mut self, store: &Database, place: Place, take: impl Fn(&Row) -> T) -> Vec<T> {
        let pages = self.pages_at(store, place);
        let open = self.open.get(&place.tape).map(|open| &open.page);
        let rows = pages
            .iter()
            .map(Arc::as_ref)
            .chain(open)
            .flat_map(|page| &page.rows);
        rows.filter(|row| row.frames.touches(place.frames))
            .map(take)
            .collect()
    }

    /// Puts `rows` in place of those that start within `place`.
    pub fn set_rows(&mut self, store: &Database, Place { tape, frames }: Place, rows: &[Row]) {
        let replace = |page: &mut Page, starts: Frames| {
            let is_here = |row: &Row| frames.within(starts).range().contains(&row.frames.start);
            page.rows.retain(|row| !is_here(row));
            page.rows
                .extend(rows.iter().filter(|row| is_here(row)).cloned());
            page.rows.sort_by_key(|row| row.frames.start);
        };
        let mut stored = frames;
        if let Some(open) = self.open.get_mut(&tape) {
            replace(&mut open.page, Frames::new(open.closed_until, u64::MAX));
            stored.end = stored.end.min(open.closed_until);
        }
        if stored.length() == 0 {
            return;
        }
        for number in stored.start / PAGE_FRAMES..=(stored.end - 1) / PAGE_FRAMES {
            let own = Frames::new(number * PAGE_FRAMES, (number + 1) * PAGE_FRAMES);
            self.edit(store, PageKey { tape, number }, |page| {
                replace(page, own.within(stored))
            });
        }
    }
}
