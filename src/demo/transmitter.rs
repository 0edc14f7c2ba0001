//! A programme paced by the clock, with the recent past kept for whoever tunes in.

use super::programme::Programme;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) const CHUNK: Duration = Duration::from_millis(200);
/// Half a minute, which is enough for songs to have ids and votes as soon as the screen opens.
const BURST_CHUNKS: u32 = 150;

pub(super) struct Chunk {
    pub number: u64,
    pub bytes: Vec<u8>,
    pub title: Option<String>,
}

pub(super) struct Transmitter {
    pub programme: Programme,
    recent: VecDeque<Arc<Chunk>>,
    /// When the newest chunk was due. Nothing is made until someone listens.
    clock: Option<Instant>,
}

impl Transmitter {
    pub fn new(programme: Programme) -> Self {
        Self {
            programme,
            recent: VecDeque::new(),
            clock: None,
        }
    }

    /// The chunks from number `first` up to `now`, as far as they are still kept.
    pub fn chunks_from(&mut self, first: u64, now: Instant) -> Vec<Arc<Chunk>> {
        let due = match &mut self.clock {
            Some(clock) => {
                let due = now.duration_since(*clock).div_duration_f64(CHUNK) as u32;
                *clock += CHUNK * due;
                // After a long time with no listener, the programme goes on where it stopped.
                due.min(BURST_CHUNKS)
            }
            None => {
                self.clock = Some(now);
                self.programme.take(self.programme.schedule.opening_seconds);
                BURST_CHUNKS
            }
        };
        for _ in 0..due {
            let chunk = Chunk {
                number: self.recent.back().map_or(0, |last| last.number + 1),
                bytes: self.programme.take(CHUNK.as_secs_f64()),
                title: self.programme.title().map(str::to_owned),
            };
            if self.recent.len() == BURST_CHUNKS as usize {
                self.recent.pop_front();
            }
            self.recent.push_back(Arc::new(chunk));
        }
        let wanted = self.recent.iter().filter(|chunk| chunk.number >= first);
        wanted.cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{programme::Music, schedule::SCHEDULES};
    use super::*;

    #[test]
    fn a_burst_comes_first_and_then_audio_at_the_pace_of_the_clock() {
        let mut transmitter = Transmitter::new(Programme::new(&SCHEDULES[0], Music::Synthesised));
        let start = Instant::now();
        let mut count = |first, seconds| {
            let now = start + Duration::from_secs_f64(seconds);
            transmitter.chunks_from(first, now).len()
        };
        assert_eq!(count(0, 0.0), 150);
        assert_eq!(count(150, 0.1), 0);
        assert_eq!(count(150, 1.1), 5);
        assert_eq!(count(0, 1.1), 150, "a second listener has a burst too");
        assert_eq!(count(155, 86_400.0), 150, "an idle day is not made up for");
    }
}
