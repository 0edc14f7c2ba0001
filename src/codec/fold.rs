//! Stereo to mono, for analysis.
//!
//! The mean of the sides is silent if one of them is wired the wrong way round, although a listener
//! hears the programme. So while the sides are in antiphase, the right is turned back first.

use super::Audio;
use multiversion::multiversion;

/// The polarity is decided again after this many frames.
const BLOCK_FRAMES: usize = 1024;
/// One frame in this many is enough to know the phase.
const STRIDE: usize = 32;
/// About a second of blocks.
const FORGETTING: f32 = 0.025;
/// Below this correlation the mean has lost 7 dB, which no mix intends.
const TURN_BELOW: f32 = -0.6;
const TURN_BACK_ABOVE: f32 = -0.1;

/// Gives the same samples however its input is chunked.
#[derive(Default)]
pub struct Fold {
    is_turned: bool,
    /// Within the block.
    position: usize,
    /// Fading sums of left times right, and of the mean of their squares.
    product: f32,
    power: f32,
}

impl Fold {
    pub fn push(&mut self, audio: Audio<'_>, mono: &mut Vec<f32>) {
        match audio.channels {
            2 => fold(self, audio.samples.as_chunks().0, mono),
            _ => mono.extend_from_slice(audio.samples),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn fold(state: &mut Fold, mut frames: &[[f32; 2]], mono: &mut Vec<f32>) {
    while !frames.is_empty() {
        let part;
        (part, frames) = frames.split_at(frames.len().min(BLOCK_FRAMES - state.position));
        let right_gain = if state.is_turned { -0.5 } else { 0.5 };
        mono.extend(
            part.iter()
                .map(|[left, right]| 0.5 * left + right_gain * right),
        );

        let first = state.position.next_multiple_of(STRIDE) - state.position;
        for [left, right] in part.iter().skip(first).step_by(STRIDE) {
            state.product += left * right;
            state.power += 0.5 * (left * left + right * right);
        }
        state.position = (state.position + part.len()) % BLOCK_FRAMES;
        if state.position == 0 {
            let limit = if state.is_turned {
                TURN_BACK_ABOVE
            } else {
                TURN_BELOW
            };
            state.is_turned = state.product < limit * state.power;
            // In long silence the sums would sink into slow subnormal numbers.
            let kept = if state.power > 1e-12 {
                1.0 - FORGETTING
            } else {
                0.0
            };
            state.product *= kept;
            state.power *= kept;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(stereo: &[f32], chunk_frames: usize) -> Vec<f32> {
        let (mut fold, mut mono) = (Fold::default(), Vec::new());
        for samples in stereo.chunks(2 * chunk_frames) {
            let audio = Audio {
                samples,
                sample_rate: 44_100,
                channels: 2,
            };
            fold.push(audio, &mut mono);
        }
        mono
    }

    #[test]
    fn antiphase_folds_to_the_programme_within_two_seconds_and_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let programme: Vec<f32> = (0..400_000).map(|_| random.f32() - 0.5).collect();
        let frame = |(n, &sample): (usize, &f32)| match n {
            100_000..250_000 => [sample, -sample],
            _ => [sample, sample],
        };
        let stereo: Vec<f32> = programme.iter().enumerate().flat_map(frame).collect();
        let mono = folded(&stereo, 1152);
        for settled in [0..100_000, 188_000..250_000, 300_000..400_000] {
            assert!(mono[settled.clone()] == programme[settled]);
        }
        assert!(mono == folded(&stereo, 1) && mono == folded(&stereo, 400_000));
    }
}
