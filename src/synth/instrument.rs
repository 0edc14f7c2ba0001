//! The sounds: pitched instruments from wavetables, and drums from a sine and noise.

use super::resonator::{Resonator, noise};
use fastrand::Rng;
use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::LazyLock;

const TABLE_BITS: u32 = 11;
const TABLE_SIZE: usize = 1 << TABLE_BITS;
const HARMONICS: usize = 32;
/// Below half of 16 kHz, so that a song has the same partials at that rate and above.
const HIGHEST_HZ: f32 = 7600.0;
const RELEASE_SECONDS: f32 = 0.06;
/// Envelopes and vibrato are straight lines over this many samples.
const BLOCK: usize = 32;

static SINE: LazyLock<[f32; TABLE_SIZE]> =
    LazyLock::new(|| std::array::from_fn(|n| (TAU * n as f32 / TABLE_SIZE as f32).sin()));

#[derive(Clone, Copy)]
pub(super) struct Patch {
    /// Harmonic `n` has the amplitude `n` to the power of minus this.
    slope: f32,
    /// The weight of the even harmonics.
    even: f32,
    attack_seconds: f32,
    decay_seconds: f32,
    /// How long the upper harmonics last.
    bite_seconds: f32,
    /// As a share of the pitch.
    vibrato: f32,
}

impl Patch {
    pub const PICKED_BASS: Self = Self::plucked(1.2, 1.0, 0.6, 0.15);
    pub const ROUND_BASS: Self = Self::plucked(1.9, 1.0, 0.5, 0.1);
    pub const SUB_BASS: Self = Self::plucked(2.8, 0.6, 1.5, 0.3);
    pub const GUITAR: Self = Self::plucked(0.7, 0.8, 1.5, 1.5);
    pub const STAB: Self = Self::plucked(0.8, 1.0, 0.3, 0.12);
    pub const PIANO: Self = Self::plucked(1.5, 1.0, 1.1, 0.4);
    pub const VIBES: Self = Self::plucked(2.0, 1.4, 0.8, 0.15);
    pub const HARP: Self = Self::plucked(1.3, 0.7, 0.35, 0.08);
    pub const SQUARE: Self = Self::plucked(1.0, 0.0, 0.5, 5.0);
    pub const REED: Self = Self::held(1.1, 0.6, 0.015);
    pub const FLUTE: Self = Self::held(2.6, 0.8, 0.04);
    pub const STRINGS: Self = Self::held(1.5, 1.0, 0.25);

    const fn plucked(slope: f32, even: f32, decay_seconds: f32, bite_seconds: f32) -> Self {
        Self {
            slope,
            even,
            attack_seconds: 0.004,
            decay_seconds,
            bite_seconds,
            vibrato: 0.0,
        }
    }

    const fn held(slope: f32, even: f32, attack_seconds: f32) -> Self {
        Self {
            attack_seconds,
            vibrato: 0.004,
            ..Self::plucked(slope, even, 2.5, 2.5)
        }
    }
}

/// One song's own build of a patch.
pub(super) struct Instrument {
    patch: Patch,
    amplitudes: [f32; HARMONICS],
    /// One period of the two lowest harmonics and of the rest, by the number that fit.
    tables: HashMap<usize, Box<[[f32; 2]; TABLE_SIZE]>>,
}

impl Instrument {
    pub fn new(mut patch: Patch, random: &mut Rng) -> Self {
        patch.slope += 0.4 * (random.f32() - 0.5);
        patch.decay_seconds *= 0.75 + 0.5 * random.f32();
        let mut amplitudes: [f32; HARMONICS] = std::array::from_fn(|index| {
            let weight = if index % 2 == 1 { patch.even } else { 1.0 };
            weight * (0.5 + random.f32()) * (index as f32 + 1.0).powf(-patch.slope)
        });
        let length = amplitudes.iter().map(|a| a * a).sum::<f32>().sqrt();
        amplitudes.iter_mut().for_each(|a| *a /= length);
        Self {
            patch,
            amplitudes,
            tables: HashMap::new(),
        }
    }

    /// Adds a note that is held for `seconds` to the start of `out`.
    pub fn play(&mut self, out: &mut [f32], hz: f32, seconds: f32, gain: f32, sample_rate: f32) {
        let harmonics = ((HIGHEST_HZ.min(0.48 * sample_rate) / hz) as usize).min(HARMONICS);
        let (patch, amplitudes) = (self.patch, &self.amplitudes[..harmonics]);
        let table = self.tables.entry(harmonics);
        let table = table.or_insert_with(|| wavetable(amplitudes));
        let length = (((seconds + RELEASE_SECONDS) * sample_rate) as usize).min(out.len());
        let block_seconds = BLOCK as f32 / sample_rate;
        let [decay, dulling] =
            [patch.decay_seconds, patch.bite_seconds].map(|life| (-block_seconds / life).exp());
        let (mut phase, mut level, mut body, mut bite, mut time) = (0u32, 0.0, gain, 1.0, 0.0);
        for block in out[..length].chunks_mut(BLOCK) {
            time += block_seconds;
            body *= decay;
            bite *= dulling;
            let release = ((seconds - time) / RELEASE_SECONDS + 1.0).clamp(0.0, 1.0);
            let target = body * (time / patch.attack_seconds).min(1.0) * release;
            let slope = (target - level) / BLOCK as f32;
            let wobble = SINE[(time * 5.5 * TABLE_SIZE as f32) as usize % TABLE_SIZE];
            let step = (hz * (1.0 + patch.vibrato * wobble) / sample_rate * 2f32.powi(32)) as u32;
            for sample in block {
                let [low, high] = table[(phase >> (32 - TABLE_BITS)) as usize];
                *sample += level * (low + bite * high);
                level += slope;
                phase = phase.wrapping_add(step);
            }
        }
    }
}

fn wavetable(amplitudes: &[f32]) -> Box<[[f32; 2]; TABLE_SIZE]> {
    let (mut table, sine) = (Box::new([[0.0; 2]; TABLE_SIZE]), &*SINE);
    for (index, amplitude) in amplitudes.iter().enumerate() {
        // Scattered phases keep the peaks low.
        let shift = index * index * TABLE_SIZE / 11;
        for (n, entry) in table.iter_mut().enumerate() {
            entry[usize::from(index >= 2)] +=
                amplitude * sine[((index + 1) * n + shift) % TABLE_SIZE];
        }
    }
    table
}

/// A falling sine and a band of noise that die away together.
pub(super) struct Drum {
    tone_hz: f32,
    tone_gain: f32,
    noise_hz: f32,
    noise_gain: f32,
    decay_seconds: f32,
}

impl Drum {
    pub const KICK: Self = Self::new(52.0, 2.2, 1500.0, 0.08, 0.07);
    pub const SNARE: Self = Self::new(170.0, 0.7, 2600.0, 1.6, 0.055);
    pub const HI_HAT: Self = Self::new(0.0, 0.0, 6000.0, 0.45, 0.03);
    pub const CYMBAL: Self = Self::new(0.0, 0.0, 5200.0, 0.35, 0.35);

    const fn new(tone_hz: f32, tone_gain: f32, noise_hz: f32, noise_gain: f32, decay: f32) -> Self {
        Self {
            tone_hz,
            tone_gain,
            noise_hz,
            noise_gain,
            decay_seconds: decay,
        }
    }

    /// One stroke on a drum that is tuned by `random`.
    pub fn stroke(&self, random: &mut Rng, sample_rate: f32) -> Vec<f32> {
        let [pitch, colour, ring] = [(); 3].map(|()| 0.8 + 0.4 * random.f32());
        let mut hiss = random.fork();
        let mut band = Resonator::default();
        band.tune(self.noise_hz * colour, 0.6 * self.noise_hz, sample_rate);
        let (decay_seconds, mut phase) = (self.decay_seconds * ring, 0.0);
        let sample = |n: usize| {
            let time = n as f32 / sample_rate;
            phase += TAU * self.tone_hz * pitch * (1.0 + 1.5 * (-time / 0.02).exp()) / sample_rate;
            let rattle = band.filter(noise(&mut hiss, sample_rate));
            (self.tone_gain * phase.sin() + self.noise_gain * rattle)
                * (-time / decay_seconds).exp()
        };
        let length = (6.0 * decay_seconds * sample_rate) as usize;
        (0..length).map(sample).collect()
    }
}
