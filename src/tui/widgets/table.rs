//! A list in columns, with a selection and a scroll bar.

use super::{Canvas, Cursor, Hit, glyphs, row, take_left, take_right, take_top};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

#[derive(Clone, Copy)]
pub struct Column {
    title: &'static str,
    width: Constraint,
    right: bool,
    /// A narrower table leaves the column out.
    from_width: u16,
}

impl Column {
    pub const fn fixed(title: &'static str, width: u16) -> Self {
        Self {
            title,
            width: Constraint::Length(width),
            right: false,
            from_width: 0,
        }
    }

    /// Takes its share of what the fixed columns leave.
    pub const fn wide(title: &'static str, share: u16) -> Self {
        Self {
            width: Constraint::Fill(share),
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
pub fn columns<const N: usize>(area: Rect, columns: [Column; N]) -> [Rect; N] {
    let fits = |column: &Column| area.width >= column.from_width;
    let widths = columns.into_iter().filter(fits).map(|column| column.width);
    let places = Layout::horizontal(widths)
        .spacing(1 + u16::from(area.width >= 110))
        .split(area);
    let mut places = places.iter().copied();
    columns.map(|column| {
        fits(&column)
            .then(|| places.next())
            .flatten()
            .unwrap_or_default()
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
