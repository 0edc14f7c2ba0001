//! Vorbis's headers, and the comments that Opus and FLAC borrow from it. A format's setup is the
//! identification header followed by the setup header.

use super::{Codec, CodecError, Format, field};
use crate::text;

pub const IDENTIFICATION_BYTES: usize = 30;
/// 16 MB as floats. Real encoders stay far below it.
const MAX_CODEBOOK_VALUES: u64 = 4 << 20;
const DAMAGED: CodecError = CodecError::Damaged("Vorbis header");

pub fn format(identification: &[u8], setup: &[u8]) -> Result<Format, CodecError> {
    let head: [u8; IDENTIFICATION_BYTES] = field(identification, 0).ok_or(DAMAGED)?;
    if codebook_values(setup) > MAX_CODEBOOK_VALUES {
        return Err(DAMAGED);
    }
    let sample_rate = u32::from_le_bytes([head[12], head[13], head[14], head[15]]);
    Format::new(
        Codec::Vorbis,
        sample_rate,
        head[11].into(),
        [&head, setup].concat(),
    )
}

/// How many values the codebooks unpack to: a header of a few kilobytes could ask for gigabytes.
/// Each book starts with a sync word, at any bit, followed by its sizes.
fn codebook_values(setup: &[u8]) -> u64 {
    const SYNC: u128 = 0x56_4342;
    let words = (0..setup.len()).filter_map(|at| field(setup, at).map(u128::from_le_bytes));
    let books = words
        .flat_map(|word| (0..8).map(move |bit| word >> bit))
        .filter(|bits| bits & 0xff_ffff == SYNC);
    let sizes = books.map(|bits| {
        (
            (bits >> 24) as u64 & 0xffff,
            (bits >> 40) as u64 & 0xff_ffff,
        )
    });
    // The decoder refuses wider books by itself, and a chance sync word is almost always wider.
    sizes
        .filter(|&(dimensions, _)| dimensions <= 32)
        .map(|(dimensions, entries)| dimensions * entries)
        .sum()
}

/// Tells how long each packet is without decoding it.
pub struct PacketTimer {
    /// The block size of each mode.
    blocks: Vec<usize>,
    previous_block: Option<usize>,
}

impl PacketTimer {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        let exponents = format.setup[28];
        let block = |long| 1 << if long { exponents >> 4 } else { exponents & 15 };
        let modes = long_modes(&format.setup[IDENTIFICATION_BYTES..]).ok_or(DAMAGED)?;
        Ok(Self {
            blocks: modes.into_iter().map(block).collect(),
            previous_block: None,
        })
    }

    /// The samples that this packet completes, or `None` if it is no audio packet.
    pub fn samples(&mut self, packet: &[u8]) -> Option<usize> {
        let first = packet.first().filter(|&first| first & 1 == 0)?;
        let mode = usize::from(first >> 1) & (self.blocks.len().next_power_of_two() - 1);
        let block = *self.blocks.get(mode)?;
        let previous = self.previous_block.replace(block);
        Some(previous.map_or(0, |previous| (previous + block) / 4))
    }
}

/// Which modes use long blocks. They end the setup header and have a fixed shape, so reading it
/// backwards spares parsing the codebooks.
fn long_modes(setup: &[u8]) -> Option<Vec<bool>> {
    const MAX_MODES: usize = 64;
    fn number(bits: &mut impl Iterator<Item = u8>, width: usize) -> Option<u64> {
        (0..width).try_fold(0, |n, _| Some(n << 1 | u64::from(bits.next()?)))
    }
    let mut bits = setup
        .iter()
        .rev()
        .flat_map(|byte| (0..8).rev().map(move |at| byte >> at & 1));
    bits.find(|&framing| framing == 1)?;
    let (mut modes, mut count) = (Vec::new(), None);
    while modes.len() < MAX_MODES {
        // A mapping below 64, two 16-bit zeros, and the flag.
        let Some(mode) = number(&mut bits, 41).filter(|mode| mode & !(63 << 33 | 1) == 0) else {
            break;
        };
        modes.push(mode & 1 == 1);
        if number(&mut bits.clone(), 6) == Some(modes.len() as u64 - 1) {
            count = Some(modes.len());
        }
    }
    modes.truncate(count?);
    modes.reverse();
    Some(modes)
}

/// A format's setup as symphonia needs it. That undoes channel coupling from the first step to
/// the last, and the specification (section 4.3.5) from the last to the first. The order matters
/// only where steps share a channel, as in libvorbis's 5.1, so those steps are turned round here.
pub fn setup_for_symphonia(format: &Format) -> Vec<u8> {
    /// Each is a magnitude channel and an angle channel, of three bits each.
    const STEPS: [u64; 4] = [2 << 3, 3 | 4 << 3, 1 << 3, 3 << 3];
    const FIELD_BITS: u32 = 9 + 6 * STEPS.len() as u32;
    // A flag and the number of steps less one come first. Vorbis packs bits from the lowest up.
    let pack =
        |steps: [u64; 4]| steps.iter().rfold(0, |bits, step| bits << 6 | step) << 9 | 3 << 1 | 1;
    let mut reversed = STEPS;
    reversed.reverse();
    let mut setup = format.setup.clone();
    for at in (0..8 * setup.len()).filter(|_| format.channels == 6) {
        if let Some(word) = setup[at / 8..].first_chunk_mut()
            && let bits = u64::from_le_bytes(*word)
            && bits >> (at % 8) & ((1 << FIELD_BITS) - 1) == pack(STEPS)
        {
            *word = (bits ^ (pack(STEPS) ^ pack(reversed)) << (at % 8)).to_le_bytes();
        }
    }
    setup
}

/// The song that a comment block names. The block may be cut short.
pub fn comment_title(mut block: &[u8]) -> Option<String> {
    fn string<'a>(block: &mut &'a [u8]) -> Option<&'a [u8]> {
        let (length, rest) = block.split_first_chunk()?;
        let string;
        (string, *block) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some(string)
    }
    let _vendor = string(&mut block)?;
    block = block.get(4..)?;
    let comments: Vec<_> = std::iter::from_fn(|| string(&mut block)).collect();
    let value = |key: &[u8]| {
        comments.iter().find_map(|comment| {
            let (name, value) = comment.split_at_checked(key.len())?;
            name.eq_ignore_ascii_case(key)
                .then(|| text::decode(value, None))
        })
    };
    text::song_title(value(b"artist=").as_deref(), value(b"title=").as_deref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_cannot_ask_for_huge_codebooks() {
        let mut identification = [0; IDENTIFICATION_BYTES];
        identification[11..14].copy_from_slice(&[2, 0x44, 0xac]);
        let book = *b"BCV\x20\0\0\0\x02........";
        assert!(format(&identification, &book).is_ok());
        assert_eq!(format(&identification, &book.repeat(2)), Err(DAMAGED));
    }
}
