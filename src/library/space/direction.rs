//! Sounds as directions from the middle of the library.

use crate::analysis::kernels::{add_scaled, dot};
use crate::analysis::likeness::{DIMENSIONS, Sound};

pub(super) type Vector = [f32; DIMENSIONS];
pub(super) const ZERO: Vector = [0.0; DIMENSIONS];

/// The music that the projection was fitted on counts as this many songs in a library's mean, so
/// that two metal songs are still alike when they are all that there is.
pub(super) const PRIOR_SONGS: f32 = 16.0;

/// The library's mean. What all of its songs share tells none of them apart, so it is taken off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin(pub Vector);

impl Default for Origin {
    fn default() -> Self {
        Self(ZERO)
    }
}

impl Origin {
    pub fn of(sounds: &[&Sound]) -> Self {
        let mut mean = ZERO;
        let share = 1.0 / (sounds.len() as f32 + PRIOR_SONGS);
        for sound in sounds {
            add_scaled(&mut mean, &sound.vector.map(f32::from), share);
        }
        Self(mean)
    }

    /// Of unit length.
    #[inline(always)]
    pub fn towards(&self, sound: &Sound) -> Vector {
        let mut offset = ZERO;
        for ((offset, &value), mean) in offset.iter_mut().zip(&sound.vector).zip(&self.0) {
            *offset = f32::from(value) - mean;
        }
        unit(offset)
    }
}

/// Zero stays zero.
#[inline(always)]
pub(super) fn unit<const N: usize>(mut vector: [f32; N]) -> [f32; N] {
    let scale = 1.0 / (dot(&vector, &vector) + 1e-12).sqrt();
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}

/// `a + weight * b`
#[inline(always)]
pub(super) fn plus<const N: usize>(mut a: [f32; N], b: &[f32; N], weight: f32) -> [f32; N] {
    add_scaled(&mut a, b, weight);
    a
}
