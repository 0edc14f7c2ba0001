//! Telling a stuck player from repetitive music.
//!
//! Codes alone cannot: a track that is built from loops gives the same codes for two minutes on
//! end. But its layers come and go and its filters sweep, which shows in the slow, broad spectrum
//! that codes ignore. That alone would not do either, since it is the same in any steady noise.
//! A loop is a lag at which both repeat.

use super::Probe;
use crate::analysis::frames::{Frame, MEL_BANDS, frames_in};
use multiversion::multiversion;

/// A loop shorter than the shortest lag has a multiple among the lags.
const SHORTEST_LAG: usize = frames_in(2.0) as usize;
const LONGEST_LAG: usize = frames_in(20.5) as usize;
const LAGS: usize = LONGEST_LAG - SHORTEST_LAG + 1;
/// All lags are tried once in this many frames.
const STEP: usize = 14;
const BANDS: usize = 8;
/// The slow spectrum is the bands through two lags of half a second each, in these units of log.
const SMOOTHING: f32 = 0.1;
const STEPS_PER_LOG: f32 = 256.0;
/// A band's log power stops here, so that a codec's noise in a pause does not count.
const FLOOR: f32 = -19.0;

/// Each step moves a lag's two measures this share of the way: a memory of about 5 s.
const FORGETTING: f32 = 0.125;
const LEAST_AGREEMENT: f32 = 0.5;
/// Drift is the mean squared difference of the slow spectrum. Through a codec most loops stay
/// below the first limit. Drums at a lag of a whole number of frames and a half need the second.
const MOST_DRIFT: [f32; 2] = [0.16 * 0.16, 0.3 * 0.3];
/// So that the change at a loop's start is soon forgotten.
const DRIFT_LIMIT: f32 = 2.0 * MOST_DRIFT[1];
/// Some music does stay below each limit, but not for this long, nor for this many repeats.
const LEAST_FRAMES: [usize; 2] = [frames_in(45.0) as usize, frames_in(110.0) as usize];
const LEAST_REPEATS: usize = 5;
/// A loop is over when no lag has held for this many steps, so that one glitch does not end it.
const RELEASE_STEPS: u8 = 8;

#[derive(Clone, Copy, Default)]
struct Moment {
    key: u32,
    spectrum: [i16; BANDS],
}

#[derive(Clone, Copy, Default)]
struct Lag {
    agreement: f32,
    drift: f32,
    /// For each limit on the drift.
    held_frames: [u16; 2],
}

pub(super) struct Repeats {
    smoothed: [[f32; BANDS]; 2],
    /// Oldest first. It slides once a step.
    moments: [Moment; LONGEST_LAG + STEP],
    new_moments: usize,
    /// Longest first.
    lags: [Lag; LAGS],
    /// Above zero while there is a loop.
    release_steps: u8,
    paused: bool,
}

impl Default for Repeats {
    fn default() -> Self {
        Self {
            smoothed: Default::default(),
            moments: [Moment::default(); _],
            new_moments: 0,
            lags: [Lag::default(); _],
            release_steps: 0,
            paused: false,
        }
    }
}

impl Repeats {
    pub fn push(&mut self, frame: &Frame, probe: &Probe) {
        let [once, twice] = &mut self.smoothed;
        let groups = frame.log_mel.as_chunks::<{ MEL_BANDS / BANDS }>().0;
        for ((once, twice), group) in once.iter_mut().zip(&mut *twice).zip(groups) {
            let sum: f32 = group.iter().map(|band| band.max(FLOOR)).sum();
            *once += SMOOTHING * (sum / group.len() as f32 - *once);
            *twice += SMOOTHING * (*once - *twice);
        }
        self.moments[LONGEST_LAG + self.new_moments] = Moment {
            key: probe.signs().key(),
            spectrum: twice.map(|band| (band * STEPS_PER_LOG) as i16),
        };
        self.new_moments += 1;
        if self.new_moments == STEP {
            self.step(probe);
            self.moments.copy_within(STEP.., 0);
            self.new_moments = 0;
        }
    }

    /// Whatever repeated up to now no longer counts.
    pub fn forget(&mut self) {
        self.paused = true;
        self.release_steps = 0;
    }

    pub fn looping(&self) -> bool {
        self.release_steps > 0
    }

    fn step(&mut self, probe: &Probe) {
        if std::mem::take(&mut self.paused) {
            self.lags.fill(Lag::default());
        }
        compare(&mut self.lags, &self.moments[STEP - 1..], probe);
        let goes_on = self.looping();
        let is_loop = |(lag, frames): (&Lag, usize)| match goes_on {
            true => lag.held_frames[1] > 0,
            false => (lag.held_frames.iter().zip(LEAST_FRAMES))
                .any(|(&held, least)| usize::from(held) >= least.max(LEAST_REPEATS * frames)),
        };
        self.release_steps = match self.lags.iter().rev().zip(SHORTEST_LAG..).any(is_loop) {
            true => RELEASE_STEPS,
            false => self.release_steps.saturating_sub(1),
        };
    }
}

/// Compares the last of `moments`, whose probe is given, with the one at each lag.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn compare(lags: &mut [Lag; LAGS], moments: &[Moment], probe: &Probe) {
    let now = moments[LONGEST_LAG].spectrum;
    for (lag, then) in lags.iter_mut().zip(moments) {
        let agreement = match (probe.is_blank(), then.key == 0) {
            (true, true) => 1.0,
            (false, false) => probe.key_agreement(then.key),
            _ => 0.0,
        };
        let mut squares = 0;
        for (now, then) in now.iter().zip(then.spectrum) {
            squares += i32::from(now.saturating_sub(then).clamp(-4096, 4096)).pow(2);
        }
        let drift = squares as f32 * (1.0 / (BANDS as f32 * STEPS_PER_LOG * STEPS_PER_LOG));
        lag.agreement += FORGETTING * (agreement - lag.agreement);
        lag.drift += FORGETTING * (drift.min(DRIFT_LIMIT) - lag.drift);
        for (held, most) in lag.held_frames.iter_mut().zip(MOST_DRIFT) {
            *held = match lag.agreement >= LEAST_AGREEMENT && lag.drift <= most {
                true => held.saturating_add(STEP as u16),
                false => 0,
            };
        }
    }
}
