//! Finding the recording that a run of probes comes from.
//!
//! A search narrows in three steps. Each probe, and its likeliest misreadings, is looked up in a
//! table of 24-bit keys. Each hit is checked against 8-bit sketches of the codes around it, which are also in
//! memory. Only the few that pass have their whole codes read and aligned, in offset and speed.
//! [`identify`] does this once for an excerpt. A [`Recogniser`] does it for a channel until it
//! finds a [`Lock`], and then only follows that.

mod alignment;
mod identify;
mod keys;
mod postings;
mod recogniser;
mod recordings;
mod search;
mod tracker;

pub use identify::{Match, identify};
pub use keys::{Index, stored_keys};
pub use recogniser::Recogniser;
pub use recordings::{Extent, MemoryRecordings, Recordings};
pub use tracker::Lock;

/// Names a run of codes: a song, a spot, or a stretch of a live channel.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct RecordingId(pub u32);
