//! Vorbis's headers, and the comments that Opus and FLAC borrow from it. A format's setup is the
//! identification header followed by the setup header.

use super::{Codec, CodecError, Format, field};
use crate::text;

pub const IDENTIFICATION_BYTES: usize = 30;
const DAMAGED: CodecError = CodecError::Damaged("Vorbis header");

pub fn format(identification: &[u8], setup: &[u8]) -> Result<Format, CodecError> {
    let head: [u8; IDENTIFICATION_BYTES] = field(identification, 0).ok_or(DAMAGED)?;
    let sample_rate = u32::from_le_bytes([head[12], head[13], head[14], head[15]]);
    Format::new(
        Codec::Vorbis,
        sample_rate,
        head[11].into(),
        [&head, setup].concat(),
    )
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
