//! A made-up station's sound: random EQ and compression, and a real codec.

use crate::effects::{Biquad, Compressor, filter, power};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use std::process::Command;
use tunewatch::source::file::AudioFile;
use tunewatch::synth;

/// Where the bass, middle and treble filters may lie, in octaves above 50 Hz.
const FILTER_OCTAVES: [[f32; 2]; 3] = [[0.0, 2.0], [2.5, 5.5], [6.0, 7.5]];
/// Two octaves wide.
const FILTER_Q: f32 = 0.7;

/// For one channel, so about what a thrifty station spends on each of its two.
const CODECS: [&str; 4] = [
    "-c:a libmp3lame -b:a 64k -compression_level 7 -f mp3",
    "-c:a aac -aac_coder fast -b:a 48k -f adts",
    "-c:a libmp3lame -b:a 48k -compression_level 7 -f mp3",
    "-c:a libopus -b:a 40k -compression_level 3 -f ogg",
];

/// Successive `turn`s use each codec in turn.
pub fn encode(samples: &[f32], sample_rate: u32, turn: usize) -> Result<AudioFile> {
    let wav = tempfile::NamedTempFile::new()?;
    std::fs::write(&wav, synth::wav(samples, sample_rate))?;
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i"]).arg(wav.path());
    ffmpeg.args(CODECS[turn % CODECS.len()].split(' ')).arg("-");
    let output = ffmpeg
        .output()
        .context("cannot run ffmpeg, which the fit needs")?;
    ensure!(
        output.status.success(),
        "ffmpeg failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(AudioFile::from_bytes("an encoded piece", output.stdout)?)
}

pub fn process(samples: &[f32], sample_rate: u32, random: &mut Rng) -> Vec<f32> {
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let filters = FILTER_OCTAVES.map(|[low, high]| {
        let hz = 50.0 * between(low, high).exp2();
        Biquad::bell(hz / sample_rate as f32, FILTER_Q, between(-4.0, 6.0))
    });
    let mut samples = samples.to_vec();
    filter(&mut samples, filters);
    let compressor = Compressor {
        threshold_db: between(-14.0, 0.0),
        ratio: between(1.5, 8.0),
        attack_seconds: between(0.003, 0.02),
        release_seconds: between(0.08, 0.5),
    };
    // As behind a station's automatic gain.
    let usual_power = power(&samples);
    compressor.apply(&mut samples, sample_rate, usual_power);
    samples
}
