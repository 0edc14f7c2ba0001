//! The paper's future work: a window that adapts, to give one prototype for each natural section.

use super::{Prototype, Scales};
use crate::analysis::frames::MFCCS;
use crate::analysis::kernels::{add_scaled, squared_distance};
use std::ops::Range;

/// A split that removes less squared error than this, in standard deviations, finds nothing new.
const LEAST_GAIN: f32 = 2.0;

struct Section {
    range: Range<usize>,
    split_at: usize,
    gain: f32,
}

/// The means of at most `most` sections, in order. The split that explains most is made first.
pub(super) fn sections(prototypes: &[Prototype], most: usize) -> Vec<Prototype> {
    if prototypes.is_empty() {
        return Vec::new();
    }
    let factors = Scales::Standard.factors();
    let mut sums = vec![[0.0; MFCCS]];
    for (number, prototype) in prototypes.iter().enumerate() {
        let before = sums[number];
        sums.push(std::array::from_fn(|k| {
            before[k] + prototype.0[k] * factors[k]
        }));
    }
    let mut sections = vec![Section::new(0..prototypes.len(), &sums)];
    while sections.len() < most {
        let by_gain = |a: &usize, b: &usize| sections[*a].gain.total_cmp(&sections[*b].gain);
        let best = (0..sections.len()).max_by(by_gain);
        let Some(best) = best.filter(|&best| sections[best].gain >= LEAST_GAIN) else {
            break;
        };
        let Section {
            range, split_at, ..
        } = sections.remove(best);
        sections.insert(best, Section::new(split_at..range.end, &sums));
        sections.insert(best, Section::new(range.start..split_at, &sums));
    }
    let mean = |section: Section| Prototype::mean(&prototypes[section.range]);
    sections.into_iter().map(mean).collect()
}

impl Section {
    /// `sums[n]` is the sum of the first n prototypes.
    fn new(range: Range<usize>, sums: &[[f32; MFCCS]]) -> Self {
        let (first, length) = (&sums[range.start], range.len() as f32);
        let mut total = sums[range.end];
        add_scaled(&mut total, first, -1.0);
        let (mut split_at, mut gain) = (range.start, 0.0);
        for at in range.clone().skip(1) {
            let before = (at - range.start) as f32;
            let mut expected = *first;
            add_scaled(&mut expected, &total, before / length);
            let here = squared_distance(&sums[at], &expected) * length / before / (length - before);
            if here > gain {
                (split_at, gain) = (at, here);
            }
        }
        Self {
            range,
            split_at,
            gain,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_are_as_many_and_as_long_as_the_song_has_them() {
        let part = |value: f32, length| vec![Prototype([value; MFCCS]); length];
        let song = [part(1.0, 64), part(-2.0, 4), part(1.0, 16), part(3.0, 128)].concat();
        let values: Vec<f32> = sections(&song, 24).iter().map(|mean| mean.0[3]).collect();
        assert_eq!(values, [1.0, -2.0, 1.0, 3.0]);
        assert_eq!(sections(&song, 2).len(), 2);
    }
}
