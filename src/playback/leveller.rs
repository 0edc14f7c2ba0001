//! The gain that brings a channel to the common loudness.
//!
//! The buffer already holds what is about to be heard, so the gain is right from the first
//! sample. After that it follows minutes of audio, and leaves a song's own dynamics alone.

use super::loudness::{self, Meter, WINDOW_SECONDS};
use super::{BLOCK_SECONDS, Block};
use crate::model::Ticks;
use crate::rewind::{Buffer, Reader};
use crate::sound::OUTPUT_RATE;
use std::collections::VecDeque;
use std::iter;

/// ReplayGain's level, which leaves room for the peaks of nearly all music.
const TARGET_LUFS: f64 = -18.0;
/// More would raise noise.
const MOST_GAIN_DB: f64 = 20.0;
/// The survey covers this much, from the playhead on if the buffer reaches that far.
const SURVEY: Ticks = Ticks::of_seconds(20.0);
/// The least that it covers, reaching back if need be: near live there is little ahead.
const SHORTEST_SURVEY: Ticks = Ticks::of_seconds(10.0);
/// Windows decoded for a survey. Each one delays a switch by about half a millisecond.
const SURVEY_WINDOWS: u64 = 16;
/// Three minutes, about a song.
const MEMORY_WINDOWS: usize = 450;
/// The gain rests while it is this close.
const TOLERANCE_DB: f64 = 0.5;
/// Time constants. Too loud is mended soon; too quiet so slowly that it is not heard as a swell.
const FALL_SECONDS: f64 = 4.0;
const RISE_SECONDS: f64 = 30.0;

pub struct Leveller {
    meter: Meter,
    powers: VecDeque<f64>,
    wanted_db: f64,
    gain_db: f64,
}

impl Leveller {
    /// Measures a few windows spread over the audio around `position`.
    pub fn survey(buffer: &Buffer, position: Ticks) -> Self {
        let held = buffer.range();
        let end = held.end.min(position + SURVEY);
        let start = position.min(end - SHORTEST_SURVEY).max(held.start);
        let length = end - start;
        let windows = (length.seconds() / WINDOW_SECONDS) as u64;
        let probes = windows.min(SURVEY_WINDOWS);

        let mut leveller = Self {
            meter: Meter::new(OUTPUT_RATE),
            powers: VecDeque::with_capacity(MEMORY_WINDOWS),
            wanted_db: 0.0,
            gain_db: 0.0,
        };
        for probe in 0..probes {
            if let Some(power) = power_at(buffer, start + Ticks(length.0 * probe / probes)) {
                (0..windows / probes).for_each(|_| leveller.remember(power));
            }
        }
        leveller.gain_db = leveller.wanted_db;
        leveller
    }

    pub fn has_heard_programme(&self) -> bool {
        !self.powers.is_empty()
    }

    pub fn gain(&self) -> f32 {
        10f64.powf(self.gain_db / 20.0) as f32
    }

    /// Takes the next block, before any gain.
    pub fn push(&mut self, block: &Block) {
        for &frame in block {
            if let Some(power) = self.meter.push(frame) {
                self.remember(power);
            }
        }
        let error = self.wanted_db - self.gain_db;
        let excess = error - error.clamp(-TOLERANCE_DB, TOLERANCE_DB);
        let slowest = if error < 0.0 {
            FALL_SECONDS
        } else {
            RISE_SECONDS
        };
        // A gain that rests on little audio, as after dead air, may move faster.
        let heard_seconds = self.powers.len() as f64 * WINDOW_SECONDS;
        self.gain_db += excess * BLOCK_SECONDS / heard_seconds.clamp(1.0, slowest);
    }

    fn remember(&mut self, power: f64) {
        if !loudness::is_programme(power) {
            return;
        }
        if self.powers.len() == MEMORY_WINDOWS {
            self.powers.pop_front();
        }
        self.powers.push_back(power);
        if let Some(lufs) = loudness::integrate(self.powers.iter().copied()) {
            self.wanted_db = (TARGET_LUFS - lufs).min(MOST_GAIN_DB);
        }
    }
}

fn power_at(buffer: &Buffer, at: Ticks) -> Option<f64> {
    let mut reader = Reader::open(buffer, at)?;
    let mut meter = None;
    iter::from_fn(|| reader.read()).find_map(|audio| {
        let meter = meter.get_or_insert_with(|| Meter::new(audio.sample_rate));
        audio.stereo().find_map(|frame| meter.push(frame))
    })
}
