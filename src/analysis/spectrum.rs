//! The power in the low bins of a windowed stretch of samples.
//!
//! The even and the odd samples go through one complex FFT of half the size. Parting them again
//! costs as much as that FFT if it is done for every bin, so it is done only for those in use.

use multiversion::multiversion;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};
use std::cell::RefCell;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

pub(super) struct Spectrum {
    fft: Arc<dyn Fft<f32>>,
    window: Vec<f32>,
    /// Of each bin's angle: what delays the odd samples by one.
    sines: Vec<f32>,
    cosines: Vec<f32>,
}

thread_local! {
    /// One for each worker, not each channel, so that it stays in the cache.
    static SCRATCH: RefCell<Vec<Complex32>> = RefCell::default();
}

impl Spectrum {
    /// For at most `bins` bins of `size` samples, which is even.
    pub fn new(size: usize, bins: usize) -> Self {
        // A Hann window keeps 3/8 of the power, and the negative frequencies hold half of that.
        // Parting the halves doubles each bin.
        let scale = (16.0f64 / 3.0).sqrt() / size as f64 / 2.0;
        let hann = |n: usize| (scale * (PI * n as f64 / size as f64).sin().powi(2)) as f32;
        let angles = (0..bins.min(size / 2 + 1)).map(|bin| TAU * bin as f64 / size as f64);
        Self {
            fft: FftPlanner::new().plan_fft_forward(size / 2),
            window: (0..size).map(hann).collect(),
            sines: angles.clone().map(|angle| angle.sin() as f32).collect(),
            cosines: angles.map(|angle| angle.cos() as f32).collect(),
        }
    }

    pub fn size(&self) -> usize {
        self.window.len()
    }

    /// Scaled so that the bins of a steady sound sum to its mean square. Bins past half the sample
    /// rate are left as they are.
    pub fn measure(&self, samples: &[f32], power: &mut [f32]) {
        SCRATCH.with_borrow_mut(|scratch| measure(self, samples, scratch, power));
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn measure(spectrum: &Spectrum, samples: &[f32], scratch: &mut Vec<Complex32>, power: &mut [f32]) {
    let (fft, half) = (&spectrum.fft, spectrum.fft.len());
    let needed = 2 * half + 1 + fft.get_outofplace_scratch_len();
    scratch.resize(needed.max(scratch.len()), Complex32::ZERO);
    let (pairs, rest) = scratch.split_at_mut(half);
    let (bins, rest) = rest.split_at_mut(half + 1);

    let weights = spectrum.window.as_chunks::<2>().0;
    for ((pair, [even, odd]), weights) in pairs.iter_mut().zip(samples.as_chunks().0).zip(weights) {
        *pair = Complex32::new(even * weights[0], odd * weights[1]);
    }
    fft.process_outofplace_with_scratch(pairs, &mut bins[..half], rest);
    bins[half] = bins[0];

    let mirrored = bins.iter().zip(bins.iter().rev());
    let turns = spectrum.sines.iter().zip(&spectrum.cosines);
    for ((power, (bin, mirror)), (&sine, &cosine)) in power.iter_mut().zip(mirrored).zip(turns) {
        let (even, odd) = (bin + mirror.conj(), bin - mirror.conj());
        *power = (even - odd * Complex32::new(sine, cosine)).norm_sqr();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustfft::num_complex::Complex64;

    #[test]
    fn the_bins_are_those_of_a_plain_fourier_sum() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [2, 6, 90, 372, 512] {
            let samples: Vec<f32> = (0..size).map(|_| random.f32() - 0.5).collect();
            let (spectrum, mut power) = (Spectrum::new(size, 64), [-1.0; 64]);
            spectrum.measure(&samples, &mut power);
            for (bin, &power) in power.iter().enumerate() {
                let term = |n: usize| {
                    let value = 2.0 * f64::from(samples[n] * spectrum.window[n]);
                    Complex64::from_polar(value, -TAU * (bin * n) as f64 / size as f64)
                };
                let sum: Complex64 = (0..size).map(term).sum();
                let expected = if bin > size / 2 { -1.0 } else { sum.norm_sqr() };
                assert!((f64::from(power) - expected).abs() < 1e-7, "{size}: {bin}");
            }
        }
    }
}
