//! Keeps right-to-left text in its column.
//!
//! A terminal that reorders such text takes a whole row for one paragraph, and would reverse the
//! figures and bars that follow a title along with it. A left-to-right mark ends the run. It has no
//! width, so it rides on a cell's character and other terminals show nothing.

use ratatui::buffer::{Buffer, Cell};
use std::ops::Range;

pub const LEFT_TO_RIGHT_MARK: char = '\u{200e}';

/// By the blocks that Unicode sets aside for such scripts.
pub fn is_right_to_left(character: char) -> bool {
    matches!(
        character,
        '\u{590}'..='\u{8ff}'
            | '\u{fb1d}'..='\u{fdff}'
            | '\u{fe70}'..='\u{fefc}'
            | '\u{10800}'..='\u{10fff}'
            | '\u{1e800}'..='\u{1efff}'
    )
}

/// Marks the end of the text in `columns`.
pub fn end_run(buffer: &mut Buffer, columns: Range<u16>, y: u16) {
    if let Some(x) = columns.rev().find(|&x| buffer[(x, y)].symbol() != " ") {
        mark(&mut buffer[(x, y)]);
    }
}

/// Marks the start of each row that has such text. A terminal that takes a row's direction from
/// its first letter would mirror all of it. Text never starts in the first column.
pub fn start_rows(buffer: &mut Buffer) {
    for row in buffer.content.chunks_mut(buffer.area.width.into()) {
        if row
            .iter()
            .any(|cell| cell.symbol().ends_with(LEFT_TO_RIGHT_MARK))
        {
            mark(&mut row[0]);
        }
    }
}

fn mark(cell: &mut Cell) {
    let marked = format!("{}{LEFT_TO_RIGHT_MARK}", cell.symbol());
    cell.set_symbol(&marked);
}
