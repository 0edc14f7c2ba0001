//! The talk network's opinion of each block, before any path is drawn through it.

use super::BLOCK_FRAMES;
use super::blocks::Blocks;
use super::candidates::TALK_BIAS;
use super::network::{TALK_SCORES, TalkNetwork};
use crate::analysis::frames::Frame;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TalkReading {
    pub start_frame: u64,
    /// From 0, surely music, to 1, surely talk. Absent in silence.
    pub talk: Option<f32>,
}

#[derive(Default)]
pub struct TalkMeter {
    blocks: Blocks,
    network: TalkNetwork,
    count: u64,
    /// The blocks that will be scored again, the newest first.
    recent: VecDeque<TalkReading>,
}

impl TalkMeter {
    /// Gives a block's reading once it is final, which is three blocks later.
    pub fn push(&mut self, frame: &Frame) -> Option<TalkReading> {
        let scores = self.network.push(&self.blocks.push(frame));
        let (block, scores) = self.blocks.pop().zip(scores)?;
        self.recent.push_front(TalkReading {
            start_frame: self.count * BLOCK_FRAMES,
            talk: (!block.silent).then_some(0.0),
        });
        self.count += 1;
        for (reading, odds) in self.recent.iter_mut().zip(scores) {
            if let Some(talk) = &mut reading.talk {
                *talk = 1.0 / (1.0 + (-odds - TALK_BIAS).exp());
            }
        }
        if self.recent.len() < TALK_SCORES {
            return None;
        }
        self.recent.pop_back()
    }

    /// The last blocks, in order.
    pub fn finish(self) -> impl Iterator<Item = TalkReading> {
        self.recent.into_iter().rev()
    }
}
