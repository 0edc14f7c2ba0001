//! Timbre over time, after Merrell, Ventura and Morse, "Clustering Streaming Music via the
//! Temporal Similarity of Timbre": prototypes, and what a song keeps of them.

mod point;
mod prototype;
mod sections;
mod song;

pub use point::{Point, Scales, Target};
pub use prototype::{FRAMES_PER_PROTOTYPE, PROTOTYPE_FRAMES, Prototype, PrototypeWindow};
pub use song::Timbre;
