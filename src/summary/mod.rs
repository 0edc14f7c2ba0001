//! Summaries: a piece cut down to a few parts, one of which is its hook.

mod outcome;

pub use outcome::{Matrix, Method, Options, Part, Summary, SummaryError, TempoPoint};
