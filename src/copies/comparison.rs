//! Follows the delay between two traces, and finds out when there is none.

use super::Trace;
use crate::analysis::frames::{FRAME_SECONDS, frames_in};
use crate::meter::{Fault, Latch, Rule, Verdict};
use crate::model::Ticks;
use jiff::SignedDuration;
use multiversion::multiversion;
use std::ops::RangeInclusive;

const EXCERPT_SECONDS: f64 = 10.0;
const EXCERPT_FRAMES: usize = frames_in(EXCERPT_SECONDS) as usize;
/// Neighbouring codes overlap so much that comparing more of them tells little more.
const STRIDE: usize = 3;
/// An excerpt with less sound than this share of it tells nothing.
const LEAST_SOUND: f32 = 0.4;
/// The same audio agrees by over 0.5 after a station's processing, and the best of all wrong places
/// by under 0.3.
const LEAST_AGREEMENT: f32 = 0.4;
/// A repeat within a song agrees well too, so another delay must be this much better to take over.
const SWITCH_MARGIN: f32 = 0.1;
/// The clocks of two channels wander by less than this between two looks.
const NEAR_FRAMES: isize = frames_in(0.5) as isize;
/// While the delay holds, only every so many looks search all the others.
const LOOKS_PER_SEARCH: u64 = 4;
/// The delay that is shown stays until the measured one is this far off.
const STEADY_SECONDS: f64 = 0.12;
/// Of the copy's audio, between two looks.
const LOOK_SPACING: Ticks = Ticks::of_seconds(2.0);
/// Just after a connection, the other channel may not have reached this audio yet.
const WARM_UP_FRAMES: usize = frames_in(40.0) as usize;
/// Even HLS gives audio this often. An original that is further behind has stalled.
const LONGEST_BURST_WAIT: SignedDuration = SignedDuration::from_secs(15);
/// An excerpt agrees or not as most of it does, so a verdict is about its middle.
const VERDICT_LAG: Ticks = Ticks::of_seconds(5.0);
const RECOVERY_SECONDS: f64 = 5.0;
/// A copy that agrees now and then, such as in a quiet passage, is still a copy.
const GOOD_WEIGHT: f64 = 4.0;

#[derive(Default)]
pub struct Comparison {
    delay_seconds: Option<f64>,
    looked_at: Option<Ticks>,
    looks: u64,
    mismatch: Latch,
    /// Since when no look has agreed, if that began while it was too early to tell.
    differing_since: Option<Ticks>,
}

impl Comparison {
    /// How far the copy is behind, to a tenth. `None` before it is known, and during a mismatch.
    pub fn delay_seconds(&self) -> Option<f64> {
        (self.delay_seconds).map(|seconds| (seconds * 10.0).round() / 10.0 + 0.0)
    }

    /// The latest time that the copy carried something else, on its own timeline.
    pub fn mismatch(&self) -> Option<Fault> {
        self.mismatch.latest()
    }

    /// May be called at any pace. It is a mismatch once they have differed for `mismatch_seconds`.
    pub fn look(&mut self, copy: &Trace, original: &Trace, mismatch_seconds: u32) {
        let from = *self.looked_at.get_or_insert(copy.end);
        if (from..from + LOOK_SPACING).contains(&copy.end) {
            return;
        }
        self.looked_at = Some(copy.end);
        let has_stalled = copy.time.duration_since(original.time) > LONGEST_BURST_WAIT;
        let is_warm = copy.keys.len().min(original.keys.len()) >= WARM_UP_FRAMES;
        let verdict = match self.measure(copy, original) {
            Verdict::Bad if has_stalled => Verdict::Unsure,
            Verdict::Bad if !is_warm => {
                (self.differing_since).get_or_insert(copy.end - Ticks::of_seconds(EXCERPT_SECONDS));
                Verdict::Unsure
            }
            verdict => verdict,
        };
        let rule = Rule {
            seconds: mismatch_seconds,
            good_weight: GOOD_WEIGHT,
            recovery_seconds: RECOVERY_SECONDS,
        };
        (self.mismatch).push(verdict, from - VERDICT_LAG..copy.end - VERDICT_LAG, rule);
        if (is_warm || verdict == Verdict::Good)
            && let Some(since) = self.differing_since.take()
            && verdict == Verdict::Bad
        {
            self.mismatch.backdate(since);
        }
        if verdict == Verdict::Bad && self.mismatch.is_raised() {
            self.delay_seconds = None;
        }
    }

    fn measure(&mut self, copy: &Trace, original: &Trace) -> Verdict {
        let Some(excerpt) = excerpt(&copy.keys) else {
            return Verdict::Unsure;
        };
        // A lag is how many frames before its end the original has the copy's last.
        let ends_apart = copy.time.duration_since(original.time).as_secs_f64();
        let best = |lags: RangeInclusive<isize>| {
            let (from, to) = lags.into_inner();
            let behind = best_place(excerpt, &original.keys, from..=to);
            let ahead = self::excerpt(&original.keys)
                .and_then(|excerpt| best_place(excerpt, &copy.keys, -to..=-from))
                .map(|(back, agreement)| (-back, agreement));
            behind
                .into_iter()
                .chain(ahead)
                .max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let near = self.delay_seconds.and_then(|delay| {
            let lag = ((delay - ends_apart) / FRAME_SECONDS) as isize;
            best(lag - NEAR_FRAMES..=lag + NEAR_FRAMES)
        });
        self.looks += 1;
        let found = match near {
            Some(_) if !self.looks.is_multiple_of(LOOKS_PER_SEARCH) => near,
            _ => best(-isize::MAX..=isize::MAX)
                .filter(|far| near.is_none_or(|near| far.1 > near.1 + SWITCH_MARGIN))
                .or(near),
        };
        let Some((lag, _)) = found else {
            return Verdict::Bad;
        };
        let delay = ends_apart + lag as f64 * FRAME_SECONDS;
        if (self.delay_seconds).is_none_or(|shown| (shown - delay).abs() > STEADY_SECONDS) {
            self.delay_seconds = Some(delay);
        }
        Verdict::Good
    }
}

/// The last seconds, if they hold enough sound.
fn excerpt(keys: &[u32]) -> Option<&[u32; EXCERPT_FRAMES]> {
    let excerpt = keys.last_chunk()?;
    let sounding = excerpt.iter().filter(|&&key| key != 0).count();
    (sounding as f32 >= LEAST_SOUND * EXCERPT_FRAMES as f32).then_some(excerpt)
}

/// Where `keys` agree best with `excerpt`, in frames back from their end, if they agree at all. The
/// agreement is the correlation of the signs.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn best_place(
    excerpt: &[u32; EXCERPT_FRAMES],
    keys: &[u32],
    backs: RangeInclusive<isize>,
) -> Option<(isize, f32)> {
    let last_place = keys.len().checked_sub(EXCERPT_FRAMES)? as isize;
    let (least, most) = ((*backs.start()).max(0), (*backs.end()).min(last_place));
    if least > most {
        return None;
    }
    let keys = &keys[(last_place - most) as usize..];
    let (mut differing, mut bits) = (vec![0_u32; (most - least + 1) as usize], 0);
    for (frame, &key) in excerpt.iter().enumerate().step_by(STRIDE) {
        if key != 0 {
            bits += u32::BITS;
            for (sum, other) in differing.iter_mut().zip(&keys[frame..]) {
                *sum += (key ^ other).count_ones();
            }
        }
    }
    let (place, &fewest) = differing.iter().enumerate().min_by_key(|(_, sum)| **sum)?;
    let agreement = 1.0 - 2.0 * fewest as f32 / bits as f32;
    (agreement >= LEAST_AGREEMENT).then_some((most - place as isize, agreement))
}
