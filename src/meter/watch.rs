//! What counts as a fault in one channel's sound.

use super::latch::{Fault, Latch, Rule, Verdict};
use super::levels::{Levels, Recent};
use super::window::{Meter, Window};
use crate::codec::Audio;
use crate::model::Ticks;

const WINDOW_SECONDS: f64 = 0.5;
/// A fault must be gone this long to be over, so that a click does not end dead air.
const RECOVERY_SECONDS: f64 = 3.0;
/// Silence shorter than this is a rest in the programme.
const REST_SECONDS: f64 = 1.0;
/// -60 dB. Below it the sides hold only noise, which has no balance and no phase.
const LEAST_POWER: f32 = 1e-6;
/// A side that is 30 dB down is dead. In old hard-panned stereo, tape hiss and spill keep the
/// emptier side above that, or some instrument soon comes in on it.
const DEAD_SIDE: f32 = 1e-3;
/// 20 dB down.
const LIVE_SIDE: f32 = 1e-2;
/// Widened synthesisers stay near -0.4 for a while. A reversed wire gives -0.5 to -1.
const ANTIPHASE: f32 = -0.45;
const IN_PHASE: f32 = -0.1;
/// Loud masters stay below the second share, and a distortion that anyone hears passes the first.
const CLIPPED: f32 = 0.10;
const CLEAN: f32 = 0.04;
/// An overdriven chain does not clip in a quiet passage, and is not mended by it.
const CLIPPING_RECOVERY_SECONDS: f64 = 30.0;
/// A test tone is heaped at its crests too, but only its power is as steady as this.
const STEADY_SHARE: f32 = 0.01;
/// A level that was too low must pass the limit by this much, so that one at the limit is one fault.
const LEVEL_MARGIN_DB: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundFault {
    DeadAir,
    OneSide,
    Phase,
    Clipping,
    LowLevel,
}

impl SoundFault {
    pub const ALL: [Self; 5] = [
        Self::DeadAir,
        Self::OneSide,
        Self::Phase,
        Self::Clipping,
        Self::LowLevel,
    ];
}

/// How long each fault must last to be one. Zero turns it off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SoundLimits {
    pub dead_air_seconds: u32,
    pub one_side_seconds: u32,
    pub phase_seconds: u32,
    pub clipping_seconds: u32,
    pub low_level_seconds: u32,
    /// The level is low while no sample reaches this.
    pub low_level_db: f32,
}

pub struct SoundWatch {
    pub limits: SoundLimits,
    meter: Meter,
    /// Measured, and not yet judged.
    windows: Vec<Window>,
    silence_judged_until: Ticks,
    last: Window,
    recent: Recent,
    latches: [Latch; SoundFault::ALL.len()],
}

impl Default for SoundWatch {
    fn default() -> Self {
        Self {
            limits: SoundLimits::default(),
            meter: Meter::new(WINDOW_SECONDS),
            windows: Vec::new(),
            silence_judged_until: Ticks::ZERO,
            last: Window::default(),
            recent: Recent::default(),
            latches: Default::default(),
        }
    }
}

impl SoundWatch {
    pub fn measure(&mut self, audio: Audio<'_>) {
        self.meter.push(audio, &mut self.windows);
    }

    /// Judges what was measured. That ends at `now`, after `silent_seconds` of dead air.
    pub fn judge(&mut self, now: Ticks, silent_seconds: f64) {
        let is_silent = silent_seconds >= REST_SECONDS;
        self.judge_silence(now, is_silent.then_some(silent_seconds));
        let windows = std::mem::take(&mut self.windows);
        let mut left: f64 = windows.iter().map(|window| window.seconds).sum();
        for window in windows {
            left -= window.seconds;
            let end = now - Ticks::of_seconds(left);
            let stretch = end - Ticks::of_seconds(window.seconds)..end;
            self.recent.push(&window);
            for kind in &SoundFault::ALL[1..] {
                // The mono that silence is judged by cancels for a moment when antiphase begins.
                let verdict = match is_silent && *kind != SoundFault::Phase {
                    true => Verdict::Unsure,
                    false => self.verdict(*kind, &window),
                };
                let rule = self.rule(*kind);
                self.latches[*kind as usize].push(verdict, stretch.clone(), rule);
            }
            self.last = window;
        }
    }

    /// Audio was lost. A fault in force stays so, since nothing says that it is over.
    pub fn interrupt(&mut self) {
        self.recent = Recent::default();
    }

    pub fn levels(&self) -> Levels {
        self.recent.levels()
    }

    /// The latest fault of each kind that has had one.
    pub fn faults(&self) -> impl Iterator<Item = (SoundFault, Fault)> {
        let latest = self.latches.iter().map(Latch::latest);
        (SoundFault::ALL.into_iter().zip(latest)).filter_map(|(kind, fault)| Some((kind, fault?)))
    }

    /// Whether the left is the weaker side just now.
    pub fn leans_right(&self) -> bool {
        self.last.sides[0] < self.last.sides[1]
    }

    fn judge_silence(&mut self, now: Ticks, silent_seconds: Option<f64>) {
        let rule = self.rule(SoundFault::DeadAir);
        let latch = &mut self.latches[SoundFault::DeadAir as usize];
        let judged = std::mem::replace(&mut self.silence_judged_until, now);
        match silent_seconds {
            // Silence is known as such only after it has begun.
            Some(seconds) if !latch.is_suspicious() => {
                latch.push(Verdict::Bad, now - Ticks::of_seconds(seconds)..now, rule);
            }
            Some(_) => latch.push(Verdict::Bad, judged..now, rule),
            None => latch.push(Verdict::Good, judged..now, rule),
        }
    }

    fn verdict(&self, kind: SoundFault, window: &Window) -> Verdict {
        let [left, right] = window.sides;
        let (weaker, stronger) = (left.min(right), left.max(right));
        let (is_bad, is_good) = match kind {
            SoundFault::OneSide if stronger > LEAST_POWER => {
                (weaker < DEAD_SIDE * stronger, weaker > LIVE_SIDE * stronger)
            }
            SoundFault::Phase if stronger > LEAST_POWER && weaker > LIVE_SIDE * stronger => (
                window.correlation < ANTIPHASE,
                window.correlation > IN_PHASE,
            ),
            SoundFault::Clipping => {
                let change = left + right - self.last.sides.iter().sum::<f32>();
                let is_steady = change.abs() < STEADY_SHARE * (left + right);
                (
                    window.clipped > CLIPPED && !is_steady,
                    window.clipped < CLEAN,
                )
            }
            SoundFault::LowLevel => {
                let over_db = 20.0 * window.peak.log10() - self.limits.low_level_db;
                let is_raised = self.latches[kind as usize].is_raised();
                let margin_db = if is_raised { LEVEL_MARGIN_DB } else { 0.0 };
                (over_db < 0.0, over_db >= margin_db)
            }
            _ => (false, false),
        };
        match (is_bad, is_good) {
            (true, _) => Verdict::Bad,
            (_, true) => Verdict::Good,
            _ => Verdict::Unsure,
        }
    }

    fn rule(&self, kind: SoundFault) -> Rule {
        let limits = &self.limits;
        let (seconds, good_weight, recovery_seconds) = match kind {
            SoundFault::DeadAir => (limits.dead_air_seconds, f64::INFINITY, RECOVERY_SECONDS),
            SoundFault::OneSide => (limits.one_side_seconds, 20.0, RECOVERY_SECONDS),
            SoundFault::Phase => (limits.phase_seconds, 4.0, RECOVERY_SECONDS),
            SoundFault::Clipping => (limits.clipping_seconds, 1.0, CLIPPING_RECOVERY_SECONDS),
            SoundFault::LowLevel => (limits.low_level_seconds, f64::INFINITY, RECOVERY_SECONDS),
        };
        Rule {
            seconds,
            good_weight,
            recovery_seconds,
        }
    }
}
