//! The lines and attribute lists of HLS playlists.

use crate::source::playlist;

pub enum Line<'a> {
    Tag(&'a str, &'a str),
    Location(&'a str),
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    playlist::lines(text).map(|line| match line.strip_prefix('#') {
        Some(tag) => tag
            .split_once(':')
            .map_or(Line::Tag(tag, ""), |(name, value)| {
                Line::Tag(name, value.trim())
            }),
        None => Line::Location(line),
    })
}

/// One value of a list like `A=1,B="x,y"`.
pub fn attribute<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    list.split(playlist::unquoted_comma()).find_map(|pair| {
        Some(
            pair.trim()
                .strip_prefix(name)?
                .strip_prefix('=')?
                .trim_matches('"'),
        )
    })
}

/// A length of time that is above zero and not absurd.
pub fn seconds(text: &str) -> Option<f64> {
    let seconds: f64 = text.trim().parse().ok()?;
    (seconds > 0.0 && seconds <= 86_400.0).then_some(seconds)
}
