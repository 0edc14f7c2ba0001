//! Finds the directions in which songs differ from each other, but not from themselves.

use crate::pieces::Song;
use crate::traits;
use anyhow::{Context, Result};
use nalgebra::{DMatrix, DVector, RowDVector};
use tunewatch::analysis::likeness::{
    DIMENSIONS, OUTPUTS, Projection, Statistics, TRAIT_UNIT, Term, Trait, standard_score,
};

/// A statistic's weight falls with this power of its group's size, or large groups would rule.
const GROUP_EXPONENT: f32 = 0.85;
/// The MFCC correlations are such large groups that this only brings them level with the rest.
const CORRELATION_GROUPS: [&str; 2] = ["cepstrum correlation", "step correlation"];
const CORRELATION_BOOST: f32 = 3.0;
/// In mean variances. Without it, whitening would blow up directions that hold only noise.
const RIDGE: f32 = 0.6;
/// More makes a song look more like itself on another station, but less like its album.
const CODEC_WEIGHT: f32 = 0.15;
/// The widest dimension's standard deviation, which leaves room for 4.5 of them in a byte.
const WIDEST_SPREAD: f32 = 28.0;

pub fn fit(songs: &[Song]) -> Result<Projection> {
    let layout = &songs[0].coded;
    let size = layout.values.len();
    let pieces = matrix(songs.iter().flat_map(|song| &song.pieces));
    let means = pieces.row_mean();
    let spreads = pieces
        .row_variance()
        .map(|variance| variance.sqrt().max(1e-6));
    let standardise = |rows: DMatrix<f32>| {
        rows.map_with_location(|_, at, value| standard_score(value, means[at], spreads[at]))
    };

    let scores = standardise(pieces);
    let total = mean_products(&scores);
    let within = mean_products(&less_song_means(scores, songs));
    let codec = mean_products(
        &(standardise(matrix(songs.iter().map(|song| &song.coded)))
            - standardise(matrix(songs.iter().map(|song| &song.pieces[0])))),
    ) * CODEC_WEIGHT;

    // A statistic counts by the share of its variance that lies between songs.
    let mut weights = DVector::from_fn(size, |at, _| {
        (1.0 - within[(at, at)] / total[(at, at)]).max(0.0) / (1.0 + codec[(at, at)])
    });
    for (name, group) in &layout.groups {
        let boost = if CORRELATION_GROUPS.contains(name) {
            CORRELATION_BOOST
        } else {
            1.0
        };
        let scale = boost / (group.len() as f32).powf(GROUP_EXPONENT);
        weights.rows_range_mut(group.clone()).scale_mut(scale);
    }
    let weights = DMatrix::from_diagonal(&weights);
    let [within, codec] = [within, codec].map(|products| &weights * products * &weights);

    let ridge = DMatrix::from_diagonal_element(size, size, RIDGE * within.trace() / size as f32);
    let root = (within + codec + ridge)
        .cholesky()
        .context("the songs do not differ")?
        .unpack();
    let whiten = root
        .solve_lower_triangular(&weights)
        .context("the songs do not differ")?;
    let vector = principal_axes(&whiten * &total * whiten.transpose()) * whiten;

    let spread_of = |row: &RowDVector<f32>| (row * &total).dot(row).sqrt();
    let scale = WIDEST_SPREAD / spread_of(&vector.row(0).into_owned());
    let mut rows: Vec<RowDVector<f32>> = vector.row_iter().map(|row| row * scale).collect();
    rows.extend(Trait::ALL.map(|of| {
        let row = RowDVector::from_vec(traits::weights(of, layout));
        &row * (TRAIT_UNIT / spread_of(&row))
    }));
    let term = |at: usize| {
        let weights: [f32; OUTPUTS] = std::array::from_fn(|output| rows[output][at]);
        Term::new(means[at], spreads[at], weights)
    };
    Ok(Projection::new((0..size).map(term).collect()))
}

fn matrix<'a>(pieces: impl Iterator<Item = &'a Statistics>) -> DMatrix<f32> {
    let rows: Vec<_> = pieces
        .map(|piece| RowDVector::from_row_slice(&piece.values))
        .collect();
    DMatrix::from_rows(&rows)
}

fn mean_products(rows: &DMatrix<f32>) -> DMatrix<f32> {
    rows.transpose() * rows / rows.nrows() as f32
}

fn less_song_means(mut scores: DMatrix<f32>, songs: &[Song]) -> DMatrix<f32> {
    let mut start = 0;
    for song in songs {
        for mut column in scores.rows_mut(start, song.pieces.len()).column_iter_mut() {
            column.add_scalar_mut(-column.mean());
        }
        start += song.pieces.len();
    }
    scores
}

/// As rows, widest first. They keep their variances, so the main differences count most.
fn principal_axes(covariance: DMatrix<f32>) -> DMatrix<f32> {
    let eigen = covariance.cast::<f64>().symmetric_eigen();
    let mut order: Vec<usize> = (0..eigen.eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    eigen
        .eigenvectors
        .select_columns(&order[..DIMENSIONS])
        .transpose()
        .cast()
}
