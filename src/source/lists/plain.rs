//! Lists that were typed: on each line an address, with its name before it, after it or above it.

use crate::source::labels::numbered_lines;
use crate::source::playlist::keys::Key;
use crate::source::playlist::{Entry, Reading, has_scheme};

/// What people put between a name and an address, or around either.
const PUNCTUATION: [char; 12] = [' ', '\t', '-', '–', '—', ':', '=', '|', ',', ';', '*', '>'];
const MEDIA_ENDINGS: [&str; 7] = [".aac", ".flac", ".m3u", ".m3u8", ".mp3", ".ogg", ".pls"];

pub fn read(text: &str, reading: &mut Reading) {
    let lines = || numbered_lines(text).filter(|(_, line)| !line.starts_with('#'));
    let alternates =
        (lines().enumerate()).all(|(index, (_, line))| line.contains("://") == (index % 2 == 1));
    let mut above = None;
    for (number, line) in lines() {
        match entry(line) {
            Some(entry) => reading.push(Entry {
                title: entry.title.or(above.take()),
                line: Some(number),
                ..entry
            }),
            None if alternates => above = Some(line.to_owned()),
            None => reading.pass_over(number),
        }
        if reading.is_overfull {
            break;
        }
    }
}

/// `None` if the line has no address, or says that it is that of a site or a picture.
pub fn entry(line: &str) -> Option<Entry> {
    let scheme_end = line.find("://")?;
    let before = line[..scheme_end].trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    let rest = &line[before.len()..];
    let closer = match before.chars().next_back() {
        Some('(') => ')',
        Some('<') => '>',
        Some(quote @ ('"' | '\'')) => quote,
        _ => ' ',
    };
    let end = rest.find(|c: char| c == closer || c.is_whitespace());
    let (mut address, mut after) = rest.split_at(end.unwrap_or(rest.len()));
    if after.starts_with(' ') && MEDIA_ENDINGS.iter().any(|ending| after.ends_with(ending)) {
        (address, after) = (rest, "");
    }
    let name = [
        before.strip_suffix(['(', '<', '"', '\'']).unwrap_or(before),
        after.trim_start_matches([closer, '#']),
    ]
    .map(unwrap)
    .into_iter()
    .find(|name| !name.is_empty());
    let key = Key::new(name.unwrap_or_default());
    if !has_scheme(address) || key.is("homepage website logo icon favicon image") {
        return None;
    }
    let mut entry = Entry {
        title: name.filter(|_| !key.is_address()).map(str::to_owned),
        ..Entry::default()
    };
    entry.locate(address.trim_end_matches(','));
    Some(entry)
}

fn unwrap(name: &str) -> &str {
    let name = name.trim_matches(PUNCTUATION);
    let name = name.strip_prefix("# ").unwrap_or(name);
    let inside = |[open, close]: [char; 2]| {
        let inner = name.strip_prefix(open)?.strip_suffix(close)?;
        (!inner.contains(close)).then_some(inner)
    };
    let pairs = [['"', '"'], ['[', ']'], ['(', ')']];
    pairs.into_iter().find_map(inside).unwrap_or(name)
}
