//! The two faults that a station's engineer wants to hear of: dead air and a stuck player.

use super::Probe;
use super::repeats::Repeats;
use super::stirring::Stirring;
use crate::analysis::frames::{BINS, Frame, frames_in, seconds_of};
use crate::analysis::kernels::dot;

/// No programme stays below this for long.
const SILENCE_DB: f32 = -60.0;
/// Hiss and hum from a dead line reach this. So does quiet music, but its level or its spectrum moves.
const LINE_NOISE_DB: f32 = -45.0;
const NOISE_WANDER_DB: f32 = 2.0;
/// The level of quiet frames is averaged over about half a second.
const QUIET_SMOOTHING: f32 = 0.1;
/// A click in dead air is not the programme's return: that takes this much sound in a short time.
const RETURN_FRAMES: f32 = frames_in(0.3) as f32;
/// Sound that is followed by four times as much silence is forgotten.
const SILENT_FRAME_WORTH: f32 = 0.25;
/// A loop may hold pauses, but one longer than this is dead air.
const LONGEST_PAUSE_FRAMES: u64 = frames_in(5.0);

/// Watches one channel.
#[derive(Default)]
pub struct FaultWatch {
    silent_frames: u64,
    recent_sound: f32,
    quiet_level_db: f32,
    stirring: Stirring,
    repeats: Box<Repeats>,
}

impl FaultWatch {
    /// `probe` is what the channel's [`Coder`](super::Coder) gave for this frame.
    pub fn push(&mut self, frame: &Frame, probe: Option<&Probe>) {
        // The first two bins are left out, since a dead input often carries a constant offset.
        let audible_db = 10.0 * dot(&frame.power[2..], &[1.0; BINS]).log10();
        let level_db = frame.level_db.min(audible_db);
        let is_faint_programme = if (SILENCE_DB..LINE_NOISE_DB).contains(&level_db) {
            self.stirring.is_programme(frame)
        } else {
            self.stirring.pass();
            false
        };
        let is_silent = self.is_silent(level_db) && !is_faint_programme;
        let worth = if is_silent { -SILENT_FRAME_WORTH } else { 1.0 };
        self.recent_sound = (self.recent_sound + worth).clamp(0.0, RETURN_FRAMES);
        if self.recent_sound == RETURN_FRAMES {
            self.silent_frames = 0;
        } else if is_silent || self.silent_frames > 0 {
            self.silent_frames += 1;
        }
        if let Some(probe) = probe {
            self.repeats.push(frame, probe);
        }
        if self.silent_frames > LONGEST_PAUSE_FRAMES {
            self.repeats.forget();
        }
    }

    fn is_silent(&mut self, level_db: f32) -> bool {
        if level_db >= LINE_NOISE_DB {
            return false;
        }
        let level_db = level_db.max(SILENCE_DB - NOISE_WANDER_DB);
        self.quiet_level_db += QUIET_SMOOTHING * (level_db - self.quiet_level_db);
        level_db < SILENCE_DB || (level_db - self.quiet_level_db).abs() < NOISE_WANDER_DB
    }

    /// How long the channel has been silent, up to now.
    pub fn silent_seconds(&self) -> f64 {
        seconds_of(self.silent_frames)
    }

    /// Has the channel been playing one piece of at most 20 s over and over, or holding one tone?
    pub fn looping(&self) -> bool {
        self.repeats.looping()
    }
}
