//! A channel's last minutes, in a form that can be compared with another's.

use crate::analysis::frames::frames_in;
use crate::model::Ticks;
use jiff::Timestamp;

/// Two minutes of delay, and the excerpt that is compared. They take 12 kB.
const FRAMES: usize = frames_in(130.0) as usize;
/// Old keys go this many at a time, so that the rest is seldom moved.
const SPARE_FRAMES: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Of unbroken audio, oldest first. Zero is silence or a steady sound.
    pub(super) keys: Vec<u32>,
    /// Where they end in the channel, and when that aired.
    pub(super) end: Ticks,
    pub(super) time: Timestamp,
}

impl Trace {
    pub fn extend(&mut self, keys: &[u32], end: Ticks, time: Timestamp) {
        for &key in keys {
            if self.keys.len() == FRAMES + SPARE_FRAMES {
                self.keys.drain(..SPARE_FRAMES);
            }
            self.keys
                .reserve_exact(FRAMES + SPARE_FRAMES - self.keys.len());
            self.keys.push(key);
        }
        (self.end, self.time) = (end, time);
    }

    /// Audio was lost, so what comes next does not follow on.
    pub fn interrupt(&mut self) {
        self.keys.clear();
    }
}
