//! Keeps the peaks of a quiet channel that was turned up below full scale.

use super::{Block, SILENCE, ramp};

/// -1 dBFS, which leaves room for peaks between samples.
const CEILING: f32 = 0.89;
/// The gain waits 50 ms after a peak, so that it does not ride on the waves of a bass note.
const HOLD_BLOCKS: u32 = 10;
/// Then it recovers by about 10 dB a second.
const RELEASE_PER_BLOCK: f32 = 1.006;

/// Looks one block ahead. The gain at both ends of a block is low enough for the block's peak,
/// so the line between them is too.
pub struct Limiter {
    delayed: Block,
    gain: f32,
    hold_blocks: u32,
}

impl Limiter {
    pub fn new() -> Self {
        Self {
            delayed: SILENCE,
            gain: 1.0,
            hold_blocks: 0,
        }
    }

    /// Takes a block, and returns the one before it.
    pub fn push(&mut self, block: Block) -> Block {
        let samples = block.iter().chain(&self.delayed).flatten();
        let peak = samples.fold(CEILING, |peak, sample| peak.max(sample.abs()));
        let allowed = CEILING / peak;
        let released = match self.hold_blocks {
            0 => self.gain * RELEASE_PER_BLOCK,
            _ => self.gain,
        };
        self.hold_blocks = match allowed < self.gain {
            true => HOLD_BLOCKS,
            false => self.hold_blocks.saturating_sub(1),
        };
        let gain = allowed.min(released);
        let mut output = std::mem::replace(&mut self.delayed, block);
        ramp(&mut output, self.gain, gain);
        self.gain = gain;
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_sample_passes_the_ceiling() {
        let (mut limiter, mut random) = (Limiter::new(), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let level = 20.0 * random.f32().powi(8);
            let block = SILENCE.map(|frame| frame.map(|_| level * (random.f32() - 0.5)));
            let output = limiter.push(block);
            assert!(output.as_flattened().iter().all(|s| s.abs() <= 0.8901));
        }
    }

    #[test]
    fn audio_below_the_ceiling_is_untouched() {
        let (mut limiter, block) = (Limiter::new(), SILENCE.map(|_| [0.8, -0.3]));
        limiter.push(block);
        assert_eq!(limiter.push(SILENCE), block);
    }
}
