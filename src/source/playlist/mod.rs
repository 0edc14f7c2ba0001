//! M3U, PLS, ASX and XSPF, told apart by their content, and read as loosely as they are written.

mod xml;

use std::collections::BTreeMap;

/// Where the telling signs must be. Licence comments may come first.
const OPENING_CHARS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    M3u,
    Hls,
    Pls,
    /// ASX or XSPF.
    Xml,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub location: String,
    pub title: Option<String>,
}

impl Syntax {
    pub fn of(text: &str) -> Option<Self> {
        let opening = opening(text);
        let any_line = |starts: &[&str]| {
            lines(&opening).any(|line| starts.iter().any(|start| line.starts_with(start)))
        };
        if [
            "#EXT-X-TARGETDURATION",
            "#EXT-X-STREAM-INF",
            "#EXT-X-MEDIA-SEQUENCE",
        ]
        .iter()
        .any(|tag| text.contains(tag))
        {
            Some(Self::Hls)
        } else if opening.starts_with('<') {
            (opening.contains("<asx") || opening.contains("<playlist")).then_some(Self::Xml)
        } else if any_line(&["[playlist]", "[reference]", "file1="]) {
            Some(Self::Pls)
        } else {
            let first = lines(text).find(|line| !line.starts_with('#'));
            (any_line(&["#extm3u", "#extinf"]) || first.is_some_and(has_scheme))
                .then_some(Self::M3u)
        }
    }
}

pub fn is_web_page(text: &str) -> bool {
    let opening = opening(text);
    let signs = [
        "<!doctype html",
        "<html",
        "<head",
        "<body",
        "<script",
        "<meta ",
        "<div",
        "<h1",
    ];
    opening.starts_with('<')
        && Syntax::of(&opening).is_none()
        && signs.iter().any(|sign| opening.contains(sign))
}

fn opening(text: &str) -> String {
    text.trim_start()
        .chars()
        .take(OPENING_CHARS)
        .collect::<String>()
        .to_lowercase()
}

/// The lines that are not blank, trimmed, whatever ends them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r', '\0', '\x1a']);
    lines
        .map(|line| line.trim_start_matches('\u{feff}').trim())
        .filter(|line| !line.is_empty())
}

/// Whether this starts like `http://`.
pub(super) fn has_scheme(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// A pattern for one pass over a list of attributes, whose quoted values may hold commas.
pub(super) fn unquoted_comma() -> impl FnMut(char) -> bool {
    let mut quoted = false;
    move |c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    }
}

pub fn entries(syntax: Syntax, text: &str) -> Vec<Entry> {
    let mut entries = match syntax {
        Syntax::M3u | Syntax::Hls => m3u(text),
        Syntax::Pls => pls(text),
        Syntax::Xml => xml::entries(text),
    };
    entries.retain(|entry| !entry.location.is_empty());
    entries
}

fn m3u(text: &str) -> Vec<Entry> {
    const INFO: &str = "#EXTINF";
    let (mut entries, mut title) = (Vec::new(), None);
    for line in lines(text) {
        if line
            .get(..INFO.len())
            .is_some_and(|tag| tag.eq_ignore_ascii_case(INFO))
        {
            let parts = line.split_once(unquoted_comma());
            title = parts.map(|(_, title)| title.to_owned());
        } else if !line.starts_with('#') {
            entries.push(Entry {
                location: line.to_owned(),
                title: title.take(),
            });
        }
    }
    entries
}

/// `NumberOfEntries` is ignored: it is often wrong. So are the numbers of entries that were pasted
/// in by hand, and a key that comes again starts another section.
fn pls(text: &str) -> Vec<Entry> {
    let mut numbered: BTreeMap<(usize, u32), Entry> = BTreeMap::new();
    let mut section = 0;
    for line in lines(text) {
        section += usize::from(line.starts_with('['));
        let Some((key, value)) = line.split_once('=') else {
            continue;
        };
        let key = key.trim().to_ascii_lowercase();
        let name = key.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = key[name.len()..].parse().unwrap_or(0);
        let known = numbered.get(&(section, number));
        match name {
            "file" | "ref" => {
                section += usize::from(known.is_some_and(|entry| !entry.location.is_empty()));
                numbered.entry((section, number)).or_default().location = value.trim().to_owned();
            }
            "title" => {
                section += usize::from(known.is_some_and(|entry| entry.title.is_some()));
                numbered.entry((section, number)).or_default().title = Some(value.to_owned());
            }
            _ => {}
        }
    }
    numbered.into_values().collect()
}
