//! The queue between the mixer's thread and the sound device.
//!
//! The device's callback only copies from it. It waits for no lock, decodes nothing and cannot
//! panic on what a station sends.

use super::ramp;
use crate::sound::OUTPUT_RATE;
use parking_lot::Mutex;
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// 80 ms: more than a device asks for at once, and little enough that a key still feels instant.
pub const RING_FRAMES: usize = OUTPUT_RATE as usize * 80 / 1000;

type Frame = [f32; 2];

pub fn new() -> (Filler, Drain) {
    let (producer, consumer) = RingBuffer::new(RING_FRAMES);
    let shared = Arc::new(Shared {
        reader: Mutex::new(Reader {
            consumer,
            ran_dry: false,
        }),
        is_stale: AtomicBool::new(false),
    });
    let drain = Drain(shared.clone());
    (Filler { producer, shared }, drain)
}

struct Shared {
    /// Only a callback takes this. A device that is opened again brings a new callback.
    reader: Mutex<Reader>,
    is_stale: AtomicBool,
}

struct Reader {
    consumer: Consumer<Frame>,
    ran_dry: bool,
}

/// The mixer's end.
pub struct Filler {
    producer: Producer<Frame>,
    shared: Arc<Shared>,
}

impl Filler {
    /// In frames.
    pub fn room(&self) -> usize {
        self.producer.slots()
    }

    pub fn push(&mut self, frames: &[Frame]) {
        for &frame in frames {
            let _ = self.producer.push(frame);
        }
    }

    /// Playback has gone on without the device, which must not play what waits here.
    pub fn mark_stale(&self) {
        self.shared.is_stale.store(true, Ordering::Release);
    }
}

/// The device's end.
#[derive(Clone)]
pub struct Drain(Arc<Shared>);

impl Drain {
    /// Fills `samples`, with silence where the ring has too little. It fades around such a hole.
    pub fn copy_to(&self, samples: &mut [f32]) {
        samples.fill(0.0);
        let Some(mut reader) = self.0.reader.try_lock() else {
            return;
        };
        if self.0.is_stale.swap(false, Ordering::Acquire) {
            for _ in 0..reader.consumer.slots() {
                let _ = reader.consumer.pop();
            }
            reader.ran_dry = true;
            return;
        }
        let (frames, _) = samples.as_chunks_mut::<2>();
        let count = reader.consumer.slots().min(frames.len());
        let runs_dry = count < frames.len();
        let copied = &mut frames[..count];
        for frame in copied.iter_mut() {
            *frame = reader.consumer.pop().unwrap_or_default();
        }
        if std::mem::replace(&mut reader.ran_dry, runs_dry) {
            ramp(copied, 0.0, 1.0);
        }
        if runs_dry {
            ramp(copied, 1.0, 0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(drain: &Drain, frames: usize) -> Vec<f32> {
        let mut samples = vec![9.0; 2 * frames];
        drain.copy_to(&mut samples);
        samples.into_iter().step_by(2).collect()
    }

    #[test]
    fn the_device_gets_a_copy_and_a_fade_around_a_hole() {
        let (mut filler, drain) = new();
        filler.push(&[[1.0; 2]; 4]);
        assert_eq!(left(&drain, 2), [1.0, 1.0]);
        assert_eq!(left(&drain, 4), [1.0, 0.5, 0.0, 0.0]);
        filler.push(&[[1.0; 2]; 4]);
        assert_eq!(left(&drain, 2), [0.0, 0.5]);
    }

    #[test]
    fn a_device_that_returns_does_not_play_old_sound() {
        let (mut filler, drain) = new();
        filler.push(&[[1.0; 2]; RING_FRAMES]);
        filler.mark_stale();
        assert_eq!(left(&drain, 2), [0.0, 0.0]);
        assert_eq!(filler.room(), RING_FRAMES);
    }
}
