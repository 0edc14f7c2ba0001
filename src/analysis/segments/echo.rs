//! Whether the music before a place comes back after it. A song that returns was never over.
//!
//! Two songs may share a chord, a bar or a sound, but hardly a whole phrase in both notes and sound
//! at one tempo. The cut network compares single bars and stops listening after 53 s, so this is a
//! second opinion: each place keeps the distance of the closest phrase that was repeated across it.

use super::history::{History, KEPT};
use multiversion::multiversion;

/// In blocks, so 10 s.
const PHRASE: usize = 18;
/// A crossfade belongs to both sides, so this many blocks on each stand for neither.
const GUARD: usize = 2;
/// The closest phrases of two songs are seldom closer than this.
const UNRELATED: f32 = 176.0;
/// The log odds of a cut for each step of distance from that, and the most either way.
const ODDS_PER_STEP: f32 = 0.15;
const MOST_AGAINST: f32 = 6.0;
const MOST_FOR: f32 = 2.0;
/// A lack of repeats counts fully once this many blocks were heard on both sides.
const ENOUGH_BLOCKS: f32 = 96.0;

pub struct Echoes {
    /// For the place before each of the last blocks, the newest first.
    closest: [u8; KEPT],
}

impl Default for Echoes {
    fn default() -> Self {
        Self {
            closest: [u8::MAX; _],
        }
    }
}

impl Echoes {
    /// Takes in the phrase that ends with the newest block.
    pub fn push(&mut self, history: &History) {
        let distances = phrase_distances(history);
        self.closest.copy_within(..KEPT - 1, 1);
        self.closest[0] = u8::MAX;
        // The further back a place lies, the fewer lags reach across it.
        let mut across = u8::MAX;
        for age in (PHRASE + GUARD..KEPT - GUARD - 1).rev() {
            across = across.min(distances[age + GUARD + 1]);
            self.closest[age] = self.closest[age].min(across);
        }
    }

    /// What is added to the log odds of a cut with so many blocks before and after it.
    pub fn odds(&self, before: u64, after: u64) -> f32 {
        let closest = self.closest[after as usize - 1];
        let heard = (before.min(after) as f32 / ENOUGH_BLOCKS).min(1.0);
        (ODDS_PER_STEP * (f32::from(closest) - UNRELATED)).clamp(-MOST_AGAINST, heard * MOST_FOR)
    }
}

/// By lag. Pitch counts twice, since songs on one station often sound alike.
#[multiversion(targets("x86_64+avx2"))]
fn phrase_distances(history: &History) -> [u8; KEPT] {
    let mut sums = [0u16; KEPT];
    // A row spans three blocks.
    for age in (0..PHRASE).step_by(3) {
        let pitches = history.pitch_distances.rows.at(age);
        let timbres = history.timbre_distances.rows.at(age);
        for ((sum, &pitch), &timbre) in sums.iter_mut().zip(pitches).zip(timbres) {
            *sum += 2 * u16::from(pitch) + u16::from(timbre);
        }
    }
    sums.map(|sum| (sum / PHRASE as u16) as u8)
}
