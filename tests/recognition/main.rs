//! Recognition, votes and fault detection, from samples to verdicts.

mod audio;
mod excerpts;
mod faults;
mod locks;
mod votes;
