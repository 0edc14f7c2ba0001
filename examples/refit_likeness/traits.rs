//! What each plain word is made of.

use std::ops::Range;
use tunewatch::analysis::likeness::{Statistics, Trait};

/// A group of statistics, the part of it that counts, and that part's weight.
type Ingredient = (&'static str, Range<usize>, f32);

fn recipe(of: Trait) -> &'static [Ingredient] {
    match of {
        // Movement above 4 Hz and not below 1 Hz, with many onsets and quickly changing notes.
        Trait::Pace => &[
            ("modulation", 32..56, 1.0),
            ("modulation", 0..8, -0.5),
            ("flux", 0..6, 0.5),
            ("chord change", 1..4, 0.5),
        ],
        Trait::Brightness => &[("balance", 5..8, 1.0)],
        // No room between the partials, and no pauses between the notes.
        Trait::Density => &[("ripple", 2..7, -1.0), ("level spread", 1..8, -1.0)],
        Trait::Beat => &[("pulse", 0..8, 1.0)],
        Trait::Bass => &[("balance", 0..2, 1.0), ("balance", 2..5, -1.0)],
        // Large steps in level, and sudden rises with slow falls.
        Trait::Attack => &[("change size", 1..8, 1.0), ("change skew", 0..8, 1.0)],
        // Notes that stand out, last, and keep to a scale.
        Trait::Harmony => &[
            ("chords", 4..5, 1.0),
            ("scale", 4..5, 1.0),
            ("held notes", 0..5, 1.0),
        ],
    }
}

/// The weight of each statistic's standard score in a trait.
pub fn weights(of: Trait, layout: &Statistics) -> Vec<f32> {
    let mut weights = vec![0.0; layout.values.len()];
    for (name, part, weight) in recipe(of) {
        let group = layout.groups.iter().find(|group| group.0 == *name);
        let (_, group) = group.expect("a recipe names only groups that exist");
        weights[group.clone()][part.clone()].fill(weight / part.len() as f32);
    }
    weights
}
