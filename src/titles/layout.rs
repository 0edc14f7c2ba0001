//! Where the artist and the title stand in one station's lines.
//!
//! A line is first cut down to its core, without what the station adds to every song. The core is
//! then divided in two at its joint. The default layout knows nothing yet, and guesses.

use super::name::{Name, has_words, key};
use super::parts::{self, Part, Separator, StationName};
use serde::{Deserialize, Serialize};

/// Words between a title and its artist that are tried before a station's own is learned.
const BY_WORDS: [&str; 10] = [
    "by", "von", "par", "por", "de", "di", "van", "av", "af", "от",
];
/// A learned word comes before the artist, unless it is one of these.
const WITH_WORDS: [&str; 11] = [
    "with", "mit", "avec", "con", "com", "met", "med", "sings", "plays", "singt", "performs",
];

/// What stands between artist and title.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Joint {
    #[default]
    Unknown,
    Separator(Separator),
    /// Words or a sign, with their spaces, such as " von ".
    Link(String),
    /// The station sends titles alone.
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Layout {
    /// The keys of parts that are the same for every song.
    pub fixed: Vec<String>,
    /// Words that lead or trail every song with no separator.
    pub prefix: String,
    pub suffix: String,
    pub joint: Joint,
    /// Most lines go on after the title, with an album or the like.
    pub has_more_columns: bool,
}

impl Layout {
    pub fn read(&self, line: &str, station: &StationName) -> Option<Name> {
        self.divide(&self.core(line, station))
    }

    pub fn core(&self, line: &str, station: &StationName) -> String {
        let mut parts = parts::split(parts::once(line));
        let whole = parts.len();
        parts.retain(|part| {
            !parts::is_placeholder(part.text) && !self.fixed.contains(&key(part.text))
        });
        for part in &mut parts {
            let is_site = part.text.split(' ').all(parts::is_address);
            // "Listen at www.example.org" is all junk, but a title may have a site after it.
            let is_invitation = whole > 2
                && part.separator() != Some(Separator::Dash)
                && part.text.split(' ').any(parts::is_address);
            part.text = if is_site || is_invitation {
                ""
            } else {
                parts::without_trailer(part.text, station)
            };
        }
        parts.retain(|part| !part.text.is_empty() && !station.is_surely(part.text));
        if parts.first().is_some_and(|first| station.is(first.text)) {
            parts.remove(0);
        }
        drop_spare(&mut parts, station);

        let core = parts::join(&parts);
        let core = core.strip_prefix(&self.prefix).unwrap_or(&core);
        core.strip_suffix(&self.suffix).unwrap_or(core).to_owned()
    }

    pub fn divide(&self, core: &str) -> Option<Name> {
        let name = match &self.joint {
            Joint::Link(link) => at_link(core, link).or_else(|| self.at_separator(core)),
            Joint::Separator(_) => self.at_separator(core),
            Joint::None => self.at_separator(core).or(Some(Name::new(None, core))),
            Joint::Unknown => self.guess(core),
        }?;
        let artist = name.artist.as_deref().map(str::trim);
        let title = match parts::quotation(&name.title) {
            Some(("", inside, "")) => inside,
            _ => name.title.trim(),
        };
        let is_a_name = !title.is_empty() && artist != Some("") && has_words(core);
        is_a_name.then(|| Name::new(artist, title))
    }

    fn guess(&self, core: &str) -> Option<Name> {
        let linked = |text: &str| at_quotation(text).or_else(|| at_by_word(text));
        match parts::split(core).as_slice() {
            [_] => linked(core),
            // "Now playing: Song by Artist"
            [_, rest] if rest.separator() == Some(Separator::Colon) => {
                at_by_word(rest.text).or_else(|| self.at_separator(core))
            }
            _ => self.at_separator(core),
        }
    }

    /// Divides at the station's own separator, or at a dash. Any other is part of a message, as in
    /// "News: at ten".
    fn at_separator(&self, core: &str) -> Option<Name> {
        let parts = parts::split(core);
        let place = |wanted| {
            parts
                .iter()
                .position(|part| part.separator() == Some(wanted))
        };
        let at = match self.joint {
            Joint::Unknown => place(parts.iter().filter_map(Part::separator).min()?),
            Joint::Separator(own) => place(own).or_else(|| place(Separator::Dash)),
            _ => place(Separator::Dash),
        }?;
        let joint = parts[at].separator();
        // A label such as "Now playing:" or a fence bounds the artist.
        let is_bound =
            |part: &Part| matches!(part.separator(), Some(Separator::Fence | Separator::Colon));
        let start = parts[..at].iter().rposition(is_bound).unwrap_or(0);
        let is_end = |part: &Part| {
            part.separator() == Some(Separator::Fence)
                || (self.has_more_columns && part.separator() == joint)
        };
        let length = parts[at + 1..]
            .iter()
            .take_while(|part| !is_end(part))
            .count();
        let artist = parts::join(&parts[start..at]);
        let title = parts::join(&parts[at..=at + length]);
        // Quotes go around a title, wherever it stands.
        Some(match parts::quotation(&artist) {
            Some(("", inside, "")) if parts::quotation(&title).is_none() => {
                Name::new(Some(&title), inside)
            }
            _ => Name::new(Some(&artist), &title),
        })
    }
}

/// Drops parts that would be a name only if nothing else were, as in "Prince - 1999".
fn drop_spare(parts: &mut Vec<Part>, station: &StationName) {
    for at in (0..parts.len()).rev() {
        let text = parts[at].text;
        let is_track_or_time = text.len() <= 2 || text.starts_with('0') || text.contains(':');
        let is_spare = (parts::is_figure(text) && (at >= 2 || (at == 0 && is_track_or_time)))
            || (at >= 2 && station.is(text))
            || (at == 1 && key(text) == key(parts[0].text));
        if is_spare && parts.len() > 2 {
            parts.remove(at);
        }
    }
}

fn at_link(core: &str, link: &str) -> Option<Name> {
    if !has_words(link) {
        let (artist, title) = core.split_once(link)?;
        return Some(Name::new(Some(artist), title));
    }
    if WITH_WORDS.contains(&link.trim().to_lowercase().as_str()) {
        let (artist, title) = core.split_once(link)?;
        return Some(Name::new(Some(artist), title));
    }
    // The last one, since "Stand by Me" is likelier than a band with the word in its name.
    let (title, artist) = core.rsplit_once(link)?;
    match parts::quotation(core) {
        Some(("", inside, after)) if after.starts_with(link.trim_start()) => {
            Some(Name::new(after.get(link.trim_start().len()..), inside))
        }
        Some((_, inside, "")) if artist.contains(inside) => Some(Name::new(Some(title), inside)),
        _ => Some(Name::new(Some(artist), title)),
    }
}

/// Names start with a capital, which "La radio de tu vida" does not after its "de".
fn at_by_word(text: &str) -> Option<Name> {
    let mut names = BY_WORDS
        .iter()
        .filter_map(|word| at_link(text, &format!(" {word} ")));
    names.find(|name| {
        name.artist
            .as_ref()
            .is_some_and(|artist| !artist.starts_with(char::is_lowercase))
    })
}

/// `"Song" by Artist` in any language, and `Artist "Song"`.
fn at_quotation(text: &str) -> Option<Name> {
    match parts::quotation(text)? {
        ("", title, after) => {
            let artist = match after.split_once(' ') {
                Some((link, artist)) if !link.contains(char::is_uppercase) => artist,
                _ => after,
            };
            Some(Name::new(Some(artist), title))
        }
        (artist, title, "") => Some(Name::new(Some(artist), title)),
        _ => None,
    }
}
