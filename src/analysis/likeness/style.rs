//! The part of a sound that tells one style of music from another.
//!
//! A sound's vector tells songs apart, and so holds much that is peculiar to one band or one
//! studio. A linear map picks out what a neural music tagger would have said of the same audio.
//! `scripts/refit-styles` fits it. Styles are never stored, so the map can change freely.

use super::sound::{DIMENSIONS, Sound};
use crate::analysis::kernels::{add_scaled, dot};
use multiversion::multiversion;
use std::sync::LazyLock;

pub const STYLES: usize = 32;

/// Zero is the mean of the music that the map was fitted on.
pub type Style = [i8; STYLES];

/// A row for each dimension of a vector of unit length, and a last one that is added.
static MAP: LazyLock<[[f32; STYLES]; DIMENSIONS + 1]> =
    LazyLock::new(|| bytemuck::pod_read_unaligned(include_bytes!("styles.bin")));

impl Sound {
    pub fn style(&self) -> Style {
        map(&MAP, &self.vector.map(f32::from)).map(|value| value.round() as i8)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn map(rows: &[[f32; STYLES]; DIMENSIONS + 1], vector: &[f32; DIMENSIONS]) -> [f32; STYLES] {
    let scale = 1.0 / (dot(vector, vector) + 1e-12).sqrt();
    let mut style = rows[DIMENSIONS];
    for (row, value) in rows.iter().zip(vector) {
        add_scaled(&mut style, row, value * scale);
    }
    style
}
