//! Summaries: a piece cut down to a few parts, one of which is its hook.
//!
//! "The paper" here is Kim, Kim, Kwon and Kim, "A Music Summarization Scheme using Tempo Tracking
//! and Two Stage Clustering". Its two methods are in [`paper`], and the default one is in `hook`.
//!
//! ```text
//! samples ─▶ Extractor ─▶ Features ─▶ summarize ─▶ parts ─▶ Cutter ─▶ Clip
//! frames  ─▶ HookFinder ─▶ the hook alone, cheaply enough for every live channel
//! ```
//!
//! No stage compares all moments of a piece with all others, so time and memory grow in
//! proportion to its length.

mod beats;
mod block;
mod chorus;
mod convert;
mod cutter;
mod features;
mod file;
mod finder;
mod hook;
mod matrix;
mod onsets;
mod outcome;
pub mod paper;
mod periodicity;
mod tempo;
#[cfg(test)]
mod tests;
mod timbre;
mod whole_chorus;

pub use block::BLOCK_SECONDS;
pub use convert::Converter;
pub use cutter::{Clip, Cutter};
pub use features::{Extractor, Features};
pub use file::{FileSummaryError, cut_file, summarize_file};
pub use finder::HookFinder;
pub use outcome::{Matrix, Method, Options, Part, Summary, SummaryError, TempoPoint};
pub use timbre::{Timbre, cosine, mean_timbre};

use crate::model::Span;
use chorus::Appeal;

/// The paper's limits on a part.
pub const SHORTEST_PART_SECONDS: f64 = 8.0;
pub const LONGEST_PART_SECONDS: f64 = 16.0;
/// Unless more is asked for.
const LONGEST_SUMMARY_SECONDS: f64 = 300.0;
const SCREEN_MATRIX_ROWS: usize = 96;
const SCREEN_TEMPO_POINTS: usize = 600;

/// Chooses the parts of a piece. One that is too short to cut is its own summary.
pub fn summarize(features: &Features, options: Options) -> Result<Summary, SummaryError> {
    let seconds = features.seconds();
    if seconds == 0.0 {
        return Err(SummaryError::Empty);
    }
    if features.is_silent() {
        return Err(SummaryError::Silent);
    }
    let most_seconds = options.seconds.map(|most| most.max(SHORTEST_PART_SECONDS));
    let mut parts = if seconds <= most_seconds.unwrap_or(LONGEST_PART_SECONDS) {
        vec![Part::over(
            Span {
                start: 0.0,
                end: seconds,
            },
            true,
        )]
    } else {
        let appeal = Appeal::of(&features.sketches());
        match options.method {
            Method::Hook => hook::parts(features, &appeal, most_seconds),
            Method::Chorus => vec![whole_chorus::part(features, &appeal, most_seconds)],
            Method::Tempo => with_hook(paper::by_tempo(features, most_seconds), &appeal),
            Method::Cluster => with_hook(paper::by_timbre(features, most_seconds), &appeal),
        }
    };
    parts.sort_by(|a, b| a.start.total_cmp(&b.start));

    let tempo = (options.method != Method::Cluster).then(|| features.tempo());
    let curve = tempo.map_or(&[][..], |tempo| &tempo.curve);
    let step = curve.len().div_ceil(SCREEN_TEMPO_POINTS).max(1);
    Ok(Summary {
        method: options.method,
        seconds,
        bpm: tempo.and_then(|tempo| tempo.bpm),
        parts,
        tempo: curve.iter().step_by(step).copied().collect(),
        matrix: features.matrix(SCREEN_MATRIX_ROWS),
    })
}

/// Marks the span that is most like a chorus, and changes none.
fn with_hook(spans: Vec<Span>, appeal: &Appeal) -> Vec<Part> {
    let hook = best(spans.iter().map(|&span| appeal.around(span)));
    let part = |(index, &span)| Part::over(span, Some(index) == hook);
    spans.iter().enumerate().map(part).collect()
}

/// The place of the greatest value, and of the first among equals.
fn best(values: impl IntoIterator<Item = f32>) -> Option<usize> {
    let greater = |a: (usize, f32), b: (usize, f32)| if b.1 > a.1 { b } else { a };
    let found = values.into_iter().enumerate().reduce(greater);
    found.map(|(place, _)| place)
}

/// The value at a fractional place, on the line between its neighbours. Past the end it is zero.
fn value_at(values: &[f32], place: f32) -> f32 {
    let whole = place as usize;
    match values.get(whole..whole + 2) {
        Some(&[before, after]) => before + (after - before) * (place - whole as f32),
        _ => 0.0,
    }
}
