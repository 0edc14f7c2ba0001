//! The gain that brings a channel to the common loudness.
//!
//! The buffer already holds what is about to be heard, so the gain is right from the first sample,
//! and comes down before a loud entry. It rests on minutes of audio, and so leaves a song's own
//! dynamics alone.

use super::BLOCK_SECONDS;
use crate::meter::{Meter, loudness};
use crate::model::Ticks;
use crate::rewind::{Buffer, Reader};
use std::collections::VecDeque;
use std::iter;

const WINDOW_SECONDS: f64 = 0.4;
/// Above the standard's gate, so that the hiss of a dead channel is never taken for a quiet programme.
const QUIETEST_PROGRAMME_LUFS: f64 = -55.0;
/// ReplayGain's level, which leaves room for the peaks of nearly all music.
const TARGET_LUFS: f64 = -18.0;
/// More would mostly raise noise.
const MOST_GAIN_DB: f64 = 24.0;
/// The first gain rests on this much: from the playhead on, or near live, from a little before it.
const SURVEY: Ticks = Ticks::of_seconds(10.0);
/// After that, audio is measured this long before it is heard.
const LOOKAHEAD: Ticks = Ticks::of_seconds(4.0);
/// One window is decoded in each step, which halves the time that a survey adds to a switch.
const STEP: Ticks = Ticks::of_seconds(2.0 * WINDOW_SECONDS);
/// Three minutes of steps, about a song.
const MEMORY_STEPS: usize = 225;
/// The gain rests while it is this close.
const TOLERANCE_DB: f64 = 0.5;
/// Time constants. Too loud is mended soon; too quiet so slowly that it is not heard as a swell.
const FALL_SECONDS: f64 = 2.0;
const RISE_SECONDS: f64 = 30.0;

pub struct Leveller {
    powers: VecDeque<f64>,
    measured_until: Ticks,
    /// Places each window within its step, so that no tempo keeps its beats out of them all.
    jitter: fastrand::Rng,
    wanted_db: f64,
    gain_db: f64,
}

impl Leveller {
    /// Takes some milliseconds.
    pub fn survey(buffer: &Buffer, position: Ticks) -> Self {
        let held = buffer.range();
        let end = held.end.min(position + SURVEY);
        let mut leveller = Self {
            powers: VecDeque::with_capacity(MEMORY_STEPS),
            measured_until: held.start.max(end - SURVEY),
            jitter: fastrand::Rng::with_seed(0),
            wanted_db: 0.0,
            gain_db: 0.0,
        };
        while leveller.measured_until + STEP <= end {
            leveller.measure_step(buffer);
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

    /// Moves on by one block. After a seek it measures from the new place.
    pub fn advance(&mut self, buffer: &Buffer, position: Ticks) {
        if !(position..=position + SURVEY).contains(&self.measured_until) {
            self.measured_until = position;
        }
        if self.measured_until + STEP <= buffer.range().end.min(position + LOOKAHEAD) {
            self.measure_step(buffer);
        }
        let error = self.wanted_db - self.gain_db;
        let excess = error - error.clamp(-TOLERANCE_DB, TOLERANCE_DB);
        let slowest = if error < 0.0 {
            FALL_SECONDS
        } else {
            RISE_SECONDS
        };
        // A gain that rests on little audio, as after dead air, may move faster.
        let heard_seconds = self.powers.len() as f64 * STEP.seconds();
        self.gain_db += excess * BLOCK_SECONDS / heard_seconds.clamp(1.0, slowest);
    }

    fn measure_step(&mut self, buffer: &Buffer) {
        let at = self.measured_until + Ticks::of_seconds(self.jitter.f64() * WINDOW_SECONDS);
        self.measured_until += STEP;
        let Some(power) =
            power_at(buffer, at).filter(|&p| loudness::lufs(p) > QUIETEST_PROGRAMME_LUFS)
        else {
            return;
        };
        if self.powers.len() == MEMORY_STEPS {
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
    let (mut meter, mut windows) = (Meter::new(WINDOW_SECONDS), Vec::new());
    iter::from_fn(|| reader.read()).find_map(|audio| {
        meter.push(audio.audio(), &mut windows);
        // Mono is played on both sides.
        Some(windows.pop()?.power * 2.0 / audio.channels as f64)
    })
}
