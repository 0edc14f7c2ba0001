//! Merging similar segments, with a threshold that feedback lowers.

use crate::summary::timbre::{Timbre, cosine, mean_timbre};
use std::ops::Range;

/// The paper's λ.
const DTW_WEIGHT: f32 = 0.2;
/// Longer segments are thinned to this many steps, which bounds the cost of warping.
const MOST_STEPS: usize = 32;
const THRESHOLD_STEP: f32 = 0.01;

/// The means of at most `most` groups of segments, which start k-means.
pub(super) fn codewords(timbres: &[Timbre], segments: &[Range<usize>], most: usize) -> Vec<Timbre> {
    let mut segments: Vec<&[Timbre]> = segments.iter().map(|at| &timbres[at.clone()]).collect();
    segments.sort_by_key(|segment| std::cmp::Reverse(segment.len()));
    let row = |index: usize| -> Vec<f32> {
        let longer = segments[..index].iter();
        longer
            .map(|other| similarity(segments[index], other))
            .collect()
    };
    let similarities: Vec<Vec<f32>> = (0..segments.len()).map(row).collect();
    let mut threshold = 1.0;
    let groups = loop {
        threshold -= THRESHOLD_STEP;
        let groups = group(&similarities, threshold);
        if groups.len() <= most.max(1) {
            break groups;
        }
    };
    let mean = |group: Vec<usize>| mean_timbre(group.into_iter().flat_map(|at| segments[at]));
    groups.into_iter().map(mean).collect()
}

/// Each segment joins the first group whose longest segment it resembles, or starts one.
fn group(similarities: &[Vec<f32>], threshold: f32) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (segment, to_longer) in similarities.iter().enumerate() {
        match groups
            .iter_mut()
            .find(|group| to_longer[group[0]] >= threshold)
        {
            Some(group) => group.push(segment),
            None => groups.push(vec![segment]),
        }
    }
    groups
}

/// Equation 3.
fn similarity(a: &[Timbre], b: &[Timbre]) -> f32 {
    let of_means = cosine(&mean_timbre(a), &mean_timbre(b));
    (1.0 - DTW_WEIGHT) * of_means + DTW_WEIGHT * warped_similarity(&thin(a), &thin(b))
}

fn thin(segment: &[Timbre]) -> Vec<Timbre> {
    let blocks_a_step = segment.len().div_ceil(MOST_STEPS).max(1);
    segment.chunks(blocks_a_step).map(mean_timbre).collect()
}

/// The mean cosine along the best warping path. A diagonal step counts twice, so that every path
/// has the same weight.
fn warped_similarity(a: &[Timbre], b: &[Timbre]) -> f32 {
    let mut totals = vec![f32::NEG_INFINITY; b.len() + 1];
    totals[0] = 0.0;
    for from_a in a {
        let mut diagonal = std::mem::replace(&mut totals[0], f32::NEG_INFINITY);
        for (column, from_b) in b.iter().enumerate() {
            let (here, above) = (cosine(from_a, from_b), totals[column + 1]);
            totals[column + 1] = here + (diagonal + here).max(above).max(totals[column]);
            diagonal = above;
        }
    }
    totals[b.len()] / (a.len() + b.len()).max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tune(axes: &[usize]) -> Vec<Timbre> {
        let unit = |&axis: &usize| std::array::from_fn(|index| f32::from(index == axis));
        axes.iter().map(unit).collect()
    }

    #[test]
    fn warping_forgives_a_change_of_pace_but_not_of_order() {
        assert_eq!(
            warped_similarity(&tune(&[0, 1, 2]), &tune(&[0, 0, 1, 2, 2, 2])),
            1.0
        );
        let reversed = similarity(&tune(&[0, 1, 2]), &tune(&[2, 1, 0]));
        assert!((reversed - (0.8 + 0.2 / 3.0)).abs() < 1e-6, "{reversed}");
    }

    #[test]
    fn segments_that_sound_alike_share_a_codeword_wherever_they_lie() {
        let piece = tune(&[0, 0, 0, 1, 1, 0, 0, 1]);
        assert_eq!(
            codewords(&piece, &[0..3, 3..5, 5..7, 7..8], 3),
            tune(&[0, 1])
        );
    }
}
