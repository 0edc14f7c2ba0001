//! Plain samples are cut into packets from wherever a connection starts, so no packet comes twice.
//! Short stretches of what was heard serve as landmarks, and are looked for at every sample.

use super::{Verdict, fingerprint};
use crate::codec::Packet;
use crate::model::Ticks;
use std::collections::VecDeque;

/// Two to a packet, so that any other packet holds a whole one. About 50 s at 44.1 kHz.
const REMEMBERED_LANDMARKS: usize = 2048;
/// Enough samples to differ from all others, even in a quiet passage.
const LANDMARK_BYTES: usize = 128;

/// Places count the bytes that were given out, over all connections.
#[derive(Default)]
pub struct Heard {
    /// The place and the fingerprint of each.
    landmarks: VecDeque<(u64, u32)>,
    end: u64,
    /// Where the connection's next packet belongs, unless that is its first.
    next: Option<u64>,
}

impl Heard {
    pub fn reconnected(&mut self) {
        self.next = None;
    }

    pub fn judge(&mut self, packet: &mut Packet, frame_bytes: usize) -> Verdict {
        let length = packet.bytes.len() as u64;
        let place = (self
            .next
            .or_else(|| self.locate(&packet.bytes, frame_bytes)))
        .filter(|&place| self.agrees(place, &packet.bytes));
        let heard = place.map_or(0, |place| self.end - place);
        if heard >= length {
            self.next = place.map(|place| place + length);
            return Verdict::Repeated;
        }
        packet.bytes = packet.bytes.slice(heard as usize..);
        packet.duration = Ticks(packet.duration.0 * (length - heard) / length);
        let jumps = place.is_none() && self.end > 0;
        self.remember(&packet.bytes, frame_bytes);
        if jumps {
            Verdict::Jumps
        } else {
            Verdict::Continues
        }
    }

    fn remember(&mut self, bytes: &[u8], frame_bytes: usize) {
        for at in [0, bytes.len() / frame_bytes / 2 * frame_bytes] {
            if self.landmarks.len() == REMEMBERED_LANDMARKS {
                self.landmarks.pop_front();
            }
            let landmark = mark_at(bytes, at).map(|mark| (self.end + at as u64, mark));
            self.landmarks.extend(landmark);
        }
        self.end += bytes.len() as u64;
        self.next = Some(self.end);
    }

    /// Where these bytes were heard. Silence or a loop fits in several places, and so in none.
    fn locate(&self, bytes: &[u8], frame_bytes: usize) -> Option<u64> {
        let mut places = (0..bytes.len()).step_by(frame_bytes).flat_map(|at| {
            let found = mark_at(bytes, at);
            let same = (self.landmarks.iter()).filter(move |&&(_, mark)| Some(mark) == found);
            same.filter_map(move |(place, _)| place.checked_sub(at as u64))
        });
        let first = places.next()?;
        places.all(|place| place == first).then_some(first)
    }

    /// Whether these bytes hold the landmarks that they should, if they start at `start`.
    fn agrees(&self, start: u64, bytes: &[u8]) -> bool {
        let first = self.landmarks.partition_point(|&(place, _)| place < start);
        (self.landmarks.range(first..))
            .map_while(|&(place, mark)| Some(mark_at(bytes, (place - start) as usize)? == mark))
            .all(|same| same)
    }
}

fn mark_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(fingerprint(bytes.get(at..)?.get(..LANDMARK_BYTES)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME_BYTES: usize = 4;

    fn noise(seed: u64, bytes: usize) -> Vec<u8> {
        let mut noise = vec![0; bytes];
        fastrand::Rng::with_seed(seed).fill(&mut noise);
        noise
    }

    /// What passes, and how often it jumps. A byte lasts one tick.
    fn heard(connections: &[&[u8]]) -> (Vec<u8>, usize) {
        let (mut heard, mut passed, mut jumps) = (Heard::default(), Vec::new(), 0);
        for connection in connections {
            heard.reconnected();
            for chunk in connection.chunks(1024) {
                let mut packet = Packet {
                    bytes: chunk.to_vec().into(),
                    duration: Ticks(chunk.len() as u64),
                };
                let verdict = heard.judge(&mut packet, FRAME_BYTES);
                assert_eq!(packet.duration.0, packet.bytes.len() as u64);
                jumps += usize::from(verdict == Verdict::Jumps);
                if verdict != Verdict::Repeated {
                    passed.extend(packet.bytes);
                }
            }
        }
        (passed, jumps)
    }

    #[test]
    fn a_burst_is_heard_once_at_whichever_sample_it_starts() {
        let audio = noise(1, 9000);
        for start in (0..4000).step_by(FRAME_BYTES) {
            let connections = [&audio[..5004], &audio[start..7000], &audio[start..]];
            assert!(heard(&connections) == (audio.clone(), 0), "{start}");
        }
    }

    #[test]
    fn nothing_new_is_dropped() {
        let (audio, other, silence) = (noise(1, 8192), noise(2, 8192), [0; 4096]);
        assert!(heard(&[&audio, &other]) == ([&audio[..], &other].concat(), 1));
        assert!(heard(&[&silence, &silence]) == (vec![0; 8192], 1));
        let strays = [&audio[..2048], &other].concat();
        assert!(heard(&[&audio, &strays]) == ([&audio[..], &other].concat(), 1));
    }
}
