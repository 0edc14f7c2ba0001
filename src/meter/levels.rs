//! The loudness and the peak that users see.

use super::loudness::{integrate, lufs};
use super::window::Window;
use std::collections::VecDeque;

/// Half a minute, so that a look every 15 or 30 s sees all of the audio.
const WINDOWS: usize = 60;
/// EBU R 128's short-term loudness spans 3 s.
const SHORT_WINDOWS: usize = 6;
/// The standard's absolute gate. Below it there is no loudness to give.
const SILENCE_LUFS: f64 = -70.0;
const LOWEST_PEAK_DB: f32 = -120.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Levels {
    /// Integrated over the last 30 s.
    pub loudness_lufs: Option<f32>,
    /// Of the last 3 s.
    pub short_term_lufs: Option<f32>,
    /// The largest sample of the last 30 s, in dB below full scale.
    pub peak_db: Option<f32>,
}

/// The power and the peak of each recent window, oldest first.
#[derive(Default)]
pub(super) struct Recent(VecDeque<(f32, f32)>);

impl Recent {
    pub fn push(&mut self, window: &Window) {
        if self.0.len() == WINDOWS {
            self.0.pop_front();
        }
        self.0.push_back((window.power as f32, window.peak));
    }

    pub fn levels(&self) -> Levels {
        let gate = 10f64.powf((SILENCE_LUFS - lufs(1.0)) / 10.0);
        let powers = self.0.iter().map(|&(power, _)| f64::from(power));
        let last = powers.clone().rev().take(SHORT_WINDOWS);
        let short = last.clone().sum::<f64>() / last.len() as f64;
        let peak = self.0.iter().map(|&(_, peak)| peak).reduce(f32::max);
        let tenths = |db: f64| ((db * 10.0).round() / 10.0) as f32;
        Levels {
            loudness_lufs: integrate(powers.filter(|&power| power > gate)).map(tenths),
            short_term_lufs: (short > gate).then(|| tenths(lufs(short))),
            peak_db: peak.map(|peak| tenths(20.0 * f64::from(peak).log10()).max(LOWEST_PEAK_DB)),
        }
    }
}
