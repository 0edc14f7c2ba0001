//! Text from stations and from files that people saved: reading it, searching it, and keeping it
//! harmless. Also the one way to write a length of time.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

/// Longer than any real title, and short enough to keep with every play.
const MAX_LINE_CHARS: usize = 300;

/// A character encoding, named by one of its usual labels, such as `windows-1251`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Charset(&'static Encoding);

#[derive(Clone, Debug, thiserror::Error)]
#[error("unknown charset \"{0}\"; use a name such as utf-8, latin1, windows-1251 or euc-kr")]
pub struct UnknownCharset(String);

impl FromStr for Charset {
    type Err = UnknownCharset;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or_else(|| UnknownCharset(clean(label)))
    }
}

impl TryFrom<String> for Charset {
    type Error = UnknownCharset;

    fn try_from(label: String) -> Result<Self, Self::Error> {
        label.parse()
    }
}

impl From<Charset> for String {
    fn from(charset: Charset) -> Self {
        charset.to_string()
    }
}

impl fmt::Display for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.name().to_ascii_lowercase())
    }
}

/// Reads bytes as text. A byte order mark wins, then `charset`, then a guess.
pub fn decode(bytes: &[u8], charset: Option<Charset>) -> String {
    let Charset(encoding) = charset.unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        Charset(detector.guess(None, Utf8Detection::Allow))
    });
    encoding.decode(bytes).0.into_owned()
}

/// Makes one printable line of bounded length, with single spaces and no control codes.
pub fn clean(text: &str) -> String {
    let mut line = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == '\x1b' && chars.as_str().starts_with('[') {
            // The rest of a terminal sequence is printable, but no part of the text.
            chars
                .nth(1)
                .filter(|c| !ends_sequence(c))
                .and_then(|_| chars.find(ends_sequence));
        } else if c.is_whitespace() {
            if !line.is_empty() && !line.ends_with(' ') {
                line.push(' ');
            }
        } else if !c.is_control() && !is_invisible(c) {
            line.push(c);
        }
    }
    if let Some((cut, _)) = line.char_indices().nth(MAX_LINE_CHARS) {
        line.truncate(cut);
    }
    line.truncate(line.trim_end().len());
    line
}

fn ends_sequence(c: &char) -> bool {
    ('@'..='~').contains(c)
}

/// Marks that reorder or hide their neighbours. Joiners stay: Persian and emoji need them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
        | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// "Artist - Title", or whichever of the two is not blank.
pub fn song_title(artist: Option<&str>, title: Option<&str>) -> Option<String> {
    let parts = [artist, title].into_iter().flatten().map(clean);
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| clean(&parts.join(" - ")))
}

/// Keeps a spreadsheet from running a cell as a formula. In much of the world a spreadsheet
/// splits a CSV file at semicolons, so what follows one may start a cell too.
pub fn spreadsheet_safe(cell: &str) -> Cow<'_, str> {
    let pieces = || cell.split_inclusive(CELL_ENDS);
    if !pieces().any(is_formula) {
        return cell.into();
    }
    let guarded = pieces().flat_map(|piece| [if is_formula(piece) { "'" } else { "" }, piece]);
    guarded.collect()
}

/// Undoes [`spreadsheet_safe`].
pub fn from_spreadsheet(cell: &str) -> String {
    let pieces = cell.split_inclusive(CELL_ENDS);
    let bare = pieces.map(|piece| match piece.strip_prefix('\'') {
        Some(rest) if is_formula(rest) => rest,
        _ => piece,
    });
    bare.collect()
}

const CELL_ENDS: [char; 4] = [';', '\t', '\r', '\n'];

fn is_formula(text: &str) -> bool {
    text.trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@'])
}

/// Words that must all occur, in any order and letter case.
pub struct Words(Vec<String>);

impl Words {
    pub fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> bool {
        if self.is_empty() {
            return true;
        }
        let texts: Vec<String> = texts.into_iter().map(str::to_lowercase).collect();
        self.0
            .iter()
            .all(|word| texts.iter().any(|text| text.contains(word)))
    }
}

/// "3:07", or "1:02:03". Part of a second is dropped.
pub fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn charsets_are_guessed_unless_named() {
        assert_eq!(
            decode(b"Beyonc\xe9 - D\xe9j\xe0 Vu", None),
            "Beyoncé - Déjà Vu"
        );
        let (russian, ..) = encoding_rs::WINDOWS_1251.encode("Кино - Группа крови");
        assert_eq!(decode(&russian, None), "Кино - Группа крови");
        assert_eq!(decode(b"\xff\xfeh\0i\0", None), "hi");
        assert_eq!(decode(b"\xe9", "koi8-r".parse().ok()), "И");
    }

    #[test]
    fn no_piece_of_a_cell_is_a_formula() {
        for (cell, safe) in [
            ("Artist;=1+1;x", "Artist;'=1+1;x"),
            ("@a; \"-b\t+c", "'@a;' \"-b\t'+c"),
            ("A - B; 'c", "A - B; 'c"),
        ] {
            assert_eq!(spreadsheet_safe(cell), safe);
            assert_eq!(from_spreadsheet(safe), cell);
        }
    }

    #[test]
    fn clean_text_cannot_drive_a_terminal() {
        assert_eq!(clean(" a\x1b[2J\x07 \r\n b\u{202e}\x1b[mc\u{9b} "), "a bc");
        assert_eq!(clean(&"é".repeat(999)).chars().count(), MAX_LINE_CHARS);
    }
}
