//! Cuts a channel into music, talk and silence as it plays.
//!
//! Frames become blocks of half a second. One network scores each block for talk, and another
//! scores each place for a cut by how little the two sides repeat each other (`evidence`). After
//! every block, dynamic programming picks the best pieces for the last two minutes (`path`). So a
//! cut shows early, may still move or vanish, and is committed when it leaves that window.

mod blocks;
mod candidates;
mod contrast;
mod evidence;
mod hints;
mod history;
mod network;
mod path;
#[cfg(test)]
mod tests;
mod texture;

pub use hints::Hint;

/// The networks' inputs, for the program that trains them.
pub mod inputs {
    pub use super::blocks::Blocks;
    pub use super::evidence::{Evidence, LOOKS};
}

use super::frames::Frame;
use crate::model::Kind;
use candidates::Stretch;
use evidence::{Evidence, LOOKS};
use hints::{Hints, TITLE_REACH};
use path::{Candidate, Edge, Search};
use std::collections::VecDeque;

/// 0.56 s.
pub const BLOCK_FRAMES: u64 = 12;
/// 111 s: long enough for a later cut to show that an earlier one made too short a song.
const WINDOW_BLOCKS: u64 = 200;
/// Fewer blocks cannot tell a voice from a note.
const FIRST_BLOCKS: u64 = 3;

/// A stretch of one song, of talk, or of silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub start_frame: u64,
    pub end_frame: u64,
    pub kind: Kind,
}

/// Frames are counted from the first one pushed.
#[derive(Default)]
pub struct Segmenter {
    frames: u64,
    evidence: Evidence,
    hints: Hints,
    stretch: Stretch,
    candidates: Vec<Candidate>,
    search: Search,
    provisional: Vec<Piece>,
    /// Where the next `provisional` is built.
    revised: Vec<Piece>,
    revision: u64,
    committed: VecDeque<Piece>,
    last_committed: Option<Kind>,
}

impl Segmenter {
    pub fn push(&mut self, frame: &Frame) {
        self.frames += 1;
        if let Some(last) = self.provisional.last_mut() {
            last.end_frame = self.frames;
        }
        if !self.evidence.push(frame) || self.evidence.blocks() < FIRST_BLOCKS {
            return;
        }
        self.judge_titles();
        self.revise(Edge::Open);
        if self.evidence.blocks() - self.stretch.first_block >= WINDOW_BLOCKS {
            self.stretch.slide(&self.evidence);
            self.commit_until(self.stretch.first_block * BLOCK_FRAMES);
        }
    }

    /// Takes effect with the next block. What it says of committed frames is ignored.
    pub fn hint(&mut self, hint: Hint) {
        self.hints.add(hint);
        if self.last_committed.is_some() {
            self.hints.forget_before(self.stretch.start_frame);
        }
    }

    /// The pieces from the last commit to now, without gaps. Empty for the first 1.7 s.
    pub fn provisional(&self) -> &[Piece] {
        &self.provisional
    }

    /// Changes whenever [`Self::provisional`] does, except that its last piece grows.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The oldest piece that is final, which it is 111 s after its end.
    pub fn pop_committed(&mut self) -> Option<Piece> {
        self.committed.pop_front()
    }

    /// Commits everything. Frames that are pushed after this start a new piece.
    pub fn finish(&mut self) {
        if self.frames > self.stretch.start_frame {
            self.evidence.finish();
            self.revise(Edge::Certain);
            self.committed.extend(self.provisional.drain(..));
            self.revision += 1;
            self.stretch.skip_to(self.frames);
        }
    }

    fn revise(&mut self, edge: Edge) {
        let end = Candidate {
            frame: self.frames,
            edge,
            ..Candidate::default()
        };
        let known = (&self.evidence, &self.hints);
        (self.stretch).list(known, &self.provisional, end, &mut self.candidates);
        (self.search).run(&self.candidates, self.last_committed, &mut self.revised);
        if self.revised != self.provisional {
            std::mem::swap(&mut self.revised, &mut self.provisional);
            self.revision += 1;
        }
    }

    fn commit_until(&mut self, frame: u64) {
        while let [piece, next, ..] = self.provisional[..]
            && piece.end_frame <= frame
        {
            let certain = self.hints.cuts.contains(&piece.end_frame);
            if piece.kind == Kind::Music && next.kind == Kind::Music {
                self.hints.judge_cut_between_songs(piece.end_frame);
            }
            self.stretch.restart(piece.end_frame, certain);
            self.hints.forget_before(piece.end_frame);
            self.committed.push_back(self.provisional.remove(0));
            self.last_committed = Some(piece.kind);
            self.revision += 1;
        }
    }

    /// Once all places near a title were scored twice, notes whether the audio agreed with it.
    fn judge_titles(&mut self) {
        let now = self.evidence.blocks();
        let window = self.stretch.first_block..now;
        if let Some(title) = now.checked_sub(TITLE_REACH + LOOKS[1] as u64)
            && self.hints.titles.contains(&title)
            && let Some(block) =
                candidates::likeliest_near(&self.evidence, title, TITLE_REACH, &window)
        {
            let agreed = candidates::may_be_cut(&self.evidence, block);
            self.hints.judge_title(agreed);
        }
    }
}
