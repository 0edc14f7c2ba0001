//! Three plain words for each cluster, and never the same three for two.

use super::direction::PRIOR_SONGS;
use crate::analysis::likeness::{Sound, Trait};

const TRAITS: usize = Trait::ALL.len();

/// The traits of a cluster's songs, added up.
#[derive(Clone, Copy, Default)]
pub(super) struct Character {
    sums: [f32; TRAITS],
    songs: f32,
}

impl Character {
    pub fn add(&mut self, sound: &Sound) {
        for (sum, &value) in self.sums.iter_mut().zip(&sound.traits) {
            *sum += f32::from(value);
        }
        self.songs += 1.0;
    }
}

/// Names the traits in which each cluster differs most from the library. Earlier clusters choose
/// first. There are 35 sets of three traits, so a free one is always left.
pub(super) fn describe(characters: &[Character]) -> Vec<String> {
    let songs = characters
        .iter()
        .map(|character| character.songs)
        .sum::<f32>()
        + PRIOR_SONGS;
    let usual = |at: usize| {
        characters
            .iter()
            .map(|character| character.sums[at])
            .sum::<f32>()
            / songs
    };
    let mut descriptions: Vec<String> = Vec::new();
    for character in characters {
        let excess: [f32; TRAITS] =
            std::array::from_fn(|at| character.sums[at] / character.songs - usual(at));
        let strength = |triple: &[usize; 3]| triple.iter().map(|&at| excess[at].abs()).sum::<f32>();
        let mut triples: Vec<[usize; 3]> = triples().collect();
        triples.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        let word = |at: usize| Trait::ALL[at].words()[usize::from(excess[at] > 0.0)];
        let mut candidates = triples.iter().map(|triple| triple.map(word).join(", "));
        let free = candidates.find(|words| !descriptions.contains(words));
        descriptions.push(free.unwrap_or_default());
    }
    descriptions
}

fn triples() -> impl Iterator<Item = [usize; 3]> {
    (0..TRAITS).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])))
}

#[cfg(test)]
mod tests {
    use super::super::clusters::MOST_CLUSTERS;
    use super::*;
    use std::collections::HashSet;

    fn character(traits: [f32; TRAITS]) -> Character {
        Character {
            sums: traits,
            songs: 1.0,
        }
    }

    #[test]
    fn the_strongest_traits_are_named() {
        let loud = character([40.0, 50.0, 60.0, 5.0, -9.0, 0.0, 0.0]);
        let soft = character([-40.0, 0.0, -60.0, 5.0, 0.0, 0.0, 70.0]);
        assert_eq!(
            describe(&[loud, soft]),
            ["fast, bright, dense", "slow, sparse, tuneful"]
        );
    }

    #[test]
    fn clusters_of_one_character_still_get_different_words() {
        let descriptions = describe(&[character([9.0; TRAITS]); MOST_CLUSTERS]);
        assert!(!descriptions.contains(&String::new()));
        assert_eq!(
            descriptions.iter().collect::<HashSet<_>>().len(),
            MOST_CLUSTERS
        );
    }
}
