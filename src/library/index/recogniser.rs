//! One channel's search: hard at first, lighter after long failure, and rare while locked.

use super::alignment::{Alignment, Run, Stretch, evidence, fit, frames_of};
use super::search::{Candidate, Effort, candidates};
use super::tracker::{Lock, Tracker};
use super::{RecordingId, Recordings};
use crate::analysis::frames::frames_in;
use crate::analysis::recognition::{FRAMES_PER_CODE, Probe};

/// The work is done every two codes.
const STEP_FRAMES: usize = 2 * FRAMES_PER_CODE as usize;
/// How far back a new lock can reach, at 80 bytes a frame.
const KEPT_FRAMES: usize = 32 * STEP_FRAMES;
/// A candidate is judged on the latest probes, so that chance has only so many tries.
const JUDGED_FRAMES: usize = frames_in(8.0) as usize;

/// The search is eager for this long after a start, a cut or a lock.
const EAGER_FRAMES: u64 = frames_in(15.0);
const EAGER: Effort = Effort {
    readings: 32,
    thinned_readings: 96,
    promise: 3.3,
    candidates: 4,
};
const PATIENT: Effort = Effort {
    readings: 8,
    thinned_readings: 12,
    ..EAGER
};
/// A song that nearly repeats itself can hold a lock at the wrong place, so one step in this many
/// looks for a better one.
const STEPS_BETWEEN_CHALLENGES: u64 = 4;
/// By how much a challenger must agree better. The phase of the frames alone makes up to this.
const CHALLENGE_MARGIN: f32 = 0.2;

/// Higher than for an excerpt: a channel asks all day, and can wait for another second.
const LEAST_EVIDENCE: f32 = 17.0;
/// Lower than for an excerpt, since a channel has only one phase of frames, and it may be the worst.
const LEAST_AGREEMENT: f32 = 0.5;
const LEAST_CODES: u32 = 8;
/// A new lock must explain this much that the last one did not.
const LEAST_NEW_FRAMES: u64 = frames_in(1.5);
/// Of two repeats that fit alike, the one that is heard from the recording's start is the likelier.
const OPENING_CODES: usize = 12;
const OPENING_FAVOUR: f32 = 1.3;

/// No advert is longer.
const RIVALLED_FRAMES: u64 = frames_in(65.0);

/// Says which recording a channel is playing.
#[derive(Default)]
pub struct Recogniser {
    probes: Vec<Probe>,
    steps: u64,
    tracker: Option<Tracker>,
    frames_since_waking: u64,
    /// Where the last closed lock ended.
    explained_until: u64,
    rivals: Vec<Lock>,
}

struct Confirmed {
    recording: RecordingId,
    stretch: Stretch,
    run: Run,
}

impl Recogniser {
    /// Takes a channel's probes in order, and returns a lock when it closes. The next one may
    /// already be open. Recordings for which `skip` is true are not matched, nor followed further.
    pub fn push(
        &mut self,
        probe: &Probe,
        recordings: &impl Recordings,
        skip: impl Fn(RecordingId) -> bool,
    ) -> Option<Lock> {
        let mut closed = None;
        if probe.frame != frames_of(&self.probes).end {
            closed = self.finish(recordings);
        }
        if self.probes.len() == KEPT_FRAMES {
            self.probes.drain(..STEP_FRAMES);
        }
        self.probes.reserve_exact(KEPT_FRAMES - self.probes.len());
        self.probes.push(*probe);
        if !self.probes.len().is_multiple_of(STEP_FRAMES) {
            return closed;
        }
        self.steps += 1;
        self.frames_since_waking += STEP_FRAMES as u64;
        if let Some(tracker) = &mut self.tracker {
            let id = tracker.lock().recording;
            let exists = recordings.index().contains(id);
            if !exists || skip(id) || !tracker.advance(&self.probes, recordings) {
                closed = self.close();
                self.find_rivals(closed.as_ref(), recordings, &skip);
            }
        }
        if let Some(found) = self.search(recordings, &skip) {
            closed = closed.or(self.close());
            self.tracker = Some(Tracker::new(found.recording, found.stretch, found.run));
        }
        closed
    }

    pub fn lock(&self) -> Option<&Lock> {
        self.tracker.as_ref().map(Tracker::lock)
    }

    /// Other recordings that matched the end of the lock that closed last.
    pub fn take_rivals(&mut self) -> Vec<Lock> {
        std::mem::take(&mut self.rivals)
    }

    /// Something new may have begun: search eagerly again.
    pub fn wake(&mut self) {
        self.frames_since_waking = 0;
    }

    /// The audio ends or breaks off here. Closes the lock and forgets what was heard.
    pub fn finish(&mut self, recordings: &impl Recordings) -> Option<Lock> {
        if let Some(tracker) = &mut self.tracker {
            tracker.advance(&self.probes, recordings);
        }
        self.probes.clear();
        self.close()
    }

    fn close(&mut self) -> Option<Lock> {
        self.wake();
        let lock = self.tracker.take()?.close();
        self.explained_until = lock.frames.end;
        Some(lock)
    }

    /// Adverts share beds and scripts, so a short lock may have been on the wrong one all along.
    fn find_rivals(
        &mut self,
        closed: Option<&Lock>,
        recordings: &impl Recordings,
        skip: &dyn Fn(RecordingId) -> bool,
    ) {
        let Some(closed) =
            closed.filter(|lock| lock.frames.end - lock.frames.start <= RIVALLED_FRAMES)
        else {
            return;
        };
        let (probes, first) = (&self.probes[..], frames_of(&self.probes).start);
        let end = (closed.frames.end.saturating_sub(first) as usize).min(probes.len());
        let asked = end.saturating_sub(4 * STEP_FRAMES)..end;
        let found = candidates(&recordings.index(), probes, asked, EAGER, skip);
        let rival = |Candidate {
                         recording,
                         alignment,
                         ..
                     }| {
            let own = Alignment {
                heard: closed.frames.end as f64,
                recorded: closed.recording_frame_at(closed.frames.end),
                speed: closed.speed,
            };
            if recording == closed.recording && own.meets(alignment) {
                return None;
            }
            let stretch = Stretch::around(recordings, recording, alignment, probes)?;
            let run = fit(&stretch, alignment, probes);
            let is_sure = run.compared >= LEAST_CODES
                && run.agreement() >= LEAST_AGREEMENT
                && evidence(&stretch, &run, probes) >= LEAST_EVIDENCE;
            // A repeat within the same song is no rival.
            let is_better = recording != closed.recording
                || run.frames().end >= closed.frames.end + LEAST_NEW_FRAMES;
            (is_sure && is_better).then(|| Tracker::new(recording, stretch, run).close())
        };
        self.rivals = found.into_iter().filter_map(rival).collect();
    }

    fn effort(&self) -> Option<Effort> {
        let Some(tracker) = &self.tracker else {
            let is_eager = self.frames_since_waking < EAGER_FRAMES;
            return Some(if is_eager { EAGER } else { PATIENT });
        };
        let can_be_beaten = || {
            tracker.agreement_over(frames_of(self.judged()), &self.probes) + CHALLENGE_MARGIN < 1.0
        };
        let is_due = self.steps.is_multiple_of(STEPS_BETWEEN_CHALLENGES);
        (tracker.falters(&self.probes) || is_due && can_be_beaten()).then_some(EAGER)
    }

    fn judged(&self) -> &[Probe] {
        &self.probes[self.probes.len().saturating_sub(JUDGED_FRAMES)..]
    }

    fn search(
        &self,
        recordings: &impl Recordings,
        skip: &dyn Fn(RecordingId) -> bool,
    ) -> Option<Confirmed> {
        let (effort, probes) = (self.effort()?, &self.probes[..]);
        let new = probes.len() - STEP_FRAMES..probes.len();
        let candidates = candidates(&recordings.index(), probes, new, effort, skip);
        let merit = |found: &Confirmed| match found.run.positions.start < OPENING_CODES {
            true => found.run.surplus * OPENING_FAVOUR,
            false => found.run.surplus,
        };
        let confirm = |candidate| self.confirm(candidate, recordings);
        let confirmed = candidates.into_iter().filter_map(confirm);
        confirmed.min_by(|a, b| merit(b).total_cmp(&merit(a)))
    }

    fn confirm(&self, candidate: Candidate, recordings: &impl Recordings) -> Option<Confirmed> {
        let (recording, hit, probes) = (candidate.recording, candidate.alignment, &self.probes);
        let judged = self.judged();
        if (self.tracker.as_ref()).is_some_and(|tracker| tracker.follows(recording, hit)) {
            return None;
        }
        let stretch = Stretch::around(recordings, recording, hit, probes)?;
        let run = fit(&stretch, hit, judged);
        let is_new = |run: &Run| run.frames().end >= self.explained_until + LEAST_NEW_FRAMES;
        let to_beat = self.tracker.as_ref().map_or(LEAST_AGREEMENT, |tracker| {
            LEAST_AGREEMENT.max(tracker.agreement_over(run.frames(), probes) + CHALLENGE_MARGIN)
        });
        if run.compared < LEAST_CODES
            || !is_new(&run)
            || run.agreement() < to_beat
            || evidence(&stretch, &run, judged) < LEAST_EVIDENCE
        {
            return None;
        }
        // Over all that is kept the match may reach further back, and its speed is clearer.
        let longer = fit(&stretch, hit, probes);
        let goes_on = longer.positions.end + 1 >= run.positions.end;
        Some(Confirmed {
            recording,
            stretch,
            run: if goes_on { longer } else { run },
        })
    }
}
