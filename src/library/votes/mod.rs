//! Which song does this prototype sound like? The paper's votes, for a library of any size.
//!
//! [`Ballots`] holds every song's timbre. A channel's [`Poll`] keeps a shortlist, tops it up from
//! the songs that have a section nearby, and gives its vote to the best on it.

mod ballots;
mod poll;

pub use ballots::Ballots;
pub use poll::{Poll, Vote};
