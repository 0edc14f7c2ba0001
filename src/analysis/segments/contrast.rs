//! How the two sides of a possible cut differ: the input of the cut network.
//!
//! Inside a song, what follows resembles something earlier; across a cut it does not. Each side is
//! read in spans that widen with their distance from the cut. A span that was not heard repeats
//! the one before it, and the last two values say how much of each side there is.

use super::history::{AFTER, BEFORE, Distances, History, Mark, NEAREST_LAG, UNIT, Vectors, least};
use crate::analysis::kernels::{dot, ln};
use multiversion::multiversion;

pub const CONTRASTS: usize = 2 * 40 + 3 * 9 + 2 * 18 + 2;

/// The edges of the spans, in blocks from the cut.
const DISTANCE_SPANS: [usize; 6] = [0, 3, 6, 14, 40, BEFORE];
const MARK_SPANS: [usize; 7] = [0, 1, 2, 4, 8, 16, 40];
const CENTRE_SPANS: [usize; 4] = [1, 8, 24, AFTER];
/// A crossfade belongs to both sides, so this many blocks on each stand for neither. A row of
/// distances looks back over two more.
const GUARD: usize = 2;
/// The 18 s before the cut, which set the mood that the other side is compared with.
const LATELY: usize = 32;

struct Writer {
    values: [f32; CONTRASTS],
    length: usize,
}

impl Writer {
    #[inline(always)]
    fn put<const N: usize>(&mut self, values: [f32; N]) {
        self.values[self.length..][..N].copy_from_slice(&values);
        self.length += N;
    }

    /// `measure` gets the part of each span that lies within `heard` blocks.
    #[inline(always)]
    fn spans<const N: usize>(
        &mut self,
        edges: &[usize],
        heard: usize,
        mut measure: impl FnMut(usize, usize) -> [f32; N],
    ) {
        let mut values = [0.0; N];
        for &[from, to] in edges.array_windows() {
            if from < heard {
                values = measure(from, to.min(heard));
            }
            self.put(values);
        }
    }
}

/// The contrasts at the cut that has `after` blocks after it: at least one, at most [`AFTER`], and
/// fewer than were heard.
#[multiversion(targets("x86_64+avx2"))]
pub fn contrasts(history: &History, after: usize) -> [f32; CONTRASTS] {
    let before = (history.heard() - after).min(BEFORE);
    let mut out = Writer {
        values: [0.0; _],
        length: 0,
    };
    repetition(&history.timbre_distances, before, after, &mut out);
    repetition(&history.pitch_distances, before, after, &mut out);
    centres(&history.timbres, before, after, &mut out);
    centres(&history.pitches, before, after, &mut out);
    centres(&history.rhythms, before, after, &mut out);

    let level_db = history.marks.at(after).loudest_db;
    let level_db = level_db.max(history.marks.at(after - 1).loudest_db);
    marks(before, level_db, &mut out, |far| {
        history.marks.at(after + far)
    });
    marks(after, level_db, &mut out, |far| {
        history.marks.at(after - 1 - far)
    });
    out.put([before, after].map(|blocks| ln(blocks as f32)));
    debug_assert_eq!(out.length, CONTRASTS);
    out.values
}

/// For each block, its distance to the likest on the other side, its mean distance to the other
/// side, and its distance to the likest earlier block on its own side.
#[inline(always)]
fn repetition(distances: &Distances, before: usize, after: usize, out: &mut Writer) {
    let mut later = [[0; AFTER]; 3];
    let (mut likest, mut sums, mut rows) = ([u8::MAX; BEFORE], [0u16; BEFORE], 0);
    for far in 0..after {
        let row = distances.rows.at(after - 1 - far);
        let across = &row[far + 1..][..BEFORE];
        let lately = across[GUARD..][..LATELY].iter().map(|&d| u16::from(d));
        later[0][far] = least(&across[GUARD..][..LATELY]).min(least(&across[LATELY..]));
        later[1][far] = (lately.sum::<u16>() / LATELY as u16) as u8;
        later[2][far] = least(&row[NEAREST_LAG..far.saturating_sub(GUARD).max(NEAREST_LAG + 1)]);
        if far > GUARD + 1 || far + 1 == after {
            rows += 1;
            for ((likest, sum), &distance) in likest.iter_mut().zip(&mut sums).zip(across) {
                *likest = distance.min(*likest);
                *sum += u16::from(distance);
            }
        }
    }
    let share = (u32::from(u16::MAX) / rows) as u16;
    let means = sums.map(|sum| ((u32::from(sum) * u32::from(share)) >> 16) as u8);
    let own: [u8; BEFORE] = std::array::from_fn(|far| *distances.nearest.at(after + far));

    let earlier = [&likest[..], &means, &own];
    let later = later.each_ref().map(|values| &values[..]);
    for (side, heard) in [(earlier, before), (later, after)] {
        out.spans(&DISTANCE_SPANS, heard, |from, to| {
            let [likest, means, own] = side.map(|values| {
                let sum: u16 = values[from..to].iter().map(|&d| u16::from(d)).sum();
                f32::from(sum) / (to - from) as f32
            });
            [f32::from(least(&side[0][from..to])), likest, means, own].map(|d| d / 64.0)
        });
    }
}

/// The angle between the two sides' mean vectors, and how consistent each side is.
#[inline(always)]
fn centres<const SIZE: usize>(
    vectors: &Vectors<SIZE>,
    before: usize,
    after: usize,
    out: &mut Writer,
) {
    let mut sums = [[0i16; SIZE]; 2];
    // The long span before a young cut would say little, and costs the most.
    let before = before.min(after.max(CENTRE_SPANS[2]));
    for &[from, to] in CENTRE_SPANS.array_windows() {
        let ages = [
            after + from..after + to.min(before),
            after.saturating_sub(to)..after.saturating_sub(from),
        ];
        for (sum, ages) in sums.iter_mut().zip(ages) {
            for age in ages {
                for (sum, &value) in sum.iter_mut().zip(vectors.at(age)) {
                    *sum += i16::from(value);
                }
            }
        }
        let [a, b] = [0, 1].map(|side| sums[side].map(f32::from));
        let (a_length, b_length) = (dot(&a, &a).sqrt() + 1.0, dot(&b, &b).sqrt() + 1.0);
        out.put([
            dot(&a, &b) / (a_length * b_length),
            a_length / (UNIT * to.min(before) as f32),
            b_length / (UNIT * to.min(after) as f32),
        ]);
    }
}

/// Talk, and levels against the level at the cut: songs fade out, and start with a bang or softly.
#[inline(always)]
fn marks<'a>(heard: usize, level_db: f32, out: &mut Writer, mark: impl Fn(usize) -> &'a Mark) {
    out.spans(&MARK_SPANS, heard, |from, to| {
        let mut sums = [0.0; 3];
        for mark in (from..to).map(&mark) {
            sums[0] += mark.talk.clamp(-5.0, 5.0);
            sums[1] += (mark.loudest_db - level_db).clamp(-30.0, 30.0) / 10.0;
            sums[2] += (mark.loudest_db - mark.faintest_db).min(30.0) / 10.0;
        }
        sums.map(|sum| sum / (to - from) as f32)
    });
}
