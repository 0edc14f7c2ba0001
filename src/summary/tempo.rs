//! The tempo of a piece, and its course in time (section II-C of the paper).
//!
//! The paper takes each window's best tempo. This follows the best path through all windows, so
//! that the curve does not flip between octaves where two are nearly as good.

use super::onsets::ONSETS_PER_SECOND;
use super::periodicity::{Periodicity, TEMPI, WINDOW_SECONDS, bpm_of};
use super::{TempoPoint, best};
use crate::analysis::kernels::add_scaled;

/// The paper's range, for the quantised curve.
const SLOWEST_BPM: f64 = 60.0;
const FASTEST_BPM: f64 = 220.0;
const BPM_STEP: f64 = 10.0;
/// A tempo near 125 would otherwise flicker between two steps.
const STEP_HYSTERESIS_BPM: f64 = 2.0;
/// Two slow bars.
const SHORTEST_SECONDS: f64 = 6.0;
/// A piece has a tempo if this share of its windows has a beat, or this many of them.
const LEAST_SHARE_WITH_BEAT: f64 = 0.4;
const ENOUGH_WITH_BEAT: usize = 45;
/// What the path pays, in windows' best scores, to leap to another tempo and to drift a step.
const LEAP_COST: f32 = 4.0;
const DRIFT_COST: f32 = 0.02;

type Scores = [f32; TEMPI];

pub(super) struct Tempo {
    pub bpm: Option<f64>,
    pub curve: Vec<TempoPoint>,
}

impl Tempo {
    pub fn of(onsets: &[f32], seconds: f64) -> Self {
        let windows = score_windows(onsets);
        let path = best_path(&windows);
        let mut held = None;
        let point = |second: usize| {
            let first = second.saturating_sub(WINDOW_SECONDS as usize / 2);
            let window = first.min(windows.len().saturating_sub(1));
            let scores = windows.get(window).and_then(Option::as_ref);
            let bpm = scores.map(|scores| refine(scores, path[window]));
            held = bpm.map(|bpm| quantise(bpm, held));
            TempoPoint {
                time: second as f64,
                bpm,
                quantised: held,
            }
        };
        Self {
            curve: (0..seconds.ceil() as usize).map(point).collect(),
            bpm: overall(&windows),
        }
    }

    /// The local tempo, where there is a beat.
    pub fn at(&self, seconds: f64) -> Option<f64> {
        self.curve.get(seconds as usize)?.bpm
    }
}

/// One window starts at every second.
fn score_windows(onsets: &[f32]) -> Vec<Option<Scores>> {
    let length = onsets
        .len()
        .min((WINDOW_SECONDS * ONSETS_PER_SECOND) as usize);
    if (length as f64) < SHORTEST_SECONDS * ONSETS_PER_SECOND {
        return Vec::new();
    }
    let mut periodicity = Periodicity::new();
    let starts = (0..).map(|second| (f64::from(second) * ONSETS_PER_SECOND) as usize);
    let windows = starts.map_while(|start| onsets.get(start..start + length));
    windows.map(|window| periodicity.scores(window)).collect()
}

fn overall(windows: &[Option<Scores>]) -> Option<f64> {
    let mut sum = [0.0; TEMPI];
    let with_beat = windows.iter().flatten();
    with_beat
        .clone()
        .for_each(|scores| add_scaled(&mut sum, scores, 1.0));
    let needed = (windows.len() as f64 * LEAST_SHARE_WITH_BEAT).ceil() as usize;
    (with_beat.count() >= needed.clamp(1, ENOUGH_WITH_BEAT)).then_some(refine(&sum, best(sum)?))
}

/// The Viterbi path: a tempo for every window.
fn best_path(windows: &[Option<Scores>]) -> Vec<usize> {
    let mut totals = [0.0; TEMPI];
    let mut origins: Vec<[u8; TEMPI]> = Vec::with_capacity(windows.len());
    for scores in windows {
        let scores = scores.unwrap_or([0.0; TEMPI]);
        let top = scores.into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let leader = best(totals).unwrap_or(0);
        let mut came_from = [0; TEMPI];
        totals = std::array::from_fn(|step| {
            let moves = [
                (step, 0.0),
                (step.saturating_sub(1), DRIFT_COST),
                ((step + 1).min(TEMPI - 1), DRIFT_COST),
                (leader, LEAP_COST),
            ];
            let gains = moves.map(|(from, cost)| totals[from] - totals[leader] - cost);
            let chosen = best(gains).unwrap_or(0);
            came_from[step] = moves[chosen].0 as u8;
            gains[chosen] + scores[step] / top
        });
        origins.push(came_from);
    }
    let mut step = best(totals).unwrap_or(0);
    let mut path = vec![0; windows.len()];
    for (place, came_from) in path.iter_mut().zip(origins).rev() {
        *place = step;
        step = came_from[step].into();
    }
    path
}

/// The top of the parabola through a score and its neighbours, to a tenth of a BPM.
fn refine(scores: &Scores, step: usize) -> f64 {
    let shift = match scores.get(step.wrapping_sub(1)..step + 2) {
        Some(&[before, at, after]) if before + after < 2.0 * at => {
            (0.5 * (before - after) / (before - 2.0 * at + after)).clamp(-0.5, 0.5)
        }
        _ => 0.0,
    };
    (10.0 * bpm_of(step as f64 + f64::from(shift))).round() / 10.0
}

fn quantise(bpm: f64, held: Option<u32>) -> u32 {
    let reach = BPM_STEP / 2.0 + STEP_HYSTERESIS_BPM;
    let nearest = ((bpm / BPM_STEP).round() * BPM_STEP).clamp(SLOWEST_BPM, FASTEST_BPM);
    held.filter(|&held| (bpm - f64::from(held)).abs() < reach)
        .unwrap_or(nearest as u32)
}
