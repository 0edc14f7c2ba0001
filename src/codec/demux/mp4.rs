//! What is particular to MP4: the fragments that HLS sends, and edit lists.

use super::track::Track;
use super::{Output, id3};
use crate::codec::{CodecError, field};
use std::io::{Cursor, Read, Seek};
use symphonia::core::formats::FormatReader;
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::default::formats::IsoMp4Reader;

/// An edit list is about the eighth atom on the way in.
const MAX_ATOMS_SEARCHED: usize = 32;

/// Whether a file or a segment that starts with these bytes is MP4.
pub fn is_mp4(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"ftyp")
}

pub fn reader(source: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, CodecError> {
    let stream = MediaSourceStream::new(source, Default::default());
    match IsoMp4Reader::try_new(stream, Default::default()) {
        Ok(reader) => Ok(Box::new(reader)),
        Err(_) => Err(CodecError::Damaged("MP4 index")),
    }
}

pub fn read_segment(header: &[u8], segment: &[u8], output: &mut Output) -> Result<(), CodecError> {
    let mut rest = segment;
    while let Some(size @ 8..) = field(rest, 0).map(|size| u32::from_be_bytes(size) as usize)
        && let Some((atom, after)) = rest.split_at_checked(size)
    {
        if &atom[4..8] == b"emsg" {
            let tag = (0..size)
                .map(|at| &atom[at..])
                .find(|tail| id3::length(tail).is_some());
            output.title(tag.and_then(id3::title));
        }
        rest = after;
    }
    let mut track = Track::of(
        reader(Box::new(Cursor::new([header, segment].concat())))?,
        header.len() as u64 + segment.len() as u64,
    )?;
    while track.read(output)? {}
    Ok(())
}

/// Where the first edit list starts to play, in its track's units of time. That skips the
/// encoder's lead-in. symphonia does not apply edit lists.
pub fn first_edit(source: &mut Box<dyn MediaSource>) -> Option<u32> {
    let mut read_atom = |skip: i64| {
        let mut bytes = [0; 24];
        source
            .seek_relative(skip)
            .and_then(|()| source.read_exact(&mut bytes))
            .ok()?;
        Some(bytes)
    };
    let mut skip = 0;
    for _ in 0..MAX_ATOMS_SEARCHED {
        let atom = read_atom(skip)?;
        let size = match &atom[4..] {
            [b'e', b'l', b's', b't', 0, ..] => {
                return i32::from_be_bytes(field(&atom, 20)?).try_into().ok();
            }
            name if [b"moov", b"trak", b"edts"]
                .iter()
                .any(|parent| name.starts_with(*parent)) =>
            {
                8
            }
            _ => u32::from_be_bytes(field(&atom, 0)?),
        };
        skip = i64::from(size) - atom.len() as i64;
    }
    None
}
