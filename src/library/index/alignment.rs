//! Laying a recording's codes along probes, and judging whether their agreement could be chance.

use super::{Extent, RecordingId, Recordings};
use crate::analysis::recognition::{CODE_BITS, Code, FRAMES_PER_CODE, Probe, frame_of_code};
use multiversion::multiversion;
use std::ops::Range;

/// Stations play up to 3% fast or slow.
pub const MAX_SPEED_ERROR: f64 = 0.04;
/// A code that agrees more than this speaks for a match. Strangers average 0, and replays 0.8.
pub const NEUTRAL_AGREEMENT: f32 = 0.27;
/// A hit is at most this many frames from the true alignment.
const HIT_ERROR_FRAMES: i32 = 2;

/// A straight line from heard frames to a recording's frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    pub heard: f64,
    pub recorded: f64,
    /// Recorded frames for each heard one.
    pub speed: f64,
}

impl Alignment {
    pub fn through(heard: u64, recorded: u64) -> Self {
        Self {
            heard: heard as f64,
            recorded: recorded as f64,
            speed: 1.0,
        }
    }

    #[inline(always)]
    pub fn recorded_at(self, heard: f64) -> f64 {
        self.recorded + (heard - self.heard) * self.speed
    }

    /// The heard frame that the code at `position` falls on.
    #[inline(always)]
    pub fn frame_of(self, position: usize) -> f64 {
        self.heard + (frame_of_code(position as u64) as f64 - self.recorded) / self.speed
    }

    /// The positions of the codes that fall in `frames`.
    #[inline(always)]
    pub fn positions(self, frames: Range<u64>) -> Range<usize> {
        let position = |frame: u64| {
            (self.recorded_at(frame as f64 - 0.5) / FRAMES_PER_CODE as f64).ceil() as usize
        };
        position(frames.start)..position(frames.end)
    }

    /// Could `other` be this line, given that neither speed may be known yet?
    pub fn meets(self, other: Self) -> bool {
        let drift = (other.heard - self.heard).abs() * MAX_SPEED_ERROR;
        let apart = (self.recorded_at(other.heard) - other.recorded).abs();
        apart <= f64::from(HIT_ERROR_FRAMES) + drift
    }
}

/// The frames of `probes`, which are consecutive.
#[inline(always)]
pub fn frames_of(probes: &[Probe]) -> Range<u64> {
    let first = probes.first().map_or(0, |probe| probe.frame);
    first..first + probes.len() as u64
}

/// Some of a recording's codes.
pub struct Stretch {
    first: usize,
    codes: Vec<Code>,
    pub extent: Extent,
}

/// A code and the probe that it falls on.
pub struct Pair<'a> {
    pub position: usize,
    pub code: Code,
    pub probe: &'a Probe,
}

impl Pair<'_> {
    /// `None` if either side is blank.
    #[inline(always)]
    pub fn agreement(&self) -> Option<f32> {
        (!self.code.is_blank() && !self.probe.is_blank()).then(|| self.probe.agreement(self.code))
    }
}

/// The stretch of an alignment that agrees best.
#[derive(Clone, Debug)]
pub struct Run {
    pub alignment: Alignment,
    pub positions: Range<usize>,
    /// How many of its pairs are not blank.
    pub compared: u32,
    /// The sum of their agreements, less [`NEUTRAL_AGREEMENT`] each.
    pub surplus: f32,
}

impl Run {
    pub fn agreement(&self) -> f32 {
        self.surplus / self.compared.max(1) as f32 + NEUTRAL_AGREEMENT
    }

    /// The heard frames, with each code standing for the frames nearest to it.
    pub fn frames(&self) -> Range<u64> {
        let edge = |position| self.alignment.frame_of(position) - FRAMES_PER_CODE as f64 / 2.0;
        edge(self.positions.start).round() as u64..edge(self.positions.end).round() as u64
    }
}

impl Stretch {
    pub fn read(from: &impl Recordings, id: RecordingId, positions: Range<usize>) -> Option<Self> {
        let (first, mut codes) = (positions.start, Vec::new());
        let extent = from.read(id, positions, &mut codes)?;
        Some(Self {
            first,
            codes,
            extent,
        })
    }

    /// All codes that any alignment near `hit` could lay on `probes`.
    pub fn around(
        from: &impl Recordings,
        id: RecordingId,
        hit: Alignment,
        probes: &[Probe],
    ) -> Option<Self> {
        let Range { start, end } = hit.positions(frames_of(probes));
        let margin = 2 + ((end - start) as f64 * MAX_SPEED_ERROR) as usize;
        Self::read(from, id, start.saturating_sub(margin)..end + margin)
    }

    pub fn positions(&self) -> Range<usize> {
        self.first..self.first + self.codes.len()
    }

    /// Those of the codes at `positions` that are here and fall on a probe.
    #[inline(always)]
    pub fn pairs<'a>(
        &self,
        alignment: Alignment,
        positions: Range<usize>,
        probes: &'a [Probe],
    ) -> impl Iterator<Item = Pair<'a>> {
        let first_frame = frames_of(probes).start as i64;
        positions.filter_map(move |position| {
            let code = *self.codes.get(position.checked_sub(self.first)?)?;
            let frame = (alignment.frame_of(position) + 0.5).floor() as i64;
            let probe = probes.get(usize::try_from(frame - first_frame).ok()?)?;
            Some(Pair {
                position,
                code,
                probe,
            })
        })
    }
}

/// The best run over all offsets near `hit` and all speeds.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn fit(stretch: &Stretch, hit: Alignment, probes: &[Probe]) -> Run {
    // Neighbouring speeds part by about a frame and a half over the probes.
    let steps = (MAX_SPEED_ERROR * probes.len() as f64 / 1.5).ceil() as i32;
    let mut best = best_run(stretch, hit, probes);
    for step in (0..=steps).flat_map(|step| [step, -step]).skip(1) {
        for shift in -HIT_ERROR_FRAMES..=HIT_ERROR_FRAMES {
            let alignment = Alignment {
                heard: hit.heard + f64::from(shift),
                speed: 1.0 + MAX_SPEED_ERROR * f64::from(step) / f64::from(steps.max(1)),
                ..hit
            };
            let run = best_run(stretch, alignment, probes);
            if run.surplus > best.surplus {
                best = run;
            }
        }
    }
    best
}

/// Kadane's algorithm.
#[inline(always)]
fn best_run(stretch: &Stretch, alignment: Alignment, probes: &[Probe]) -> Run {
    let mut run = Run {
        alignment,
        positions: 0..0,
        compared: 0,
        surplus: 0.0,
    };
    let mut best = run.clone();
    for pair in stretch.pairs(alignment, stretch.positions(), probes) {
        let Some(agreement) = pair.agreement() else {
            continue;
        };
        if run.surplus <= 0.0 {
            (run.positions.start, run.compared, run.surplus) = (pair.position, 0, 0.0);
        }
        run.positions.end = pair.position + 1;
        run.compared += 1;
        run.surplus += agreement - NEUTRAL_AGREEMENT;
        if run.surplus > best.surplus {
            best = run.clone();
        }
    }
    best
}

/// How far the run's agreement is from chance, in standard deviations.
///
/// Two drum machines at one tempo, or two held notes, agree by one coincidence many times over.
/// So the variance of chance grows with each two moments that resemble each other on both sides.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn evidence(stretch: &Stretch, run: &Run, probes: &[Probe]) -> f32 {
    let pairs = stretch.pairs(run.alignment, run.positions.clone(), probes);
    let sides: Vec<(Code, Code)> = pairs
        .filter(|pair| pair.agreement().is_some())
        .map(|pair| (pair.probe.signs(), pair.code))
        .collect();
    let mut echoes = 0.0;
    for (number, (heard, recorded)) in sides.iter().enumerate() {
        for earlier in &sides[..number] {
            echoes += 2.0 * heard.likeness(earlier.0) * recorded.likeness(earlier.1);
        }
    }
    let count = sides.len() as f32;
    let variance = (count + echoes.max(0.0)).max(1.0) / CODE_BITS as f32;
    run.agreement() * count / variance.sqrt()
}
