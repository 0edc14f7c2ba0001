//! ID3v2 tags, which carry titles in HLS and stand in front of many files.

use super::{Input, Output, Step};
use crate::text;
use encoding_rs::{UTF_16BE, UTF_16LE};
use flate2::read::ZlibDecoder;
use std::io::Read;

const HEADER_BYTES: usize = 10;
/// Titles come before pictures, so the rest of a large tag is skipped unread.
pub const MAX_READ_BYTES: usize = 64 * 1024;
/// What a compressed frame may grow to.
const MAX_TEXT_BYTES: u64 = 8 * 1024;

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
    const UNSYNCHRONISED: u8 = 0x80;
    const EXTENDED_HEADER: u8 = 0x40;
    let tag = &tag[..length(tag)?.min(tag.len())];
    let (version, flags) = (tag[3], tag[5]);
    let (width, header_bytes) = if version == 2 { (3, 6) } else { (4, 10) };
    let size_bits = if version == 4 { 7 } else { 8 };
    let is_unsynchronised = flags & UNSYNCHRONISED != 0;
    // Before version 4, sizes count the bytes as they were before unsynchronisation.
    let restored;
    let mut rest = &tag[HEADER_BYTES..];
    if is_unsynchronised && version < 4 {
        restored = synchronise(rest);
        rest = &restored;
    }
    if flags & EXTENDED_HEADER != 0 {
        let uncounted = if version == 3 { 4 } else { 0 };
        rest = rest
            .get(uncounted..)?
            .get(number(rest.get(..4)?, size_bits)..)?;
    }
    let (mut artist, mut title) = (None, None);
    while let Some((header, after)) = rest.split_at_checked(header_bytes)
        && let Some((body, after)) =
            after.split_at_checked(frame_size(&header[width..2 * width], size_bits))
    {
        let read = || frame_text(&frame_content(version, header, body, is_unsynchronised)?);
        match &header[..width] {
            b"TPE1" | b"TP1" => artist = read(),
            b"TIT2" | b"TT2" => title = read(),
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

/// Some programs write the plain sizes of version 3 into version 4.
fn frame_size(bytes: &[u8], bits_per_byte: u32) -> usize {
    number(bytes, if bytes.is_ascii() { bits_per_byte } else { 8 })
}

/// Undoes what a frame's flags did to its body (ID3v2.3 section 3.3.1, ID3v2.4 section 4.1.2).
fn frame_content(
    version: u8,
    header: &[u8],
    body: &[u8],
    all_unsynchronised: bool,
) -> Option<Vec<u8>> {
    let has = |flag: u8| header.get(9).is_some_and(|flags| flags & flag != 0);
    let [grouped, compressed, encrypted, sized] = match version {
        4 => [0x40, 0x08, 0x04, 0x01].map(has),
        _ => [0x20, 0x80, 0x40, 0x80].map(has),
    };
    if encrypted {
        return None;
    }
    let body = match version {
        4 if all_unsynchronised || has(0x02) => synchronise(body),
        _ => body.to_vec(),
    };
    let content = body.get(usize::from(grouped) + 4 * usize::from(sized)..)?;
    if !compressed {
        return Some(content.to_vec());
    }
    let mut inflated = Vec::new();
    let mut bounded = ZlibDecoder::new(content).take(MAX_TEXT_BYTES);
    bounded.read_to_end(&mut inflated).ok()?;
    Some(inflated)
}

/// Drops the zero that was put after each 0xff, lest it look like the start of an MPEG frame.
fn synchronise(bytes: &[u8]) -> Vec<u8> {
    let mut previous = 0;
    let mut bytes = bytes.to_vec();
    bytes.retain(|&byte| std::mem::replace(&mut previous, byte) != 0xff || byte != 0);
    bytes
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

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::read::ZlibEncoder;

    fn tag(version: u8, tag_flags: u8, frame_flags: u8, size: usize, body: &[u8]) -> Vec<u8> {
        let length = 10 + body.len() as u8;
        let header = [b'I', b'D', b'3', version, 0, tag_flags, 0, 0, 0, length];
        [
            &header,
            &b"TIT2"[..],
            &[0, 0, 0, size as u8, 0, frame_flags],
            body,
        ]
        .concat()
    }

    fn deflated(bytes: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        ZlibEncoder::new(bytes, Default::default())
            .read_to_end(&mut packed)
            .unwrap();
        packed
    }

    #[test]
    fn a_title_reads_the_same_under_any_flags() {
        let (plain, unsynchronised) = (b"\x01\xff\xfeH\0i\0", b"\x01\xff\0\xfeH\0i\0");
        let size = &[0, 0, 0, 7][..];
        for (version, tag_flags, frame_flags, body) in [
            (4, 0, 0x01, [size, plain].concat()),
            (4, 0, 0x03, [size, unsynchronised].concat()),
            (4, 0x80, 0, unsynchronised.to_vec()),
            (4, 0, 0x41, [&[0x99], size, plain].concat()),
            (4, 0, 0x09, [size, &deflated(plain)].concat()),
            (3, 0, 0x80, [size, &deflated(plain)].concat()),
            (3, 0, 0x20, [&[0x99], &plain[..]].concat()),
        ] {
            let tag = tag(version, tag_flags, frame_flags, body.len(), &body);
            assert_eq!(title(&tag).as_deref(), Some("Hi"), "{tag:x?}");
        }
        assert_eq!(title(&tag(3, 0x80, 0, 7, unsynchronised)).unwrap(), "Hi");
        assert_eq!(title(&tag(4, 0, 0x04, 7, plain)), None);
    }

    #[test]
    fn a_compressed_frame_cannot_grow_without_bound() {
        let body = [&[0; 4], &deflated(&[b'a'; 1 << 20])[..]].concat();
        let content = frame_content(4, b"TIT2\0\0\0\0\0\x09", &body, false).unwrap();
        assert_eq!(content.len() as u64, MAX_TEXT_BYTES);
    }
}
