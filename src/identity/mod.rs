//! The one decision about what is a song, a spot and a play. `docs/identity.md` explains it.
//!
//! A *tape* is one unbroken run of a channel or file. What was heard on it is kept as facts that
//! never change: the segmenter's pieces, the station's titles, *matches* with earlier audio, and
//! *replays*, which are the same matches seen from the earlier side. [`decide`] turns the facts of
//! a stretch into rows, and is run again on that stretch whenever a replay adds to them.
//!
//! It has three steps. `signs` and `cuts` weigh each place where something may start, `claims` and
//! `names` say what a span between two places would be, and `decide` picks the cuts whose sum is best. All weights
//! are log odds, and stand in `weights`. [`assign`] then hands the old rows' ids on to the new.
//!
//! Nothing here has a lock, a clock, SQL or audio.

mod claims;
mod cuts;
mod decide;
mod facts;
mod ids;
mod names;
mod signs;
#[cfg(test)]
mod tests;
mod weights;
mod window;

pub use decide::{Identity, Verdict, decide};
pub use facts::{Edges, Frames, Hold, Match, Neighbour, Piece, Place, Replay, TapeId, TitleChange};
pub use facts::{Says, join};
pub use ids::assign;
pub use weights::{LONGEST_MATCH, LONGEST_ROW, LONGEST_SPOT, SHORTEST_SONG, SPOT_REACH};
pub use window::{Echo, Original, Window};
