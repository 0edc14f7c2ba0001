//! A server opens each connection with its last few seconds. After a reconnect they were heard.

use crate::codec::Packet;
use crate::model::Ticks;
use std::collections::VecDeque;

/// About 50 s of MP3 or AAC, in 8 kB. The longest bursts, and HLS's three segments, are 30 s.
const REMEMBERED_PACKETS: usize = 2048;
/// How far into a connection the burst may start. An advert often comes first.
const SEARCHED: Ticks = Ticks::of_seconds(90.0);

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
    recent: VecDeque<u32>,
    search: Option<Search>,
}

struct Search {
    /// What had been heard when the connection was lost.
    heard: Vec<u32>,
    /// Where in `heard` the next packet is expected.
    expected: Option<usize>,
    searched: Ticks,
    jumped: bool,
}

impl Repeats {
    pub fn reconnected(&mut self) {
        let heard: Vec<_> = self.recent.iter().copied().collect();
        self.search = (!heard.is_empty()).then_some(Search {
            heard,
            expected: None,
            searched: Ticks::ZERO,
            jumped: false,
        });
    }

    pub fn judge(&mut self, packet: &Packet) -> Verdict {
        let mark = fingerprint(&packet.bytes);
        let mut verdict = Verdict::Continues;
        if let Some(search) = &mut self.search {
            search.expected = (search.expected.filter(|&at| search.heard[at] == mark))
                .or_else(|| only_place(&search.heard, mark))
                .map(|at| at + 1);
            if let Some(next) = search.expected {
                if next == search.heard.len() {
                    self.search = None;
                }
                return Verdict::Repeated;
            }
            if !std::mem::replace(&mut search.jumped, true) {
                verdict = Verdict::Jumps;
            }
            search.searched += packet.duration;
            if search.searched > SEARCHED {
                self.search = None;
            }
        }
        if self.recent.len() == REMEMBERED_PACKETS {
            self.recent.pop_front();
        }
        self.recent.push_back(mark);
        verdict
    }
}

/// A packet that was heard twice is silence or a loop, and says nothing of where we are.
fn only_place(heard: &[u32], mark: u32) -> Option<usize> {
    let first = heard.iter().position(|&other| other == mark)?;
    (!heard[first + 1..].contains(&mark)).then_some(first)
}

/// A multiplicative hash, cheap enough for every packet of every station.
fn fingerprint(bytes: &[u8]) -> u32 {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter is one packet. Gives what passes, with `|` where the audio jumps.
    fn heard(connections: &[&str]) -> String {
        let (mut repeats, mut heard) = (Repeats::default(), String::new());
        for connection in connections {
            repeats.reconnected();
            for letter in connection.chars() {
                let packet = Packet {
                    bytes: letter.to_string().into(),
                    duration: Ticks::of_seconds(1.0),
                };
                match repeats.judge(&packet) {
                    Verdict::Repeated => {}
                    Verdict::Continues => heard.push(letter),
                    Verdict::Jumps => heard.extend(['|', letter]),
                }
            }
        }
        heard
    }

    #[test]
    fn a_repeated_burst_is_heard_once() {
        assert_eq!(heard(&["abcd", "bc", "cdef"]), "abcdef");
        assert_eq!(heard(&["abcd", "ghi"]), "abcd|ghi");
    }

    #[test]
    fn the_burst_is_found_behind_an_advert() {
        assert_eq!(heard(&["abcd", "XYcdef"]), "abcd|XYef");
        assert_eq!(heard(&["XYabcd", "XYcdef"]), "XYabcdef");
    }

    #[test]
    fn silence_is_never_taken_for_a_repeat() {
        assert_eq!(heard(&["a...", "...."]), "a...|....");
        assert_eq!(heard(&["ab..c", "b..cd"]), "ab..cd");
    }
}
