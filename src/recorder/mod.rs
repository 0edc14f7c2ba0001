//! Keeps channels' audio on disk, and cuts clips from it.
//!
//! ```text
//! worker ─▶ Tap (bounded) ─▶ the recorder's thread ─▶ hourly files ─┐
//!    └────▶ Timetable and rewind buffer ────────────────────────────┴─▶ takes ─▶ clip
//! ```
//!
//! Audio moves as [`Take`]s: packets as they were received, with the time at which they aired. A
//! worker only queues them, so the disk never holds up a channel. Every few seconds one thread
//! writes the queues out, and deletes what is too old or what the disk has no room for.
//!
//! Each channel has a folder in the [`Archive`], with a plain audio file for each hour. A small
//! index beside each file says when its bytes aired. It also proves that the file is the
//! recorder's own: nothing without an index is ever deleted.

mod archive;
mod clip;
mod hour;
mod index;
mod read;
mod service;
mod take;
mod tap;
#[cfg(test)]
mod tests;
mod timetable;
mod writer;

pub use archive::{Archive, Holding};
pub use clip::{Clip, ClipError, ClipFile, Gap, write_clip};
pub use read::{NotKept, Sources};
pub use service::Recorder;
pub use take::{Period, Take};
pub use tap::Tap;
pub use timetable::Timetable;
pub use writer::free_bytes;
