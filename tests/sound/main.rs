//! The rewind buffer with real codecs, and the sound card with a real PulseAudio server.

#[cfg(feature = "sound")]
mod card;
#[cfg(feature = "sound")]
#[path = "../support/pulse.rs"]
mod pulse;
mod rewind;
