//! The paper's two methods (its section III).
//!
//! "CL using TT" splits a piece where its quantised tempo changes, and clusters the long sections
//! by timbre. "CL" clusters the whole piece. Clustering is `novelty`, then `merge`, then `states`.

mod merge;
mod novelty;
mod states;

use super::block::{BLOCK_SECONDS, block_at, span_of};
use super::timbre::Timbre;
use super::{Features, LONGEST_PART_SECONDS, LONGEST_SUMMARY_SECONDS, SHORTEST_PART_SECONDS};
use crate::model::Span;
use std::cmp::Reverse;
use std::ops::Range;

/// A section of one tempo that is longer than this is clustered.
const LONG_SECTION_SECONDS: f64 = 100.0;
/// The paper does not give its number. This one yields its two or three parts a song.
pub const USUAL_STATES: usize = 3;
/// Merging compares all pairs of segments, whose number grows with this.
const MOST_STATES: usize = 32;

pub(super) fn by_tempo(features: &Features, most_seconds: Option<f64>) -> Vec<Span> {
    let blocks = features.timbres().len();
    let steps: Vec<_> = features
        .tempo()
        .curve
        .iter()
        .map(|point| point.quantised)
        .collect();
    let mut segments = Vec::new();
    for seconds in runs(&steps) {
        let [start, end] = [seconds.start, seconds.end].map(|at| block_at(at as f64).min(blocks));
        match seconds.len() as f64 > LONG_SECTION_SECONDS {
            true => segments.extend(cluster(features, start..end, most_seconds)),
            false => segments.push(start..end),
        }
    }
    parts(features, segments, most_seconds)
}

pub(super) fn by_timbre(features: &Features, most_seconds: Option<f64>) -> Vec<Span> {
    let segments = cluster(features, 0..features.timbres().len(), most_seconds);
    parts(features, segments, most_seconds)
}

/// The main clustering (figure 5): a section's longest segment in each state.
fn cluster(
    features: &Features,
    section: Range<usize>,
    most_seconds: Option<f64>,
) -> Vec<Range<usize>> {
    let count = most_seconds.map_or(USUAL_STATES, |most| {
        (most / LONGEST_PART_SECONDS).ceil() as usize
    });
    let states = k_means_states(
        &features.timbres()[section.clone()],
        count.clamp(2, MOST_STATES),
    );
    let shifted = |run: Range<usize>| section.start + run.start..section.start + run.end;
    longest_runs(&states::smooth(&states))
        .into_iter()
        .map(shifted)
        .collect()
}

/// The state of every block before smoothing, numbered from zero to less than `most`.
pub fn k_means_states(timbres: &[Timbre], most: usize) -> Vec<usize> {
    /// Enough for every state to be heard a few times.
    const SEGMENTS_A_STATE: usize = 4;
    let segments = novelty::segments(timbres, SEGMENTS_A_STATE * most);
    states::k_means(timbres, merge::codewords(timbres, &segments, most))
}

/// The longest unbroken run of each state. The paper does not say which run stands for a state.
pub fn longest_runs(states: &[usize]) -> Vec<Range<usize>> {
    let mut found: Vec<_> = runs(states).collect();
    found.sort_by_key(|run| (states[run.start], Reverse(run.len())));
    found.dedup_by_key(|run| states[run.start]);
    found
}

/// The middle 16 s of each segment that lasts 8 s and is not silent. If they do not all fit, the
/// longest segments come first. If none is left, as in a very short piece, the piece is one segment.
pub fn parts(
    features: &Features,
    mut segments: Vec<Range<usize>>,
    most_seconds: Option<f64>,
) -> Vec<Span> {
    let audible: Vec<bool> = features.blocks.iter().map(|block| block.audible).collect();
    let longest_audible = |segment: Range<usize>| {
        let found = runs(&audible[segment.clone()])
            .map(|run| segment.start + run.start..segment.start + run.end);
        found
            .filter(|run| audible[run.start])
            .max_by_key(Range::len)
    };
    segments = segments.into_iter().filter_map(longest_audible).collect();
    segments.retain(|segment| segment.len() as f64 * BLOCK_SECONDS >= SHORTEST_PART_SECONDS);
    if segments.is_empty() {
        segments.push(longest_audible(0..audible.len()).unwrap_or(0..audible.len()));
    }
    let most_seconds = most_seconds.unwrap_or(LONGEST_SUMMARY_SECONDS);
    segments.sort_by_key(|segment| Reverse(segment.len()));
    segments.truncate((most_seconds / LONGEST_PART_SECONDS).ceil() as usize);
    let longest = LONGEST_PART_SECONDS.min(most_seconds / segments.len() as f64);
    let middle = |segment: Range<usize>| {
        let span = span_of(segment);
        features.about(span, span.seconds().max(SHORTEST_PART_SECONDS).min(longest))
    };
    segments.into_iter().map(middle).collect()
}

/// The places of the runs of equal values.
fn runs<T: PartialEq>(values: &[T]) -> impl Iterator<Item = Range<usize>> {
    values.chunk_by(T::eq).scan(0, |end, run| {
        *end += run.len();
        Some(*end - run.len()..*end)
    })
}
