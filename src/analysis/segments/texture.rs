//! What one frame says of the kind of sound: how it moves, more than what it holds.
//!
//! Speech glides in pitch and swings in level with each syllable; music holds its partials. Nearly
//! every value is a correlation or a difference over time, so gain and equalisers cancel.

use crate::analysis::frames::Frame;
use crate::analysis::kernels::{dot, larger, squared_distance};
use multiversion::multiversion;
use std::ops::Range;

pub const TEXTURES: usize = 40;
pub type Texture = [f32; TEXTURES];

/// The mel bands below 6 kHz, which every codec keeps.
pub const BANDS: usize = 36;
/// The bins below 4 kHz, where single partials stand out.
const PARTIAL_BINS: usize = 192;
/// From 86 Hz, split at 600, 1460 and 2670 Hz.
const REGISTERS: [Range<usize>; 4] = [4..28, 28..68, 68..124, 124..188];
/// Spacings of a voice's harmonics, in bins: 86 to 323 Hz.
const SPACINGS: Range<usize> = 4..16;
/// 52 dB. Below this, studios, codecs and digital silence differ and nothing else does.
const DEPTH: f32 = 12.0;
/// The loudest band is forgotten at 1.4 dB a second, slower than a pause for breath.
const PEAK_DECAY: f32 = 0.015;

/// Where a [`Texture`] says how well the lowest register's partials are held.
pub const HELD_PARTIALS: usize = 2;

pub struct Textures {
    started: bool,
    peak: f32,
    bands: [f32; BANDS],
    /// Over about 0.6 s.
    mean_bands: [f32; BANDS],
    partials: [f32; PARTIAL_BINS],
    /// Over about 0.2 s.
    mean_partials: [f32; PARTIAL_BINS],
    new_partials: [f32; PARTIAL_BINS],
    harmonics: [f32; SPACINGS.end - SPACINGS.start],
    onset: f32,
}

impl Default for Textures {
    fn default() -> Self {
        Self {
            started: false,
            peak: f32::MIN,
            bands: [0.0; BANDS],
            mean_bands: [0.0; BANDS],
            partials: [0.0; PARTIAL_BINS],
            mean_partials: [0.0; PARTIAL_BINS],
            new_partials: [0.0; PARTIAL_BINS],
            harmonics: [0.0; _],
            onset: 0.0,
        }
    }
}

impl Textures {
    pub fn push(&mut self, frame: &Frame) -> Texture {
        measure(self, frame)
    }

    /// The last frame's log mel bands, with what is too faint to matter cut off.
    pub fn bands(&self) -> &[f32; BANDS] {
        &self.bands
    }

    /// How much the last frame's bands rose.
    pub fn onset(&self) -> f32 {
        self.onset
    }

    /// How strong the partials are, how well they are held, and whether they glide.
    #[inline(always)]
    fn measure_partials(&mut self, frame: &Frame, out: &mut [f32]) {
        let partials = partials(frame, self.peak - DEPTH - 1.5);
        for (register, out) in REGISTERS.into_iter().zip(out.as_chunks_mut().0) {
            let now = &partials[register.clone()];
            let (last, mean) = (
                &self.partials[register.clone()],
                &self.mean_partials[register],
            );
            let scale = 1.0 / now.len() as f32;
            let (strength, steady) = (dot(now, now) * scale, dot(mean, mean) * scale);
            *out = [
                strength.sqrt(),
                dot(now, last) * scale / (strength + 0.5),
                dot(now, mean) * scale / ((strength + 0.1) * (steady + 0.1)).sqrt(),
                steady.sqrt(),
            ];
        }

        // What is new in this frame is the voice, if there is one over the music.
        let mut new = partials;
        for (new, mean) in new.iter_mut().zip(&self.mean_partials) {
            *new -= mean;
        }
        for (place, (from, shift)) in [(6, 1), (26, 2)].into_iter().enumerate() {
            let now = &new[from..from + 32];
            let scale = 1.0 / (dot(now, now) + 16.0);
            out[16 + 2 * place] = dot(now, &self.new_partials[from - shift..][..32]) * scale;
            out[17 + 2 * place] = dot(now, &self.new_partials[from + shift..][..32]) * scale;
        }

        let voice = &partials[4..68];
        let scale = 1.0 / (dot(voice, voice) + 16.0);
        let mut harmonics = self.harmonics;
        for (harmonic, spacing) in harmonics.iter_mut().zip(SPACINGS) {
            *harmonic = dot(voice, &partials[4 + spacing..][..64]) * scale;
        }
        out[20] = harmonics.into_iter().fold(0.0, f32::max);
        out[21] = squared_distance(&harmonics, &self.harmonics).sqrt();
        out[22] = dot(&harmonics, &self.harmonics);

        follow(&mut self.mean_partials, &partials, 0.25);
        (self.partials, self.new_partials, self.harmonics) = (partials, new, harmonics);
    }

    /// How the level and the spectrum's shape swing.
    #[inline(always)]
    fn measure_bands(&mut self, frame: &Frame, out: &mut [f32]) {
        let bands: [f32; BANDS] = std::array::from_fn(|band| frame.log_mel[band]);
        let loudest = bands.into_iter().fold(f32::MIN, larger);
        self.peak = (self.peak - PEAK_DECAY).max(loudest);
        let bands = bands.map(|band| larger(band, self.peak - DEPTH));
        if !std::mem::replace(&mut self.started, true) {
            (self.bands, self.mean_bands) = (bands, bands);
        }
        let swing: [f32; BANDS] = std::array::from_fn(|band| bands[band] - self.mean_bands[band]);
        let step: [f32; BANDS] = std::array::from_fn(|band| bands[band] - self.bands[band]);
        for (out, group) in out.iter_mut().zip(swing.as_chunks::<4>().0) {
            *out = mean(group).clamp(-6.0, 6.0) / 2.0;
        }
        let below_loudest = |bands: &[f32]| (mean(bands) - loudest).clamp(-DEPTH, 0.0) / 4.0;
        out[9..].copy_from_slice(&[
            (loudest - self.peak).max(-DEPTH) / 3.0,
            below_loudest(&bands[..2]),
            below_loudest(&bands[4..12]),
            below_loudest(&bands[12..28]),
            spread(&step[2..18]),
            spread(&step[18..34]),
            spread(&swing[2..18]),
            spread(&swing[18..34]),
        ]);
        self.onset = mean(&step.map(|step| step.clamp(0.0, 3.0)));
        follow(&mut self.mean_bands, &bands, 0.08);
        self.bands = bands;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn measure(state: &mut Textures, frame: &Frame) -> Texture {
    let mut texture = [0.0; TEXTURES];
    let (partials, bands) = texture.split_at_mut(23);
    state.measure_bands(frame, bands);
    state.measure_partials(frame, partials);
    texture
}

/// The log spectrum less its moving average over nine bins. Valleys are noise, so they are cut.
#[inline(always)]
fn partials(frame: &Frame, floor: f32) -> [f32; PARTIAL_BINS] {
    let mut spectrum = [floor; PARTIAL_BINS + 8];
    for (bin, &power) in spectrum[4..].iter_mut().zip(&frame.log_power) {
        *bin = larger(power, floor);
    }
    let mut partials = [0.0; PARTIAL_BINS];
    for (partial, around) in partials.iter_mut().zip(spectrum.array_windows::<9>()) {
        *partial = larger(around[4] - mean(around), -2.0);
    }
    partials
}

#[inline(always)]
pub fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() * (1.0 / values.len() as f32)
}

#[inline(always)]
fn spread(values: &[f32]) -> f32 {
    let variance = dot(values, values) / values.len() as f32 - mean(values).powi(2);
    variance.max(0.0).sqrt()
}

#[inline(always)]
fn follow(means: &mut [f32], values: &[f32], rate: f32) {
    for (mean, value) in means.iter_mut().zip(values) {
        *mean += rate * (value - *mean);
    }
}
