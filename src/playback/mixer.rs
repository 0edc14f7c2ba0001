//! The deck's blocks made ready to hear: limited, at the user's volume, in any length asked for.

use super::deck::Deck;
use super::limiter::Limiter;
use super::tap::Taps;
use super::{BLOCK_FRAMES, Block, SILENCE, ramp};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Mute takes 40 ms, like every other fade.
const GAIN_STEP_PER_BLOCK: f32 = 0.125;

pub struct Mixer {
    pub deck: Deck,
    pub taps: Taps,
    /// In percent.
    pub volume: u8,
    pub muted: bool,
    limiter: Limiter,
    gain: f32,
    block: Block,
    used_frames: usize,
}

impl Mixer {
    pub fn new() -> Self {
        Self {
            deck: Deck::new(),
            taps: Taps::default(),
            volume: 100,
            muted: false,
            limiter: Limiter::new(),
            gain: 1.0,
            block: SILENCE,
            used_frames: BLOCK_FRAMES,
        }
    }

    /// [`Self::render`], where a panic costs a moment of silence and playback goes on past it.
    pub fn render_guarded(&mut self, output: &mut [[f32; 2]]) {
        if catch_unwind(AssertUnwindSafe(|| self.render(output))).is_err() {
            output.fill([0.0; 2]);
            self.limiter = Limiter::new();
            self.deck.recover();
            self.taps.send(output.as_flattened());
        }
    }

    /// Fills `output`, and gives the taps the same.
    pub fn render(&mut self, output: &mut [[f32; 2]]) {
        for frame in output.iter_mut() {
            if self.used_frames == BLOCK_FRAMES {
                self.block = self.next_block();
                self.used_frames = 0;
            }
            *frame = self.block[self.used_frames];
            self.used_frames += 1;
        }
        self.taps.send(output.as_flattened());
    }

    fn next_block(&mut self) -> Block {
        let mut block = self.limiter.push(self.deck.next_block());
        // Squared, so that equal steps sound about equal: half way is 12 dB down.
        let wanted = match self.muted {
            true => 0.0,
            false => (f32::from(self.volume) / 100.0).powi(2),
        };
        let from = self.gain;
        self.gain = wanted.clamp(from - GAIN_STEP_PER_BLOCK, from + GAIN_STEP_PER_BLOCK);
        ramp(&mut block, from, self.gain);
        block
    }
}
