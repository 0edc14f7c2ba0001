//! AAC's headers (ISO 14496-3): ADTS, and the AudioSpecificConfig of MP4.
//!
//! Packets are raw data blocks. A format's setup is the two-byte AudioSpecificConfig of the
//! low-complexity core, whatever the stream declared: decoders find the extensions by themselves.

use super::{Codec, CodecError, Format};
use symphonia::core::io::{BitReaderLtr, ReadBitsLtr};

pub const SAMPLES_PER_BLOCK: usize = 1024;
const SAMPLE_RATES: [u32; 12] = [
    96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000,
];
const LOW_COMPLEXITY: u8 = 2;
/// Band replication doubles the rate, and no station sends more than 48 kHz.
const MAX_REPLICATED_RATE: u32 = 24_000;

/// The rate and channel layout of the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Core {
    rate_index: u8,
    layout: u8,
}

impl Core {
    fn new(rate_index: u8, layout: u8) -> Option<Self> {
        (usize::from(rate_index) < SAMPLE_RATES.len() && layout < 8)
            .then_some(Self { rate_index, layout })
    }

    pub fn rate_index(self) -> u8 {
        self.rate_index
    }

    /// The same rate, with one channel or a pair.
    pub fn with_channels(self, channels: usize) -> Self {
        Self {
            layout: channels as u8,
            ..self
        }
    }

    pub fn sample_rate(self) -> u32 {
        SAMPLE_RATES[usize::from(self.rate_index)]
    }

    pub fn format(self, high_efficiency: bool) -> Result<Format, CodecError> {
        let mut channels = match self.layout {
            0 => return Err(CodecError::Unsupported("AAC with a custom channel layout")),
            7 => 8,
            count => usize::from(count),
        };
        let mut sample_rate = self.sample_rate();
        if high_efficiency {
            sample_rate *= 2;
            // One channel may carry parametric stereo.
            channels = channels.max(2);
        }
        let config = u16::from(LOW_COMPLEXITY) << 11
            | u16::from(self.rate_index) << 7
            | u16::from(self.layout) << 3;
        let format = Format::new(
            Codec::Aac,
            sample_rate,
            channels,
            config.to_be_bytes().to_vec(),
        )?;
        Ok(Format {
            high_efficiency,
            ..format
        })
    }

    /// Reads an AudioSpecificConfig, and whether it declares band replication.
    pub fn parse_config(config: &[u8]) -> Result<(Self, bool), CodecError> {
        const REPLICATION: u8 = 5;
        const PARAMETRIC_STEREO: u8 = 29;
        let damaged = CodecError::Damaged("AAC header");
        let mut bits = BitReaderLtr::new(config);
        let mut read = |count| {
            bits.read_bits_leq32(count)
                .map(|n| n as u8)
                .or(Err(damaged.clone()))
        };
        let declared = match read(5)? {
            LOW_COMPLEXITY => false,
            REPLICATION | PARAMETRIC_STEREO => true,
            _ => {
                return Err(CodecError::Unsupported(
                    "this AAC profile (xHE-AAC, Main or low delay)",
                ));
            }
        };
        Ok((Self::new(read(4)?, read(4)?).ok_or(damaged)?, declared))
    }

    /// Whether most of these blocks carry band replication, which ADTS cannot declare.
    pub fn is_replicated(self, blocks: &[&[u8]]) -> bool {
        let found = blocks
            .iter()
            .filter(|block| ends_with_replication(block))
            .count();
        self.sample_rate() <= MAX_REPLICATED_RATE && 2 * found > blocks.len()
    }

    pub fn adts_header(self, block_bytes: usize) -> [u8; 7] {
        const SYNC_WITHOUT_CHECKSUM: u64 = 0xfff1 << 40;
        const VARIABLE_RATE: u64 = 0x7ff << 2;
        let bits = SYNC_WITHOUT_CHECKSUM
            | u64::from(LOW_COMPLEXITY - 1) << 38
            | u64::from(self.rate_index) << 34
            | u64::from(self.layout) << 30
            | ((block_bytes as u64 + 7) & 0x1fff) << 13
            | VARIABLE_RATE;
        let [_, header @ ..] = bits.to_be_bytes();
        header
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AdtsHeader {
    pub core: Core,
    pub header_bytes: usize,
    pub frame_bytes: usize,
    pub samples: usize,
}

impl AdtsHeader {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xff, kind, a, b, c, d, e] = bytes.first_chunk()? else {
            return None;
        };
        let header_bytes = if kind & 1 == 1 { 7 } else { 9 };
        let frame_bytes = usize::from(b & 3) << 11 | usize::from(c) << 3 | usize::from(d >> 5);
        (kind & 0xf6 == 0xf0 && frame_bytes > header_bytes).then_some(Self {
            core: Core::new(a >> 2 & 15, (a & 1) << 2 | b >> 6)?,
            header_bytes,
            frame_bytes,
            samples: SAMPLES_PER_BLOCK * (usize::from(e & 3) + 1),
        })
    }
}

/// Whether a block starts with a single channel. HE-AAC v2 often declares two and holds one.
pub fn starts_with_one_channel(block: &[u8]) -> bool {
    block.first().is_some_and(|byte| byte >> 5 == 0)
}

/// Looks for a fill element with replication data, working back from the end of the block,
/// because reaching it from the front takes a whole decoder.
fn ends_with_replication(block: &[u8]) -> bool {
    const FILL: usize = 6;
    const END: usize = 7;
    const LONG_FILL: usize = 15;
    /// Padding to a constant bit rate may follow the replication data.
    const MAX_FILLS: usize = 3;
    let bits = |at: usize, count: usize| {
        (at..at + count).fold(0, |n, bit| {
            n << 1 | usize::from(block[bit / 8] >> (7 - bit % 8) & 1)
        })
    };
    // The start and the extension type of each fill element that could end at `end`.
    let fills_ending_at = |end: usize| {
        (1..LONG_FILL + 255).filter_map(move |bytes| {
            let payload = end.checked_sub(8 * bytes)?;
            let (header, width) = match bytes.checked_sub(LONG_FILL) {
                None => (FILL << 4 | bytes, 7),
                Some(more) => ((FILL << 4 | LONG_FILL) << 8 | (more + 1), 15),
            };
            let start = payload.checked_sub(width)?;
            (bits(start, width) == header).then(|| (start, bits(payload, 4)))
        })
    };
    let Some(last) = block.iter().rposition(|&byte| byte != 0) else {
        return false;
    };
    let end = (8 * last + 8 - block[last].trailing_zeros() as usize).checked_sub(3);
    let mut end = end.filter(|&end| bits(end, 3) == END);
    for _ in 0..MAX_FILLS {
        let Some(at) = end else { break };
        if fills_ending_at(at).any(|(_, extension)| matches!(extension, 0xd | 0xe)) {
            return true;
        }
        let padding = fills_ending_at(at).find(|&(_, extension)| extension <= 1);
        let empty = at
            .checked_sub(7)
            .filter(|&start| bits(start, 7) == FILL << 4);
        end = padding.map(|(start, _)| start).or(empty);
    }
    false
}
