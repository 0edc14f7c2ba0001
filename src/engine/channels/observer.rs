//! Whatever else wants a channel's audio, beside the analysis.

use crate::codec::{Format, Packet};
use crate::model::Ticks;
use crate::rewind::{Buffer, Samples};
use std::sync::Arc;

/// Sees all of one channel's audio, in order, on the worker that analyses it.
///
/// It must not wait, since other channels share that worker: what is for the disk goes through a
/// queue. `at` is where the audio begins on the channel's timeline.
pub(in crate::engine) trait Observer: Send {
    /// Under a second of a station's audio, as it was received.
    fn packets(&mut self, at: Ticks, format: &Arc<Format>, packets: &[Packet]);

    /// A sound card's audio.
    fn samples(&mut self, at: Ticks, audio: &Samples);

    /// Audio was lost, or has ended for now.
    fn gap(&mut self);
}

impl Observer for Buffer {
    fn packets(&mut self, at: Ticks, format: &Arc<Format>, packets: &[Packet]) {
        self.push(at, format, packets);
    }

    fn samples(&mut self, at: Ticks, audio: &Samples) {
        self.push_samples(at, audio);
    }

    fn gap(&mut self) {
        self.mark_gap();
    }
}
