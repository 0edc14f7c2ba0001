//! What studios and stations do to sound, on mono samples at 16 kHz.

use fastrand::Rng;
use std::f32::consts::TAU;
use std::ops::Range;
use tunewatch::analysis::kernels::{add_scaled, dot};

/// The frames look no higher than 8 kHz.
pub const RATE: u32 = 16_000;

pub fn samples(seconds: f32) -> usize {
    (seconds * RATE as f32) as usize
}

pub fn gain(db: f32) -> f32 {
    10f32.powf(db / 20.0)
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
    let scale = 0.1 * gain(db) / rms(sound).max(1e-6);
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
    filter(&mut noise, [Biquad::low_pass(random.within(300.0..7500.0))]);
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

/// The feed-forward and feedback coefficients of a filter with two poles.
#[derive(Clone, Copy)]
pub struct Biquad([f32; 3], [f32; 2]);

impl Biquad {
    fn new(hz: f32, q: f32, terms: impl Fn(f32, f32) -> ([f32; 3], f32)) -> Self {
        let (sin, cos) = (TAU * hz / RATE as f32).sin_cos();
        let (forward, damping) = terms(cos, sin / (2.0 * q));
        let scaled = |term: f32| term / (1.0 + damping);
        Self(forward.map(scaled), [-2.0 * cos, 1.0 - damping].map(scaled))
    }

    pub fn low_pass(hz: f32) -> Self {
        Self::new(hz, 0.7, |cos, a| {
            ([0.5, 1.0, 0.5].map(|k| k * (1.0 - cos)), a)
        })
    }

    pub fn high_pass(hz: f32) -> Self {
        Self::new(hz, 0.7, |cos, a| {
            ([0.5, -1.0, 0.5].map(|k| k * (1.0 + cos)), a)
        })
    }

    fn bell(hz: f32, db: f32) -> Self {
        let g = gain(db / 2.0);
        Self::new(hz, 0.6, |cos, a| {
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

/// Turns the bass, the middle and the treble up or down by at most `db`.
pub fn equalise(sound: &mut [f32], db: f32, random: &mut Rng) {
    let bands = [60.0..200.0, 400.0..2000.0, 3000.0..6000.0];
    let bell = |hz| Biquad::bell(random.within(hz), random.within(-db..db));
    filter(sound, bands.map(bell));
}

/// A compressor of random strength and speed, for sound at the usual level.
pub fn compress(sound: &mut [f32], random: &mut Rng) {
    const STEP: usize = 32;
    let rate = |seconds: f32| (STEP as f32 / samples(seconds) as f32).min(1.0);
    let attack = rate(random.within(0.002..0.02));
    let release = rate(random.within(0.03..0.3));
    let threshold = 0.1 * gain(random.within(-20.0..-2.0));
    let slope = 1.0 / random.within(2.0..10.0) - 1.0;
    let (mut envelope, mut last) = (0.01, 1.0);
    for step in sound.chunks_mut(STEP) {
        let power = dot(step, step) / STEP as f32 + 1e-12;
        envelope += (power - envelope) * if power > envelope { attack } else { release };
        let next = (envelope.sqrt() / threshold).max(1.0).powf(slope);
        for (index, sample) in step.iter_mut().enumerate() {
            *sample *= last + (next - last) * (index as f32 / STEP as f32);
        }
        last = next;
    }
}

/// A random station's equaliser, compressor, bandwidth and level.
pub fn broadcast(sound: &mut [f32], random: &mut Rng) {
    equalise(sound, 7.0, random);
    if random.chance(0.6) {
        compress(sound, random);
    }
    if random.chance(0.12) {
        let low_pass = Biquad::low_pass(random.within(3400.0..6000.0));
        let high_pass = Biquad::high_pass(random.within(40.0..200.0));
        filter(sound, [low_pass, low_pass, low_pass, high_pass]);
    }
    level(sound, random.within(-8.0..6.0));
}
