//! Segmentation by the novelty score, with a threshold that feedback lowers.

use crate::analysis::kernels::squared_distance;
use crate::summary::timbre::{Timbre, mean_timbre, normalise};
use std::ops::Range;

/// The blocks on each side of a boundary that are compared: about two bars.
const REACH: usize = 6;
/// The threshold starts just under the highest peak, and falls by this share of it each round.
const THRESHOLD_STEP: f32 = 0.02;

/// At least `wanted` segments, if the piece has so many boundaries. They cover it in order.
pub(super) fn segments(timbres: &[Timbre], wanted: usize) -> Vec<Range<usize>> {
    let novelty = novelty(timbres);
    let is_peak = |&place: &usize| {
        let near = place.saturating_sub(REACH / 2)..novelty.len().min(place + REACH / 2 + 1);
        near.into_iter()
            .all(|other| other == place || novelty[other] < novelty[place])
    };
    let peaks: Vec<usize> = (0..novelty.len()).filter(is_peak).collect();
    let highest = novelty.iter().copied().fold(0.0, f32::max);
    let mut threshold = 1.0;
    let mut edges = vec![0];
    while edges.len() < wanted && threshold > 0.0 {
        threshold -= THRESHOLD_STEP;
        let high = peaks
            .iter()
            .filter(|&&peak| novelty[peak] > threshold * highest);
        edges.splice(1.., high.map(|peak| peak + REACH));
    }
    edges.push(timbres.len());
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The checkerboard kernel along the diagonal of the cosine similarity matrix, from block `REACH`
/// on. Its sum equals the squared distance between the mean directions of its two sides, so the
/// matrix is never built.
fn novelty(timbres: &[Timbre]) -> Vec<f32> {
    let mut directions = timbres.to_vec();
    directions
        .iter_mut()
        .for_each(|timbre| normalise(timbre, 1.0));
    let contrast = |sides: &[Timbre]| {
        squared_distance(&mean_timbre(&sides[..REACH]), &mean_timbre(&sides[REACH..]))
    };
    directions.windows(2 * REACH).map(contrast).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_falls_until_a_faint_change_is_found_too() {
        let timbre = |a: f32, b: f32| std::array::from_fn(|axis| if axis == 0 { a } else { b });
        let piece = [
            [timbre(1.0, 0.0); 20],
            [timbre(-1.0, 0.0); 20],
            [timbre(-1.0, 0.1); 20],
        ]
        .concat();
        assert_eq!(segments(&piece, 2), [0..20, 20..60]);
        assert_eq!(segments(&piece, 3), [0..20, 20..40, 40..60]);
        assert_eq!(segments(&piece, 9).len(), 3);
    }
}
