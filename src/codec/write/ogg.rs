//! One logical stream of Vorbis or Opus as Ogg pages. Each method gives the pages that it completed.

use crate::codec::{Codec, Format, opus, vorbis};
use ogg::PacketWriteEndInfo::{self, EndPage, EndStream, NormalPacket};
use ogg::PacketWriter;

/// A vendor string of no bytes, and no comments.
const NO_COMMENTS: [u8; 8] = [0; 8];
/// Short pages let a player seek closely.
const PACKETS_PER_PAGE: usize = 32;

pub struct Chain {
    writer: PacketWriter<'static, Vec<u8>>,
    serial: u32,
    codec: Codec,
    /// Packets and their samples. The last waits for the next, since it may have to end the stream.
    waiting: Vec<(Vec<u8>, usize)>,
    /// The samples written so far, or `None` before the first packet.
    position: Option<u64>,
}

impl Chain {
    pub fn begin(format: &Format) -> (Self, Vec<u8>) {
        let mut chain = Self {
            writer: PacketWriter::new(Vec::new()),
            serial: fastrand::u32(..),
            codec: format.codec,
            waiting: Vec::new(),
            position: None,
        };
        let headers = if format.codec == Codec::Vorbis {
            let (identification, books) = format.setup.split_at(vorbis::IDENTIFICATION_BYTES);
            let comments = [b"\x03vorbis", &NO_COMMENTS[..], &[1]].concat();
            vec![identification.to_vec(), comments, books.to_vec()]
        } else {
            vec![format.setup.clone(), [*b"OpusTags", NO_COMMENTS].concat()]
        };
        for header in headers {
            chain.put(header, EndPage);
        }
        let pages = std::mem::take(chain.writer.inner_mut());
        (chain, pages)
    }

    pub fn push(&mut self, packet: &[u8], samples: usize) -> Vec<u8> {
        self.waiting.push((packet.to_vec(), samples));
        if self.waiting.len() > PACKETS_PER_PAGE {
            self.flush_all_but_last()
        } else {
            Vec::new()
        }
    }

    pub fn flush_all_but_last(&mut self) -> Vec<u8> {
        self.page(self.waiting.len().saturating_sub(1), EndPage)
    }

    pub fn flush(&mut self) -> Vec<u8> {
        self.page(self.waiting.len(), EndPage)
    }

    pub fn end(mut self) -> Vec<u8> {
        self.page(self.waiting.len(), EndStream)
    }

    fn page(&mut self, count: usize, last_end: PacketWriteEndInfo) -> Vec<u8> {
        let packets: Vec<_> = self.waiting.drain(..count).collect();
        for (number, (packet, samples)) in (1..).zip(packets) {
            let end = if number == count {
                last_end
            } else {
                NormalPacket
            };
            let samples = match (self.codec, self.position) {
                // The first packet only primes a decoder, whatever it gave in mid-stream.
                (Codec::Vorbis, None) => 0,
                (Codec::Vorbis, _) => samples,
                // Only at the very end may Opus count less than a packet holds.
                (_, Some(_)) if end == EndStream => samples,
                _ => opus::packet_samples(&packet).unwrap_or(samples),
            };
            *self.position.get_or_insert(0) += samples as u64;
            self.put(packet, end);
        }
        std::mem::take(self.writer.inner_mut())
    }

    fn put(&mut self, packet: Vec<u8>, end: PacketWriteEndInfo) {
        (self.writer)
            .write_packet(packet, self.serial, end, self.position.unwrap_or(0))
            .expect("writing to memory cannot fail");
    }
}
