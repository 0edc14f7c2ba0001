//! Audio that is kept: each channel's last half hour in memory, and the little that goes to disk.
//!
//! A [`Buffer`] holds packets as they were received, in runs. A run has one format and no gap, so
//! one decoder plays it through. The [`Pool`] shares a fixed amount of memory among the buffers.

mod buffer;
mod cadence;
mod decoding;
mod export;
mod kept;
mod memory;
mod pages;
mod pool;
mod reader;
mod runs;
mod samples;
mod save;

pub use buffer::Buffer;
#[cfg(test)]
pub use decoding::POISON;
pub use decoding::{Decoded, GuardedDecoder};
pub use export::Recording;
pub use kept::{HookLimits, Hooks, Recurrence, Summaries, settle_unmarked};
pub use memory::machine_memory;
pub use pool::{Limits, Pool};
pub use reader::{Packets, Reader};
pub use samples::{Samples, to_pcm16};
pub use save::{SaveError, Tags, safe_stem, save};
