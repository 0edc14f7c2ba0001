//! Sounds in plain words.

use super::sound::{Sound, TRAIT_UNIT, Trait};

const WORDS: usize = 3;
/// Nearer to the middle than this, a trait is not what a listener would notice.
const NOTICEABLE: f32 = 0.3 * TRAIT_UNIT;

/// The strongest traits of some sounds together, such as "fast, bright, dense".
pub fn in_words<'a>(sounds: impl Iterator<Item = &'a Sound>) -> String {
    let mut sums = [0.0; Trait::ALL.len()];
    for sound in sounds {
        for (sum, &value) in sums.iter_mut().zip(&sound.traits) {
            *sum += f32::from(value);
        }
    }
    strongest(sums, 0.0).join(", ")
}

/// The strongest traits that both sounds have, if they have any.
pub fn shared_words(a: &Sound, b: &Sound) -> Vec<&'static str> {
    let shared = std::array::from_fn(|at| {
        let (a, b) = (f32::from(a.traits[at]), f32::from(b.traits[at]));
        a.min(b).max(0.0) + a.max(b).min(0.0)
    });
    strongest(shared, NOTICEABLE)
}

fn strongest(values: [f32; Trait::ALL.len()], least: f32) -> Vec<&'static str> {
    let mut traits: Vec<(Trait, f32)> = Trait::ALL.into_iter().zip(values).collect();
    traits.retain(|(_, value)| value.abs() >= least);
    traits.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let word = |&(of, value): &(Trait, f32)| of.words()[usize::from(value > 0.0)];
    traits.iter().take(WORDS).map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(traits: [i8; Trait::ALL.len()]) -> Sound {
        Sound {
            vector: [0; _],
            traits,
        }
    }

    #[test]
    fn only_what_both_sounds_clearly_have_is_shared() {
        let a = with([60, -40, 90, 50, 0, 0, 0]);
        let b = with([20, -70, -90, 3, 0, 0, 0]);
        assert_eq!(shared_words(&a, &b), ["dark", "fast"]);
        assert_eq!(in_words([a, b].iter()), "dark, fast, rhythmic");
    }
}
