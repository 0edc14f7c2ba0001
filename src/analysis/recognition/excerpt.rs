//! A piece of audio to be identified in one go.

use super::{Coder, Probe};
use crate::analysis::frames::{FRAME_SECONDS, Framer};

/// Frames do not overlap, so a drum hit on a frame's edge is lost, and two framings of the same
/// audio can differ more than a codec makes them. One of three is always close to the stored one.
const PHASES: usize = 3;

/// Mono audio that can be framed again and again.
#[derive(Default)]
pub struct Excerpt {
    /// Samples and their rate. A recording of a stream may change its rate.
    runs: Vec<(Vec<f32>, u32)>,
    seconds: f64,
}

/// An excerpt's probes, from one way of cutting it into frames.
pub struct Framing {
    /// Where frame 0 starts in the excerpt.
    pub start_seconds: f64,
    /// The excerpt was slowed down by this factor first.
    pub speed: f64,
    pub probes: Vec<Probe>,
}

impl Excerpt {
    /// Audio past this is ignored.
    pub const MAX_SECONDS: f64 = 60.0;

    pub fn of(mono: &[f32], sample_rate: u32) -> Self {
        let mut excerpt = Self::default();
        excerpt.push(mono, sample_rate);
        excerpt
    }

    pub fn push(&mut self, mono: &[f32], sample_rate: u32) {
        let room = ((Self::MAX_SECONDS - self.seconds) * f64::from(sample_rate)).ceil() as usize;
        let taken = &mono[..room.min(mono.len())];
        if taken.is_empty() {
            return;
        }
        self.seconds += taken.len() as f64 / f64::from(sample_rate);
        match self.runs.last_mut() {
            Some((samples, rate)) if *rate == sample_rate => samples.extend_from_slice(taken),
            _ => self.runs.push((taken.to_vec(), sample_rate)),
        }
    }

    /// True once there is no point in decoding more.
    pub fn is_full(&self) -> bool {
        self.seconds >= Self::MAX_SECONDS
    }

    /// The probes at each phase, with tempo and pitch put right if the excerpt is `speed` too fast.
    pub fn framings(&self, speed: f64) -> [Framing; PHASES] {
        // The framers live equally long, so that they share their tables.
        let mut framers: [Framer; PHASES] = Default::default();
        std::array::from_fn(|phase| {
            let start_seconds = FRAME_SECONDS * phase as f64 / PHASES as f64;
            let (mut coder, mut probes) = (Coder::default(), Vec::new());
            for (number, (samples, rate)) in self.runs.iter().enumerate() {
                let start = match number {
                    0 => (start_seconds * f64::from(*rate)) as usize,
                    _ => 0,
                };
                let samples = samples.get(start..).unwrap_or_default();
                let rate = (f64::from(*rate) / speed).round() as u32;
                framers[phase].push(samples, rate, |frame| probes.extend(coder.push(frame)));
            }
            Framing {
                start_seconds,
                speed,
                probes,
            }
        })
    }
}
