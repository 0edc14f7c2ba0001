//! Pure functions and small state machines from samples to features.
//!
//! Nothing here knows of I/O, clocks or channels. A stage has a `push`, allocates nothing per
//! frame, and gives the same result however its input is chunked.

mod filterbank;
pub mod frames;
pub mod kernels;
pub mod likeness;
pub mod recognition;
pub mod segments;
mod spectrum;
pub mod timbre;
