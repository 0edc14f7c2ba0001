//! How a channel sounds as a signal: its loudness, its peak, and the faults of a broadcast chain.
//!
//! A [`Meter`] turns samples into a [`Window`] every half second. [`Levels`] are the last half minute
//! of those, as the user sees them. A [`SoundWatch`] judges each window as good, bad or neither for
//! each kind of fault, and a [`Latch`] turns such verdicts into a [`Fault`] with a start and an end.
//! All time here is audio, so the result is the same however fast the audio comes.

mod clipping;
mod latch;
mod levels;
pub mod loudness;
#[cfg(test)]
mod tests;
mod watch;
mod window;

pub use latch::{Fault, Latch, Rule, Verdict};
pub use levels::Levels;
pub use watch::{SoundFault, SoundLimits, SoundWatch};
pub use window::{Meter, Window};
