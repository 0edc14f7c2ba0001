//! Songs, a library of them, and what a station does to them.

use std::f64::consts::TAU;
use std::sync::LazyLock;
use tunewatch::analysis::frames::Framer;
use tunewatch::analysis::recognition::{Code, Coder, Probe};
use tunewatch::library::index::{MemoryRecordings, RecordingId};
use tunewatch::synth::{Song, Style};

pub const RATE: u32 = 16_000;
pub const SONG_SECONDS: f64 = 40.0;
/// One song of each style is learned, and as many more are not.
pub const LEARNED: usize = Style::ALL.len();

pub static SONGS: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    let styles = Style::ALL.into_iter().cycle().take(2 * LEARNED);
    let song = |(style, seed)| Song::new(seed, style).lasting(SONG_SECONDS).render(RATE);
    styles.zip(1..).map(song).collect()
});

pub static LIBRARY: LazyLock<MemoryRecordings> = LazyLock::new(|| library(&SONGS[..LEARNED]));

/// Each recording's id is its place in the list.
pub fn library(recordings: &[Vec<f32>]) -> MemoryRecordings {
    let mut library = MemoryRecordings::default();
    for (samples, id) in recordings.iter().zip(0..) {
        library.add(RecordingId(id), &codes(samples));
    }
    library
}

pub fn probes(samples: &[f32]) -> Vec<Probe> {
    let (mut coder, mut probes) = (Coder::default(), Vec::new());
    Framer::default().push(samples, RATE, |frame| probes.extend(coder.push(frame)));
    probes
}

pub fn codes(samples: &[f32]) -> Vec<Code> {
    probes(samples).iter().filter_map(Probe::code).collect()
}

pub fn samples(seconds: f64) -> usize {
    (seconds * f64::from(RATE)) as usize
}

pub fn cut(audio: &[f32], start: f64, seconds: f64) -> &[f32] {
    &audio[samples(start)..][..samples(seconds)]
}

pub fn noise(seed: u64, amplitude: f32, seconds: f64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    let sample = |_| amplitude * (2.0 * random.f32() - 1.0);
    (0..samples(seconds)).map(sample).collect()
}

/// Equal sines at these frequencies.
pub fn tones(hz: &[f64], amplitude: f64, seconds: f64) -> Vec<f32> {
    let sine = |n: usize, hz: f64| amplitude * (TAU * hz * n as f64 / f64::from(RATE)).sin();
    let sample = |n| hz.iter().map(|&hz| sine(n, hz)).sum::<f64>() as f32;
    (0..samples(seconds)).map(sample).collect()
}

/// Played at `speed`, with more bass, through a compressor, over a little noise.
pub fn aired(audio: &[f32], speed: f64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(audio.len() as u64);
    let (mut bass, mut envelope) = (0.0f32, 0.1f32);
    let sample = |n: usize| {
        let at = n as f64 * speed;
        let (before, after) = (audio[at as usize], audio[at as usize + 1]);
        let sample = before + at.fract() as f32 * (after - before);
        bass += 0.05 * (sample - bass);
        let sample = sample + 0.7 * bass;
        let pace = if sample.abs() > envelope {
            0.01
        } else {
            0.0005
        };
        envelope += pace * (sample.abs() - envelope);
        0.2 * sample / envelope.max(0.03).powf(0.8) + 0.002 * (random.f32() - 0.5)
    };
    (0..((audio.len() - 1) as f64 / speed) as usize)
        .map(sample)
        .collect()
}
