//! The spectral energy flux: how much new sound starts at each moment.
//!
//! This is the first stage of Alonso's tempo estimate: the log spectrum, differentiated in time,
//! half-wave rectified and summed. It departs in using mel bands for FFT bins, and for the smoothing
//! and differentiating filters, the rise above the peak of the frames 23 to 46 ms earlier. That
//! ignores the roughness of a held chord.

use super::block::is_audible;
use crate::analysis::frames::{FRAME_SECONDS, Frame, MEL_BANDS};
use std::collections::VecDeque;

/// The flux takes its values in turn from this many framers.
pub(super) const FRAMERS: usize = 4;
pub(super) const ONSETS_PER_SECOND: f64 = FRAMERS as f64 / FRAME_SECONDS;
/// The flux peaks in the frame that starts this long before a note.
pub(super) const ONSET_DELAY_SECONDS: f64 = 0.014;
/// Changes more than 26 dB below the loudest band are masked, or a codec's noise.
const DYNAMIC_RANGE: f32 = 6.0;
/// The loudest band is averaged over about a second.
const LOUDEST_RATE: f32 = 1.0 / ONSETS_PER_SECOND as f32;
/// The flux counts above its own mean over this many values either side, a quarter of a second.
const THRESHOLD_REACH: usize = 21;

type Bands = [f32; MEL_BANDS];

#[derive(Default)]
pub(super) struct OnsetDetector {
    /// Each framer's frames until their turn comes, and whether they are audible.
    waiting: [VecDeque<(Bands, bool)>; FRAMERS],
    /// The last four frames, the oldest first.
    earlier: Option<[Bands; 4]>,
    loudest: Option<f32>,
    flux: Vec<f32>,
}

impl OnsetDetector {
    pub fn push(&mut self, framer: usize, frame: &Frame) {
        self.waiting[framer].push_back((frame.log_mel, is_audible(frame)));
        while let Some((bands, audible)) = self.waiting[self.flux.len() % FRAMERS].pop_front() {
            let [a, b, c, last] = self.earlier.unwrap_or([bands; 4]);
            self.earlier = Some([b, c, last, bands]);
            let before = std::array::from_fn(|band| a[band].max(b[band]).max(c[band]));
            let flux = if audible {
                self.rise(&before, &bands)
            } else {
                0.0
            };
            self.flux.push(flux);
        }
    }

    fn rise(&mut self, before: &Bands, now: &Bands) -> f32 {
        let top = now.iter().copied().fold(f32::MIN, f32::max);
        let loudest = self.loudest.get_or_insert(top);
        *loudest += LOUDEST_RATE * (top - *loudest);
        let floor = *loudest - DYNAMIC_RANGE;
        let rises = now.iter().zip(before);
        rises
            .map(|(now, before)| (now - before.max(floor)).max(0.0))
            .sum()
    }

    /// The flux above a threshold that follows it.
    pub fn finish(self) -> Vec<f32> {
        let above_threshold = |(place, value): (usize, &f32)| {
            let end = (place + THRESHOLD_REACH + 1).min(self.flux.len());
            let near = &self.flux[place.saturating_sub(THRESHOLD_REACH)..end];
            (value - near.iter().sum::<f32>() / near.len() as f32).max(0.0)
        };
        self.flux.iter().enumerate().map(above_threshold).collect()
    }
}
