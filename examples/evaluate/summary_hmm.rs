//! The summarisation paper's baseline: k-means states refined by a hidden Markov model.
//!
//! It shares its features, its k-means and its choice of parts with the `cluster` method, so the
//! two differ only in the model, which takes the place of the smoothing.

use tunewatch::model::Span;
use tunewatch::summary::{Features, Timbre, paper};

const STATES: usize = paper::USUAL_STATES;
const ROUNDS: usize = 10;
/// Keeps a state with few blocks from shrinking to a point.
const LEAST_VARIANCE: f64 = 0.01;
/// Added to every count, so that nothing is impossible.
const PRIOR: f64 = 1e-6;

type PerState = [f64; STATES];

pub fn parts(features: &Features) -> Vec<Span> {
    let timbres = features.timbres();
    let states = paper::k_means_states(timbres, STATES);
    let certain = |&state: &usize| std::array::from_fn(|other| f64::from(other == state));
    let mut moves = [[PRIOR; STATES]; STATES];
    states
        .windows(2)
        .for_each(|pair| moves[pair[0]][pair[1]] += 1.0);
    let mut model = Model::fit(
        timbres,
        &states.iter().map(certain).collect::<Vec<_>>(),
        moves,
    );
    for _ in 0..ROUNDS {
        model = model.baum_welch(timbres);
    }
    paper::parts(features, paper::longest_runs(&model.viterbi(timbres)), None)
}

/// Each state is a Gaussian with a diagonal covariance, and any may follow any.
struct Model {
    /// For each state and axis, the mean and the variance.
    gaussians: [Vec<(f64, f64)>; STATES],
    transitions: [PerState; STATES],
}

impl Model {
    fn fit(timbres: &[Timbre], occupancy: &[PerState], moves: [PerState; STATES]) -> Self {
        let gaussian = |state: usize, axis: usize| {
            let weight = PRIOR + occupancy.iter().map(|share| share[state]).sum::<f64>();
            let moment = |power: i32| {
                let term = |(timbre, share): (&Timbre, &PerState)| {
                    share[state] * f64::from(timbre[axis]).powi(power)
                };
                timbres.iter().zip(occupancy).map(term).sum::<f64>() / weight
            };
            (
                moment(1),
                (moment(2) - moment(1).powi(2)).max(LEAST_VARIANCE),
            )
        };
        let axes = 0..Timbre::default().len();
        Self {
            gaussians: std::array::from_fn(|state| {
                axes.clone().map(|axis| gaussian(state, axis)).collect()
            }),
            transitions: moves.map(normalised),
        }
    }

    /// How likely the timbre is in each state, up to a common factor.
    fn emissions(&self, timbre: &Timbre) -> PerState {
        let term = |(&(mean, variance), &value): (&(f64, f64), &f32)| {
            -0.5 * ((f64::from(value) - mean).powi(2) / variance + variance.ln())
        };
        let logs = self
            .gaussians
            .each_ref()
            .map(|axes| axes.iter().zip(timbre).map(term).sum::<f64>());
        logs.map(|log| (log - logs[likeliest(logs)]).exp())
    }

    fn baum_welch(&self, timbres: &[Timbre]) -> Self {
        let emissions: Vec<PerState> = timbres
            .iter()
            .map(|timbre| self.emissions(timbre))
            .collect();
        let mut forward: Vec<PerState> = Vec::new();
        for emission in &emissions {
            let before = forward.last().copied().unwrap_or([1.0; STATES]);
            let reach = |to: usize| {
                (0..STATES)
                    .map(|from| before[from] * self.transitions[from][to])
                    .sum::<f64>()
            };
            forward.push(normalised(std::array::from_fn(|to| {
                emission[to] * reach(to)
            })));
        }
        let (mut occupancy, mut backward) = (forward.clone(), [1.0; STATES]);
        let mut moves = [[PRIOR; STATES]; STATES];
        for time in (1..timbres.len()).rev() {
            let onward: [PerState; STATES] = self
                .transitions
                .map(|row| std::array::from_fn(|to| row[to] * emissions[time][to] * backward[to]));
            backward = onward.map(|row| row.iter().sum());
            let joint: PerState =
                std::array::from_fn(|from| forward[time - 1][from] * backward[from]);
            let total: f64 = joint.iter().sum();
            for (from, row) in moves.iter_mut().enumerate() {
                for (count, onward) in row.iter_mut().zip(onward[from]) {
                    *count += forward[time - 1][from] * onward / total;
                }
            }
            (occupancy[time - 1], backward) = (normalised(joint), normalised(backward));
        }
        Self::fit(timbres, &occupancy, moves)
    }

    fn viterbi(&self, timbres: &[Timbre]) -> Vec<usize> {
        let mut paths = [1.0; STATES];
        let mut origins: Vec<[usize; STATES]> = Vec::new();
        for emission in timbres.iter().map(|timbre| self.emissions(timbre)) {
            let step = |from: usize, to: usize| paths[from] * self.transitions[from][to];
            let from =
                std::array::from_fn(|to| likeliest(std::array::from_fn(|from| step(from, to))));
            origins.push(from);
            paths = normalised(std::array::from_fn(|to| emission[to] * step(from[to], to)));
        }
        let mut state = likeliest(paths);
        let back = |from: &[usize; STATES]| {
            let earlier = from[state];
            std::mem::replace(&mut state, earlier)
        };
        let mut states: Vec<usize> = origins.iter().rev().map(back).collect();
        states.reverse();
        states
    }
}

fn normalised(values: PerState) -> PerState {
    let sum: f64 = values.iter().sum();
    values.map(|value| value / sum)
}

fn likeliest(values: PerState) -> usize {
    (0..STATES)
        .max_by(|&a, &b| values[a].total_cmp(&values[b]))
        .unwrap_or(0)
}
