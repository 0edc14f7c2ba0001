//! A made-up station's sound: random EQ and compression, and a real codec.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use std::f32::consts::TAU;
use std::process::Command;
use tunewatch::analysis::kernels::dot;
use tunewatch::source::file::AudioFile;
use tunewatch::synth;

/// Where the bass, middle and treble filters may lie, in octaves above 50 Hz.
const FILTER_OCTAVES: [[f32; 2]; 3] = [[0.0, 2.0], [2.5, 5.5], [6.0, 7.5]];
/// The compressor changes its gain in ramps of this many samples.
const RAMP: usize = 32;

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
    let mut filters = FILTER_OCTAVES.map(|[low, high]| {
        let hz = 50.0 * between(low, high).exp2();
        Peak::new(hz / sample_rate as f32, between(-4.0, 6.0))
    });
    let equalise = |&sample: &f32| {
        filters
            .iter_mut()
            .fold(sample, |sample, filter| filter.step(sample))
    };
    let mut samples: Vec<f32> = samples.iter().map(equalise).collect();
    let per_ramp = |seconds: f32| RAMP as f32 / (seconds * sample_rate as f32);
    let compressor = Compressor {
        threshold_db: between(-14.0, 0.0),
        ratio: between(1.5, 8.0),
        attack: per_ramp(between(0.003, 0.02)),
        release: per_ramp(between(0.08, 0.5)),
    };
    compressor.apply(&mut samples);
    samples
}

/// A peaking biquad two octaves wide.
struct Peak {
    coefficients: [f32; 4],
    state: [f32; 2],
}

impl Peak {
    /// `centre` is in cycles a sample.
    fn new(centre: f32, gain_db: f32) -> Self {
        let gain = 10f32.powf(gain_db / 40.0);
        let (sin, cos) = (TAU * centre).sin_cos();
        let width = sin / 1.4;
        let coefficients = [
            1.0 + width * gain,
            -2.0 * cos,
            1.0 - width * gain,
            1.0 - width / gain,
        ];
        Self {
            coefficients: coefficients.map(|value| value / (1.0 + width / gain)),
            state: [0.0; 2],
        }
    }

    fn step(&mut self, input: f32) -> f32 {
        // The offset keeps the state from decaying into denormal numbers, which are slow.
        let input = input + 1e-12;
        let [b0, b1, b2, a2] = self.coefficients;
        let output = b0 * input + self.state[0];
        self.state = [
            b1 * (input - output) + self.state[1],
            b2 * input - a2 * output,
        ];
        output
    }
}

struct Compressor {
    /// Relative to the mean power, as it is behind a station's automatic gain.
    threshold_db: f32,
    ratio: f32,
    attack: f32,
    release: f32,
}

impl Compressor {
    fn apply(&self, samples: &mut [f32]) {
        let power = |samples: &[f32]| dot(samples, samples) / samples.len() as f32 + 1e-12;
        let mut envelope = power(samples);
        let threshold = envelope * 10f32.powf(self.threshold_db / 10.0);
        let mut gain = 1.0;
        for ramp in samples.chunks_mut(RAMP) {
            let rise = power(ramp) - envelope;
            envelope += rise
                * if rise > 0.0 {
                    self.attack
                } else {
                    self.release
                };
            let wanted = (envelope / threshold).max(1.0).powf(0.5 / self.ratio - 0.5);
            let step = (wanted - gain) / RAMP as f32;
            for (number, sample) in ramp.iter_mut().enumerate() {
                *sample *= gain + step * number as f32;
            }
            gain = wanted;
        }
    }
}
