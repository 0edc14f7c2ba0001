//! A server opens each connection with its last few seconds. After a reconnect they were heard.

mod packets;
mod samples;

use crate::codec::{Format, Packet};

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Repeated,
    /// New, and it follows the last new packet with nothing lost.
    Continues,
    /// New, and something may be missing before it.
    Jumps,
}

#[derive(Default)]
pub struct Repeats {
    packets: packets::Heard,
    samples: samples::Heard,
}

impl Repeats {
    pub fn reconnected(&mut self) {
        self.packets.reconnected();
        self.samples.reconnected();
    }

    /// A packet of which only the start was heard loses that start.
    pub fn judge(&mut self, packet: &mut Packet, format: &Format) -> Verdict {
        match format.pcm_frame_bytes() {
            Some(frame_bytes) => self.samples.judge(packet, frame_bytes),
            None => self.packets.judge(packet),
        }
    }
}

/// A multiplicative hash, cheap enough for every packet of every station.
pub fn fingerprint(bytes: &[u8]) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let (words, tail) = bytes.as_chunks();
    let words = words
        .iter()
        .map(|word| u64::from_le_bytes(*word))
        .chain(tail.iter().map(|&byte| byte.into()));
    let hash = words.fold(bytes.len() as u64, |hash, word| {
        (hash.rotate_left(26) ^ word).wrapping_mul(GOLDEN_RATIO)
    });
    (hash >> 32) as u32
}
