//! How much each stretch of a piece is like a chorus.
//!
//! A chorus comes back nearly unchanged, is fuller than the rest, and follows the verse. The last
//! two are judged over a stretch and its repeats together, so that a loud ending which is heard
//! once does not win.

use super::best;
use super::block::{BLOCK_SECONDS, Sketch, block_at};
use super::timbre::normalise;
use crate::analysis::kernels::{add_scaled, dot};
use crate::model::Span;
use multiversion::multiversion;

/// The blocks in a stretch: twelve seconds.
pub(super) const STRETCH: usize = 16;
/// Repeats are looked for this many blocks either way, six minutes, which keeps the cost linear.
const HORIZON: usize = 480;
/// The best repeat counts most, since a short song has no third chorus.
const REPEAT_WEIGHTS: [f32; 3] = [1.0, 0.5, 0.25];
/// A match below this is chance.
const LEAST_LIKENESS: f32 = 0.2;
/// Of repetition, presence and lateness. The last is a habit of songs, and only settles close calls.
const CUE_WEIGHTS: [f32; 3] = [1.0, 1.0, 0.5];
/// The lowest values of a cue are raised to this quantile, or a fade would set its scale.
const FLOOR_QUANTILE: f64 = 0.15;
/// More than the cues can make up for.
const SILENCE_PENALTY: f32 = 40.0;

/// A block's standardised timbre and chroma, of unit length and equal weight, padded to a
/// multiple of eight. Silence is zero.
pub(super) type Pattern = [f32; 24];
const TIMBRE_VALUES: usize = 10;

pub(super) struct Appeal {
    /// For the stretch that starts at each block, in about standard deviations.
    pub scores: Vec<f32>,
    /// The direction of each stretch's mean pattern.
    pub sounds: Vec<Pattern>,
    /// The share of each stretch that is silent.
    pub silence: Vec<f32>,
    pub patterns: Vec<Pattern>,
    repeats: Vec<[Repeat; 3]>,
}

impl Appeal {
    pub fn of(sketches: &[Sketch]) -> Self {
        let patterns = patterns(sketches);
        let audible = |stretch: &[Sketch]| -> Vec<f32> {
            stretch
                .iter()
                .filter_map(|sketch| sketch.presence())
                .collect()
        };
        let (presence, silence): (Vec<f32>, Vec<f32>) = (sketches.windows(STRETCH).map(audible))
            .map(|levels| (mean(&levels), 1.0 - levels.len() as f32 / STRETCH as f32))
            .unzip();

        let mut cues: [Vec<f32>; 3] = Default::default();
        let repeats = find_repeats(&patterns);
        for (start, repeats) in repeats.iter().enumerate() {
            let family = repeats.map(|repeat| (repeat.start, repeat.kinship(repeats[0])));
            let over_family = |value: &dyn Fn(usize) -> f32| {
                let sum: f32 = family
                    .iter()
                    .map(|&(start, weight)| weight * value(start))
                    .sum();
                (value(start) + sum) / (1.0 + family.iter().map(|member| member.1).sum::<f32>())
            };
            cues[0].push(dot(&repeats.map(|repeat| repeat.likeness), &REPEAT_WEIGHTS));
            cues[1].push(over_family(&|start| presence[start]));
            cues[2].push(over_family(&|start| start as f32));
        }

        let mut scores: Vec<f32> = silence
            .iter()
            .map(|share| -SILENCE_PENALTY * share * share)
            .collect();
        for (cue, weight) in cues.iter().zip(CUE_WEIGHTS) {
            let heard = cue
                .iter()
                .zip(&silence)
                .filter(|(_, silence)| **silence < 0.5);
            let standard = standardiser(heard.map(|(value, _)| *value).collect());
            for (score, &value) in scores.iter_mut().zip(cue) {
                *score += weight * standard(value);
            }
        }
        let sounds = patterns.windows(STRETCH).map(direction).collect();
        Self {
            scores,
            sounds,
            silence,
            patterns,
            repeats,
        }
    }

    /// Where the stretch that starts at a block is heard again, and how surely it is the same.
    pub fn repeats_of(&self, start: usize) -> [(usize, f32); 3] {
        let repeats = self.repeats[start];
        repeats.map(|repeat| (repeat.start, repeat.kinship(repeats[0])))
    }

    /// The score of the stretch at the middle of a span.
    pub fn around(&self, span: Span) -> f32 {
        let start = block_at((span.start + span.end - STRETCH as f64 * BLOCK_SECONDS) / 2.0);
        self.scores
            .get(start)
            .or(self.scores.last())
            .copied()
            .unwrap_or(0.0)
    }
}

pub(super) fn direction(patterns: &[Pattern]) -> Pattern {
    let mut sum = Pattern::default();
    patterns
        .iter()
        .for_each(|pattern| add_scaled(&mut sum, pattern, 1.0));
    normalise(&mut sum, 1.0);
    sum
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

pub(super) fn mean_and_spread(values: &[f32]) -> (f32, f32) {
    let centre = mean(values);
    let squares: f32 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (
        centre,
        (squares / values.len().max(1) as f32).sqrt().max(1e-3),
    )
}

/// Gives the standard score of a value among these.
fn standardiser(mut values: Vec<f32>) -> impl Fn(f32) -> f32 {
    values.sort_by(f32::total_cmp);
    let floor = values.get((values.len() as f64 * FLOOR_QUANTILE) as usize);
    let (floor, ceiling) = (
        floor.copied().unwrap_or(0.0),
        values.last().copied().unwrap_or(0.0),
    );
    values
        .iter_mut()
        .for_each(|value| *value = value.max(floor));
    let (centre, spread) = mean_and_spread(&values);
    move |value| (value.clamp(floor, ceiling) - centre) / spread
}

fn patterns(sketches: &[Sketch]) -> Vec<Pattern> {
    let raw = |sketch: &Sketch| {
        let values = sketch
            .timbre
            .map(f32::from)
            .into_iter()
            .chain(sketch.chroma.map(f32::from));
        let mut pattern = Pattern::default();
        pattern
            .iter_mut()
            .zip(values)
            .for_each(|(place, value)| *place = value);
        sketch.presence().map(|_| pattern)
    };
    let raw: Vec<Option<Pattern>> = sketches.iter().map(raw).collect();
    let column = |index: usize| {
        raw.iter()
            .flatten()
            .map(|row| row[index])
            .collect::<Vec<_>>()
    };
    let scales: [(f32, f32); 24] = std::array::from_fn(|index| mean_and_spread(&column(index)));
    let standardise = |row: Pattern| {
        let mut pattern: Pattern =
            std::array::from_fn(|at| (row[at] - scales[at].0) / scales[at].1);
        let (timbre, chroma) = pattern.split_at_mut(TIMBRE_VALUES);
        normalise(timbre, std::f32::consts::FRAC_1_SQRT_2);
        normalise(chroma, std::f32::consts::FRAC_1_SQRT_2);
        pattern
    };
    raw.iter()
        .map(|row| row.map(standardise).unwrap_or_default())
        .collect()
}

#[derive(Clone, Copy, Default)]
struct Repeat {
    start: usize,
    /// The mean cosine along the diagonal of the similarity matrix, and at least zero.
    likeness: f32,
}

impl Repeat {
    /// How surely this is the same passage: not at half the best repeat's likeness, fully at 80%.
    fn kinship(self, closest: Self) -> f32 {
        match self.likeness > LEAST_LIKENESS {
            true => ((self.likeness / closest.likeness - 0.5) / 0.3).clamp(0.0, 1.0),
            false => 0.0,
        }
    }
}

/// For each stretch, its three closest repeats that overlap neither it nor each other.
#[multiversion(targets("x86_64+avx2"))]
fn find_repeats(patterns: &[Pattern]) -> Vec<[Repeat; 3]> {
    const LAGS: usize = 2 * HORIZON + 1;
    let stretches = (patterns.len() + 1).saturating_sub(STRETCH);
    // The matrix is indexed by lag, so a diagonal is a column, and only a stretch of rows is kept.
    let mut rows = vec![[0.0; LAGS]; STRETCH];
    let mut sums = [0.0; LAGS];
    let mut found = Vec::with_capacity(stretches);
    for (block, pattern) in patterns.iter().enumerate() {
        let row = &mut rows[block % STRETCH];
        add_scaled(&mut sums, row, -1.0);
        let first = block.saturating_sub(HORIZON);
        for (cell, other) in row[first + HORIZON - block..]
            .iter_mut()
            .zip(&patterns[first..])
        {
            *cell = dot(pattern, other);
        }
        add_scaled(&mut sums, row, 1.0);

        if let Some(start) = (block + 1).checked_sub(STRETCH) {
            let others = start.saturating_sub(HORIZON)..stretches.min(start + HORIZON + 1);
            let open = sums[others.start + HORIZON - start..][..others.len()].to_vec();
            found.push(closest_apart(open, others.start, start));
        }
    }
    found
}

/// `sums` belong to the stretches from `first` on, among which is `own`.
fn closest_apart(mut sums: Vec<f32>, first: usize, own: usize) -> [Repeat; 3] {
    let mut taken = own - first;
    std::array::from_fn(|_| {
        let overlapping = (taken + 1).saturating_sub(STRETCH)..(taken + STRETCH).min(sums.len());
        sums[overlapping].fill(0.0);
        taken = best(sums.iter().copied()).unwrap_or(0);
        Repeat {
            start: first + taken,
            likeness: sums[taken].max(0.0) / STRETCH as f32,
        }
    })
}
