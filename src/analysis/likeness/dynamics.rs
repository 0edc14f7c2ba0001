//! How loud each octave is, how it swells and falls, and which octaves move together.

use super::statistics::*;
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Dynamics {
    /// Log power, less that of all bands together.
    balance: Bands,
    balance_squared: Bands,
    level_products: [f32; triangle(BANDS)],
    level_skew: Bands,
    change_products: [f32; triangle(BANDS)],
    change_size: Bands,
    change_skew: Bands,
    rising: Bands,
}

impl Dynamics {
    /// `levels` are centred log powers whose means were `means`; `changes` are their steps.
    #[inline(always)]
    pub fn of(levels: &[Bands], means: Bands, changes: &[Bands]) -> Self {
        let overall = means.iter().sum::<f32>() / BANDS as f32;
        let balance = means.map(|mean| mean - overall);
        let mut dynamics = Self {
            balance,
            balance_squared: balance.map(|value| value * value),
            level_skew: skew(levels),
            change_size: mean_of(changes, f32::abs),
            change_skew: skew(changes),
            rising: mean_of(changes, |change| f32::from(change > 0.0)),
            ..Self::zeroed()
        };
        mean_products(levels, &mut dynamics.level_products);
        mean_products(changes, &mut dynamics.change_products);
        dynamics
    }

    pub fn describe(&self, out: &mut Statistics) {
        let (levels, changes) = (
            Covariance(&self.level_products),
            Covariance(&self.change_products),
        );
        out.add("balance", self.balance);
        let drift = self.balance_squared.iter().zip(self.balance);
        out.add_logs(
            "drift",
            drift.map(|(square, mean)| square - mean * mean + 0.02),
        );
        out.add_logs("level spread", levels.variances());
        out.add("level skew", self.level_skew);
        out.add("level correlation", levels.log_correlations());
        out.add_logs("change size", self.change_size);
        out.add("change skew", self.change_skew);
        let sizes = changes.variances().zip(self.change_size);
        out.add_logs(
            "change peakiness",
            sizes.map(|(square, size)| square / (size * size + TINY)),
        );
        out.add("rising share", self.rising);
        out.add("change correlation", changes.log_correlations());
    }
}

/// The third moment about zero, over the cube of the root mean square.
#[inline(always)]
fn skew(rows: &[Bands]) -> Bands {
    let squares = mean_of(rows, |value| value * value);
    let cubes = mean_of(rows, |value| value * value * value);
    std::array::from_fn(|band| {
        let square = squares[band] + TINY;
        cubes[band] / (square * square.sqrt())
    })
}
