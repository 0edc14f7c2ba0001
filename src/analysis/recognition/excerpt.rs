//! A piece of audio to be identified in one go.

use super::{Coder, Probe};
use crate::analysis::frames::{FRAME_SECONDS, Framer, frames_in};

/// Frames do not overlap, so a drum hit on a frame's edge is lost, and two framings of the same
/// audio can differ more than a codec makes them. One of three is always close to the stored one.
const PHASES: usize = 3;

/// The probes of a piece of audio, framed at several phases.
#[derive(Default)]
pub struct Excerpt([Phase; PHASES]);

#[derive(Default)]
struct Phase {
    skipped_samples: usize,
    framer: Framer,
    coder: Coder,
    probes: Vec<Probe>,
}

impl Excerpt {
    /// Audio past this is ignored.
    pub const MAX_SECONDS: f64 = 120.0;

    pub fn of(mono: &[f32], sample_rate: u32) -> Self {
        let mut excerpt = Self::default();
        excerpt.push(mono, sample_rate);
        excerpt
    }

    pub fn push(&mut self, mono: &[f32], sample_rate: u32) {
        for (number, phase) in self.0.iter_mut().enumerate() {
            let start = (start_seconds(number) * f64::from(sample_rate)) as usize;
            let skip = start.saturating_sub(phase.skipped_samples).min(mono.len());
            phase.skipped_samples += skip;
            for second in mono[skip..].chunks(sample_rate.max(1) as usize) {
                if phase.is_full() {
                    break;
                }
                phase.framer.push(second, sample_rate, |frame| {
                    phase.probes.extend(phase.coder.push(frame));
                });
            }
            phase.probes.truncate(Phase::MAX_PROBES);
        }
    }

    /// True once there is no point in decoding more.
    pub fn is_full(&self) -> bool {
        self.0.iter().all(Phase::is_full)
    }

    /// Each framing's probes, and the second of the excerpt at which its frame 0 starts.
    pub fn phases(&self) -> impl Iterator<Item = (f64, &[Probe])> {
        let phases = self.0.iter().enumerate();
        phases.map(|(number, phase)| (start_seconds(number), &phase.probes[..]))
    }
}

impl Phase {
    const MAX_PROBES: usize = frames_in(Excerpt::MAX_SECONDS) as usize;

    fn is_full(&self) -> bool {
        self.probes.len() >= Self::MAX_PROBES
    }
}

fn start_seconds(phase: usize) -> f64 {
    FRAME_SECONDS * phase as f64 / PHASES as f64
}
