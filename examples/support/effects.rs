//! A station's equaliser and compressor, for the programs that make training data.

use std::f32::consts::TAU;
use tunewatch::analysis::kernels::dot;

/// The compressor changes its gain in ramps of this many samples.
const RAMP: usize = 32;

pub fn gain(db: f32) -> f32 {
    10f32.powf(db / 20.0)
}

/// The feed-forward and feedback coefficients of a filter with two poles.
#[derive(Clone, Copy)]
pub struct Biquad([f32; 3], [f32; 2]);

impl Biquad {
    /// `frequency` is in cycles a sample. From its cosine and the bandwidth, `terms` gives the
    /// feed-forward terms and the damping.
    pub fn new(frequency: f32, q: f32, terms: impl Fn(f32, f32) -> ([f32; 3], f32)) -> Self {
        let (sin, cos) = (TAU * frequency).sin_cos();
        let (forward, damping) = terms(cos, sin / (2.0 * q));
        let scaled = |term: f32| term / (1.0 + damping);
        Self(forward.map(scaled), [-2.0 * cos, 1.0 - damping].map(scaled))
    }

    pub fn bell(frequency: f32, q: f32, db: f32) -> Self {
        let g = gain(db / 2.0);
        Self::new(frequency, q, |cos, a| {
            ([1.0 + a * g, -2.0 * cos, 1.0 - a * g], a / g)
        })
    }
}

pub fn filter<const N: usize>(sound: &mut [f32], filters: [Biquad; N]) {
    let mut states = [[0.0; 2]; N];
    for sample in sound {
        // The offset keeps digital silence from decaying into slow, denormal numbers.
        let mut x = *sample + 1e-9;
        for (Biquad(b, a), state) in filters.iter().zip(&mut states) {
            let y = b[0] * x + state[0];
            *state = [b[1] * x + state[1] - a[0] * y, b[2] * x - a[1] * y];
            x = y + 1e-9;
        }
        *sample = x;
    }
}

/// The mean square, and never quite zero.
pub fn power(sound: &[f32]) -> f32 {
    dot(sound, sound) / sound.len() as f32 + 1e-12
}

pub struct Compressor {
    /// Relative to the usual power.
    pub threshold_db: f32,
    pub ratio: f32,
    pub attack_seconds: f32,
    pub release_seconds: f32,
}

impl Compressor {
    pub fn apply(&self, sound: &mut [f32], sample_rate: u32, usual_power: f32) {
        let [attack, release] = [self.attack_seconds, self.release_seconds]
            .map(|seconds| (RAMP as f32 / (seconds * sample_rate as f32)).min(1.0));
        let threshold = usual_power * gain(self.threshold_db).powi(2);
        let (mut envelope, mut last) = (usual_power, 1.0);
        for ramp in sound.chunks_mut(RAMP) {
            let rise = power(ramp) - envelope;
            envelope += rise * if rise > 0.0 { attack } else { release };
            let next = (envelope / threshold).max(1.0).powf(0.5 / self.ratio - 0.5);
            for (index, sample) in ramp.iter_mut().enumerate() {
                *sample *= last + (next - last) * (index as f32 / RAMP as f32);
            }
            last = next;
        }
    }
}
