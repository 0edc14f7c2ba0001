//! Sums over the history: charts, hours, uptime and the overlap of playlists.
//!
//! Each report is a small accumulator that is given the history's [`Line`]s one by one, so its
//! memory follows its answer and not the length of the history. The library reads the lines, and
//! nothing here does any I/O.

mod airtime;
mod chart;
mod overlap;
mod relays;
mod rows;
#[cfg(test)]
mod tests;

pub use airtime::{Hours, Uptime};
pub use chart::Tally;
pub use overlap::Overlap;
pub use rows::*;

use crate::model::{Kind, SongId};
use std::collections::HashMap;
use std::ops::Range;

/// Lines come in blocks of this many milliseconds, by their start, and the oldest block first.
/// Within a block, each channel's lines are in order.
pub const BLOCK_MS: i64 = 6 * HOUR_MS;
const HOUR_MS: i64 = 3_600_000;

/// For a look-up with every line, where the standard hasher is too slow.
pub type BySong<T> = HashMap<SongId, T, foldhash::fast::RandomState>;

/// Milliseconds since 1970.
pub type Period = Range<i64>;

/// What a report needs of one line of the history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// A place in the list of channels that the report is about.
    pub channel: usize,
    pub start: i64,
    pub end: i64,
    pub kind: Kind,
    /// Under the id that it has now.
    pub song: Option<SongId>,
    /// It goes on with a play that an outage broke off.
    pub resumes: bool,
}

impl Line {
    /// The song or spot, if this line begins a play of one.
    fn play(&self) -> Option<SongId> {
        if self.resumes || !matches!(self.kind, Kind::Music | Kind::Spot) {
            return None;
        }
        self.song
    }

    fn within(&self, period: &Period) -> Period {
        self.start.max(period.start)..self.end.min(period.end)
    }
}
