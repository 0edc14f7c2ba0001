//! The rewind buffer with real codecs, the sound card with a real PulseAudio server, and listening
//! to the real binary.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/marked.rs"]
mod marked;
#[path = "../support/pulse.rs"]
mod pulse;
#[path = "../support/wav_station.rs"]
mod wav_station;

#[cfg(feature = "sound")]
mod card;
#[cfg(feature = "sound")]
mod input;
mod listening;
mod rewind;
