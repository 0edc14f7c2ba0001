//! SHOUTcast's additions to HTTP: its own response head, and titles between the bytes of audio.

use super::{Title, secrets};
use crate::text::{self, Charset};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use std::num::NonZeroUsize;

/// As many as hyper takes in a proper HTTP head.
const MAX_HEADERS: usize = 100;

/// A head that starts like `ICY 200 OK`.
pub struct Head {
    pub status: u16,
    pub reason: String,
    pub headers: HeaderMap,
}

impl Head {
    /// The bytes up to the end of the first blank line.
    pub fn length(bytes: &[u8]) -> Option<usize> {
        (0..bytes.len()).find_map(|at| match bytes[at..] {
            [b'\n', b'\n', ..] => Some(at + 2),
            [b'\n', b'\r', b'\n', ..] => Some(at + 3),
            _ => None,
        })
    }

    /// Lines that make no sense are left out.
    pub fn parse(head: &[u8]) -> Self {
        let mut lines = head.split(|&byte| byte == b'\n');
        let first = secrets::public_name(&text::decode(lines.next().unwrap_or_default(), None));
        let mut words = first.splitn(3, ' ').skip(1);
        let headers = lines.take(MAX_HEADERS).filter_map(|line| {
            let (name, value) = line.split_at(line.iter().position(|&byte| byte == b':')?);
            let name = HeaderName::from_bytes(name.trim_ascii()).ok()?;
            Some((name, HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?))
        });
        Self {
            status: words.next().and_then(|code| code.parse().ok()).unwrap_or(0),
            reason: words.next().unwrap_or_default().to_owned(),
            headers: headers.collect(),
        }
    }
}

pub enum Piece<'a> {
    Audio(&'a [u8]),
    Title(Title),
}

/// Parts a body into audio and the blocks of metadata that come at a fixed interval.
pub struct Splitter {
    interval: Option<NonZeroUsize>,
    charset: Option<Charset>,
    audio_left: usize,
    /// The length byte, and what has arrived of the block after it.
    block: Vec<u8>,
}

impl Splitter {
    /// With no interval, all is audio.
    pub fn new(interval: Option<NonZeroUsize>, charset: Option<Charset>) -> Self {
        Self {
            interval,
            charset,
            audio_left: interval.map_or(0, usize::from),
            block: Vec::new(),
        }
    }

    /// Takes the next piece from the front of `bytes`. `None` means that they are used up.
    pub fn next<'a>(&mut self, bytes: &mut &'a [u8]) -> Option<Piece<'a>> {
        loop {
            let length_byte = *self.block.first().unwrap_or(bytes.first()?);
            let Some(interval) = self.interval else {
                return Some(Piece::Audio(std::mem::take(bytes)));
            };
            if self.audio_left > 0 {
                let audio = bytes.split_off(..self.audio_left.min(bytes.len()))?;
                self.audio_left -= audio.len();
                return Some(Piece::Audio(audio));
            }
            let missing = 1 + 16 * usize::from(length_byte) - self.block.len();
            let part = bytes.split_off(..missing.min(bytes.len()))?;
            self.block.extend_from_slice(part);
            if part.len() == missing {
                self.audio_left = interval.get();
                let title = title(&self.block[1..], self.charset);
                self.block.clear();
                if let Some(title) = title {
                    return Some(Piece::Title(title));
                }
            }
        }
    }
}

fn title(block: &[u8], charset: Option<Charset>) -> Option<Title> {
    let mut title = Title::announced(&text::decode(value(block, "StreamTitle")?, charset));
    title.advert |= value(block, "adw_ad").is_some_and(|flag| flag.eq_ignore_ascii_case(b"true"))
        || value(block, "insertionType").is_some_and(|kind| kind.ends_with(b"roll"));
    Some(title)
}

/// Values are quoted and never escaped, so one ends only where `';` precedes a key or the end.
fn value<'a>(block: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let key = format!("{key}='");
    let start = block
        .windows(key.len())
        .position(|found| found.eq_ignore_ascii_case(key.as_bytes()))?;
    let rest = block[start + key.len()..]
        .split(|&byte| byte == 0)
        .next()?
        .trim_ascii_end();
    let ends_at = |at: &usize| {
        rest[*at..].strip_prefix(b"';").is_some_and(|after| {
            let mut after = after.trim_ascii_start().iter();
            after
                .find(|&&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
                .is_none_or(|&byte| byte == b'=')
        })
    };
    Some(match (0..rest.len()).find(ends_at) {
        Some(end) => &rest[..end],
        None => rest.strip_suffix(b"'").unwrap_or(rest),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_ends_at_the_next_key_whatever_it_holds() {
        let text = |block: &[u8]| title(block, None).unwrap().text;
        assert_eq!(
            text(b"StreamTitle='Rockin'; Rollin' - It's';StreamUrl='x';\0\0"),
            "Rockin'; Rollin' - It's"
        );
        assert_eq!(text(b"streamtitle='Cut sho"), "Cut sho");
        assert_eq!(text(b"StreamTitle='';"), "");
        assert!(title(b"StreamUrl='x';", None).is_none());
        assert!(
            title(b"StreamTitle='';adw_ad='true';", None)
                .unwrap()
                .advert
        );
    }
}
