//! Frames to evidence: for each block, the odds of talk and of a cut.

use super::blocks::Blocks;
use super::contrast::{CONTRASTS, contrasts};
use super::echo::Echoes;
use super::history::{AFTER, History, Mark};
use super::network::{self, TalkNetwork};
use crate::analysis::frames::Frame;

/// A cut is scored after 2, 8, 22 and 53 s, each time with more of what followed.
pub const LOOKS: [usize; 4] = [4, 14, 40, AFTER];
/// The log odds below which a cut gets no further look: nearly all, which saves most of the work.
const HOPELESS: [f32; 4] = [f32::MIN, -7.0, -5.5, -5.0];

#[derive(Default)]
pub struct Evidence {
    blocks: Blocks,
    talk: TalkNetwork,
    history: History,
    echoes: Echoes,
}

impl Evidence {
    /// Whether the frame completed a block.
    pub fn push(&mut self, frame: &Frame) -> bool {
        let talk = self.talk.push(&self.blocks.push(frame));
        let Some((block, talk)) = self.blocks.pop().zip(talk) else {
            return false;
        };
        self.history.push(&block, talk);
        self.echoes.push(&self.history);
        for (after, hopeless) in LOOKS.into_iter().zip(HOPELESS) {
            self.look(after, hopeless);
        }
        true
    }

    /// Scores the recent cuts with all that there will ever be after them.
    pub fn finish(&mut self) {
        for after in LOOKS[0]..AFTER {
            self.look(after, HOPELESS[2]);
        }
    }

    /// The blocks so far.
    pub fn blocks(&self) -> u64 {
        self.history.count
    }

    /// What the cut network sees of the cut that has `after` blocks after it.
    pub fn contrasts(&self, after: usize) -> Option<[f32; CONTRASTS]> {
        let heard = (1..=AFTER).contains(&after) && after < self.history.heard();
        heard.then(|| contrasts(&self.history, after))
    }

    /// `block` must be one of the last [`super::history::KEPT`].
    pub(super) fn mark(&self, block: u64) -> &Mark {
        self.history.marks.at((self.blocks() - 1 - block) as usize)
    }

    /// What repeats across the start of `block`, or their lack, add to the log odds of a cut there.
    pub(super) fn echo_odds(&self, block: u64) -> f32 {
        self.echoes.odds(block, self.blocks() - block)
    }

    fn look(&mut self, after: usize, hopeless: f32) {
        let so_far = self.history.marks.at(after - 1).cut;
        if so_far.is_none_or(|odds| odds > hopeless)
            && let Some(contrasts) = self.contrasts(after)
        {
            self.history.marks.at_mut(after - 1).cut = Some(network::cut(&contrasts));
        }
    }
}
