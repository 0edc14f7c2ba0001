//! Following a match, at the price of a few population counts a second.

use super::alignment::{Alignment, MAX_SPEED_ERROR, NEUTRAL_AGREEMENT, Run, Stretch, frames_of};
use super::{RecordingId, Recordings};
use crate::analysis::frames::frames_in;
use crate::analysis::recognition::Probe;
use std::ops::Range;

/// What about four seconds of a stranger add up to. A dropout or a short voice-over stays below.
const LOST_DEFICIT: f32 = 3.2;
/// About a second of a stranger.
const FALTERING_DEFICIT: f32 = 0.8;
/// A live recording is added to every second or two, so a longer lag means a hole or a stall.
const FALTERING_FRAMES: u64 = frames_in(4.0);
/// A live recording that has fallen this far behind has stopped.
const STALLED_FRAMES: u64 = frames_in(12.0);
/// The timing is corrected from this many codes, by this share of the error each time.
const TIMING_CODES: usize = 12;
const TIMING_GAIN: f64 = 0.5;
/// Timing is good to half a frame, so over fewer frames than this it says little of the speed.
const SPEED_BASELINE_FRAMES: f64 = 80.0;
/// Codes are read 20 s at a time.
const READ_AHEAD_CODES: usize = 64;

/// A stretch of a channel that is a stretch of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Lock {
    pub recording: RecordingId,
    /// The channel's frames that matched. They may reach back over an earlier lock.
    pub frames: Range<u64>,
    /// The recording's frames for each of the channel's.
    pub speed: f64,
    /// The mean agreement over `frames`: 0 for strangers, 1 for the same samples.
    pub score: f32,
    /// The match may yet go on.
    pub open: bool,
    recorded_at_start: f64,
}

impl Lock {
    /// The recording's frame that is heard at the channel's `frame`, which may lie outside the lock.
    pub fn recording_frame_at(&self, frame: u64) -> f64 {
        self.recorded_at_start + (frame as f64 - self.frames.start as f64) * self.speed
    }
}

pub struct Tracker {
    lock: Lock,
    /// What matched so far, along the latest alignment.
    run: Run,
    /// The alignment at the middle of the first run, from which the speed is measured.
    origin: Alignment,
    stretch: Stretch,
    next_position: usize,
    /// The pairs since the run's end, and how far they fall short of extending it.
    pending: u32,
    deficit: f32,
}

impl Tracker {
    pub fn new(recording: RecordingId, stretch: Stretch, run: Run) -> Self {
        let frames = run.frames();
        let middle = frames.start.midpoint(frames.end) as f64;
        let mut tracker = Self {
            lock: Lock {
                recording,
                frames,
                speed: run.alignment.speed,
                score: 0.0,
                open: true,
                recorded_at_start: 0.0,
            },
            origin: Alignment {
                heard: middle,
                recorded: run.alignment.recorded_at(middle),
                ..run.alignment
            },
            next_position: run.positions.end,
            run,
            stretch,
            pending: 0,
            deficit: 0.0,
        };
        tracker.publish();
        tracker
    }

    pub fn lock(&self) -> &Lock {
        &self.lock
    }

    pub fn close(mut self) -> Lock {
        self.lock.open = false;
        self.lock
    }

    /// Is it worth looking for something else?
    pub fn falters(&self, probes: &[Probe]) -> bool {
        self.deficit > FALTERING_DEFICIT
            || frames_of(probes).end > self.lock.frames.end + FALTERING_FRAMES
    }

    pub fn follows(&self, recording: RecordingId, alignment: Alignment) -> bool {
        recording == self.lock.recording && self.run.alignment.meets(alignment)
    }

    /// The mean agreement over `frames`, or 0 if most of them cannot be compared.
    pub fn agreement_over(&self, frames: Range<u64>, probes: &[Probe]) -> f32 {
        let positions = self.run.alignment.positions(frames);
        let (sum, count) = self.compare(self.run.alignment, positions.clone(), probes);
        match 2 * count > positions.len() {
            true => sum / count as f32,
            false => 0.0,
        }
    }

    /// Takes in the probes that are new. False once the match is over.
    pub fn advance(&mut self, probes: &[Probe], recordings: &impl Recordings) -> bool {
        let heard = frames_of(probes);
        // The newest frame is left for the timing's look ahead.
        let settled = heard.start..heard.end.saturating_sub(1);
        let Range { start, end } = self.run.alignment.positions(settled);
        if end > self.stretch.positions().end {
            let positions = start..end + READ_AHEAD_CODES;
            match Stretch::read(recordings, self.lock.recording, positions) {
                Some(stretch) => self.stretch = stretch,
                None => return false,
            }
        }
        let end = end.min(self.stretch.positions().end);
        if end > self.next_position {
            self.retime(end.saturating_sub(TIMING_CODES)..end, probes);
            self.extend(self.next_position..end, probes);
            self.next_position = end;
            self.publish();
        }
        let extent = self.stretch.extent;
        let waited = heard.end as f64 - self.run.alignment.frame_of(self.next_position);
        let ran_out = match extent.growing {
            true => waited > STALLED_FRAMES as f64,
            false => self.next_position >= extent.codes,
        };
        self.deficit < LOST_DEFICIT && !ran_out
    }

    /// A cumulative sum: the run grows whenever all that follows it is a gain.
    fn extend(&mut self, positions: Range<usize>, probes: &[Probe]) {
        for pair in self.stretch.pairs(self.run.alignment, positions, probes) {
            // A blank code may be a hole in the recording. A blank probe is silence that was heard.
            if pair.code.is_blank() {
                continue;
            }
            self.pending += 1;
            self.deficit += NEUTRAL_AGREEMENT - pair.agreement().unwrap_or(0.0);
            if self.deficit < 0.0 {
                self.run.positions.end = pair.position + 1;
                self.run.compared += self.pending;
                self.run.surplus -= self.deficit;
                (self.pending, self.deficit) = (0, 0.0);
            }
        }
    }

    /// An early-late gate: moves the alignment towards the peak of the agreement.
    fn retime(&mut self, positions: Range<usize>, probes: &[Probe]) {
        let line = self.run.alignment;
        let [early, on_time, late] = [-1.0, 0.0, 1.0].map(|shift| {
            let heard = line.heard + shift;
            let (sum, _) = self.compare(Alignment { heard, ..line }, positions.clone(), probes);
            f64::from(sum) / positions.len() as f64
        });
        if self.deficit > FALTERING_DEFICIT || on_time < f64::from(NEUTRAL_AGREEMENT) {
            return;
        }
        let curvature = (2.0 * on_time - early - late).max(1e-3);
        let peak = ((late - early) / (2.0 * curvature)).clamp(-1.0, 1.0);
        // The peak was measured from whole frames, not from the line itself.
        let frames = positions.clone().map(|position| line.frame_of(position));
        let rounding = frames.map(|at| at.round() - at).sum::<f64>() / positions.len() as f64;
        let middle = line.frame_of(positions.start.midpoint(positions.end));
        let heard = middle + TIMING_GAIN * (peak + rounding);
        let recorded = line.recorded_at(middle);
        let baseline = heard - self.origin.heard;
        let speed = match baseline > SPEED_BASELINE_FRAMES {
            true => (recorded - self.origin.recorded) / baseline,
            false => line.speed,
        };
        self.run.alignment = Alignment {
            heard,
            recorded,
            speed: speed.clamp(1.0 - MAX_SPEED_ERROR, 1.0 + MAX_SPEED_ERROR),
        };
    }

    /// The sum and the number of the agreements.
    fn compare(&self, line: Alignment, positions: Range<usize>, probes: &[Probe]) -> (f32, usize) {
        let pairs = self.stretch.pairs(line, positions, probes);
        let agreements = pairs.filter_map(|pair| pair.agreement());
        agreements.fold((0.0, 0), |(sum, count), one| (sum + one, count + 1))
    }

    fn publish(&mut self) {
        let (lock, line) = (&mut self.lock, self.run.alignment);
        lock.frames.end = lock.frames.end.max(self.run.frames().end);
        lock.speed = line.speed;
        lock.score = self.run.agreement();
        lock.recorded_at_start = line.recorded_at(lock.frames.start as f64);
    }
}
