//! A list in columns, with a selection and a scroll bar.

use super::{Canvas, Cursor, Hit, glyphs, row, take_left, take_right, take_top};
use ratatui::layout::Rect;
use ratatui::style::Style;

/// On a very wide screen, figures stay this near to the start of the title that they belong to.
const WIDEST_TEXT: u16 = 64;
const SPACED_FROM_WIDTH: u16 = 110;

#[derive(Clone, Copy)]
pub struct Column {
    title: &'static str,
    width: u16,
    /// Of what the fixed columns leave.
    share: u16,
    right: bool,
    /// A narrower table leaves the column out.
    from_width: u16,
}

impl Column {
    pub const fn fixed(title: &'static str, width: u16) -> Self {
        Self {
            title,
            width,
            share: 0,
            right: false,
            from_width: 0,
        }
    }

    /// Takes its share of what the fixed columns leave.
    pub const fn wide(title: &'static str, share: u16) -> Self {
        Self {
            share,
            ..Self::fixed(title, 0)
        }
    }

    pub const fn number(title: &'static str, width: u16) -> Self {
        Self {
            right: true,
            ..Self::fixed(title, width)
        }
    }

    pub const fn from(self, from_width: u16) -> Self {
        Self { from_width, ..self }
    }
}

/// Where each column lies. One that is left out is empty.
pub fn columns<const N: usize>(mut area: Rect, columns: [Column; N]) -> [Rect; N] {
    let gap = 1 + u16::from(area.width >= SPACED_FROM_WIDTH);
    let columns = columns.map(|column| (area.width >= column.from_width).then_some(column));
    let shown = || columns.iter().flatten();
    let fixed: u16 = shown().map(|column| column.width + gap).sum();
    let mut spare = area.width.saturating_sub(fixed.saturating_sub(gap));
    let mut shares: u16 = shown().map(|column| column.share).sum();
    let mut to_come = shown().count();
    columns.map(|column| {
        let Some(column) = column else {
            return Rect::ZERO;
        };
        to_come -= 1;
        let widest = if to_come == 0 { spare } else { WIDEST_TEXT };
        let extra = (spare.saturating_mul(column.share) / shares.max(1)).min(widest);
        (spare, shares) = (spare - extra, shares - column.share);
        let place = take_left(&mut area, column.width + extra);
        take_left(&mut area, gap);
        place
    })
}

/// Draws the heading, and calls `draw_row` with the index and the cells of each row in view.
pub fn table<const N: usize>(
    canvas: &mut Canvas,
    mut area: Rect,
    layout: [Column; N],
    cursor: &mut Cursor,
    mut draw_row: impl FnMut(&mut Canvas, usize, [Rect; N]),
) {
    let theme = canvas.theme;
    let mut heading = take_top(&mut area, 1);
    take_left(&mut heading, 1);
    take_right(&mut heading, 1);
    let places = columns(heading, layout);
    for (column, place) in layout.iter().zip(places) {
        let draw = if column.right {
            Canvas::right
        } else {
            Canvas::text
        };
        draw(canvas, place, column.title, theme.faint);
    }
    cursor.set_height(area.height);
    let edge = take_right(&mut area, 1);
    for (index, line) in cursor.visible().zip(area.rows()) {
        let cells = places.map(|place| Rect { y: line.y, ..place });
        draw_row(canvas, index, cells);
        canvas.clickable(line, Hit::Row(index));
        if index == cursor.selected() {
            canvas.text(line, glyphs::SELECTED, theme.accent);
            match theme.selection {
                Some(colour) => canvas.buffer.set_style(line, Style::new().bg(colour)),
                // Reversing the whole row would turn its bars inside out.
                None => canvas.buffer.set_style(cells[0], theme.text.reversed()),
            }
        }
    }
    scroll_bar(canvas, edge, cursor);
}

fn scroll_bar(canvas: &mut Canvas, edge: Rect, cursor: &Cursor) {
    let (visible, total) = (cursor.visible(), cursor.total());
    if visible.len() == total || visible.is_empty() {
        return;
    }
    let length = (visible.len().pow(2) / total).max(1);
    let start = (visible.start * (visible.len() - length)).div_ceil(total - visible.len());
    canvas.fill(edge, "│", canvas.theme.border);
    for y in start..start + length {
        canvas.fill(row(edge, y as u16), "┃", canvas.theme.faint);
    }
}
