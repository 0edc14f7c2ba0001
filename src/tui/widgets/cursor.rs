//! The selection in a list that may be long, and may change under it.

use crate::model::Page;
use crate::tui::keys::Action;
use std::ops::Range;

/// A long list is fetched in steps of this many rows, with a step to spare on each side.
const FETCH_STEP: usize = 50;

#[derive(Debug, Default)]
pub struct Cursor {
    selected: usize,
    top: usize,
    height: usize,
    total: usize,
    /// Whether the user has chosen a row since an [`Anchor`] last looked.
    moved: bool,
}

impl Cursor {
    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn total(&self) -> usize {
        self.total
    }

    pub fn visible(&self) -> Range<usize> {
        self.top..self.total.min(self.top + self.height)
    }

    /// The offset and the number of the rows to fetch.
    pub fn wanted(&self) -> (usize, usize) {
        let offset = (self.top / FETCH_STEP).saturating_sub(1) * FETCH_STEP;
        (offset, (self.height / FETCH_STEP + 4) * FETCH_STEP)
    }

    pub fn set_total(&mut self, total: usize) {
        self.total = total;
        self.keep_in_view();
    }

    pub fn set_height(&mut self, height: u16) {
        self.height = height.into();
        self.keep_in_view();
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index;
        self.moved = true;
        self.keep_in_view();
    }

    /// Returns whether `action` is a move.
    pub fn step(&mut self, action: Action) -> bool {
        let page = self.height.max(1);
        self.select(match action {
            Action::Up => self.selected.saturating_sub(1),
            Action::Down => self.selected + 1,
            Action::PageUp => self.selected.saturating_sub(page),
            Action::PageDown => self.selected + page,
            Action::First => 0,
            Action::Last => self.total,
            _ => return false,
        });
        true
    }

    fn keep_in_view(&mut self) {
        let height = self.height.max(1);
        self.selected = self.selected.min(self.total.saturating_sub(1));
        let lowest = (self.selected + 1).saturating_sub(height);
        self.top = self
            .top
            .clamp(lowest, self.selected)
            .min(self.total.saturating_sub(height));
    }
}

/// Keeps a cursor on the same item while rows come, go and change places.
#[derive(Debug)]
pub struct Anchor<K>(Option<K>);

impl<K> Default for Anchor<K> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq> Anchor<K> {
    /// `rows` start at `offset` in the whole list.
    pub fn hold<T>(
        &mut self,
        cursor: &mut Cursor,
        rows: &[T],
        offset: usize,
        key: impl Fn(&T) -> K,
    ) {
        if !cursor.moved
            && let Some(held) = &self.0
            && let Some(place) = rows.iter().position(|row| key(row) == *held)
        {
            cursor.select(offset + place);
        }
        cursor.moved = false;
        let place = cursor.selected.checked_sub(offset);
        self.0 = place.and_then(|place| rows.get(place)).map(key);
    }

    /// For lists that grow at the top: a cursor on the first row stays there.
    pub fn hold_in_page<T>(&mut self, cursor: &mut Cursor, page: &Page<T>, key: impl Fn(&T) -> K) {
        cursor.set_total(page.total);
        cursor.moved |= cursor.selected == 0;
        self.hold(cursor, &page.rows, page.offset, key);
    }

    pub fn held(&self) -> Option<&K> {
        self.0.as_ref()
    }
}
