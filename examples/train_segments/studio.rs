//! What studios and stations do to sound, on mono samples at 16 kHz.

use crate::effects::{Biquad, Compressor, filter, gain};
use fastrand::Rng;
use std::ops::Range;
use tunewatch::analysis::kernels::{add_scaled, dot};

/// The frames look no higher than 8 kHz.
pub const RATE: u32 = 16_000;
/// A programme's usual level.
const USUAL_RMS: f32 = 0.1;

pub fn samples(seconds: f32) -> usize {
    (seconds * RATE as f32) as usize
}

pub trait Dice {
    fn within(&mut self, range: Range<f32>) -> f32;
    fn chance(&mut self, probability: f32) -> bool;
}

impl Dice for Rng {
    fn within(&mut self, range: Range<f32>) -> f32 {
        range.start + self.f32() * (range.end - range.start)
    }

    fn chance(&mut self, probability: f32) -> bool {
        self.f32() < probability
    }
}

pub fn rms(sound: &[f32]) -> f32 {
    let squares: f32 = sound.chunks(4096).map(|chunk| dot(chunk, chunk)).sum();
    (squares / sound.len().max(1) as f32).sqrt()
}

/// Sets the level, in dB above a programme's usual one.
pub fn level(sound: &mut [f32], db: f32) {
    let scale = USUAL_RMS * gain(db) / rms(sound).max(1e-6);
    sound.iter_mut().for_each(|sample| *sample *= scale);
}

/// Plays `source` at another speed, and so at another pitch.
pub fn at_speed(source: &[i16], speed: f32) -> Vec<f32> {
    let step = (speed * 65_536.0) as usize;
    let length = (source.len().saturating_sub(1) << 16) / step;
    let sample = |place: usize| {
        let (whole, part) = (place >> 16, (place & 0xffff) as f32 / 65_536.0);
        let (a, b) = (f32::from(source[whole]), f32::from(source[whole + 1]));
        (a + part * (b - a)) / 32_768.0
    };
    (0..length).map(|index| sample(index * step)).collect()
}

/// An equal-power fade over `sound`, taken in the order given.
pub fn fade_in<'a>(sound: impl ExactSizeIterator<Item = &'a mut f32>) {
    let step = 1.0 / sound.len() as f32;
    for (index, sample) in sound.enumerate() {
        *sample *= (index as f32 * step).sqrt();
    }
}

pub fn add_noise(sound: &mut [f32], db: f32, random: &mut Rng) {
    let mut noise: Vec<f32> = (0..samples(3.1)).map(|_| random.f32() - 0.5).collect();
    filter(&mut noise, [low_pass(random.within(300.0..7500.0))]);
    level(&mut noise, db);
    for chunk in sound.chunks_mut(noise.len()) {
        add_scaled(chunk, &noise, 1.0);
    }
}

/// A room, as echoes of echoes.
pub fn reverberate(sound: &mut [f32], wet: f32, random: &mut Rng) {
    let mut echoes = sound.to_vec();
    for _ in 0..3 {
        let (delay, feedback) = (samples(random.within(0.011..0.07)), random.within(0.3..0.7));
        for start in (delay..echoes.len()).step_by(delay) {
            let (past, rest) = echoes.split_at_mut(start);
            add_scaled(rest, &past[start - delay..], feedback);
        }
    }
    add_scaled(sound, &echoes, wet / (1.0 - wet));
}

pub fn low_pass(hz: f32) -> Biquad {
    Biquad::new(hz / RATE as f32, 0.7, |cos, a| {
        ([0.5, 1.0, 0.5].map(|k| k * (1.0 - cos)), a)
    })
}

pub fn high_pass(hz: f32) -> Biquad {
    Biquad::new(hz / RATE as f32, 0.7, |cos, a| {
        ([0.5, -1.0, 0.5].map(|k| k * (1.0 + cos)), a)
    })
}

/// Turns the bass, the middle and the treble up or down by at most `db`.
pub fn equalise(sound: &mut [f32], db: f32, random: &mut Rng) {
    let bands = [60.0..200.0, 400.0..2000.0, 3000.0..6000.0];
    let bell = |hz| Biquad::bell(random.within(hz) / RATE as f32, 0.6, random.within(-db..db));
    filter(sound, bands.map(bell));
}

/// A compressor of random strength and speed, for sound at the usual level.
pub fn compress(sound: &mut [f32], random: &mut Rng) {
    let compressor = Compressor {
        attack_seconds: random.within(0.002..0.02),
        release_seconds: random.within(0.03..0.3),
        threshold_db: random.within(-20.0..-2.0),
        ratio: random.within(2.0..10.0),
    };
    compressor.apply(sound, RATE, USUAL_RMS * USUAL_RMS);
}

/// A random station's equaliser, compressor, bandwidth and level.
pub fn broadcast(sound: &mut [f32], random: &mut Rng) {
    equalise(sound, 7.0, random);
    if random.chance(0.6) {
        compress(sound, random);
    }
    if random.chance(0.12) {
        let low_pass = low_pass(random.within(3400.0..6000.0));
        let high_pass = high_pass(random.within(40.0..200.0));
        filter(sound, [low_pass, low_pass, low_pass, high_pass]);
    }
    level(sound, random.within(-8.0..6.0));
}
