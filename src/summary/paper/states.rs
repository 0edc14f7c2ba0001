//! From codewords to a state for every block.

use crate::analysis::kernels::squared_distance;
use crate::summary::best;
use crate::summary::timbre::{Timbre, mean_timbre};

/// Songs settle within a dozen.
const MOST_ROUNDS: usize = 50;
/// A state must hold most of this many blocks either side, about four seconds, to survive.
const SMOOTHING_REACH: usize = 6;

pub(super) fn k_means(timbres: &[Timbre], mut codewords: Vec<Timbre>) -> Vec<usize> {
    let mut states = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let nearest = |timbre: &Timbre| {
            best(
                codewords
                    .iter()
                    .map(|codeword| -squared_distance(timbre, codeword)),
            )
            .unwrap_or(0)
        };
        let assigned: Vec<usize> = timbres.iter().map(nearest).collect();
        if assigned == states {
            break;
        }
        states = assigned;
        for (state, codeword) in codewords.iter_mut().enumerate() {
            let members = timbres
                .iter()
                .zip(&states)
                .filter(|member| *member.1 == state);
            *codeword = mean_timbre(members.map(|(timbre, _)| timbre));
        }
    }
    states
}

/// Deletes fluctuations, such as a cymbal causes, by two passes of a majority filter.
pub(super) fn smooth(states: &[usize]) -> Vec<usize> {
    majority(&majority(states))
}

fn majority(states: &[usize]) -> Vec<usize> {
    let winner = |place: usize| {
        let end = states.len().min(place + SMOOTHING_REACH + 1);
        let near = &states[place.saturating_sub(SMOOTHING_REACH)..end];
        let votes = |state: &usize| near.iter().filter(|other| *other == state).count();
        near.iter().copied().max_by_key(votes).unwrap_or(0)
    };
    (0..states.len()).map(winner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smoothing_deletes_a_flicker_and_keeps_a_boundary() {
        let steady = [[0; 30], [1; 30]].concat();
        let mut flickering = steady.clone();
        flickering[10..13].fill(2);
        flickering[45] = 0;
        assert_eq!(smooth(&flickering), steady);
    }

    #[test]
    fn k_means_moves_poor_codewords_to_the_clusters() {
        let timbres = [0.0, 1.0, 2.0, 10.0, 11.0].map(|value| [value; 16]);
        assert_eq!(k_means(&timbres, timbres[..2].to_vec()), [0, 0, 0, 1, 1]);
    }
}
