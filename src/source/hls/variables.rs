//! `#EXT-X-DEFINE`: variables that a playlist's addresses name as `{$name}`.

use super::syntax::{Line, attribute, lines};
use crate::source::{Address, SourceError, limits};
use crate::text;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

/// What one playlist defines. The values are often tokens, so it cannot be printed.
#[derive(Clone, Default)]
pub struct Variables(Option<Arc<HashMap<String, String>>>);

/// Gives the playlist with its variables filled in, and those variables. It came from `address`,
/// and may import from `master`.
pub fn substitute<'a>(
    playlist: &'a str,
    address: &Address,
    master: &Variables,
) -> Result<(Cow<'a, str>, Variables), SourceError> {
    if !playlist.contains("#EXT-X-DEFINE") {
        return Ok((playlist.into(), Variables::default()));
    }
    let too_large = SourceError::TooLarge {
        what: "playlist",
        limit: limits::PLAYLIST_BYTES,
    };
    let query: HashMap<_, _> = address.url().query_pairs().collect();
    let mut values = HashMap::new();
    for line in lines(playlist) {
        let Line::Tag("EXT-X-DEFINE", list) = line else {
            continue;
        };
        let (name, value) = if let Some(name) = attribute(list, "IMPORT") {
            (
                name,
                master
                    .0
                    .as_ref()
                    .and_then(|all| all.get(name))
                    .map(String::as_str),
            )
        } else if let Some(name) = attribute(list, "QUERYPARAM") {
            (name, query.get(name).map(|value| &**value))
        } else {
            (
                attribute(list, "NAME").unwrap_or_default(),
                attribute(list, "VALUE"),
            )
        };
        // A line break in a value would add lines to the playlist.
        if let Some(value) = value.filter(|_| !values.contains_key(name))
            && !value.contains(char::is_control)
        {
            values.insert(name, value);
        }
    }
    let mut pieces = playlist.split("{$");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_name = |name: &str| {
            name.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        match piece.split_once('}') {
            Some((name, rest)) if is_name(name) => {
                let undefined = || SourceError::UndefinedVariable(text::clean(name));
                filled.extend([*values.get(name).ok_or_else(undefined)?, rest]);
            }
            _ => filled.extend(["{$", piece]),
        }
        if filled.len() > limits::PLAYLIST_BYTES {
            return Err(too_large);
        }
    }
    let values = values
        .into_iter()
        .map(|(name, value)| (name.into(), value.into()));
    Ok((filled.into(), Variables(Some(Arc::new(values.collect())))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_come_from_the_playlist_its_master_and_its_address() {
        let address = Address::parse("http://h.test/a?q=x%2By").unwrap();
        let none = Variables::default();
        let (_, master) =
            substitute("#EXT-X-DEFINE:NAME=\"m\",VALUE=\"1\"", &address, &none).unwrap();
        let media = "#EXT-X-DEFINE:IMPORT=\"m\"\n#EXT-X-DEFINE:QUERYPARAM=\"q\"\n\
                     #EXT-X-DEFINE:NAME=\"n\",VALUE=\"{a,b}\"\n{$n}/{$m}{$ ?{$q}";
        let (filled, _) = substitute(media, &address, &master).unwrap();
        assert!(filled.ends_with("\n{a,b}/1{$ ?x+y"), "{filled}");
        let error = substitute(media, &address, &none).err();
        assert_eq!(error, Some(SourceError::UndefinedVariable("m".into())));
    }

    #[test]
    fn a_playlist_cannot_grow_past_its_limit() {
        let (value, uses) = ("x".repeat(10_000), "{$a}".repeat(10_000));
        let playlist = format!("#EXT-X-DEFINE:NAME=\"a\",VALUE=\"{value}\"\n{uses}");
        let address = Address::parse("http://h.test/").unwrap();
        let error = substitute(&playlist, &address, &Variables::default()).err();
        assert!(matches!(error, Some(SourceError::TooLarge { .. })));
    }
}
