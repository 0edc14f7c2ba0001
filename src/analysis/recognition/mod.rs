//! Which recording is this? Codes that survive a station's codec, EQ, compressor and speed.
//!
//! A [`Code`] is 128 signs that say how the spectrum's shape moves during 0.9 s. A recording is
//! stored as three codes a second. What is being heard keeps more: a [`Probe`] for every frame,
//! which also knows how sure each of its signs is. `library::index` matches the two.

mod code;
mod coder;
mod excerpt;
mod faults;
mod repeats;
mod stirring;

pub use code::{CODE_BITS, Code, FRAMES_PER_CODE, Probe, code_at_frame, frame_of_code, sketch_of};
pub use coder::{Coder, PROBE_DELAY};
pub use excerpt::{Excerpt, Framing};
pub use faults::FaultWatch;
