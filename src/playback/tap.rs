//! Copies of what is playing, as endless WAV files, for `listen`.

use crate::codec::{Format, wav_header};
use crate::rewind::to_pcm16;
use crate::sound::OUTPUT_RATE;
use bytes::Bytes;
use tokio::sync::mpsc::{self, Receiver, Sender, error::TrySendError};

/// Four to eight seconds. A reader that is further behind loses audio until it catches up.
const QUEUE_CHUNKS: usize = 256;

/// A WAV header, then 16-bit stereo in real time: silence while nothing plays. It ends when the
/// player is dropped.
pub struct Tap(Receiver<Bytes>);

impl Tap {
    pub async fn next(&mut self) -> Option<Bytes> {
        self.0.recv().await
    }

    pub fn blocking_next(&mut self) -> Option<Bytes> {
        self.0.blocking_recv()
    }
}

#[derive(Default)]
pub struct Taps(Vec<Sender<Bytes>>);

impl Taps {
    pub fn add(&mut self) -> Tap {
        let (sender, receiver) = mpsc::channel(QUEUE_CHUNKS);
        // Players take the largest possible length to mean "until the pipe closes".
        let header = wav_header(&Format::pcm16(OUTPUT_RATE, 2), u32::MAX);
        if sender.try_send(header.into()).is_ok() {
            self.0.push(sender);
        }
        Tap(receiver)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Never waits.
    pub fn send(&mut self, samples: &[f32]) {
        if self.is_empty() || samples.is_empty() {
            return;
        }
        let chunk = Bytes::from(to_pcm16(samples));
        let is_open =
            |tap: &Sender<_>| !matches!(tap.try_send(chunk.clone()), Err(TrySendError::Closed(_)));
        self.0.retain(is_open);
    }
}
