//! A line cut at its separators, and the parts that are junk on any station.

use super::name::{has_words, key, words};
use serde::{Deserialize, Serialize};

const DASHES: &str = "-–—−‐‒―－";
const FENCES: &str = "|~*•·►▶»><=♪♫★+_\\#:/｜～";
const BRACKETS: [(char, char); 2] = [('(', ')'), ('[', ']')];
const QUOTES: [(char, char); 7] = [
    ('"', '"'),
    ('“', '”'),
    ('„', '“'),
    ('«', '»'),
    ('「', '」'),
    ('『', '』'),
    ('《', '》'),
];
/// What playout software writes where a tag is missing.
const PLACEHOLDERS: [&str; 12] = [
    "unknown",
    "unknown artist",
    "unknown title",
    "unknown track",
    "no artist",
    "no title",
    "n a",
    "null",
    "undefined",
    "unbekannt",
    "inconnu",
    "desconocido",
];
/// Words that a station's name has in one place and lacks in another.
const STATION_WORDS: [&str; 5] = ["radio", "fm", "am", "webradio", "радио"];

/// The kinds of separator, with the likeliest to stand between artist and title first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Separator {
    Dash,
    /// A sign that names do not hold, such as `|` or `~`.
    Fence,
    Slash,
    Colon,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Part<'a> {
    /// The separator before it, and how that was written. The first part has none.
    pub after: Option<(Separator, &'a str)>,
    pub text: &'a str,
}

impl Part<'_> {
    pub fn separator(&self) -> Option<Separator> {
        self.after.map(|(separator, _)| separator)
    }
}

/// Cuts at the separators that are outside quotes and brackets. No part is empty.
pub(super) fn split(line: &str) -> Vec<Part<'_>> {
    let is_sign = |c: char| c == ' ' || c == '：' || DASHES.contains(c) || FENCES.contains(c);
    let mut parts = Vec::new();
    let (mut start, mut at, mut after) = (0, 0, None);
    while let Some(c) = line[at..].chars().next() {
        let rest = &line[at..];
        let run = &rest[..rest.len() - rest.trim_start_matches(is_sign).len()];
        if run.is_empty() {
            at += enclosed(rest, BRACKETS.iter().chain(&QUOTES)).map_or(c.len_utf8(), |(_, n)| n);
            continue;
        }
        let is_at_an_end = at == 0 || run.len() == rest.len();
        let found =
            separator(run).or((is_at_an_end && run.contains(' ')).then_some(Separator::Fence));
        if let Some(found) = found {
            if at > start {
                parts.push(Part {
                    after,
                    text: &line[start..at],
                });
            }
            after = (!parts.is_empty()).then_some((found, run));
            start = at + run.len();
        }
        at += run.len();
    }
    if start < line.len() {
        parts.push(Part {
            after,
            text: &line[start..],
        });
    }
    parts
}

/// What a run of spaces and signs is. Those inside "AC/DC", "Jay-Z" and "Dan + Shay" are nothing.
fn separator(run: &str) -> Option<Separator> {
    let signs = run.trim();
    let is_spaced = run.starts_with(' ') && run.ends_with(' ');
    let has_dash = signs.contains(|c| DASHES.contains(c));
    if signs.contains(['|', '~', '｜']) {
        Some(Separator::Fence)
    } else if has_dash && (is_spaced || signs == "_-_" || (signs == ": -" && run.ends_with(' '))) {
        Some(Separator::Dash)
    } else if signs == "：" || (signs == ":" && run.ends_with(' ')) {
        Some(Separator::Colon)
    } else if !is_spaced || ["", "+", "#", "="].contains(&signs) {
        None
    } else if signs == "/" {
        Some(Separator::Slash)
    } else {
        Some(Separator::Fence)
    }
}

pub(super) fn join(parts: &[Part]) -> String {
    let mut line = String::new();
    for part in parts {
        if !line.is_empty() {
            line.push_str(part.after.map_or(" ", |(_, written)| written));
        }
        line.push_str(part.text);
    }
    line
}

/// What is inside the pair of signs that `text` starts with, and the length with the signs.
fn enclosed<'a, 'p>(
    text: &'a str,
    mut pairs: impl Iterator<Item = &'p (char, char)>,
) -> Option<(&'a str, usize)> {
    let &(open, close) = pairs.find(|pair| text.starts_with(pair.0))?;
    let (inside, after) = text[open.len_utf8()..].split_once(close)?;
    Some((inside, text.len() - after.len()))
}

/// What comes before the first quotation, the quotation, and what follows.
pub(super) fn quotation(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find(|c| QUOTES.iter().any(|pair| pair.0 == c))?;
    let (inside, length) = enclosed(&text[start..], QUOTES.iter())?;
    Some((
        text[..start].trim(),
        inside.trim(),
        text[start + length..].trim(),
    ))
}

/// "A - B - A - B" once. "Talk Talk" has no separator in its half, and stays.
pub(super) fn once(line: &str) -> &str {
    let halves = line
        .char_indices()
        .take_while(|&(at, _)| 2 * at <= line.len());
    let mut halves = halves.map(|(at, _)| &line[..at]);
    let repeated = halves.find(|half| {
        let between = line[half.len()..].strip_suffix(half);
        between.is_some_and(|between| !has_words(between)) && split(half).len() > 1
    });
    repeated.unwrap_or(line)
}

/// A web or mail address. Bands are called "will.i.am" and "Mr.Big", so few endings count.
pub(super) fn is_address(word: &str) -> bool {
    let word = word
        .trim_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    let host = word.split('/').next().unwrap_or_default();
    let endings = [
        "com", "net", "org", "fm", "info", "radio", "de", "fr", "uk", "ru", "nl", "pl", "br",
    ];
    word.contains("://")
        || word.starts_with("www.")
        || host
            .rsplit_once('.')
            .is_some_and(|(name, end)| name.len() > 3 && endings.contains(&end))
}

pub(super) fn is_placeholder(part: &str) -> bool {
    PLACEHOLDERS.contains(&key(part).as_str())
}

/// A year, a length, a date or a time.
pub(super) fn is_figure(part: &str) -> bool {
    part.contains(|c: char| c.is_ascii_digit())
        && part
            .chars()
            .all(|c| !c.is_alphabetic() || (part.contains(':') && "TZ".contains(c)))
}

/// A station's name, as it is looked for in its texts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StationName(String);

impl StationName {
    pub fn new(name: &str) -> Self {
        // Directories list stations as "Name - slogan" or "Name (128k)".
        let name = name.split(['(', '[']).next().unwrap_or(name);
        Self(Self::essence(
            split(name).first().map_or("", |part| part.text),
        ))
    }

    fn essence(text: &str) -> String {
        let mut words = words(text);
        words.retain(|word| !STATION_WORDS.contains(&word.as_str()));
        words.concat()
    }

    pub fn is(&self, part: &str) -> bool {
        !self.0.is_empty() && Self::essence(part) == self.0
    }

    /// "Gold FM" is surely the station, but "Gold" may be a song.
    pub fn is_surely(&self, part: &str) -> bool {
        self.is(part)
            && words(part)
                .iter()
                .any(|word| STATION_WORDS.contains(&word.as_str()))
    }
}

/// Drops what trails a name: a site, a file's ending, or the station's name in brackets.
pub(super) fn without_trailer<'a>(part: &'a str, station: &StationName) -> &'a str {
    let mut part = part;
    for ending in [".mp3", ".MP3", ".flac", ".wav", ".m4a", ".ogg"] {
        part = part.strip_suffix(ending).unwrap_or(part);
    }
    if part.ends_with([')', ']'])
        && let Some(open) = part.rfind(['(', '['])
        && (station.is(&part[open..]) || part[open..].split(' ').any(is_address))
    {
        return part[..open].trim_end();
    }
    match part.rsplit_once(' ') {
        Some((before, last)) if is_address(last) => before.trim_end_matches([' ', '@']),
        _ => part,
    }
}
