//! The memory that all rewind buffers share.

use super::buffer::{Buffer, WeakBuffer};
use super::memory::machine_memory;
use crate::model::Ticks;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Samples are twelve times the size of a stream, and may hold a private call.
const INPUT_SECONDS: f64 = 300.0;
/// That much 16-bit stereo at 48 kHz, with a hundredth to spare for the marks.
const INPUT_BYTES: usize = INPUT_SECONDS as usize * 48_000 * 4 / 100 * 101;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// For all buffers together.
    pub bytes: usize,
    /// For each buffer.
    pub seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: (machine_memory() / 8).min(512_000_000) as usize,
            seconds: 1800.0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Station,
    Input,
}

/// Hands out buffers. Inputs get their five minutes, from at most half of the memory, and the
/// stations get equal shares of the rest. A buffer that never got audio takes no share.
#[derive(Clone)]
pub struct Pool(Arc<Shares>);

struct Shares {
    limits: Limits,
    members: Mutex<Vec<WeakBuffer>>,
    stations: AtomicUsize,
    inputs: AtomicUsize,
}

impl Pool {
    pub fn new(limits: Limits) -> Self {
        Self(Arc::new(Shares {
            limits,
            members: Mutex::default(),
            stations: AtomicUsize::new(0),
            inputs: AtomicUsize::new(0),
        }))
    }

    pub fn station(&self) -> Buffer {
        Buffer::new(self.clone(), Origin::Station)
    }

    /// A buffer for the sound card.
    pub fn input(&self) -> Buffer {
        Buffer::new(self.clone(), Origin::Input)
    }

    /// The memory that the buffers hold now.
    pub fn bytes(&self) -> usize {
        self.members().iter().map(Buffer::allocated_bytes).sum()
    }

    fn members(&self) -> Vec<Buffer> {
        let mut members = self.0.members.lock();
        members.retain(WeakBuffer::is_alive);
        members.iter().filter_map(WeakBuffer::upgrade).collect()
    }

    fn count(&self, origin: Origin) -> &AtomicUsize {
        match origin {
            Origin::Station => &self.0.stations,
            Origin::Input => &self.0.inputs,
        }
    }

    /// Trims the others at once: one that is offline would never trim itself.
    pub(super) fn join(&self, buffer: WeakBuffer, origin: Origin) {
        self.count(origin).fetch_add(1, Relaxed);
        self.0.members.lock().push(buffer);
        self.members().iter().for_each(Buffer::trim);
    }

    pub(super) fn leave(&self, origin: Origin) {
        self.count(origin).fetch_sub(1, Relaxed);
    }

    /// The most bytes and the most time that one buffer may hold now.
    pub(super) fn share(&self, origin: Origin) -> (usize, Ticks) {
        let Limits { bytes, seconds } = self.0.limits;
        let input_bytes = (self.0.inputs.load(Relaxed) * INPUT_BYTES).min(bytes / 2);
        let (bytes, seconds) = match origin {
            Origin::Station => (bytes - input_bytes, seconds),
            Origin::Input => (input_bytes, seconds.min(INPUT_SECONDS)),
        };
        let sharers = self.count(origin).load(Relaxed).max(1);
        (bytes / sharers, Ticks::of_seconds(seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewind::Samples;

    /// 16 kB a second, like a stream of 128 kbit/s.
    fn feed(buffer: &Buffer, seconds: usize) {
        let second = Samples {
            samples: vec![0.0; 8000],
            sample_rate: 8000,
            channels: 1,
        };
        for _ in 0..seconds {
            buffer.push_samples(buffer.range().end, &second);
        }
    }

    fn pool(bytes: usize, seconds: f64) -> Pool {
        Pool::new(Limits { bytes, seconds })
    }

    #[test]
    fn shares_shrink_and_grow_as_stations_come_and_go() {
        let pool = pool(1_000_000, 1800.0);
        let (first, _never_live) = (pool.station(), pool.station());
        feed(&first, 100);
        assert!((59.0..63.0).contains(&first.seconds()));

        let others = [pool.station(), pool.station(), pool.station()];
        for other in &others {
            feed(other, 100);
            assert!(pool.bytes() <= 1_000_000);
        }
        assert!((13.0..16.0).contains(&first.seconds()));

        drop(others);
        feed(&first, 100);
        assert!((59.0..63.0).contains(&first.seconds()));
    }

    #[test]
    fn a_station_keeps_the_time_limit_and_an_input_five_minutes() {
        let pool = pool(512_000_000, 400.0);
        let (station, input) = (pool.station(), pool.input());
        feed(&station, 450);
        feed(&input, 450);
        assert_eq!((station.seconds(), input.seconds()), (400.0, 300.0));
    }

    #[test]
    fn inputs_leave_half_of_a_small_pool_to_the_stations() {
        let pool = pool(1_000_000, 1800.0);
        let buffers = [pool.station(), pool.input(), pool.input()];
        buffers.iter().for_each(|buffer| feed(buffer, 100));
        assert!(pool.bytes() <= 1_000_000);
        assert!(buffers[0].seconds() >= 29.0);
    }
}
