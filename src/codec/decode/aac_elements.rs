//! Cuts an AAC block into its channel elements (ISO 14496-3, tables 4.3 to 4.5).
//!
//! An element states no length, so its end is found by reading all of its codes.

use oxideav_aac::ics_body::IcsBody;
use oxideav_aac::ics_info::IcsInfo;
use oxideav_aac::raw_data_block::{self, IdSynEle, Walker};
use oxideav_aac::spectral_data::SpectralData;
use oxideav_core::bits::{BitReader, BitWriter};
use std::ops::Range;

const LOW_COMPLEXITY: u8 = 2;
/// The kinds of fill element that hold band replication, without and with a checksum.
const REPLICATION: [u32; 2] = [0xd, 0xe];

/// One channel or a pair.
pub struct Element {
    pub kind: IdSynEle,
    bits: Range<u64>,
    /// The bit at which its band replication starts, and the bytes of that.
    pub replication: Option<(u64, u32)>,
}

impl Element {
    pub fn channels(&self) -> usize {
        if self.kind == IdSynEle::Cpe { 2 } else { 1 }
    }

    /// A block that holds this element alone.
    pub fn as_block(&self, block: &[u8]) -> Option<Vec<u8>> {
        let (mut reader, mut writer) = (reader_at(block, self.bits.start)?, BitWriter::new());
        for at in self.bits.clone().step_by(32) {
            let count = (self.bits.end - at).min(32) as u32;
            writer.write_u32(reader.read_u32(count).ok()?, count);
        }
        writer.write_u32(IdSynEle::End as u32, 3);
        Some(writer.finish())
    }
}

pub fn reader_at(block: &[u8], bit: u64) -> Option<BitReader<'_>> {
    let mut reader = BitReader::with_position(block, (bit / 8) as usize);
    reader.skip((bit % 8) as u32).ok()?;
    Some(reader)
}

/// `None` if the block is damaged.
pub fn elements(block: &[u8], rate_index: u8) -> Option<Vec<Element>> {
    let mut reader = BitReader::new(block);
    let mut elements: Vec<Element> = Vec::new();
    loop {
        let start = reader.bit_position();
        match Walker::new(&mut reader).next_element_keep_fill().ok()?? {
            raw_data_block::Element::ChannelElement { kind, .. } => {
                match kind {
                    IdSynEle::Sce | IdSynEle::Lfe => skip_channel(&mut reader, None, rate_index)?,
                    IdSynEle::Cpe => skip_pair(&mut reader, rate_index)?,
                    _ => return None,
                }
                elements.push(Element {
                    kind,
                    bits: start..reader.bit_position(),
                    replication: None,
                });
            }
            raw_data_block::Element::Fill { payload_bytes } => {
                if let Some(last) = elements.last_mut()
                    && payload_bytes > 0
                    && REPLICATION.contains(&reader.peek_u32(4).ok()?)
                {
                    last.replication = Some((reader.bit_position(), payload_bytes));
                }
                reader.skip(8 * payload_bytes).ok()?;
            }
            raw_data_block::Element::End => return Some(elements),
            _ => {}
        }
    }
}

fn skip_pair(reader: &mut BitReader, rate_index: u8) -> Option<()> {
    const MID_SIDE_BY_BAND: u32 = 1;
    let mut shared = None;
    if reader.read_bit().ok()? {
        let windows = IcsInfo::parse(reader, LOW_COMPLEXITY, rate_index, true).ok()?;
        if reader.read_u32(2).ok()? == MID_SIDE_BY_BAND {
            let bands = u32::from(windows.num_window_groups) * u32::from(windows.max_sfb);
            reader.skip(bands).ok()?;
        }
        shared = Some(windows);
    }
    skip_channel(reader, shared.as_ref(), rate_index)?;
    skip_channel(reader, shared.as_ref(), rate_index)
}

fn skip_channel(reader: &mut BitReader, shared: Option<&IcsInfo>, rate_index: u8) -> Option<()> {
    let body = match shared {
        Some(windows) => IcsBody::parse_with_ics_info(reader, windows, LOW_COMPLEXITY, false),
        None => IcsBody::parse(reader, LOW_COMPLEXITY, rate_index, false),
    };
    let body = body.ok()?;
    let windows = shared.or(body.ics_info.as_ref())?;
    SpectralData::parse(reader, windows, &body.section_data, rate_index).ok()?;
    Some(())
}
