//! A compressed stream has the same packets whenever it is joined, so they are compared whole.

use super::{Verdict, fingerprint};
use crate::codec::Packet;
use crate::model::Ticks;
use std::collections::VecDeque;

/// About 50 s of MP3 or AAC, in 8 kB. The longest bursts, and HLS's three segments, are 30 s.
const REMEMBERED_PACKETS: usize = 2048;
/// How far into a connection the burst may start. An advert often comes first.
const SEARCHED: Ticks = Ticks::of_seconds(90.0);

#[derive(Default)]
pub struct Heard {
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

impl Heard {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// One letter is one packet. Gives what passes, with `|` where the audio jumps.
    fn heard(connections: &[&str]) -> String {
        let (mut repeats, mut heard) = (Heard::default(), String::new());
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
