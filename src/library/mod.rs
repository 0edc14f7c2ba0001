//! The shared store: songs, plays, votes, search and clusters.

pub mod index;
pub mod space;
pub mod votes;
