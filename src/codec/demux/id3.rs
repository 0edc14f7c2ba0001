//! ID3v2 tags, which carry titles in HLS and stand in front of many files.

use super::{Input, Output, Step};
use crate::text;
use encoding_rs::{UTF_16BE, UTF_16LE};

const HEADER_BYTES: usize = 10;
/// Titles come before pictures, so the rest of a large tag is skipped unread.
pub const MAX_READ_BYTES: usize = 64 * 1024;

pub fn read(input: Input, output: &mut Output) -> Step {
    let Some(length) = length(input.bytes) else {
        return Step::Lost;
    };
    let Some(tag) = input.bytes.get(..length.min(MAX_READ_BYTES)) else {
        return Step::Wait;
    };
    output.title(title(tag));
    Step::Took(length)
}

/// The length of the tag that starts these bytes.
pub fn length(bytes: &[u8]) -> Option<usize> {
    let [b'I', b'D', b'3', 2..=4, _, _, size @ ..] = bytes.first_chunk::<HEADER_BYTES>()? else {
        return None;
    };
    size.is_ascii().then(|| HEADER_BYTES + number(size, 7))
}

pub fn title(tag: &[u8]) -> Option<String> {
    const EXTENDED_HEADER: u8 = 0x40;
    length(tag)?;
    let (version, flags) = (tag[3], tag[5]);
    let (width, header_bytes) = if version == 2 { (3, 6) } else { (4, 10) };
    let size_bits = if version == 4 { 7 } else { 8 };
    let mut rest = &tag[HEADER_BYTES..];
    if flags & EXTENDED_HEADER != 0 {
        let uncounted = if version == 3 { 4 } else { 0 };
        rest = rest
            .get(uncounted..)?
            .get(number(rest.get(..4)?, size_bits)..)?;
    }
    let (mut artist, mut title) = (None, None);
    while let Some((header, after)) = rest.split_at_checked(header_bytes)
        && let Some((body, after)) =
            after.split_at_checked(number(&header[width..2 * width], size_bits))
    {
        match &header[..width] {
            b"TPE1" | b"TP1" => artist = frame_text(body),
            b"TIT2" | b"TT2" => title = frame_text(body),
            _ => {}
        }
        rest = after;
    }
    text::song_title(artist.as_deref(), title.as_deref())
}

fn number(bytes: &[u8], bits_per_byte: u32) -> usize {
    bytes
        .iter()
        .fold(0, |n, &byte| n << bits_per_byte | usize::from(byte))
}

fn frame_text(body: &[u8]) -> Option<String> {
    let text = match body.split_first()? {
        (1, bytes) => UTF_16LE.decode(bytes).0.into_owned(),
        (2, bytes) => UTF_16BE.decode(bytes).0.into_owned(),
        // What claims to be Latin-1 is whatever the station's computer uses.
        (_, bytes) => text::decode(bytes, None),
    };
    Some(text.trim_end_matches('\0').replace('\0', ", "))
}
