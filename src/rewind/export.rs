//! A stretch of a buffer as a playable file, with no packet decoded or changed.

use super::buffer::Buffer;
use super::reader::Packets;
use crate::codec::{self, Format, Packet};
use crate::model::Ticks;
use std::ops::Range;
use std::sync::Arc;

/// Cuts between songs are not exact, and Ogg stations start a new stream with each song. Less
/// than this at either end, in another format, belongs to the neighbour.
const SLIVER: Ticks = Ticks::of_seconds(3.0);

/// The bytes of an audio file.
pub struct Recording {
    pub bytes: Vec<u8>,
    /// The file name's ending, without the dot.
    pub ending: &'static str,
    /// What it covers of the stretch that was asked for.
    pub range: Range<Ticks>,
}

/// Packets that fit in one file.
struct Part {
    format: Arc<Format>,
    packets: Vec<Packet>,
    range: Range<Ticks>,
}

impl Part {
    fn is_sliver(&self) -> bool {
        self.range.end - self.range.start < SLIVER
    }

    fn write(self) -> Recording {
        let packets = self.packets.iter().map(|p| (&p.bytes[..], p.duration));
        let written = codec::write(&self.format, packets);
        Recording {
            bytes: written.bytes,
            ending: written.ending,
            range: self.range,
        }
    }
}

impl Buffer {
    /// What is held of `range`, as received: one recording, or one for each format if that changed
    /// on the way. Each starts with its pre-roll, so that its first sound decodes whole.
    pub fn export(&self, range: Range<Ticks>) -> Vec<Recording> {
        let mut parts: Vec<Part> = Vec::new();
        let mut at = range.start;
        while let Some(part) = self.part(at..range.end) {
            at = part.range.end;
            match parts.last_mut() {
                Some(last) if last.format == part.format => {
                    last.packets.extend(part.packets);
                    last.range.end = at;
                }
                _ => parts.push(part),
            }
        }
        if parts.len() > 1 && parts[0].is_sliver() {
            parts.remove(0);
        }
        if parts.len() > 1 {
            parts.pop_if(|last| last.is_sliver());
        }
        parts.into_iter().map(Part::write).collect()
    }

    /// The first run's share of `range`.
    fn part(&self, range: Range<Ticks>) -> Option<Part> {
        let run = Packets::open(self, range.start)?;
        let format = run.format().clone();
        let (starts, packets): (Vec<_>, Vec<_>) =
            run.take_while(|(start, _)| *start < range.end).unzip();
        let end = *starts.last()? + packets.last()?.duration;
        let range = starts[0].max(range.start)..end.min(range.end);
        (!range.is_empty()).then_some(Part {
            format,
            packets,
            range,
        })
    }
}
