//! The index of one hour's file: a line of text for each place where reading can start.
//!
//! A line has the time at which the audio there aired, its byte in the file, and the first and the
//! last-plus-one byte of the headers that it needs. Lines are only ever appended.

use jiff::{SignedDuration, Timestamp};
use std::fmt;
use std::ops::Range;

/// There is a mark at least this often, besides one after each gap and change of format.
pub const MARK_SPACING: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub time: Timestamp,
    pub offset: u64,
    pub setup: Range<u64>,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Range { start, end } = self.setup;
        writeln!(f, "{:.3} {} {start} {end}", self.time, self.offset)
    }
}

/// Passes over a line that a crash has cut short or damaged.
pub fn parse(index: &[u8]) -> Vec<Mark> {
    let mark = |line: &str| {
        let mut words = line.strip_suffix('\n')?.split(' ');
        let time = words.next()?.parse().ok()?;
        let mut number = || words.next()?.parse().ok();
        Some(Mark {
            time,
            offset: number()?,
            setup: number()?..number()?,
        })
    };
    let text = String::from_utf8_lossy(index);
    text.split_inclusive('\n').filter_map(mark).collect()
}
