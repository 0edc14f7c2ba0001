//! Whether one channel carries another's programme, and how far behind.
//!
//! Each channel keeps a [`Trace`]: the key of every frame's code for its last two minutes. A
//! [`Comparison`] slides the last ten seconds of one trace along the other, and where they agree
//! lies the delay. It asks the library nothing, so it works the same on talk, on a new song and on
//! one that is well known.

mod comparison;
#[cfg(test)]
mod tests;
mod trace;

pub use comparison::Comparison;
pub use trace::Trace;
