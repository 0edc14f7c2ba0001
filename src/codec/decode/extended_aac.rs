//! HE-AAC with its treble, and AAC in surround. symphonia decodes neither.
//!
//! A block is cut into its elements, of one or two channels. symphonia decodes the core of each,
//! and oxideav-aac rebuilds the treble and any parametric stereo from that. oxideav-aac has a core
//! decoder too, but its transform takes quadratic time.

use super::aac_elements::{Element, elements, reader_at};
use super::planar::Planar;
use super::{Backend, Damaged, mix};
use crate::codec::aac::Core;
use crate::codec::{CodecError, Format};
use oxideav_aac::extension_payload::{ExtensionPayload, ExtensionPayloadOrSbr};
use oxideav_aac::sbr_decoder::SbrDecoder;
use oxideav_aac::sbr_header::SbrHeader;

/// Replication works on the scale of 16-bit samples.
const FULL_SCALE: f64 = 32_768.0;

pub struct ExtendedAac {
    core: Core,
    format: Format,
    /// One for each element of the last block.
    parts: Vec<Part>,
    interleaved: Vec<f32>,
}

impl ExtendedAac {
    pub fn new(format: &Format) -> Result<Self, CodecError> {
        Ok(Self {
            core: Core::parse_config(&format.setup)?.0,
            format: format.clone(),
            parts: Vec::new(),
            interleaved: Vec::new(),
        })
    }

    fn planes(&mut self, block: &[u8]) -> Option<Vec<Vec<f64>>> {
        let elements = elements(block, self.core.rate_index())?;
        let layout = elements.iter().map(Element::channels);
        if !(1..=self.format.channels).contains(&layout.clone().sum()) {
            return None;
        }
        if !layout.clone().eq(self.parts.iter().map(|p| p.channels)) {
            let parts = layout.map(|channels| Part::new(self.core, channels, &self.format));
            self.parts = parts.collect::<Option<_>>()?;
        }
        let mut planes = Vec::new();
        for (part, element) in self.parts.iter_mut().zip(&elements) {
            planes.extend(part.decode(block, element)?);
        }
        (planes.len() <= self.format.channels).then_some(planes)
    }
}

impl Backend for ExtendedAac {
    fn decode(
        &mut self,
        packet: &[u8],
        channels: usize,
        output: &mut Vec<f32>,
    ) -> Result<(), Damaged> {
        let planes = self.planes(packet).ok_or(Damaged)?;
        let length = planes.iter().map(Vec::len).min().unwrap_or(0);
        self.interleaved.clear();
        for at in 0..length {
            let frame = planes.iter().map(|plane| (plane[at] / FULL_SCALE) as f32);
            self.interleaved.extend(frame);
        }
        let from = planes.len();
        mix::append(&self.interleaved, from, &mix::AAC_ORDER, channels, output);
        Ok(())
    }
}

/// What decodes one element.
struct Part {
    channels: usize,
    core: Planar,
    replication: Option<Replication>,
}

impl Part {
    fn new(core: Core, channels: usize, format: &Format) -> Option<Self> {
        let mut replication = None;
        if format.high_efficiency {
            replication = Some(Replication {
                decoder: SbrDecoder::new(format.sample_rate, channels).ok()?,
                sample_rate: format.sample_rate,
                header: None,
            });
        }
        Some(Self {
            channels,
            core: Planar::new(&core.with_channels(channels).format(false).ok()?).ok()?,
            replication,
        })
    }

    fn decode(&mut self, block: &[u8], element: &Element) -> Option<Vec<Vec<f64>>> {
        let mut samples = Vec::new();
        let alone = element.as_block(block)?;
        self.core.decode(&alone, self.channels, &mut samples).ok()?;
        let plane = |channel: usize| -> Vec<f64> {
            let own = samples.iter().skip(channel).step_by(self.channels);
            own.map(|&sample| f64::from(sample) * FULL_SCALE).collect()
        };
        let planes: Vec<_> = (0..self.channels).map(plane).collect();
        match &mut self.replication {
            Some(replication) => replication.extend(&planes, block, element),
            None => Some(planes),
        }
    }
}

struct Replication {
    decoder: SbrDecoder,
    sample_rate: u32,
    /// It comes about twice a second, and the blocks between cannot be read without it.
    header: Option<SbrHeader>,
}

impl Replication {
    /// Doubles the rate. Where the treble cannot be had, the core still plays.
    fn extend(
        &mut self,
        core: &[Vec<f64>],
        block: &[u8],
        element: &Element,
    ) -> Option<Vec<Vec<f64>>> {
        let core: Vec<&[f64]> = core.iter().map(Vec::as_slice).collect();
        self.with_treble(&core, block, element)
            .or_else(|| self.decoder.upsample_frame(&core).ok())
    }

    fn with_treble(
        &mut self,
        core: &[&[f64]],
        block: &[u8],
        element: &Element,
    ) -> Option<Vec<Vec<f64>>> {
        let (start, bytes) = element.replication?;
        let reader = &mut reader_at(block, start)?;
        let (kind, rate) = (element.kind, self.sample_rate);
        let payload = ExtensionPayload::parse_with_sbr(reader, bytes, kind, rate, self.header);
        let Ok(ExtensionPayloadOrSbr::Sbr(data)) = payload else {
            return None;
        };
        self.header = Some(data.header);
        self.decoder.process_frame(&data, core).ok()
    }
}
