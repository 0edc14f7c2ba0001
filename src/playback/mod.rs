//! What the user hears: one channel from its rewind buffer, or a clip in its place.
//!
//! ```text
//! Buffer ─▶ Voice (decode, resample, level, fade) ─▶ Deck (mix) ─▶ limiter ─▶ volume ─▶ device, taps
//! ```
//!
//! A voice plays one unbroken run. Every break, whether a switch, a seek, a pause, an underrun or
//! a change of format, fades one voice out and another in, so none of them clicks.
//!
//! One thread decodes and mixes, and survives a panic in either. It keeps a short ring full, from
//! which the device's callback only copies. Without a device it goes by the clock.

mod clip;
mod deck;
mod drift;
mod leveller;
mod limiter;

mod mixer;
mod player;
mod pump;
mod ring;
mod tap;
#[cfg(test)]
mod tests;
mod track;
mod voice;

pub use clip::Clip;
pub use player::Player;
pub use tap::Tap;

use crate::model::Ticks;
use crate::rewind::Buffer;
use crate::sound::OUTPUT_RATE;

/// Everything is mixed in blocks of 5 ms, and gains move in a straight line across a block.
const BLOCK_FRAMES: usize = 240;
const BLOCK_SECONDS: f64 = BLOCK_FRAMES as f64 / OUTPUT_RATE as f64;
type Block = [[f32; 2]; BLOCK_FRAMES];
const SILENCE: Block = [[0.0; 2]; BLOCK_FRAMES];

/// Scales a block by a gain that moves from `from` to `to`.
fn ramp(block: &mut [[f32; 2]], from: f32, to: f32) {
    let step = (to - from) / block.len() as f32;
    for (index, frame) in block.iter_mut().enumerate() {
        let gain = from + step * index as f32;
        *frame = frame.map(|sample| sample * gain);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The delay behind the newest audio.
    Live,
    /// Moved, if need be, to between the oldest audio and live.
    At(Ticks),
}

/// A channel, and the place in it to play from.
#[derive(Clone, Debug)]
pub struct Cue {
    pub buffer: Buffer,
    pub start: Start,
}

#[derive(Clone, Debug)]
pub struct Status {
    /// Stays set while a clip plays in its place.
    pub channel: Option<Playhead>,
    pub clip: Option<ClipProgress>,
    pub paused: bool,
    pub switch_planned: bool,
    pub volume: u8,
    pub muted: bool,
    /// Why the chosen device could not be used when it was last needed.
    pub device_problem: Option<String>,
}

impl Status {
    /// Whether anything can be heard.
    pub fn is_sounding(&self) -> bool {
        let channel_plays = self.channel.as_ref().is_some_and(|c| !c.buffering);
        (channel_plays || self.clip.is_some()) && !self.paused && !self.muted && self.volume > 0
    }
}

#[derive(Clone, Debug)]
pub struct Playhead {
    pub buffer: Buffer,
    pub position: Ticks,
    /// From the position to the newest audio.
    pub behind_seconds: f64,
    /// It started live, and has not been paused or moved back since.
    pub live: bool,
    /// It is waiting for audio to arrive.
    pub buffering: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ClipProgress {
    pub position_seconds: f64,
    pub seconds: f64,
}
