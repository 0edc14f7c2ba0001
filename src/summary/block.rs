//! Frames pooled into blocks, the unit in which a piece's structure is looked at.

use crate::analysis::frames::{Frame, MFCCS, seconds_of};
use crate::analysis::kernels::add_scaled;
use crate::model::Span;
use std::ops::Range;

/// Three quarters of a second. Blocks of half this length found choruses no better.
pub(super) const BLOCK_FRAMES: u64 = 16;
pub const BLOCK_SECONDS: f64 = seconds_of(BLOCK_FRAMES);
/// About 450 Hz to 4 kHz: voices and lead instruments, without the bass and the cymbals.
const PRESENCE_BANDS: Range<usize> = 8..30;
/// Below this a block is silence.
const AUDIBLE_DB: f32 = -65.0;

/// The time that some blocks cover.
pub(super) fn span_of(blocks: Range<usize>) -> Span {
    Span {
        start: blocks.start as f64 * BLOCK_SECONDS,
        end: blocks.end as f64 * BLOCK_SECONDS,
    }
}

/// The nearest block boundary.
pub(super) fn block_at(seconds: f64) -> usize {
    (seconds / BLOCK_SECONDS).round() as usize
}

/// The means of 16 frames.
#[derive(Clone, Default)]
pub(super) struct Block {
    pub mfcc: [f32; MFCCS],
    pub chroma: [f32; 12],
    /// The mean log power of the presence bands.
    pub presence: f32,
    pub audible: bool,
}

#[derive(Default)]
pub(super) struct Pooler {
    block: Block,
    frames: u64,
}

impl Pooler {
    pub fn push(&mut self, frame: &Frame) -> Option<Block> {
        const WEIGHT: f32 = 1.0 / BLOCK_FRAMES as f32;
        add_scaled(&mut self.block.mfcc, &frame.mfcc, WEIGHT);
        add_scaled(&mut self.block.chroma, &frame.chroma, WEIGHT);
        let presence: f32 = frame.log_mel[PRESENCE_BANDS].iter().sum();
        self.block.presence += WEIGHT * presence / PRESENCE_BANDS.len() as f32;
        self.block.audible |= is_audible(frame);
        self.frames += 1;
        (self.frames == BLOCK_FRAMES).then(|| std::mem::take(self).block)
    }
}

pub(super) fn is_audible(frame: &Frame) -> bool {
    frame.level_db > AUDIBLE_DB
}

/// What the search for a chorus needs of a block, in 24 bytes.
#[derive(Clone, Copy)]
pub(super) struct Sketch {
    /// MFCCs 1 to 10, in quarters.
    pub timbre: [i8; 10],
    pub chroma: [u8; 12],
    /// In 256ths, and `i16::MIN` for silence.
    presence: i16,
}

impl Sketch {
    pub fn of(block: &Block) -> Self {
        Self {
            timbre: std::array::from_fn(|index| (4.0 * block.mfcc[index + 1]).round() as i8),
            chroma: block.chroma.map(|class| (255.0 * class).round() as u8),
            presence: match block.audible {
                true => (256.0 * block.presence) as i16,
                false => i16::MIN,
            },
        }
    }

    /// Absent for silence.
    pub fn presence(self) -> Option<f32> {
        (self.presence != i16::MIN).then_some(f32::from(self.presence) / 256.0)
    }
}
