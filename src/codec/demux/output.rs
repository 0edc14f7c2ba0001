//! What a demuxer has found, gathered into batches.

use crate::codec::{Format, Packet};
use crate::model::Ticks;
use bytes::Bytes;
use std::sync::Arc;

/// Room for the part of a packet that waited from the last push.
const CARRIED_BYTES: usize = 2048;
/// A few bytes can hold minutes of silence, and whoever decodes a batch needs room for all of it.
const FULL_BATCH: Ticks = Ticks::of_seconds(5.0);

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// The packets that follow need a new decoder.
    Format(Arc<Format>),
    /// Never empty. The packets share one allocation, which holds nothing else.
    Packets(Vec<Packet>),
    Title(String),
}

#[derive(Default)]
pub struct Output {
    items: Vec<Item>,
    format: Option<Arc<Format>>,
    bytes: Vec<u8>,
    packets: Vec<(usize, Ticks)>,
    duration: Ticks,
}

impl Output {
    pub fn expect(&mut self, bytes: usize) {
        self.bytes.reserve(bytes + CARRIED_BYTES);
    }

    pub fn format(&self) -> Option<&Format> {
        self.format.as_deref()
    }

    /// Starts a run with a new decoder.
    pub fn begin(&mut self, format: Format) {
        let format = Arc::new(format);
        self.format = Some(Arc::clone(&format));
        self.add(Item::Format(format));
    }

    /// Starts a run only if the format differs from the current one.
    pub fn continue_as(&mut self, format: Format) {
        if self.format() != Some(&format) {
            self.begin(format);
        }
    }

    pub fn packet(&mut self, bytes: &[u8], samples: usize, sample_rate: u32) {
        let duration = Ticks::of_samples(samples, sample_rate);
        self.bytes.extend_from_slice(bytes);
        self.packets.push((bytes.len(), duration));
        self.duration += duration;
        if self.duration >= FULL_BATCH {
            self.close_batch();
        }
    }

    pub fn title(&mut self, title: Option<String>) {
        if let Some(title) = title {
            self.add(Item::Title(title));
        }
    }

    pub fn hand_over(&mut self, items: &mut Vec<Item>) {
        self.close_batch();
        items.append(&mut self.items);
    }

    fn add(&mut self, item: Item) {
        self.close_batch();
        self.items.push(item);
    }

    fn close_batch(&mut self) {
        self.duration = Ticks::ZERO;
        let gathered = std::mem::take(&mut self.bytes);
        if !self.packets.is_empty() {
            // Batches may be kept for long, so they get an allocation of their exact size.
            let mut bytes = Bytes::copy_from_slice(&gathered);
            let packets = (self.packets.drain(..)).map(|(length, duration)| Packet {
                bytes: bytes.split_to(length),
                duration,
            });
            self.items.push(Item::Packets(packets.collect()));
        }
    }
}

/// Cuts an encoder's lead-in and padding out of the durations of a run's packets.
#[derive(Default)]
pub struct Trim {
    position: usize,
    pub lead_in: usize,
    /// In samples from the start of the run. A stream may go on after it.
    pub padding: std::ops::Range<usize>,
}

impl Trim {
    pub fn lead_in(lead_in: usize) -> Self {
        Self {
            lead_in,
            ..Self::default()
        }
    }

    /// How many of the next packet's samples are sound.
    pub fn keep(&mut self, samples: usize) -> usize {
        let start = self.position.max(self.lead_in);
        self.position = self.position.saturating_add(samples);
        let padded = self
            .position
            .min(self.padding.end)
            .saturating_sub(start.max(self.padding.start));
        self.position.saturating_sub(start) - padded
    }
}
