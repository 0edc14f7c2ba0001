//! A flat map: the plane in which the library's songs differ most.

use super::direction::{Vector, ZERO, plus, unit};
use crate::analysis::kernels::{add_scaled, dot};
use crate::model::MapPlace;

/// How strongly the projection's own first two axes hold the map, in songs lying along them.
const PRIOR_WEIGHT: f32 = 4.0;
/// The weight of the old axes in a step, for each song. The main axis of a library holds about
/// as much, so a step goes about half of the way.
const INERTIA: f32 = 0.1;
/// Songs spread about 0.3 along an axis; this fills the map with them.
const ZOOM: f32 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Axes(pub [Vector; 2]);

impl Default for Axes {
    fn default() -> Self {
        Self([0, 1].map(|axis| std::array::from_fn(|at| f32::from(at == axis))))
    }
}

impl Axes {
    pub fn place(&self, direction: &Vector) -> MapPlace {
        self.0
            .each_ref()
            .map(|axis| (ZOOM * dot(axis, direction)).tanh())
    }

    /// One step of subspace iteration, which tilts the plane but never flips or spins the map.
    pub fn follow(&mut self, sample: &[Vector]) {
        let [x, y] = self.0.each_ref().map(|axis| {
            let mut next = plus(ZERO, axis, PRIOR_WEIGHT + INERTIA * sample.len() as f32);
            add_scaled(&mut next[..2], axis, PRIOR_WEIGHT);
            for direction in sample {
                add_scaled(&mut next, direction, dot(direction, axis));
            }
            next
        });
        // Of all right-angled pairs in the new plane, take the nearest to the old one (Procrustes).
        let x = unit(x);
        let y = unit(plus(y, &x, -dot(&x, &y)));
        let [old_x, old_y] = &self.0;
        let (sin, cos) = f32::atan2(
            dot(&y, old_x) - dot(&x, old_y),
            dot(&x, old_x) + dot(&y, old_y),
        )
        .sin_cos();
        let mix = |a: f32, b: f32| plus(plus(ZERO, &x, a), &y, b);
        self.0 = [mix(cos, sin), mix(-sin, cos)];
    }
}
