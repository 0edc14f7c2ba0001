//! One unbroken run of a buffer on its way to the mix: decoded, resampled, and faded in and out.

use super::drift::MOST_CORRECTION;
use super::{BLOCK_FRAMES, BLOCK_SECONDS, Block, SILENCE, ramp};
use crate::model::Ticks;
use crate::rewind::{Buffer, Reader};
use crate::sound::OUTPUT_RATE;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Adjustable, Async, FixedAsync, Resampler, SincInterpolationParameters, SincInterpolationType,
    WindowFunction,
};
use std::f32::consts::FRAC_PI_2;

/// 40 ms: too long to click, too short to be heard as a blend.
const FADE_BLOCKS: u32 = 8;
/// The audio that a voice needs ahead of it to play one more block and then fade out.
pub const RUNWAY: Ticks = Ticks::of_seconds((FADE_BLOCKS + 2) as f64 * BLOCK_SECONDS);
/// Flat to 19 kHz from 44.1 kHz.
const SINC_TAPS: usize = 128;

pub struct Voice {
    reader: Reader,
    sample_rate: u32,
    /// Decoded, and not yet resampled.
    pending: Vec<[f32; 2]>,
    resampler: Async<f32>,
    /// From 0, silent, to `FADE_BLOCKS`.
    fade: u32,
    level: f32,
}

impl Voice {
    /// `None` if the buffer has no audio after `at`.
    pub fn start(buffer: &Buffer, at: Ticks, level: f32) -> Option<Self> {
        let mut reader = Reader::open(buffer, at)?.for_playback();
        let first = reader.read()?;
        let sinc = SincInterpolationParameters::new(SINC_TAPS, WindowFunction::Blackman2)
            .interpolation(SincInterpolationType::Linear);
        let ratio = f64::from(OUTPUT_RATE) / f64::from(first.sample_rate);
        let leeway = 1.0 + 2.0 * MOST_CORRECTION;
        let resampler = Async::new_sinc(ratio, leeway, &sinc, BLOCK_FRAMES, 2, FixedAsync::Output);
        let mut voice = Self {
            reader,
            sample_rate: first.sample_rate,
            pending: first.stereo().collect(),
            resampler: resampler.ok()?,
            fade: 0,
            level,
        };
        // The resampler starts with silence. The step after that must not fall inside the fade.
        for _ in 0..=voice.resampler.output_delay() / BLOCK_FRAMES {
            voice.resample();
        }
        Some(voice)
    }

    pub fn position(&self) -> Ticks {
        self.reader.position() - Ticks::of_samples(self.pending.len(), self.sample_rate)
    }

    /// Where the audio that has been decoded ends.
    pub fn decoded_until(&self) -> Ticks {
        self.reader.position()
    }

    /// Decodes ahead. Returns false if what is left is only enough to fade out.
    pub fn has_runway(&mut self) -> bool {
        while self.pending.len() < RUNWAY.samples(self.sample_rate) {
            match self.reader.read() {
                Some(audio) => self.pending.extend(audio.stereo()),
                None => return false,
            }
        }
        true
    }

    pub fn is_silent(&self) -> bool {
        self.fade == 0
    }

    pub fn set_speed(&mut self, speed: f64) {
        // It fails only outside the leeway, which the drift never leaves.
        let ratio = speed.recip();
        self.resampler
            .set_resample_ratio_relative(ratio, false)
            .ok();
    }

    /// Adds the next block to `mix` at the gain `level`, fading in if the voice is new.
    pub fn play(&mut self, mix: &mut Block, level: f32) {
        self.add(mix, FADE_BLOCKS.min(self.fade + 1), level);
    }

    pub fn fade_out(&mut self, mix: &mut Block) {
        self.add(mix, self.fade.saturating_sub(1), self.level);
    }

    fn add(&mut self, mix: &mut Block, fade: u32, level: f32) {
        let mut block = self.resample();
        let from = self.gain();
        (self.fade, self.level) = (fade, level);
        ramp(&mut block, from, self.gain());
        for (sum, sample) in mix.as_flattened_mut().iter_mut().zip(block.as_flattened()) {
            *sum += sample;
        }
    }

    /// A quarter sine, so that two voices crossing keep their power.
    fn gain(&self) -> f32 {
        self.level * (FRAC_PI_2 * self.fade as f32 / FADE_BLOCKS as f32).sin()
    }

    fn resample(&mut self) -> Block {
        self.has_runway();
        #[cfg(test)]
        assert!(!super::tests::PANIC_ONCE.take(), "an injected panic");
        let needed = self.resampler.input_frames_next();
        if self.pending.len() < needed {
            self.pending.resize(needed, [0.0; 2]);
        }
        let mut block = SILENCE;
        let input = InterleavedSlice::new(self.pending.as_flattened(), 2, needed);
        let output = InterleavedSlice::new_mut(block.as_flattened_mut(), 2, BLOCK_FRAMES);
        // These fail only on slices of the wrong size.
        if let (Ok(input), Ok(mut output)) = (input, output) {
            let resampler = &mut self.resampler;
            resampler
                .process_into_buffer(&input, &mut output, None)
                .ok();
        }
        self.pending.drain(..needed);
        block
    }
}
