//! Babble with the rhythm and the formants of speech.

use super::resonator::{Resonator, noise};
use fastrand::Rng;
use std::f32::consts::PI;

/// The first three formants of seven vowels, in hertz.
const VOWELS: [[f32; 3]; 7] = [
    [730.0, 1090.0, 2440.0],
    [270.0, 2290.0, 3010.0],
    [300.0, 870.0, 2240.0],
    [530.0, 1840.0, 2480.0],
    [570.0, 840.0, 2410.0],
    [660.0, 1720.0, 2410.0],
    [490.0, 1350.0, 1690.0],
];
const SPEECH_LEVEL: f32 = 0.09;
const ROOM_NOISE: f32 = 3e-4;

/// One voice, chosen by the seed, that speaks in phrases with pauses between them.
pub fn talk(seed: u64, seconds: f64, sample_rate: u32) -> Vec<f32> {
    let mut random = Rng::with_seed(super::mix(seed, 0));
    let length = (seconds * sample_rate as f64).round() as usize;
    let mut voice = Voice {
        sample_rate: sample_rate as f32,
        breath: random.fork(),
        formants: VOWELS[0],
        tract: Default::default(),
        phase: 0.0,
        samples: Vec::with_capacity(length),
    };
    let pitch_hz = 95.0 + 120.0 * random.f32();
    while voice.samples.len() < length {
        let syllables = random.usize(4..14);
        for syllable in 0..syllables {
            match random.u8(..5) {
                0 | 1 => voice.hiss(2500.0 + 3500.0 * random.f32(), 0.04 + 0.08 * random.f32()),
                2 => voice.pause(0.03 + 0.06 * random.f32()),
                _ => {}
            }
            let falling = 1.15 - 0.3 * syllable as f32 / syllables as f32;
            let glide = [(); 2].map(|()| pitch_hz * falling * (0.85 + 0.3 * random.f32()));
            let (vowel, stress) = (VOWELS[random.usize(..VOWELS.len())], random.f32());
            voice.vowel(
                vowel,
                glide,
                0.08 + 0.2 * stress * random.f32(),
                0.5 + stress,
            );
        }
        voice.pause(0.2 + 0.5 * random.f32());
    }
    let mut samples = voice.samples;
    samples.truncate(length);
    let level = (samples.iter().map(|x| x * x).sum::<f32>() / length as f32).sqrt();
    let gain = SPEECH_LEVEL / level.max(f32::EPSILON);
    for sample in &mut samples {
        *sample = (*sample * gain + ROOM_NOISE * (random.f32() - 0.5)).clamp(-1.0, 1.0);
    }
    samples
}

struct Voice {
    sample_rate: f32,
    breath: Rng,
    formants: [f32; 3],
    tract: [Resonator; 3],
    phase: f32,
    samples: Vec<f32>,
}

impl Voice {
    fn pause(&mut self, seconds: f32) {
        let length = self.samples.len() + (seconds * self.sample_rate) as usize;
        self.samples.resize(length, 0.0);
    }

    fn hiss(&mut self, centre_hz: f32, seconds: f32) {
        let mut band = Resonator::default();
        band.tune(centre_hz, 1500.0, self.sample_rate);
        let length = (seconds * self.sample_rate) as usize;
        for n in 0..length {
            let swell = (PI * n as f32 / length as f32).sin();
            let hiss = band.filter(noise(&mut self.breath, self.sample_rate));
            self.samples.push(0.08 * swell * hiss);
        }
    }

    /// Glides from the last vowel's formants to these, and from one pitch to another.
    fn vowel(&mut self, target: [f32; 3], [from_hz, to_hz]: [f32; 2], seconds: f32, gain: f32) {
        const STEP_SECONDS: f32 = 0.002;
        let steps = (seconds / STEP_SECONDS) as usize;
        for step in 0..steps {
            let progress = step as f32 / steps as f32;
            for (index, formant) in self.formants.iter_mut().enumerate() {
                *formant += 0.05 * (target[index] - *formant);
                self.tract[index].tune(*formant, 90.0 + 40.0 * index as f32, self.sample_rate);
            }
            let swell = gain * (PI * progress).sin().sqrt();
            let advance = (from_hz + (to_hz - from_hz) * progress) / self.sample_rate;
            for _ in 0..(STEP_SECONDS * self.sample_rate).ceil() as usize {
                self.phase = (self.phase + advance).fract();
                let buzz = swell * (self.phase - 0.5);
                let voiced = self.tract.iter_mut().map(|formant| formant.filter(buzz));
                self.samples.push(voiced.sum());
            }
        }
    }
}
