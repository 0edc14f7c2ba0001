//! From the texts that stations send to the names of songs.
//!
//! A station's text is seldom a clean "Artist - Title". It may be an XML document, have a prefix
//! or a web site attached, take turns with a slogan, or mark an advert. The work has four steps,
//! and none of them does any I/O:
//!
//! 1. [`unpack`] reads a structured text by its fields and makes one line of it.
//! 2. [`Habits`] learns how one station speaks, and reads each line as a [`Name`], an advert
//!    marker, or nothing. What stays the same across the station's songs is no part of a name.
//! 3. [`Habits::candidates`] picks, from the texts over one [`Airing`], those that may name it.
//! 4. [`elect`] makes one name of all that the airings of a song were called.
//!
//! The texts are facts and the names are derived. When the habits change, the caller reads the
//! stored texts again, so an early misreading does not last.

mod airing;
mod election;
mod fields;
mod format;
mod habits;
mod layout;
mod markers;
mod name;
mod parts;
mod slogans;
mod study;
#[cfg(test)]
mod tests;

pub use airing::{Airing, Sent};
pub use election::{Vote, elect};
pub use fields::{Unpacked, unpack};
pub use format::{BadTitleFormat, TitleFormat};
pub use habits::{Habits, Reading};
pub use name::Name;
