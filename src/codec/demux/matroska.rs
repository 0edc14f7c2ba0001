//! The title of a Matroska or WebM file (RFC 9559). ffmpeg writes it outside the tags, where
//! symphonia does not give it out.

use std::io::{Read, Seek};

const EBML: u64 = 0x1a45_dfa3;
const SEGMENT: u64 = 0x1853_8067;
const INFO: u64 = 0x1549_a966;
const TITLE: u64 = 0x7ba9;
/// It is about the seventh element on the way in.
const MAX_ELEMENTS_SEARCHED: usize = 24;
const MAX_TITLE_BYTES: u64 = 4096;

pub fn title(source: &mut (impl Read + Seek)) -> Option<String> {
    for index in 0..MAX_ELEMENTS_SEARCHED {
        let (id, marked_size) = (number(source)?, number(source)?);
        let size = marked_size ^ (1 << marked_size.ilog2());
        match id {
            _ if index == 0 && id != EBML => return None,
            SEGMENT | INFO => {}
            TITLE => {
                let mut bytes = Vec::new();
                let mut title = source.take(size.min(MAX_TITLE_BYTES));
                title.read_to_end(&mut bytes).ok()?;
                return Some(String::from_utf8_lossy(&bytes).into_owned());
            }
            _ => source.seek_relative(size as i64).ok()?,
        }
    }
    None
}

/// The place of its first set bit says how many bytes it has. That bit is left in.
fn number(source: &mut impl Read) -> Option<u64> {
    let mut bytes = [0; 8];
    source.read_exact(&mut bytes[..1]).ok()?;
    let length = 1 + bytes[0].leading_zeros() as usize;
    source.read_exact(bytes.get_mut(1..length)?).ok()?;
    Some(u64::from_be_bytes(bytes) >> (64 - 8 * length))
}
