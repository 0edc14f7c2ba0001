//! What titles and the channel say about cuts.

use super::BLOCK_FRAMES;
use crate::analysis::frames::frames_in;
use std::ops::Range;

/// Frames are counted from the first that the segmenter was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    /// The title changed, so a cut is likely within 8 s either way.
    Title(u64),
    /// There is to be a cut here. This replaces such a hint within 3 s.
    Cut(u64),
}

/// Titles run up to 8 s early or late, and a cut is itself placed to within a second.
pub const TITLE_REACH: u64 = frames_in(9.0) / BLOCK_FRAMES;
const SAME_CUT: u64 = frames_in(3.0);
/// No other cut lies this close to a certain one.
const BESIDE_CUT: u64 = frames_in(4.0);
/// Of each kind. A station that sends more in two minutes says nothing by them.
const MOST_HINTS: usize = 32;

/// What a title adds to a cut's log odds on a station whose titles all mark cuts.
const TITLE_ODDS: f32 = 9.5;
/// What the lack of one takes away on a station that titles every song.
const UNTITLED_ODDS: f32 = 3.5;
/// Most stations' titles are good, so they start out trusted.
const FIRST_TRUST: f32 = 0.9;
/// The audio agrees with this share of titles by chance, and with this share or more of good ones.
const AGREEMENT: Range<f32> = 0.3..0.75;
/// A station's habits are judged by about its last six titles or songs.
const TRUST_RATE: f32 = 0.17;

#[derive(Default)]
pub struct Hints {
    /// In blocks.
    pub titles: Vec<u64>,
    /// In frames, in order.
    pub cuts: Vec<u64>,
    trust: Option<Trust>,
}

struct Trust {
    /// The share of titles at which the audio changed too. Rotating slogans bring it down.
    heard: f32,
    /// The share of cuts between songs that had a title.
    titled: f32,
}

impl Hints {
    pub fn add(&mut self, hint: Hint) {
        match hint {
            Hint::Title(frame) => {
                let block = frame / BLOCK_FRAMES;
                // Some stations send a title in two steps.
                if !self.titles.iter().any(|t| t.abs_diff(block) < TITLE_REACH) {
                    push_bounded(&mut self.titles, block);
                }
                self.trust.get_or_insert(Trust {
                    heard: FIRST_TRUST,
                    titled: FIRST_TRUST,
                });
            }
            Hint::Cut(frame) => {
                self.cuts.retain(|cut| cut.abs_diff(frame) > SAME_CUT);
                push_bounded(&mut self.cuts, frame);
                self.cuts.sort_unstable();
            }
        }
    }

    /// Drops what can no longer matter, once all up to `frame` is committed.
    pub fn forget_before(&mut self, frame: u64) {
        let block = frame / BLOCK_FRAMES;
        self.titles.retain(|&title| title > block + TITLE_REACH);
        self.cuts.retain(|&cut| cut > frame + SAME_CUT);
    }

    pub fn rule_out(&self, frame: u64) -> bool {
        self.cuts.iter().any(|c| c.abs_diff(frame) < BESIDE_CUT)
    }

    /// What is added to the log odds of a cut.
    pub fn odds(&self, titled: bool) -> f32 {
        let Some(trust) = &self.trust else {
            return 0.0;
        };
        let beyond_chance = (trust.heard - AGREEMENT.start) / (AGREEMENT.end - AGREEMENT.start);
        let weight = beyond_chance.clamp(0.0, 1.0).powi(2);
        match titled {
            true => weight * TITLE_ODDS,
            false => -weight * UNTITLED_ODDS * trust.titled.powi(2),
        }
    }

    pub fn judge_title(&mut self, audio_changed: bool) {
        if let Some(trust) = &mut self.trust {
            trust.heard += TRUST_RATE * (f32::from(audio_changed) - trust.heard);
        }
    }

    pub fn judge_cut_between_songs(&mut self, frame: u64) {
        let near = |title: &u64| title.abs_diff(frame / BLOCK_FRAMES) <= TITLE_REACH;
        if let Some(trust) = &mut self.trust {
            trust.titled += TRUST_RATE * (f32::from(self.titles.iter().any(near)) - trust.titled);
        }
    }
}

fn push_bounded<T>(hints: &mut Vec<T>, hint: T) {
    if hints.len() == MOST_HINTS {
        hints.remove(0);
    }
    hints.push(hint);
}
