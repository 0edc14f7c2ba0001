//! Naming an excerpt in one go.

use super::alignment::{Run, Stretch, evidence, fit};
use super::search::{Effort, candidates};
use super::{RecordingId, Recordings};
use crate::analysis::frames::{FRAME_SECONDS, frames_in};
use crate::analysis::recognition::{Excerpt, FRAMES_PER_CODE, Framing, Probe};

/// A long excerpt is searched in pieces of this length, since it may hold other things too.
const PIECE_FRAMES: usize = frames_in(10.0) as usize;
/// Lookups for each framing of a piece: a quick try, and if that finds nothing a thorough one.
const QUICK_LOOKUPS: usize = 1500;
const THOROUGH_LOOKUPS: usize = 6000;
const LEAST_PROMISE: f32 = 1.0;
const CANDIDATES: usize = 6;

/// In ten hours of music, unrelated songs reached 13.
const LEAST_EVIDENCE: f32 = 15.0;
/// A remix that shares some of a song's tracks is no chance match, but it seldom reaches this.
const LEAST_AGREEMENT: f32 = 0.6;
/// A match must cover half of its piece, or a song that quotes another would be named for it.
const LEAST_COVER: f32 = 0.5;
/// A change of speed moves the pitch too, which blurs the codes of tonal music. So a match that
/// reaches this much evidence, but falls short, is tried again at these speeds.
const DOUBTFUL_EVIDENCE: f32 = 10.0;
const SPEEDS: [f64; 4] = [1.015, 0.985, 1.03, 0.97];
/// The best of so many tries flatters a remix too, so it must agree better.
const LEAST_RETRIED_AGREEMENT: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    pub recording: RecordingId,
    /// The agreement of the codes: 0 for strangers, 1 for the same samples.
    pub score: f32,
    /// Where in the recording the excerpt starts. Negative if it starts before the recording.
    pub offset_seconds: f64,
    /// Above 1 if the excerpt is faster than the recording.
    pub speed: f64,
}

struct Finding {
    found: Match,
    evidence: f32,
    surplus: f32,
}

/// The recording that most of the excerpt comes from, of those that `skip` lets through.
pub fn identify(
    excerpt: &Excerpt,
    recordings: &impl Recordings,
    skip: impl Fn(RecordingId) -> bool,
) -> Option<Match> {
    let as_heard = excerpt.framings(1.0);
    let mut doubtful = false;
    for lookups in [QUICK_LOOKUPS, THOROUGH_LOOKUPS] {
        let findings = best_of_each_piece(&as_heard, lookups, recordings, &skip);
        doubtful |= !findings.is_empty();
        if let Some(found) = verdict(findings) {
            return Some(found);
        }
    }
    let retry = |speed| {
        let framings = excerpt.framings(speed);
        verdict(best_of_each_piece(
            &framings,
            QUICK_LOOKUPS,
            recordings,
            &skip,
        ))
    };
    let retries = SPEEDS.into_iter().filter(|_| doubtful).filter_map(retry);
    let sure = retries.filter(|found| found.score >= LEAST_RETRIED_AGREEMENT);
    sure.max_by(|a, b| a.score.total_cmp(&b.score))
}

fn best_of_each_piece(
    framings: &[Framing],
    lookups: usize,
    recordings: &impl Recordings,
    skip: &dyn Fn(RecordingId) -> bool,
) -> Vec<Finding> {
    let lengths = framings.iter().map(|framing| framing.probes.len());
    let frames = lengths.min().unwrap_or(0);
    let pieces = frames.div_ceil(PIECE_FRAMES);
    let best = |piece: usize| {
        let piece = piece * frames / pieces..(piece + 1) * frames / pieces;
        let all = framings.iter().flat_map(|framing| {
            findings(
                framing,
                &framing.probes[piece.clone()],
                lookups,
                recordings,
                skip,
            )
        });
        all.max_by(|a, b| a.surplus.total_cmp(&b.surplus))
    };
    (0..pieces).filter_map(best).collect()
}

fn findings(
    framing: &Framing,
    probes: &[Probe],
    lookups: usize,
    recordings: &impl Recordings,
    skip: &dyn Fn(RecordingId) -> bool,
) -> Vec<Finding> {
    let sounding = probes.iter().filter(|probe| !probe.is_blank()).count();
    let effort = Effort {
        readings: lookups / sounding.max(1),
        thinned_readings: 2 * lookups / sounding.max(1),
        promise: LEAST_PROMISE,
        candidates: CANDIDATES,
    };
    let candidates = candidates(&recordings.index(), probes, 0..probes.len(), effort, skip);
    let covers = |run: &Run| {
        (u64::from(run.compared) * FRAMES_PER_CODE) as f32 >= LEAST_COVER * sounding as f32
    };
    let verified = candidates.into_iter().filter_map(|candidate| {
        let (recording, hit) = (candidate.recording, candidate.alignment);
        let stretch = Stretch::around(recordings, recording, hit, probes)?;
        let run = fit(&stretch, hit, probes);
        let (line, evidence) = (run.alignment, evidence(&stretch, &run, probes));
        (covers(&run) && evidence >= DOUBTFUL_EVIDENCE).then(|| Finding {
            found: Match {
                recording,
                score: run.agreement(),
                offset_seconds: line.recorded_at(0.0) * FRAME_SECONDS - framing.start_seconds,
                speed: line.speed * framing.speed,
            },
            evidence,
            surplus: run.surplus,
        })
    });
    verified.collect()
}

/// The first sure finding of the recording that has the most support over all pieces.
fn verdict(mut findings: Vec<Finding>) -> Option<Match> {
    findings.retain(|one| one.evidence >= LEAST_EVIDENCE && one.found.score >= LEAST_AGREEMENT);
    let support = |of: &Finding| -> f32 {
        let same = |other: &&Finding| other.found.recording == of.found.recording;
        findings.iter().filter(same).map(|one| one.surplus).sum()
    };
    let best = findings
        .iter()
        .min_by(|a, b| support(b).total_cmp(&support(a)));
    best.map(|finding| finding.found)
}
