//! Texts that mark an advert break.
//!
//! A marker is made only of the words of advertising, or is a program's identifier with such a
//! word in it. "Ad Astra" has another word, so it is no marker.

use super::name::words;

/// Beginnings of words that mean advertising and nothing else, without their accents.
const PLAIN_STEMS: [&str; 25] = [
    "advertis",
    "advertiz",
    "adbreak",
    "adwtag",
    "adswizz",
    "adinsert",
    "werbung",
    "werbe",
    "publicit",
    "publicid",
    "pubblicit",
    "reklam",
    "reclame",
    "реклам",
    "mainos",
    "iklan",
    "διαφημ",
    "preroll",
    "midroll",
    "广告",
    "廣告",
    "広告",
    "اعلان",
    "פרסומ",
    "spotblock",
];
/// Words for it that bands and songs are also called.
const LOOSE_WORDS: [&str; 15] = [
    "ad",
    "ads",
    "adv",
    "advert",
    "adverts",
    "commercial",
    "commercials",
    "comercial",
    "comerciais",
    "comerciales",
    "spot",
    "spots",
    "pub",
    "anuncio",
    "anuncios",
];
/// Words that markers have beside those.
const COMPANIONS: [&str; 37] = [
    "start",
    "begin",
    "break",
    "block",
    "blok",
    "bloc",
    "bloque",
    "блок",
    "pause",
    "pausa",
    "пауза",
    "intervalo",
    "corte",
    "espacio",
    "page",
    "de",
    "length",
    "duration",
    "tag",
    "id",
    "insert",
    "insertion",
    "marker",
    "trigger",
    "cue",
    "out",
    "pod",
    "slot",
    "set",
    "local",
    "stream",
    "in",
    "progress",
    "s",
    "sec",
    "seconds",
    "ms",
];
const END_WORDS: [&str; 6] = ["end", "stop", "ende", "fin", "fine", "конец"];
const PHRASES: [&str; 3] = [
    "after this break",
    "after these messages",
    "after the break",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Marker {
    /// It could also be what a band or a song is called, as "Spot" or "Commercial Break".
    Loose,
    /// A word that means only advertising, as "Werbung".
    Plain,
    /// No person wrote it, as `START_AD_BREAK`.
    Coded,
    /// The break is over.
    End,
}

/// Reads one part of a text.
pub(super) fn marker(part: &str) -> Option<Marker> {
    let identifier = part.split('=').next().unwrap_or(part);
    let words = identifier_words(identifier);
    let is_in = |list: &[&str], word: &String| list.contains(&word.as_str());
    let is_plain = |word: &String| PLAIN_STEMS.iter().any(|stem| word.starts_with(stem));
    let is_advertising = |word: &String| is_plain(word) || is_in(&LOOSE_WORDS, word);
    if !words.iter().any(is_advertising) {
        return None;
    }
    let is_known = |word: &String| {
        is_advertising(word)
            || is_in(&COMPANIONS, word)
            || is_in(&END_WORDS, word)
            || word.chars().all(char::is_numeric)
    };
    let all_known = words.iter().all(is_known);
    let is_one_token = !identifier.contains(' ');
    // Some stations write every space as an underscore, so "Ad_Astra" needs more than that.
    let is_coded = is_one_token
        && (part.contains('=')
            || (part.contains('_') && (all_known || !part.contains(char::is_lowercase))));
    if !all_known && !is_coded {
        None
    } else if words.iter().any(|word| is_in(&END_WORDS, word)) {
        Some(Marker::End)
    } else if is_coded {
        Some(Marker::Coded)
    } else if words.iter().any(is_plain) {
        Some(Marker::Plain)
    } else {
        Some(Marker::Loose)
    }
}

/// Whether a sentence says that the programme goes on after a break.
pub(super) fn promises_to_return(text: &str) -> bool {
    let text = text.to_lowercase();
    PHRASES
        .iter()
        .any(|phrase| text.contains(&format!(" {phrase}")))
}

/// The words of `DB_ARTIST_NAME`, `adContext` or `Spot30`.
pub(super) fn identifier_words(identifier: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in identifier.chars() {
        if (last.is_lowercase() && c.is_uppercase()) || last.is_numeric() != c.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(c);
        last = c;
    }
    words(&spaced)
}
