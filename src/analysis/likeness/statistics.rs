//! The list of numbers that describes a stretch of music, and the arithmetic that its families share.

use crate::analysis::kernels::{add_scaled, ln};
use nalgebra::DMatrix;
use std::ops::Range;

/// Keeps logarithms and ratios finite on a test tone, and is small beside any music.
pub(super) const TINY: f32 = 1e-4;

/// One value for each of eight bands, which is one vector instruction wide.
pub(super) type Bands = [f32; BANDS];
pub(super) const BANDS: usize = 8;

/// What the projection takes, in groups of values of one kind.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    pub values: Vec<f32>,
    pub groups: Vec<(&'static str, Range<usize>)>,
}

impl Statistics {
    pub(super) fn add(&mut self, group: &'static str, values: impl IntoIterator<Item = f32>) {
        let start = self.values.len();
        self.values.extend(values);
        self.groups.push((group, start..self.values.len()));
    }

    pub(super) fn add_logs(&mut self, group: &'static str, values: impl IntoIterator<Item = f32>) {
        self.add(group, values.into_iter().map(log));
    }
}

#[inline(always)]
pub(super) fn log(value: f32) -> f32 {
    ln(value.max(0.0) + TINY)
}

/// The mean over `rows` of a function of each value.
#[inline(always)]
pub(super) fn mean_of<const N: usize>(rows: &[[f32; N]], term: impl Fn(f32) -> f32) -> [f32; N] {
    let mut sum = [0.0; N];
    for row in rows {
        for (sum, &value) in sum.iter_mut().zip(row) {
            *sum += term(value);
        }
    }
    sum.map(|sum| sum / rows.len().max(1) as f32)
}

/// Takes the mean off each column, and returns it.
#[inline(always)]
pub(super) fn centre<const N: usize>(rows: &mut [[f32; N]]) -> [f32; N] {
    let mean = mean_of(rows, |value| value);
    for row in rows {
        *row = minus(row, &mean);
    }
    mean
}

#[inline(always)]
pub(super) fn combine<const N: usize>(
    mut a: [f32; N],
    b: [f32; N],
    join: impl Fn(f32, f32) -> f32,
) -> [f32; N] {
    for at in 0..N {
        a[at] = join(a[at], b[at]);
    }
    a
}

#[inline(always)]
pub(super) fn minus<const N: usize>(a: &[f32; N], b: &[f32; N]) -> [f32; N] {
    combine(*a, *b, |a, b| a - b)
}

/// The number of values in one half of a symmetric matrix, with its diagonal.
pub(super) const fn triangle(size: usize) -> usize {
    size * (size + 1) / 2
}

/// The mean products of all pairs of columns, as the rows of a lower triangle.
#[inline(always)]
pub(super) fn mean_products<const N: usize>(rows: &[[f32; N]], lower: &mut [f32]) {
    for column in 0..N {
        let mut sums = [0.0; N];
        for row in rows {
            add_scaled(&mut sums, row, row[column]);
        }
        let products = &mut lower[triangle(column)..triangle(column + 1)];
        for (product, sum) in products.iter_mut().zip(sums) {
            *product = sum / rows.len() as f32;
        }
    }
}

/// A covariance matrix, as the rows of its lower triangle.
pub(super) struct Covariance<'a>(pub &'a [f32]);

impl Covariance<'_> {
    fn size(&self) -> usize {
        (2 * self.0.len()).isqrt()
    }

    pub fn variances(&self) -> impl Iterator<Item = f32> {
        (0..self.size()).map(|row| self.0[triangle(row) + row].max(0.0))
    }

    /// The matrix logarithm of the correlations, below the diagonal. Unlike the correlations
    /// themselves, these values are unbounded and nearly independent, so distances suit them.
    pub fn log_correlations(&self) -> Vec<f32> {
        /// Bounds the logarithm where two columns move as one.
        const RIDGE: f32 = 0.01;
        let size = self.size();
        let spreads: Vec<f32> = self.variances().map(|v| (v + TINY).sqrt()).collect();
        let correlations = DMatrix::from_fn(size, size, |a, b| {
            let correlation = self.0[triangle(a.max(b)) + a.min(b)] / (spreads[a] * spreads[b]);
            // A steady signal has correlations so small that their squares underflow in the solver.
            if correlation.abs() < TINY {
                0.0
            } else {
                correlation
            }
        });
        let mut eigen = correlations.symmetric_eigen();
        eigen
            .eigenvalues
            .apply(|value| *value = log(*value + RIDGE));
        let logarithm = eigen.recompose();
        let below = (0..size).flat_map(|row| (0..row).map(move |column| (row, column)));
        below.map(|place| logarithm[place]).collect()
    }
}
