//! Cuts a channel into music, talk and silence as it plays.
//!
//! Frames become blocks of half a second. One network scores each block for talk, and another
//! scores each place for a cut by how little the two sides repeat each other (`evidence`). A
//! whole phrase that comes back speaks against any cut before it (`echo`). After every block,
//! dynamic programming picks the best parts for the last two minutes (`path`), and prefers those of
//! a usual length (`lengths`). So a cut shows early, may still move or vanish, and is committed
//! when it leaves that window.

mod blocks;
mod candidates;
mod contrast;
mod echo;
mod evidence;
mod hints;
mod history;
mod lengths;
mod network;
mod path;
mod talk_meter;
#[cfg(test)]
mod tests;
mod texture;

pub use hints::Hint;
pub use talk_meter::{TalkMeter, TalkReading};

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
use path::{Candidate, Edge, Part, Role, Search};
use std::collections::VecDeque;

/// 0.56 s.
pub const BLOCK_FRAMES: u64 = 12;
/// 111 s: long enough for a later cut to show that an earlier one made too short a song.
const WINDOW_BLOCKS: u64 = 200;
/// Fewer blocks cannot tell a voice from a note.
const FIRST_BLOCKS: u64 = 3;
/// A track starts and ends with this many frames under this level. A decoder that joins a stream
/// gives fewer.
const QUIET_FRAMES: u64 = 3;
const QUIET_DB: f32 = -48.0;

/// A stretch of one song, of talk with any jingles in it, or of silence.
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
    /// How many of the last frames were quiet.
    quiet_frames: u64,
    evidence: Evidence,
    hints: Hints,
    stretch: Stretch,
    candidates: Vec<Candidate>,
    search: Search,
    /// The best path through the stretch, and the role of the part before it.
    path: Vec<Part>,
    earlier: Option<Role>,
    /// Talk or jingles that have left the stretch, and that its first part goes on from.
    break_start: Option<u64>,
    provisional: Vec<Piece>,
    /// Where the next `provisional` is built.
    revised: Vec<Piece>,
    revision: u64,
    committed: VecDeque<Piece>,
}

impl Segmenter {
    pub fn push(&mut self, frame: &Frame) {
        self.frames += 1;
        self.quiet_frames = match frame.level_db < QUIET_DB {
            true => self.quiet_frames + 1,
            false => 0,
        };
        if self.frames == QUIET_FRAMES {
            self.stretch.start.edge = self.outer_edge();
        }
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
        if self.earlier.is_some() {
            self.hints.forget_before(self.stretch.start.frame);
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
        if self.frames > self.stretch.start.frame {
            self.evidence.finish();
            self.revise(self.outer_edge());
            self.committed.extend(self.provisional.drain(..));
            self.revision += 1;
            self.path.clear();
            self.break_start = None;
            self.stretch.skip_to(self.frames);
        }
    }

    /// How the stream would start or end with its last few frames.
    fn outer_edge(&self) -> Edge {
        match self.quiet_frames >= QUIET_FRAMES {
            true => Edge::Quiet,
            false => Edge::Cropped,
        }
    }

    fn revise(&mut self, edge: Edge) {
        let end = Candidate::at(self.frames, edge);
        let known = (&self.evidence, &self.hints);
        (self.stretch).list(known, &self.path, end, &mut self.candidates);
        (self.search).run(&self.candidates, self.earlier, &mut self.path);
        self.show_path();
    }

    /// Each part is a piece, except that talk and jingles in a row are one.
    fn show_path(&mut self) {
        self.revised.clear();
        self.revised
            .extend(self.break_start.map(|start_frame| Piece {
                start_frame,
                end_frame: self.stretch.start.frame,
                kind: Kind::Talk,
            }));
        for part in &self.path {
            let kind = part.role.kind();
            let joins = kind == Kind::Talk && !self.hints.cuts.contains(&part.start_frame);
            match self.revised.last_mut() {
                Some(last) if joins && last.kind == kind => last.end_frame = part.end_frame,
                _ => self.revised.push(Piece {
                    start_frame: part.start_frame,
                    end_frame: part.end_frame,
                    kind,
                }),
            }
        }
        if self.revised != self.provisional {
            std::mem::swap(&mut self.revised, &mut self.provisional);
            self.revision += 1;
        }
    }

    fn commit_until(&mut self, frame: u64) {
        while let [part, next, ..] = self.path[..]
            && part.end_frame <= frame
        {
            if part.role == Role::Song && next.role == Role::Song {
                self.hints.judge_cut_between_songs(part.end_frame);
            }
            let cut = self.candidates.iter().find(|c| c.frame == part.end_frame);
            self.stretch.restart(cut.copied().unwrap_or_default());
            self.hints.forget_before(part.end_frame);
            self.path.remove(0);
            self.earlier = Some(part.role);
            while let [piece, _, ..] = self.provisional[..]
                && piece.end_frame <= part.end_frame
            {
                self.committed.push_back(self.provisional.remove(0));
                self.revision += 1;
            }
            let start = self.provisional[0].start_frame;
            self.break_start = (start < part.end_frame).then_some(start);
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
