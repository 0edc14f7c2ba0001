//! Talk, rap and singing, all made from recorded speech.

use crate::effects::filter;
use crate::studio::{self, Dice, RATE, samples};
use fastrand::Rng;
use std::f32::consts::TAU;
use std::ops::Range;

/// One speaker's recordings, split at the pauses.
pub struct Voice {
    recording: Vec<i16>,
    phrases: Vec<Range<usize>>,
}

impl Voice {
    /// None if the recording holds no phrase.
    pub fn new(recording: Vec<i16>) -> Option<Self> {
        const STEP: usize = 320;
        const PAUSE: usize = 8 * STEP;
        let level = |step: &[i16]| studio::rms(&studio::at_speed(step, 1.0));
        let levels: Vec<f32> = recording.chunks_exact(STEP).map(level).collect();
        let threshold = 0.12 * studio::rms(&levels);
        let mut phrases: Vec<Range<usize>> = Vec::new();
        for step in (1..levels.len().saturating_sub(1)).filter(|&step| levels[step] > threshold) {
            let heard = (step - 1) * STEP..(step + 2) * STEP;
            match phrases.last_mut() {
                Some(last) if heard.start < last.end + PAUSE => last.end = heard.end,
                _ => phrases.push(heard),
            }
        }
        phrases.retain(|phrase| phrase.len() > samples(0.3));
        (!phrases.is_empty()).then_some(Self { recording, phrases })
    }

    /// How often it should be picked: long recordings hold more, and often several speakers.
    pub fn weight(&self) -> usize {
        (self.recording.len() as f32 / samples(60.0) as f32).sqrt() as usize + 1
    }

    /// Phrases in a row, at a random speed, with pauses of up to `pause` seconds and a few longer.
    fn speak(&self, seconds: f32, pause: f32, random: &mut Rng) -> Vec<f32> {
        let speed = random.within(0.78..1.22);
        let first = random.usize(..self.phrases.len());
        let mut speech = Vec::new();
        for phrase in self.phrases.iter().cycle().skip(first) {
            let mut phrase = studio::at_speed(&self.recording[phrase.clone()], speed);
            studio::level(&mut phrase, random.within(-2.5..2.5));
            speech.extend(phrase);
            if speech.len() >= samples(seconds) {
                break;
            }
            let longest = if random.chance(0.1) {
                2.5 * pause
            } else {
                pause
            };
            speech.resize(speech.len() + samples(random.within(0.0..longest)), 0.0);
        }
        speech.truncate(samples(seconds + 1.0));
        speech
    }

    /// One turn at the microphone or on the telephone.
    pub fn talk(&self, seconds: f32, random: &mut Rng) -> Vec<f32> {
        let pause = [0.02, 0.15, 0.4, 0.8][random.usize(..4)];
        let mut speech = self.speak(seconds, pause, random);
        let level = studio::rms(&speech);
        if random.chance(0.15) {
            let low_pass = studio::low_pass(3400.0);
            filter(&mut speech, [studio::high_pass(300.0), low_pass, low_pass]);
        } else {
            studio::equalise(&mut speech, 6.0, random);
        }
        if random.chance(0.3) {
            studio::reverberate(&mut speech, random.within(0.05..0.5), random);
        }
        if random.chance(0.25) {
            studio::compress(&mut speech, random);
        }
        studio::level(&mut speech, 20.0 * (level / 0.1).log10());
        if random.chance(0.6) {
            studio::add_noise(&mut speech, random.within(-55.0..-15.0), random);
        }
        speech
    }

    /// Speech without a breath.
    pub fn rap(&self, seconds: f32, random: &mut Rng) -> Vec<f32> {
        let mut speech = self.speak(seconds, 0.02, random);
        studio::compress(&mut speech, random);
        speech
    }

    /// Speech with its vowels held on the notes of a random tune, by overlapping and adding one
    /// grain for each period.
    pub fn sing(&self, seconds: f32, random: &mut Rng) -> Vec<f32> {
        const HALF: usize = 72;
        let window: [f32; 2 * HALF] =
            std::array::from_fn(|n| 1.0 - (TAU * n as f32 / (2 * HALF) as f32).cos());
        let speech = self.speak(seconds, 0.5, random);
        let vowel_speed = random.within(0.2..0.6);
        let mut tune = Tune::new(random);
        let mut song = vec![0.0; samples(seconds)];
        let (mut read, mut written) = (HALF as f32, 0f32);
        while let Some(around) = speech.get(read as usize - HALF..read as usize + 3 * HALF)
            && let Some(out) = song.get_mut(written as usize..written as usize + 2 * HALF + 1)
        {
            let crossings = around.windows(2).filter(|w| w[0] * w[1] < 0.0).count();
            let vowel = crossings < HALF && studio::rms(around) > 0.04;
            let pulse = (0..2 * HALF).max_by(|a, b| around[a + HALF].total_cmp(&around[b + HALF]));
            let grain = &around[pulse.unwrap_or(0)..];
            let late = written.fract();
            for (n, (sample, weight)) in grain.iter().zip(window).enumerate() {
                out[n] += sample * weight * (1.0 - late);
                out[n + 1] += sample * weight * late;
            }
            let period = match crossings < HALF {
                true => RATE as f32 / tune.hz(written / RATE as f32, random),
                false => random.within(50.0..110.0),
            };
            written += period;
            read += period * if vowel { vowel_speed } else { 0.9 };
        }
        studio::reverberate(&mut song, random.within(0.0..0.5), random);
        song
    }
}

/// A random walk on a major scale, with slides and vibrato.
struct Tune {
    key_hz: f32,
    beat_seconds: f32,
    vibrato_semitones: f32,
    degree: usize,
    note_ends: f32,
    semitones: f32,
    last_time: f32,
}

impl Tune {
    const SCALE: [f32; 9] = [0.0, 2.0, 4.0, 5.0, 7.0, 9.0, 11.0, 12.0, 14.0];

    fn new(random: &mut Rng) -> Self {
        Self {
            key_hz: 105.0 * random.within(0.0..1.4).exp2(),
            beat_seconds: random.within(0.18..0.4),
            vibrato_semitones: random.within(0.0..0.6),
            degree: 3,
            note_ends: 0.0,
            semitones: 5.0,
            last_time: 0.0,
        }
    }

    fn hz(&mut self, time: f32, random: &mut Rng) -> f32 {
        if time > self.note_ends {
            self.degree = (self.degree + random.usize(..5)).saturating_sub(2).min(8);
            self.note_ends = time + self.beat_seconds * [1.0, 1.0, 2.0, 3.0][random.usize(..4)];
        }
        let slide = ((time - self.last_time) / 0.04).min(1.0);
        self.semitones += slide * (Self::SCALE[self.degree] - self.semitones);
        self.semitones += random.within(-0.1..0.1);
        self.last_time = time;
        let vibrato = self.vibrato_semitones * (TAU * 5.5 * time).sin();
        self.key_hz * ((self.semitones + vibrato) / 12.0).exp2()
    }
}
