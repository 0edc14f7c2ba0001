//! A song's name, and how two spellings of it are compared.

use icu_normalizer::DecomposingNormalizerBorrowed;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Words that one station writes out and another writes as a sign or leaves out.
const OPTIONAL_WORDS: [&str; 5] = ["the", "and", "feat", "ft", "featuring"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name {
    pub artist: Option<String>,
    pub title: String,
}

impl Name {
    pub fn new(artist: Option<&str>, title: &str) -> Self {
        Self {
            artist: artist.map(str::to_owned),
            title: title.to_owned(),
        }
    }

    /// Reads back what `Display` wrote. It is also how a user's own "Artist - Title" is read.
    pub fn from_shown(text: &str) -> Self {
        match text.split_once(" - ") {
            Some((artist, title)) => Self::new(Some(artist), title),
            None => Self::new(None, text),
        }
    }

    /// The artist in what `Display` wrote.
    pub fn artist_of(shown: &str) -> Option<&str> {
        shown.split_once(" - ").map(|(artist, _)| artist)
    }

    /// Whether both name one song: they have the same words in any order, case or decoration, or
    /// one only adds words to the other's artist and title.
    pub fn agrees_with(&self, other: &Self) -> bool {
        Spelling::of(self).agrees_with(&Spelling::of(other))
    }

    pub(super) fn swapped(self) -> Self {
        match self.artist {
            Some(artist) => Self {
                artist: Some(self.title),
                title: artist,
            },
            None => self,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.artist {
            Some(artist) => write!(f, "{artist} - {}", self.title),
            None => f.write_str(&self.title),
        }
    }
}

/// The words of a name that count in a comparison, each list sorted.
pub(super) struct Spelling {
    artist: Vec<String>,
    title: Vec<String>,
    pub all: Vec<String>,
}

impl Spelling {
    pub fn of(name: &Name) -> Self {
        let sorted = |text: &str| {
            let mut words = words(text);
            if words.iter().any(|word| !is_optional(word)) {
                words.retain(|word| !is_optional(word));
            }
            words.sort_unstable();
            words
        };
        let artist = sorted(name.artist.as_deref().unwrap_or_default());
        let title = sorted(&name.title);
        let mut all = [artist.as_slice(), &title].concat();
        all.sort_unstable();
        Self { artist, title, all }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.all == other.all || self.is_within(other) || other.is_within(self)
    }

    fn is_within(&self, other: &Self) -> bool {
        let mut rest = other.all.iter();
        !self.all.is_empty() && self.all.iter().all(|word| rest.any(|own| own == word))
    }

    /// Whether one has as its artist what the other has as its title.
    pub fn is_reverse_of(&self, other: &Self) -> bool {
        let shared = |a: &[String], b: &[String]| a.iter().filter(|word| b.contains(word)).count();
        let crossed = shared(&self.artist, &other.title) + shared(&self.title, &other.artist);
        let straight = shared(&self.artist, &other.artist) + shared(&self.title, &other.title);
        !self.artist.is_empty() && !other.artist.is_empty() && crossed > straight
    }
}

fn is_optional(word: &str) -> bool {
    OPTIONAL_WORDS.contains(&word)
}

/// The words of a text in lower case, without accents, apostrophes or other signs.
pub(super) fn words(text: &str) -> Vec<String> {
    let plain: String = DecomposingNormalizerBorrowed::new_nfkd()
        .normalize_iter(text.chars().filter(|c| !"'’`´".contains(*c)))
        .filter(|c| !('\u{300}'..='\u{36f}').contains(c))
        // By way of capitals, so that "ß" equals "SS" and both Greek sigmas are one.
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect();
    plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Equal for texts that differ only in case, accents and signs.
pub(super) fn key(text: &str) -> String {
    words(text).join(" ")
}

pub(super) fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}
