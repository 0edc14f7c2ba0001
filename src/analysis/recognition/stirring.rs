//! Telling a faint programme from the hiss of a dead line.
//!
//! Their level does not: a dense mix is as steady as noise. But once the spectrum is smoothed over
//! half a second, that of noise stands still, and that of music keeps moving with its notes.

use crate::analysis::frames::{Frame, MEL_BANDS, frames_in};

const SMOOTHING: f32 = 0.1;
/// What lies 30 dB under the loudest band is levelled, since a codec switches it on and off.
const DEPTH: f32 = 7.0;
/// The mean movement of the bands' log powers. That of hiss is about 0.05, or 0.08 after a poor
/// codec, and that of the densest rock about 0.14.
const LEAST_MOVEMENT: f32 = 0.1;
/// Longer than the spectrum takes to settle when a programme gives way to hiss.
const PROGRAMME_FRAMES: u64 = frames_in(4.0);
const MOST_FRAMES: u64 = frames_in(5.0);

#[derive(Default)]
pub(super) struct Stirring {
    /// The bands through one lag, and through two.
    smoothed: Option<Box<[[f32; MEL_BANDS]; 2]>>,
    /// The frames that moved, less those that did not.
    moving_frames: u64,
}

impl Stirring {
    /// Takes a faint frame, and says whether it is part of a programme.
    pub fn is_programme(&mut self, frame: &Frame) -> bool {
        let floor = frame.log_mel.iter().copied().fold(f32::MIN, f32::max) - DEPTH;
        let bands = frame.log_mel.map(|band| band.max(floor));
        let [once, twice] = &mut **self.smoothed.get_or_insert_with(|| Box::new([bands; 2]));
        let mut movement = 0.0;
        for ((once, twice), band) in once.iter_mut().zip(twice).zip(bands) {
            *once += SMOOTHING * (band - *once);
            *twice += SMOOTHING * (*once - *twice);
            movement += (*once - *twice).abs();
        }
        self.moving_frames = match movement > LEAST_MOVEMENT * MEL_BANDS as f32 {
            true => (self.moving_frames + 1).min(MOST_FRAMES),
            false => self.moving_frames.saturating_sub(1),
        };
        self.moving_frames >= PROGRAMME_FRAMES
    }

    /// Takes note of a frame that was loud, or wholly silent.
    pub fn pass(&mut self) {
        self.moving_frames = self.moving_frames.saturating_sub(1);
        if self.moving_frames == 0 {
            self.smoothed = None;
        }
    }
}
