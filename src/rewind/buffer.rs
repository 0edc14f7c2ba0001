//! The handle on one channel's rewind buffer, which its worker, the player and jobs all hold.

use super::cadence::Cadence;
use super::pool::{Origin, Pool};
use super::reader::Reader;
use super::runs::Runs;
use super::samples::{Samples, to_pcm16};
use crate::codec::{Format, Packet};
use crate::model::Ticks;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use std::ops::Range;
use std::sync::{Arc, Once, Weak};
use std::time::Instant;
use std::{fmt, iter};

/// Samples are stored in packets of this many frames, so that reading them comes in small steps.
const PCM_PACKET_FRAMES: usize = 2048;
/// A listener who starts at the very oldest audio of a full buffer would have it dropped under them.
const EVICTION_MARGIN: Ticks = Ticks::of_seconds(2.0);

/// A channel's recent audio, placed by the channel's own ticks. Clones are the same buffer, and
/// only they are equal.
#[derive(Clone)]
pub struct Buffer(Arc<Shared>);

pub(super) struct WeakBuffer(Weak<Shared>);

struct Shared {
    pool: Pool,
    origin: Origin,
    joined: Once,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    store: Runs,
    cadence: Option<Cadence>,
    playback_faults: u64,
}

impl Buffer {
    pub(super) fn new(pool: Pool, origin: Origin) -> Self {
        Self(Arc::new(Shared {
            pool,
            origin,
            joined: Once::new(),
            state: Mutex::default(),
        }))
    }

    /// Adds packets that start at `at`. Another `Arc` than last time starts a new run.
    pub fn push(&self, at: Ticks, format: &Arc<Format>, packets: &[Packet]) {
        if packets.is_empty() {
            return;
        }
        let Shared { pool, origin, .. } = &*self.0;
        let join = || pool.join(WeakBuffer(Arc::downgrade(&self.0)), *origin);
        self.0.joined.call_once(join);

        let now = Instant::now();
        let (bytes, time) = pool.share(*origin);
        let mut state = self.0.state.lock();
        state.cadence.get_or_insert(Cadence::new(now)).arrived(now);
        state.store.push(at, format, packets);
        state.store.trim(bytes, time);
    }

    /// Adds samples, which are kept with 16 bits.
    pub fn push_samples(&self, at: Ticks, audio: &Samples) {
        let format = Format::pcm16(audio.sample_rate, audio.channels);
        let last = self.store().last_format().cloned();
        let same = last.filter(|last| **last == format);
        let packets: Vec<_> = audio
            .samples
            .chunks(PCM_PACKET_FRAMES * audio.channels)
            .map(|samples| Packet {
                bytes: to_pcm16(samples).into(),
                duration: Ticks::of_samples(samples.len() / audio.channels, audio.sample_rate),
            })
            .collect();
        self.push(at, &same.unwrap_or_else(|| Arc::new(format)), &packets);
    }

    /// Says that what is pushed next does not continue what came before.
    pub fn mark_gap(&self) {
        let mut state = self.0.state.lock();
        state.store.mark_gap();
        state.cadence = None;
    }

    pub fn range(&self) -> Range<Ticks> {
        self.store().range()
    }

    pub fn seconds(&self) -> f64 {
        let range = self.range();
        (range.end - range.start).seconds()
    }

    /// How often playing it has met a packet that did not decode, or has panicked.
    pub fn playback_faults(&self) -> u64 {
        self.0.state.lock().playback_faults
    }

    pub fn count_playback_fault(&self) {
        self.0.state.lock().playback_faults += 1;
    }

    /// The sound card may hear a call, so its audio reaches the disk only when the user saves it.
    pub fn is_private(&self) -> bool {
        self.0.origin == Origin::Input
    }

    /// The earliest place from which playing will keep ahead of the audio being dropped.
    pub fn earliest(&self) -> Ticks {
        let store = self.store();
        let Range { start, end } = store.range();
        match store.has_dropped_audio() {
            true => end.min(start + EVICTION_MARGIN),
            false => start,
        }
    }

    /// The latest place from which playing will always have `delay` of audio ahead, however
    /// unevenly it arrives. It is never before the last gap: that audio is not live.
    pub fn live(&self, delay: Ticks) -> Ticks {
        let earliest = self.earliest();
        let state = self.0.state.lock();
        let end = state.store.range().end;
        let (Some(cadence), Some(since)) = (&state.cadence, state.store.unbroken_since()) else {
            return end;
        };
        let wait = Ticks::of_seconds(cadence.longest_wait(Instant::now()).as_secs_f64());
        (end - wait - delay).max(since).max(earliest)
    }

    /// Decodes what is held of `range`, a packet at a time, across gaps and changes of format.
    pub fn audio(&self, range: Range<Ticks>) -> impl Iterator<Item = Samples> + Send + use<> {
        let buffer = self.clone();
        let mut reader = Reader::open(&buffer, range.start);
        iter::from_fn(move || {
            loop {
                let run = reader.as_mut().filter(|run| run.position() < range.end)?;
                match run.read() {
                    Some(mut audio) => {
                        let start = run.position() - audio.duration();
                        audio.crop(Ticks::ZERO, range.end - start);
                        return Some(audio);
                    }
                    None => reader = Reader::open(&buffer, run.position()),
                }
            }
        })
    }

    pub(super) fn store(&self) -> MappedMutexGuard<'_, Runs> {
        MutexGuard::map(self.0.state.lock(), |state| &mut state.store)
    }

    pub(super) fn allocated_bytes(&self) -> usize {
        self.store().allocated_bytes()
    }

    pub(super) fn trim(&self) {
        let (bytes, time) = self.0.pool.share(self.0.origin);
        self.store().trim(bytes, time);
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Buffer").field(&self.range()).finish()
    }
}

impl WeakBuffer {
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn upgrade(&self) -> Option<Buffer> {
        self.0.upgrade().map(Buffer)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.joined.is_completed() {
            self.pool.leave(self.origin);
        }
    }
}
