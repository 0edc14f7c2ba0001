//! The one writer of what is a song, a spot and a play.
//!
//! The ledger keeps each tape's facts and rows (`page`, `book`). When a stretch has new facts, it
//! gathers them (`window`), asks [`crate::identity`] for the rows, and posts the difference to the
//! songs and the history (`posting`). If rows changed, it does the same for each replay of them.
//! Channels, `scan` and `learn` bring facts through `entry`, and the user through `corrections`.

mod book;
mod closing;
mod copies;
mod corrections;
mod entry;
mod file;
mod page;
mod posting;
mod revision;
mod window;

pub(super) use book::Book;
pub use copies::copies_of;
pub use corrections::Corrections;
pub(super) use corrections::Undo;
pub use entry::{Closed, Entry, Heard, TapeOptions};
pub use file::{FileFacts, enter_file};
pub use page::{Anchor, Announcement, Row};
pub(super) use page::{PAGE_FRAMES, Page, PageKey};
