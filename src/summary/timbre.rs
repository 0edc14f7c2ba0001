//! The paper's feature (section II-A): MFCCs after the K-L transform.
//!
//! The paper works on single frames, and this on blocks. Coefficient 0, loudness, is left out.

use super::block::Block;
use crate::analysis::frames::MFCCS;
use crate::analysis::kernels::{add_scaled, dot};
use nalgebra::DMatrix;

/// The rest hold a few percent of a song's variance.
const COMPONENTS: usize = 16;

/// A block's place along the piece's own principal axes, the widest first.
pub type Timbre = [f32; COMPONENTS];

/// The K-L transform, fitted to the audible blocks. Silent ones lie at the origin.
pub(super) fn decorrelate(blocks: &[Block]) -> Vec<Timbre> {
    const SIZE: usize = MFCCS - 1;
    let audible = || blocks.iter().filter(|block| block.audible);
    let weight = 1.0 / audible().count().max(1) as f32;
    let mut mean = [0.0; SIZE];
    audible().for_each(|block| add_scaled(&mut mean, &block.mfcc[1..], weight));
    let centred = |block: &Block| -> [f32; SIZE] {
        std::array::from_fn(|index| block.mfcc[index + 1] - mean[index])
    };
    let mut covariance = [[0.0; SIZE]; SIZE];
    for vector in audible().map(centred) {
        for (row, value) in covariance.iter_mut().zip(vector) {
            add_scaled(row, &vector, weight * value);
        }
    }
    let eigen = DMatrix::from_fn(SIZE, SIZE, |a, b| f64::from(covariance[a][b])).symmetric_eigen();
    let mut order: Vec<usize> = (0..SIZE).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let axes: [[f32; SIZE]; COMPONENTS] = std::array::from_fn(|rank| {
        std::array::from_fn(|index| eigen.eigenvectors[(index, order[rank])] as f32)
    });
    let project = |block: &Block| {
        let vector = if block.audible {
            centred(block)
        } else {
            [0.0; SIZE]
        };
        axes.each_ref().map(|axis| dot(axis, &vector))
    };
    blocks.iter().map(project).collect()
}

/// Equation 1 of the paper.
pub fn cosine(a: &Timbre, b: &Timbre) -> f32 {
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

pub fn mean_timbre<'a>(timbres: impl IntoIterator<Item = &'a Timbre>) -> Timbre {
    let (mut sum, mut count) = (Timbre::default(), 0);
    for timbre in timbres {
        add_scaled(&mut sum, timbre, 1.0);
        count += 1;
    }
    sum.map(|value| value / count.max(1) as f32)
}

/// Scales a vector to a length, unless it has none.
pub(super) fn normalise(vector: &mut [f32], length: f32) {
    let scale = length / dot(vector, vector).sqrt().max(1e-6);
    vector.iter_mut().for_each(|value| *value *= scale);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transform_removes_correlation_and_puts_the_widest_axis_first() {
        let mut random = fastrand::Rng::with_seed(1);
        let block = |_| {
            let shared = 3.0 * random.f32();
            let mfcc = std::array::from_fn(|_| shared + random.f32());
            Block {
                mfcc,
                audible: true,
                ..Block::default()
            }
        };
        let timbres = decorrelate(&(0..500).map(block).collect::<Vec<_>>());
        let covariance =
            |a: usize, b: usize| timbres.iter().map(|t| t[a] * t[b]).sum::<f32>() / 500.0;
        for axis in 1..COMPONENTS {
            assert!(covariance(axis - 1, axis - 1) >= covariance(axis, axis));
            assert!((0..axis).all(|other| covariance(axis, other).abs() < 1e-3));
        }
        assert!(covariance(0, 0) > 100.0 * covariance(1, 1));
    }
}
