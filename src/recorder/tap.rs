//! The queue between a channel's worker and the recorder's thread.

use super::take::{Take, follows_on, later};
use crate::codec::{Format, Packet};
use crate::model::Ticks;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use std::sync::Arc;

/// Eight minutes of a usual stream, or 40 s of the sound card. While the disk is further behind
/// than this, new audio is dropped.
const MOST_WAITING_BYTES: usize = 8_000_000;

/// Where a channel hands over its audio. Its recording ends when the last clone is dropped.
#[derive(Clone)]
pub struct Tap(Arc<Shared>);

struct Shared {
    channel: String,
    keep: SignedDuration,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
pub(super) struct Waiting {
    pub takes: Vec<Take>,
    pub has_overflowed: bool,
    bytes: usize,
    /// Of the last take.
    length: Ticks,
}

impl Tap {
    pub(super) fn new(channel: &str, keep: SignedDuration) -> Self {
        Self(Arc::new(Shared {
            channel: channel.to_owned(),
            keep,
            waiting: Mutex::default(),
        }))
    }

    pub fn channel(&self) -> &str {
        &self.0.channel
    }

    pub fn keep(&self) -> SignedDuration {
        self.0.keep
    }

    /// Queues packets that aired from `start` on. It never waits for the disk.
    pub fn push(&self, start: Timestamp, format: &Arc<Format>, packets: &[Packet]) {
        if packets.is_empty() {
            return;
        }
        let waiting = &mut *self.0.waiting.lock();
        if waiting.bytes > MOST_WAITING_BYTES {
            waiting.has_overflowed = true;
            return;
        }
        match waiting.takes.last_mut() {
            Some(last)
                if last.format == *format
                    && follows_on(later(last.start, waiting.length), start) =>
            {
                last.packets.extend_from_slice(packets);
            }
            _ => {
                waiting.length = Ticks::ZERO;
                waiting.takes.push(Take {
                    start,
                    format: format.clone(),
                    packets: packets.to_vec(),
                });
            }
        }
        for packet in packets {
            waiting.length += packet.duration;
            waiting.bytes += packet.bytes.len() + size_of::<Packet>();
        }
    }

    pub(super) fn drain(&self) -> Waiting {
        std::mem::take(&mut self.0.waiting.lock())
    }

    /// Whether this is the last clone, so that no more audio can come.
    pub(super) fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}
