//! Naming an excerpt in one go.

use super::alignment::{Run, Stretch, evidence, fit};
use super::search::{Effort, candidates};
use super::{RecordingId, Recordings};
use crate::analysis::frames::{FRAME_SECONDS, frames_in};
use crate::analysis::recognition::{Excerpt, FRAMES_PER_CODE, Probe};

/// A long excerpt is searched in pieces of this length, since it may hold other things too.
const PIECE_FRAMES: usize = frames_in(10.0) as usize;
/// Lookups for each phase of a piece: a quick try, and if that finds nothing a thorough one.
const LOOKUPS: [usize; 2] = [1500, 9000];
const LEAST_PROMISE: f32 = 0.7;
const CANDIDATES: usize = 6;
/// The docs give the margin between this and the best of the strangers.
const LEAST_EVIDENCE: f32 = 14.0;
/// A match must cover half of its piece, or a song that quotes another would be named for it.
const LEAST_COVER: f32 = 0.5;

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
    surplus: f32,
}

/// The recording that most of the excerpt comes from, of those that `skip` lets through.
pub fn identify(
    excerpt: &Excerpt,
    recordings: &impl Recordings,
    skip: impl Fn(RecordingId) -> bool,
) -> Option<Match> {
    let frames = excerpt.phases().map(|(_, probes)| probes.len()).min()?;
    let pieces = frames.div_ceil(PIECE_FRAMES);
    let search = |piece: usize, lookups: usize| {
        let piece = piece * frames / pieces..(piece + 1) * frames / pieces;
        let phases = excerpt.phases().flat_map(|(start_seconds, probes)| {
            findings(
                &probes[piece.clone()],
                start_seconds,
                lookups,
                recordings,
                &skip,
            )
        });
        phases.max_by(|a, b| a.surplus.total_cmp(&b.surplus))
    };
    LOOKUPS.into_iter().find_map(|lookups| {
        let best = (0..pieces).filter_map(|piece| search(piece, lookups));
        most_often_found(&best.collect::<Vec<_>>())
    })
}

fn findings(
    probes: &[Probe],
    start_seconds: f64,
    lookups: usize,
    recordings: &impl Recordings,
    skip: &dyn Fn(RecordingId) -> bool,
) -> Vec<Finding> {
    let sounding = probes.iter().filter(|probe| !probe.is_blank()).count();
    let effort = Effort {
        readings: lookups / sounding.max(1),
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
        let Run { alignment, .. } = run;
        (covers(&run) && evidence(&stretch, &run, probes) >= LEAST_EVIDENCE).then(|| Finding {
            found: Match {
                recording,
                score: run.agreement(),
                offset_seconds: alignment.recorded_at(0.0) * FRAME_SECONDS - start_seconds,
                speed: alignment.speed,
            },
            surplus: run.surplus,
        })
    });
    verified.collect()
}

/// The first finding of the recording that has the most support over all pieces.
fn most_often_found(findings: &[Finding]) -> Option<Match> {
    let support = |of: &Finding| -> f32 {
        let same = |other: &&Finding| other.found.recording == of.found.recording;
        findings.iter().filter(same).map(|one| one.surplus).sum()
    };
    let best = findings
        .iter()
        .min_by(|a, b| support(b).total_cmp(&support(a)));
    best.map(|finding| finding.found)
}
