//! From probes to the few places in the index that are worth reading codes for.

use super::alignment::Alignment;
use super::keys::BLANK;
use super::postings::BUCKET_BITS;
use super::{Index, RecordingId};
use crate::analysis::recognition::{FRAMES_PER_CODE, Probe, frame_of_code};
use multiversion::multiversion;
use std::ops::Range;
use std::sync::LazyLock;

/// A misreading flips some of this many least sure bits of the bucket's number.
const DOUBTFUL_BITS: usize = 12;
/// A hit and its neighbours, nearest first. Further out, an unknown speed blurs the comparison.
const NEIGHBOURS: [isize; 17] = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -7, 7, -8, 8];
/// Most hits are chance, and soon show it. A hit is given up once it gains promise so slowly that
/// it would take this many neighbours to reach the least.
const PATIENCE: f32 = 36.0;

/// Sets of ranks among the doubtful bits, likeliest to be flipped first. A bit's weight, which is
/// the log odds against its flipping, grows about as its rank does.
static MISREADINGS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let mut all: Vec<u16> = (0..1 << DOUBTFUL_BITS).collect();
    all.sort_by_key(|set| {
        let ranks = (0..DOUBTFUL_BITS).filter(|rank| set >> rank & 1 == 1);
        ranks.map(|rank| rank + 1).sum::<usize>()
    });
    all
});

#[derive(Clone, Copy)]
pub struct Effort {
    /// How many readings of each probe are looked up.
    pub readings: usize,
    /// The same for an index that has only every other code of a song.
    pub thinned_readings: usize,
    /// The least [`Candidate::promise`].
    pub promise: f32,
    pub candidates: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub recording: RecordingId,
    pub alignment: Alignment,
    /// How well the sketches around the hit agree, in standard deviations of chance.
    pub promise: f32,
}

/// Looks up `probes[asked]`, with the others as context. The most promising come first.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn candidates(
    index: &Index,
    probes: &[Probe],
    asked: Range<usize>,
    effort: Effort,
    skip: &dyn Fn(RecordingId) -> bool,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    let readings = if index.is_thinned() {
        effort.thinned_readings
    } else {
        effort.readings
    };
    let mut buckets = Vec::with_capacity(readings);
    let (mut hits, mut sketches) = (Vec::new(), Vec::new());
    for at in asked.filter(|&at| !probes[at].is_blank()) {
        let probe = &probes[at];
        let (key, doubtful) = (probe.signs().key(), doubtful_bits(probe));
        let trusted = !(probe.key_bits_weighing(0) | probe.key_bits_weighing(1));
        // Each step is its own short loop, so that its cache misses overlap.
        buckets.clear();
        for &misreading in MISREADINGS.iter().take(readings) {
            buckets.push(index.postings.bucket(key ^ flips(misreading, &doubtful)));
        }
        std::hint::black_box(buckets.iter().fold(0, |all, bucket| all ^ bucket.touch()));
        hits.clear();
        for bucket in &buckets {
            bucket.addresses(key, trusted, &mut hits);
        }
        sketches.clear();
        sketches.extend(hits.iter().map(|&address| index.sketch(address)));
        let mut kept = 0;
        for (place, &sketch) in sketches.iter().enumerate() {
            hits[kept] = hits[place];
            kept += usize::from((sketch != BLANK) & (probe.support(sketch) >= 0));
        }
        for &address in &hits[..kept] {
            let promise = promise(index, address, probes, at, effort.promise);
            if promise >= effort.promise {
                let (recording, position) = index.locate(address);
                let alignment = Alignment::through(probe.frame, frame_of_code(position as u64));
                found.push(Candidate {
                    recording,
                    alignment,
                    promise,
                });
            }
        }
    }
    best_distinct(found, effort.candidates, skip)
}

/// The bits of the bucket's number, each as a mask, least sure first.
#[inline(always)]
fn doubtful_bits(probe: &Probe) -> [u32; DOUBTFUL_BITS] {
    let (mut weight, mut bits) = (0, 0u32);
    std::array::from_fn(|_| {
        while bits == 0 {
            bits = probe.key_bits_weighing(weight) % (1 << BUCKET_BITS);
            weight += 1;
        }
        let lowest = 1 << bits.trailing_zeros();
        bits ^= lowest;
        lowest
    })
}

#[inline(always)]
fn flips(mut ranks: u16, doubtful: &[u32; DOUBTFUL_BITS]) -> u32 {
    let mut flips = 0;
    while ranks != 0 {
        flips |= doubtful[ranks.trailing_zeros() as usize];
        ranks &= ranks - 1;
    }
    flips
}

#[inline(always)]
fn promise(index: &Index, address: u32, probes: &[Probe], at: usize, least: f32) -> f32 {
    let least_growth = least * least / PATIENCE;
    let (mut sum, mut variance, mut count) = (0, 0, 0);
    for steps in NEIGHBOURS {
        let near = at.checked_add_signed(steps * FRAMES_PER_CODE as isize);
        if let Some(probe) = near.and_then(|near| probes.get(near))
            && let Some(sketch) = index.sketch_near(address, steps)
        {
            sum += probe.support(sketch);
            variance += probe.support_variance();
            count += 1;
            let lags = ((sum * sum.abs()) as f32) < least_growth * (count * variance) as f32;
            if count >= 3 && lags {
                return 0.0;
            }
        }
    }
    sum as f32 / (variance.max(1) as f32).sqrt()
}

fn best_distinct(
    mut found: Vec<Candidate>,
    most: usize,
    skip: &dyn Fn(RecordingId) -> bool,
) -> Vec<Candidate> {
    // Ties go by recording, so that the order of insertion does not show.
    found.sort_by(|a, b| (b.promise.total_cmp(&a.promise)).then(a.recording.cmp(&b.recording)));
    let mut best: Vec<Candidate> = Vec::new();
    for candidate in found {
        if best.len() == most {
            break;
        }
        let repeats = |kept: &Candidate| {
            kept.recording == candidate.recording && kept.alignment.meets(candidate.alignment)
        };
        if !best.iter().any(repeats) && !skip(candidate.recording) {
            best.push(candidate);
        }
    }
    best
}
