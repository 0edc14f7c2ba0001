//! The hook of a song on a live channel, from the frames that the channel already has.

use super::best;
use super::block::{BLOCK_FRAMES, Pooler, Sketch, span_of};
use super::chorus::{Appeal, STRETCH};
use crate::analysis::frames::{Frame, seconds_of};
use crate::model::Span;
use std::collections::VecDeque;
use std::ops::Range;

/// Twelve and a half minutes, in 24 kB.
const MOST_BLOCKS: usize = 1024;

/// Remembers a channel's recent past. Frames are numbered from zero as they are pushed.
#[derive(Default)]
pub struct HookFinder {
    pooler: Pooler,
    sketches: VecDeque<Sketch>,
    /// The number of the oldest block that is kept.
    first_block: u64,
}

impl HookFinder {
    pub fn push(&mut self, frame: &Frame) {
        if let Some(block) = self.pooler.push(frame) {
            if self.sketches.len() == MOST_BLOCKS {
                self.sketches.pop_front();
                self.first_block += 1;
            }
            self.sketches.push_back(Sketch::of(&block));
        }
    }

    /// The twelve seconds of these frames that are most like a chorus, in seconds from
    /// `frames.start`. A shorter song is its own hook. Silence and what is forgotten have none.
    pub fn hook(&self, frames: Range<u64>) -> Option<Span> {
        let first = self.kept_before(frames.start.div_ceil(BLOCK_FRAMES));
        let end = self.kept_before(frames.end / BLOCK_FRAMES).max(first);
        let sketches: Vec<Sketch> = self.sketches.range(first..end).copied().collect();
        sketches.iter().find_map(|sketch| sketch.presence())?;
        let start = best(Appeal::of(&sketches).scores).unwrap_or(0);
        let hook = span_of(start..sketches.len().min(start + STRETCH));
        let offset = seconds_of((self.first_block + first as u64) * BLOCK_FRAMES - frames.start);
        Some(Span {
            start: offset + hook.start,
            end: offset + hook.end,
        })
    }

    pub fn forget_before(&mut self, frame: u64) {
        let count = self.kept_before(frame / BLOCK_FRAMES);
        self.sketches.drain(..count);
        self.first_block += count as u64;
    }

    /// How many of the kept blocks come before this one.
    fn kept_before(&self, block: u64) -> usize {
        block
            .saturating_sub(self.first_block)
            .min(self.sketches.len() as u64) as usize
    }
}
