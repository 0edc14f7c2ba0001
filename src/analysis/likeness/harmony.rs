//! The kinds of chords and how fast they change, whatever the key.

use super::statistics::*;
use crate::analysis::frames::SEMITONES;
use crate::analysis::kernels::{add_scaled, dot};
use bytemuck::{Pod, Zeroable};
use std::f32::consts::TAU;
use std::sync::LazyLock;

pub(super) type Chroma = [f32; 12];
/// The magnitudes of a chroma's DFT, which no transposition changes. The fifth is high for
/// diatonic music, the third for triads, the first for clusters of semitones.
type Intervals = [f32; 6];

const LAGS: [usize; 6] = [1, 2, 4, 8, 16, 32];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Harmony {
    chords: Intervals,
    chord_variance: Intervals,
    /// Of the mean chroma of a block.
    scale: Intervals,
    /// In each octave, how far single semitones stand out in the mean spectrum of a block.
    held_notes: [f32; SEMITONES / 12],
    /// How alike the chroma is after each lag.
    persistence: [f32; LAGS.len()],
}

impl Harmony {
    #[inline(always)]
    pub fn of(chromas: &[Chroma], log_semitone_sums: &[f32]) -> Self {
        let mut harmony = Self::zeroed();
        let share = 1.0 / chromas.len() as f32;
        for (semitone, [below, at, above]) in log_semitone_sums.array_windows().enumerate() {
            harmony.held_notes[semitone / 12] += (share * (at - (below + above) / 2.0)).powi(2);
        }
        let mut squares = Intervals::default();
        for chroma in chromas {
            let chord = intervals(chroma);
            add_scaled(&mut harmony.chords, &chord, share);
            add_scaled(&mut squares, &chord.map(|value| value * value), share);
        }
        harmony.chord_variance = minus(&squares, &harmony.chords.map(|mean| mean * mean));
        harmony.scale = intervals(&mean_of(chromas, |class| class));
        for (persistence, lag) in harmony.persistence.iter_mut().zip(LAGS) {
            let later = chromas[lag..].as_flattened();
            *persistence = dot(later, chromas.as_flattened()) / (chromas.len() - lag) as f32;
        }
        harmony
    }

    pub fn describe(&self, out: &mut Statistics) {
        out.add_logs("chords", self.chords);
        out.add_logs("chord spread", self.chord_variance);
        out.add_logs("scale", self.scale);
        out.add_logs("held notes", self.held_notes);
        out.add_logs("chord change", self.persistence.map(|alike| 1.0 - alike));
    }
}

#[inline(always)]
fn intervals(chroma: &Chroma) -> Intervals {
    static WAVES: LazyLock<[[Bands; 2]; 12]> = LazyLock::new(|| {
        std::array::from_fn(|class| {
            let angle = |order: usize| TAU * (class * (order + 1)) as f32 / 12.0;
            [f32::cos, f32::sin].map(|wave| std::array::from_fn(|order| wave(angle(order))))
        })
    });
    let mut parts = [[0.0; BANDS]; 2];
    for (waves, &class) in WAVES.iter().zip(chroma) {
        add_scaled(parts.as_flattened_mut(), waves.as_flattened(), class);
    }
    let [real, imaginary] = parts;
    std::array::from_fn(|order| (real[order].powi(2) + imaginary[order].powi(2)).sqrt())
}
