//! Triangular bands over a power spectrum.

use super::kernels::{LANES, dot};

pub(super) struct Filterbank(Vec<Band>);

struct Band {
    first_bin: usize,
    /// Padded with zeros to whole vectors.
    weights: Vec<f32>,
}

impl Filterbank {
    /// One band for each `[low, centre, high]`, given in bins.
    pub fn new(triangles: impl Iterator<Item = [f64; 3]>) -> Self {
        let band = |[low, centre, high]: [f64; 3]| {
            let first_bin = low.ceil() as usize;
            let bins = (high.ceil() as usize - first_bin).next_multiple_of(LANES);
            let weight = |bin: usize| {
                let rising = (bin as f64 - low) / (centre - low);
                let falling = (high - bin as f64) / (high - centre);
                rising.min(falling).max(0.0) as f32
            };
            Band {
                first_bin,
                weights: (first_bin..first_bin + bins).map(weight).collect(),
            }
        };
        Self(triangles.map(band).collect())
    }

    #[inline(always)]
    pub fn apply(&self, power: &[f32], bands: &mut [f32]) {
        for (sum, band) in bands.iter_mut().zip(&self.0) {
            *sum = dot(&band.weights, power.get(band.first_bin..).unwrap_or(&[]));
        }
    }
}
