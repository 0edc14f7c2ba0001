//! One whole chorus: the hook, grown both ways to the ends of its section.
//!
//! The hook and its repeats are laid over each other. The chorus goes on for as long as they stay
//! alike and as full as the hook, and it starts and ends where the sound of all of them changes.

use super::beats::nearest_beat;
use super::block::span_of;
use super::chorus::{Appeal, STRETCH, direction, mean_and_spread};
use super::{Features, Part, best};
use crate::analysis::kernels::dot;
use crate::model::Span;
use std::ops::Range;

/// In blocks: from 10 s to a minute.
const SHORTEST: usize = 14;
const LONGEST: usize = 81;
/// A block belongs to the chorus if it repeats this well, as a share of how well the hook does.
const LEAST_REPETITION: f32 = 0.6;
/// What a block loses for being thinner than the hook by a standard deviation of the piece.
const THINNESS_COST: f32 = 0.5;
/// What a complete change of sound at an end is worth, in blocks that repeat perfectly.
const CHANGE_WEIGHT: f32 = 4.0;
/// The blocks on each side of an end whose sounds are compared: 6 s.
const CHANGE_REACH: usize = 8;

pub(super) fn part(features: &Features, appeal: &Appeal, most_seconds: Option<f64>) -> Part {
    let whole = Span {
        start: 0.0,
        end: features.seconds(),
    };
    let blocks = best(appeal.scores.iter().copied()).map(|hook| grow(features, appeal, hook));
    let Span { start, end } = blocks.map_or(whole, span_of);
    let on_beat = |seconds: f64| {
        let bpm = features.tempo().at(seconds);
        let beat = bpm.and_then(|bpm| nearest_beat(&features.onsets, bpm, seconds));
        beat.unwrap_or(seconds).clamp(0.0, whole.end)
    };
    let (start, end) = (on_beat(start), on_beat(end));
    let end = most_seconds.map_or(end, |most| end.min(start + most));
    Part::over(Span { start, end }, true)
}

/// The blocks of the section that holds the middle of the stretch at `hook`.
fn grow(features: &Features, appeal: &Appeal, hook: usize) -> Range<usize> {
    let family = Family { appeal, hook };
    let middle = hook + STRETCH / 2;
    let near = middle.saturating_sub(LONGEST)..appeal.patterns.len().min(middle + LONGEST);
    let in_hook = |value: &dyn Fn(usize) -> f32| {
        (hook..hook + STRETCH).map(value).sum::<f32>() / STRETCH as f32
    };

    let audible = features.blocks.iter().filter(|block| block.audible);
    let (_, spread) = mean_and_spread(&Vec::from_iter(audible.map(|block| block.presence)));
    let presence = |block| family.mean(block, 1.0, |at| features.blocks[at].presence) / spread;
    let repetition = |block: usize| {
        family.mean(block, 0.0, |at| {
            dot(&appeal.patterns[block], &appeal.patterns[at])
        })
    };
    let (full, repeated) = (in_hook(&presence), in_hook(&repetition).max(0.1));

    // The gains of the blocks before each place, and the change of sound at it.
    let mut sums = vec![0.0];
    for block in near.clone() {
        let thinness = (full - presence(block)).clamp(-0.5, 3.0);
        let gain =
            (repetition(block) / repeated).min(1.0) - LEAST_REPETITION - THINNESS_COST * thinness;
        sums.push(sums[sums.len() - 1] + gain);
    }
    let change = |place| CHANGE_WEIGHT * family.mean(place, 1.0, |at| change_at(appeal, at));
    let changes: Vec<f32> = (near.start..=near.end).map(change).collect();

    let ends = |start: usize| (start + SHORTEST).max(middle + 1)..=near.end.min(start + LONGEST);
    let sections = (near.start..middle).flat_map(|start| ends(start).map(move |end| start..end));
    let sections: Vec<Range<usize>> = sections.collect();
    let score = |section: &Range<usize>| {
        let (start, end) = (section.start - near.start, section.end - near.start);
        sums[end] - sums[start] + changes[start] + changes[end]
    };
    best(sections.iter().map(score)).map_or(hook..hook + STRETCH, |found| sections[found].clone())
}

/// The hook and its repeats.
struct Family<'a> {
    appeal: &'a Appeal,
    hook: usize,
}

impl Family<'_> {
    /// The mean of a value over the blocks that lie to each repeat as `block` does to the hook, and
    /// over `block` itself with the weight `own`.
    fn mean(&self, block: usize, own: f32, value: impl Fn(usize) -> f32) -> f32 {
        let (mut sum, mut total) = (0.0, 1e-6);
        for (start, weight) in self
            .appeal
            .repeats_of(self.hook)
            .into_iter()
            .chain([(self.hook, own)])
        {
            if let Some(at) = (start + block).checked_sub(self.hook)
                && at < self.appeal.patterns.len()
            {
                sum += weight * value(at);
                total += weight;
            }
        }
        sum / total
    }
}

/// From 0, if the sound goes on across the start of a block, to 2.
fn change_at(appeal: &Appeal, block: usize) -> f32 {
    let (before, after) = appeal.patterns.split_at(block);
    let before = &before[block.saturating_sub(CHANGE_REACH)..];
    let after = &after[..after.len().min(CHANGE_REACH)];
    1.0 - dot(&direction(before), &direction(after))
}
