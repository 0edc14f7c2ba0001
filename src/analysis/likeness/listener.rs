//! Frames to moments: sums that can be added up over any stretch of a song.

use super::BLOCK_FRAMES;
use super::dynamics::Dynamics;
use super::envelope::{Cepstrum, Envelope};
use super::harmony::{Chroma, Harmony};
use super::projection::Projection;
use super::rhythm::{OnsetHistory, Rhythm};
use super::sound::Sound;
use super::statistics::{BANDS, Bands, Statistics, centre, minus};
use super::texture::{Texture, TextureMeter};
use crate::analysis::frames::{Frame, SEMITONES};
use crate::analysis::kernels::{add_scaled, dot, ln};
use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use std::iter::Sum;
use std::ops::AddAssign;

/// Quieter frames are left out: the logarithm of silence would swamp every spread.
const AUDIBLE_DB: f32 = -80.0;
/// A block with fewer audible frames is too short for its longest lags.
const FEWEST_FRAMES: usize = 40;
/// One block is a bar or so, which says too little.
const FEWEST_BLOCKS: f32 = 2.0;
/// In bins: 22, 86, 172, 345, 690, 1380, 2760, 4820 and 7920 Hz.
const OCTAVE_EDGES: [usize; BANDS + 1] = [1, 4, 8, 16, 32, 64, 128, 224, 368];
/// A band counts as at most 60 dB under its frame, so that an empty band's noise is no movement.
const BAND_FLOOR: f32 = 1e-6;

/// Each family's means within a block, summed over blocks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sums {
    blocks: f32,
    dynamics: Dynamics,
    texture: Texture,
    rhythm: Rhythm,
    harmony: Harmony,
    envelope: Envelope,
}

impl Sums {
    fn add(&mut self, other: &Self, weight: f32) {
        let sums = bytemuck::cast_slice_mut(std::slice::from_mut(self));
        add_scaled(
            sums,
            bytemuck::cast_slice(std::slice::from_ref(other)),
            weight,
        );
    }
}

/// What was heard in some blocks. Those of a song are the sum of those of its parts.
#[derive(Clone)]
pub struct Moments(Sums);

impl Moments {
    /// Nothing until two blocks, which is 6 s, were audible.
    pub fn sound(&self) -> Option<Sound> {
        Some(Projection::shipped().project(&self.statistics()?))
    }

    pub fn statistics(&self) -> Option<Statistics> {
        if self.0.blocks < FEWEST_BLOCKS {
            return None;
        }
        let mut mean = Sums::zeroed();
        mean.add(&self.0, 1.0 / self.0.blocks);
        let mut statistics = Statistics::default();
        mean.dynamics.describe(&mut statistics);
        mean.texture.describe(&mut statistics);
        mean.rhythm.describe(&mut statistics);
        mean.harmony.describe(&mut statistics);
        mean.envelope.describe(&mut statistics);
        Some(statistics)
    }
}

impl Default for Moments {
    fn default() -> Self {
        Self(Sums::zeroed())
    }
}

impl AddAssign<&Self> for Moments {
    fn add_assign(&mut self, other: &Self) {
        self.0.add(&other.0, 1.0);
    }
}

impl<'a> Sum<&'a Self> for Moments {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total += part);
        total
    }
}

/// Gathers frames into blocks.
#[derive(Default)]
pub struct Listener {
    frames: usize,
    // A row for each audible frame of the block.
    levels: Vec<Bands>,
    onsets: Vec<Bands>,
    chromas: Vec<Chroma>,
    cepstra: Vec<Cepstrum>,
    log_semitone_sums: Vec<f32>,
    texture: TextureMeter,
    history: OnsetHistory,
}

impl Listener {
    /// Gives the moments of a block on every 64th frame. Those of silence are empty.
    pub fn push(&mut self, frame: &Frame) -> Option<Moments> {
        if frame.level_db > AUDIBLE_DB {
            hear(self, frame);
        }
        self.frames = (self.frames + 1) % BLOCK_FRAMES;
        (self.frames == 0).then(|| {
            let moments = sum_up(self);
            self.levels.clear();
            self.onsets.clear();
            self.chromas.clear();
            self.cepstra.clear();
            self.log_semitone_sums.clear();
            moments
        })
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn hear(listener: &mut Listener, frame: &Frame) {
    let mut powers = [0.0; BANDS];
    for (power, edges) in powers.iter_mut().zip(OCTAVE_EDGES.array_windows::<2>()) {
        *power = dot(&frame.power[edges[0]..edges[1]], &[1.0; 144]);
    }
    let floor = BAND_FLOOR * powers.iter().sum::<f32>() + 1e-12;
    listener.levels.push(powers.map(|power| ln(power + floor)));
    listener.onsets.push(listener.texture.push(frame));
    listener.chromas.push(frame.chroma);
    listener.log_semitone_sums.resize(SEMITONES, 0.0);
    add_scaled(&mut listener.log_semitone_sums, &frame.log_semitones, 1.0);
    listener
        .cepstra
        .push(std::array::from_fn(|order| frame.mfcc[order]));
}

#[multiversion(targets("x86_64+avx2"))]
fn sum_up(listener: &mut Listener) -> Moments {
    let texture = listener.texture.take();
    let levels = &mut listener.levels;
    if levels.len() < FEWEST_FRAMES {
        return Moments::default();
    }
    let means = centre(levels);
    let mut changes = [[0.0; BANDS]; BLOCK_FRAMES];
    for (change, [before, after]) in changes.iter_mut().zip(levels.array_windows()) {
        *change = minus(after, before);
    }
    Moments(Sums {
        blocks: 1.0,
        dynamics: Dynamics::of(levels, means, &changes[..levels.len() - 1]),
        texture,
        rhythm: Rhythm::of(levels, &listener.onsets, &mut listener.history),
        harmony: Harmony::of(&listener.chromas, &listener.log_semitone_sums),
        envelope: Envelope::of(&mut listener.cepstra),
    })
}
