//! Reading one run of a buffer, as packets or decoded, while the buffer goes on growing.

use super::buffer::Buffer;
use super::decoding::{Decoded, GuardedDecoder};
use super::runs::Cursor;
use super::samples::Samples;
use crate::codec::{Format, Packet, Purpose};
use crate::model::Ticks;
use std::collections::VecDeque;
use std::sync::Arc;

/// The packets of one run, from the pre-roll of a chosen place on.
pub struct Packets {
    buffer: Buffer,
    cursor: Cursor,
    fetched: VecDeque<(Ticks, Packet)>,
    preroll_start: Ticks,
}

impl Packets {
    /// `None` if the buffer holds nothing after `at`.
    pub fn open(buffer: &Buffer, at: Ticks) -> Option<Self> {
        let cursor = buffer.store().seek(at)?;
        Some(Self {
            buffer: buffer.clone(),
            preroll_start: at - cursor.format().preroll(),
            cursor,
            fetched: VecDeque::new(),
        })
    }

    pub fn format(&self) -> &Arc<Format> {
        self.cursor.format()
    }
}

/// Each packet with its start. After `None` there may be more, if the run is still arriving.
impl Iterator for Packets {
    type Item = (Ticks, Packet);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.fetched.is_empty() {
                let store = self.buffer.store();
                store.read(&mut self.cursor, &mut self.fetched);
            }
            let (start, packet) = self.fetched.pop_front()?;
            if start >= self.preroll_start || start + packet.duration > self.preroll_start {
                return Some((start, packet));
            }
        }
    }
}

/// Decodes one run from an exact place on. To go on past the run's end, open another reader at
/// this one's position.
pub struct Reader {
    packets: Packets,
    decoder: GuardedDecoder,
    is_for_playback: bool,
    position: Ticks,
}

impl Reader {
    /// Starts at `at`, or at the first audio after it. `None` if there is none.
    pub fn open(buffer: &Buffer, mut at: Ticks) -> Option<Self> {
        loop {
            let packets = Packets::open(buffer, at)?;
            if let Some(decoder) = GuardedDecoder::new(packets.format(), Purpose::Listening) {
                return Some(Self {
                    packets,
                    decoder,
                    is_for_playback: false,
                    position: at,
                });
            }
            at = packets.last().map(|(start, last)| start + last.duration)?;
        }
    }

    /// Counts each packet that cannot be decoded among the buffer's playback faults.
    pub fn for_playback(mut self) -> Self {
        self.is_for_playback = true;
        self
    }

    /// Where the audio that was read so far ends.
    pub fn position(&self) -> Ticks {
        self.position
    }

    /// The next packet's audio. `None` at the end of the run, or of what has arrived so far.
    pub fn read(&mut self) -> Option<Samples> {
        loop {
            let (start, packet) = self.packets.next()?;
            let mut samples = Vec::new();
            let decoded = self.decoder.decode(&packet, &mut samples);
            let end = start + packet.duration;
            if end > self.position {
                if decoded != Decoded::Sound && self.is_for_playback {
                    self.packets.buffer.count_playback_fault();
                }
                let mut audio = Samples::from(self.decoder.audio(&samples));
                audio.crop(self.position - start, packet.duration);
                self.position = end;
                return Some(audio);
            }
        }
    }
}
