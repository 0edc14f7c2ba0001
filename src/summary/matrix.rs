//! The self-similarity matrix as an image (section II-B of the paper).

use super::Matrix;
use super::block::BLOCK_SECONDS;
use super::timbre::{Timbre, mean_timbre};
use crate::analysis::kernels::squared_distance;

/// This share of the cells is brighter than black, so that an odd intro does not wash out the rest.
const LIT_SHARE: f64 = 0.95;

/// By equation 2, the Euclidean distance, which the paper found the better one to look at.
pub(super) fn of(timbres: &[Timbre], most_rows: usize) -> Matrix {
    let size = timbres.len().min(most_rows);
    let edge = |row: usize| row * timbres.len() / size;
    let rows: Vec<Timbre> = (0..size)
        .map(|row| mean_timbre(&timbres[edge(row)..edge(row + 1)]))
        .collect();
    let distances: Vec<f32> = (rows.iter())
        .flat_map(|a| rows.iter().map(|b| squared_distance(a, b).sqrt()))
        .collect();
    let mut ranked = distances.clone();
    let black = match ranked.len() {
        0 => 0.0,
        count => {
            *ranked
                .select_nth_unstable_by((count as f64 * LIT_SHARE) as usize, f32::total_cmp)
                .1
        }
    };
    let brightness = |distance: f32| (255.0 * (1.0 - distance / black.max(f32::EPSILON))) as u8;
    Matrix {
        size,
        cell_seconds: BLOCK_SECONDS * timbres.len() as f64 / size.max(1) as f64,
        cells: distances.into_iter().map(brightness).collect(),
    }
}
