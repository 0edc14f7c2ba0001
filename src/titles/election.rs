//! One name for a song, from all that its airings were called.
//!
//! There are three rounds. The first finds which song is meant, the second which words belong to
//! its name, and the third their order and spelling.

use super::name::{Name, Spelling};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Only the most frequent names stand, which bounds the comparisons of each with each.
const MOST_CANDIDATES: usize = 64;

/// How often one station gave a song one name. `S` is whatever tells stations apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Vote<S> {
    pub station: S,
    pub name: Name,
    pub count: u32,
}

struct Candidate<'a, S> {
    vote: &'a Vote<S>,
    spelling: Spelling,
}

/// The name that the votes agree on. Their order makes no difference.
pub fn elect<S: Ord>(votes: &[Vote<S>]) -> Option<Name> {
    let mut votes: Vec<&Vote<S>> = votes.iter().filter(|vote| vote.count > 0).collect();
    votes.sort_by_key(|vote| {
        (
            Reverse(vote.count),
            &vote.name.title,
            &vote.name.artist,
            &vote.station,
        )
    });
    let candidates: Vec<Candidate<S>> = votes
        .into_iter()
        .take(MOST_CANDIDATES)
        .map(|vote| Candidate {
            vote,
            spelling: Spelling::of(&vote.name),
        })
        .collect();
    let all: Vec<&Candidate<S>> = candidates.iter().collect();

    // A title with no artist agrees with every song of that name, so it cannot lead the others.
    let agreeing =
        |own: &Candidate<S>| among(&all, |other| own.spelling.agrees_with(&other.spelling));
    let song = all.iter().max_by_key(|own| {
        (
            own.vote.name.artist.is_some(),
            support(&agreeing(own)),
            tidiness(&own.vote.name),
        )
    })?;
    let song = agreeing(song);

    // Junk is one station's own, so words that more stations send belong, and else fewer are cleaner.
    let same_words =
        |own: &Candidate<S>| among(&song, |other| own.spelling.all == other.spelling.all);
    let wording = song.iter().max_by_key(|own| {
        let stations = counts(&same_words(own)).len();
        (
            own.vote.name.artist.is_some(),
            stations,
            Reverse(own.spelling.all.len()),
        )
    })?;

    let best = same_words(wording).into_iter().max_by_key(|own| {
        let name = &own.vote.name;
        let same_spelling = among(&song, |other| other.vote.name == *name);
        (
            name.artist.is_some(),
            tidiness(name),
            support(&same_spelling),
        )
    })?;
    let with_artist = among(&song, |other| other.vote.name.artist.is_some());
    let (reversed, alike): (Vec<_>, Vec<_>) = with_artist
        .into_iter()
        .partition(|other| other.spelling.is_reverse_of(&best.spelling));
    let weight = |side: &[&Candidate<S>]| (counts(side).len(), support(side));
    let name = best.vote.name.clone();
    Some(if weight(&reversed) > weight(&alike) {
        name.swapped()
    } else {
        name
    })
}

fn among<'c, 'a, S>(
    candidates: &[&'c Candidate<'a, S>],
    holds: impl Fn(&Candidate<S>) -> bool,
) -> Vec<&'c Candidate<'a, S>> {
    candidates
        .iter()
        .copied()
        .filter(|candidate| holds(candidate))
        .collect()
}

/// The airings of each station.
fn counts<'a, S: Ord>(candidates: &[&Candidate<'a, S>]) -> BTreeMap<&'a S, u64> {
    let mut counts = BTreeMap::new();
    for candidate in candidates {
        *counts.entry(&candidate.vote.station).or_default() += u64::from(candidate.vote.count);
    }
    counts
}

/// A station repeats its own mistakes, so a second station adds more than a second airing does.
fn support<S: Ord>(candidates: &[&Candidate<S>]) -> u64 {
    let of_station = |count: u64| (1000.0 * (1.0 + (count as f64).ln() / 2.0)) as u64;
    counts(candidates).into_values().map(of_station).sum()
}

/// Greater for mixed case than for capitals, then for fewer stray signs, then for accents kept.
fn tidiness(name: &Name) -> (usize, Reverse<usize>, bool) {
    let is_mixed =
        |text: &str| text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
    let sides = [name.artist.as_deref().unwrap_or_default(), &name.title];
    let chars = || sides.iter().flat_map(|side| side.chars());
    let is_stray = |c: &char| !c.is_alphanumeric() && !" '’.,&!?()-/:".contains(*c);
    (
        sides.iter().filter(|side| is_mixed(side)).count(),
        Reverse(chars().filter(is_stray).count()),
        chars().any(|c| c.is_alphabetic() && !c.is_ascii()),
    )
}
