//! What the views are drawn with.

mod areas;
pub mod bidi;
mod canvas;
mod cursor;
pub mod glyphs;
mod line_edit;
mod table;

pub use areas::{row, take_bottom, take_left, take_right, take_top};
pub use canvas::{Canvas, Hit};
pub use cursor::{Anchor, Cursor};
pub use line_edit::LineEdit;
pub use table::{Column, columns, table};
