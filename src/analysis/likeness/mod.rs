//! What a stretch of music sounds like, as one short vector.
//!
//! A [`Listener`] turns each 3 s of frames into [`Moments`], which add up over a song. Their means
//! give some hundreds of [`Statistics`] in five families, none of which depends on loudness, and
//! a fitted [`Projection`] takes those to a [`Sound`]. A second fitted map gives its [`Style`].

mod dynamics;
mod envelope;
mod grain;
mod harmony;
mod listener;
mod projection;
mod rhythm;
mod sound;
mod statistics;
mod style;
#[cfg(test)]
mod tests;
mod texture;
mod words;

pub use listener::{Listener, Moments};
pub use projection::{OUTPUTS, Projection, Term, standard_score};
pub use sound::{DIMENSIONS, Sound, TRAIT_UNIT, Trait};
pub use statistics::Statistics;
pub use style::{STYLES, Style};
pub use words::{in_words, shared_words};

/// 3 s, or about a bar.
pub const BLOCK_FRAMES: usize = 64;
