//! Where one channel's intake, its worker and the engine's loop meet.
//!
//! The intake queues what arrives and wakes nobody. A worker comes by a few times a second and
//! takes it all, so the cost per batch is paid rarely however small the station's packets are. It
//! then leaves a copy of what it found, and the loop reads only that: it never waits for a worker.

use super::analyser::Analyser;
use super::batch::{Arrival, Batch};
use super::instruments::Instruments;
use super::observer::Observer;
use crate::channel::{ChannelEvent, Pipeline, Report, Segment};
use crate::model::{SongId, Ticks};
use crate::rewind::Buffer;
use jiff::Timestamp;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use tokio::sync::Notify;

/// The copy of a timeline that nobody reads is made again this often, and when what is on changes.
const TIMELINE_EVERY: Ticks = Ticks::of_seconds(5.0);

/// What a channel cannot go on from by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine) enum Fault {
    /// Nothing decodes any more. A new connection may mend it.
    Decoder,
    /// The analysis panicked. Only a new feed mends it.
    Pipeline,
}

/// The pipeline's state after a batch.
pub(in crate::engine) struct Heard {
    pub report: Report,
    pub now: Ticks,
    pub lost_packets: u64,
}

/// What costs more to copy out of the pipeline than a [`Heard`], and is seldom wanted.
#[derive(Default)]
struct Past {
    timeline: Vec<Segment>,
    recent_votes: Vec<Option<SongId>>,
    copied_at: Ticks,
}

pub(in crate::engine) struct Feed {
    pub buffer: Buffer,
    pub instruments: Arc<Instruments>,
    /// Whether this sound card hears our own playback just now.
    pub hears_us: AtomicBool,
    inbox: Mutex<Batch>,
    emptied: Notify,
    new_name: Mutex<Option<String>>,
    /// Only a worker takes this. Every other lock is held for a moment.
    analyser: Mutex<Analyser>,
    heard: Mutex<Arc<Heard>>,
    past: Mutex<Past>,
    /// Whether `past` was read since it was copied.
    past_is_wanted: AtomicBool,
    fault: Mutex<Option<Fault>>,
}

impl Feed {
    pub(super) fn new(
        pipeline: Pipeline,
        buffer: Buffer,
        observers: Vec<Box<dyn Observer>>,
    ) -> Self {
        let instruments = Arc::<Instruments>::default();
        Self {
            buffer,
            instruments: instruments.clone(),
            hears_us: AtomicBool::new(false),
            inbox: Mutex::default(),
            emptied: Notify::new(),
            new_name: Mutex::default(),
            heard: Mutex::new(Arc::new(Heard {
                report: pipeline.report(),
                now: pipeline.now(),
                lost_packets: 0,
            })),
            analyser: Mutex::new(Analyser::new(pipeline, observers, instruments)),
            past: Mutex::default(),
            past_is_wanted: AtomicBool::new(false),
            fault: Mutex::default(),
        }
    }

    pub fn push(&self, arrival: Arrival) {
        self.inbox.lock().push(arrival, Timestamp::now());
    }

    pub fn is_full(&self) -> bool {
        self.inbox.lock().is_full()
    }

    pub async fn room(&self) {
        while self.is_full() {
            self.emptied.notified().await;
        }
    }

    /// For how long the oldest audio has waited for a worker.
    pub fn lag(&self) -> Duration {
        self.inbox.lock().age()
    }

    pub fn heard(&self) -> Arc<Heard> {
        self.heard.lock().clone()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        self.fault.lock().take()
    }

    /// The last half hour or so, oldest first.
    pub fn timeline(&self) -> Vec<Segment> {
        self.past_is_wanted.store(true, Ordering::Relaxed);
        let mut timeline = self.past.lock().timeline.clone();
        if let (Some(last), Some(on)) = (timeline.last_mut(), &self.heard().report.on)
            && last.start == on.start
        {
            *last = on.clone();
        }
        timeline
    }

    pub fn segment_at(&self, at: Ticks) -> Option<Segment> {
        let mut segments = self.timeline().into_iter();
        segments.rfind(|segment| segment.start <= at)
    }

    pub fn recent_votes(&self) -> Vec<Option<SongId>> {
        self.past_is_wanted.store(true, Ordering::Relaxed);
        self.past.lock().recent_votes.clone()
    }

    pub fn set_name(&self, name: &str) {
        *self.new_name.lock() = Some(name.to_owned());
    }

    /// Decodes and analyses all that waits. `mono` is the worker's scratch space.
    pub fn work(&self, mono: &mut Vec<f32>) -> Vec<ChannelEvent> {
        let batch = std::mem::take(&mut *self.inbox.lock());
        if !batch.is_empty() {
            self.emptied.notify_one();
        } else if !self.past_is_wanted.load(Ordering::Relaxed) {
            return Vec::new();
        }
        self.with_analyser(|analyser| analyser.take(batch, mono))
    }

    /// Closes what is on, for good.
    pub fn finish(&self) -> Vec<ChannelEvent> {
        self.with_analyser(|analyser| analyser.pipeline.finish())
    }

    fn with_analyser(&self, work: impl FnOnce(&mut Analyser)) -> Vec<ChannelEvent> {
        let guarded = || {
            let mut analyser = self.analyser.lock();
            let new_name = self.new_name.lock().take();
            if let Some(name) = new_name {
                analyser.pipeline.set_name(&name);
            }
            let hears_us = self.hears_us.load(Ordering::Relaxed);
            analyser.pipeline.set_hearing_ourselves(hears_us);
            work(&mut analyser);
            if let Some(fault) = analyser.fault.take() {
                self.fault.lock().get_or_insert(fault);
            }
            let events: Vec<_> = std::iter::from_fn(|| analyser.pipeline.pop_event()).collect();
            self.publish(&analyser, !events.is_empty());
            events
        };
        catch_unwind(AssertUnwindSafe(guarded)).unwrap_or_else(|_| {
            *self.fault.lock() = Some(Fault::Pipeline);
            Vec::new()
        })
    }

    fn publish(&self, analyser: &Analyser, has_news: bool) {
        let pipeline = &analyser.pipeline;
        let (mut report, now) = (pipeline.report(), pipeline.now());
        // Damage is not dead air.
        report.silent_seconds = (report.silent_seconds - analyser.lost_seconds()).max(0.0);
        let what = |report: &Report| report.on.as_ref().map(|on| (on.start, on.kind, on.song));
        let is_wanted = self.past_is_wanted.swap(false, Ordering::Relaxed);
        let is_old = self.past.lock().copied_at + TIMELINE_EVERY <= now;
        if is_wanted || is_old || has_news || what(&report) != what(&self.heard().report) {
            let past = Past {
                timeline: pipeline.timeline(),
                recent_votes: pipeline.recent_votes(),
                copied_at: now,
            };
            *self.past.lock() = past;
        }
        *self.heard.lock() = Arc::new(Heard {
            report,
            now,
            lost_packets: analyser.lost_packets,
        });
    }
}

#[cfg(test)]
pub(in crate::engine) mod tests {
    use super::super::batch::MOST_WAITING;
    use super::*;
    use crate::channel::PipelineOptions;
    use crate::codec::{Demuxer, Format, Item, Packet};
    use crate::library::Library;
    use crate::rewind::{Limits, Pool};

    pub const RATE: u32 = 22_050;

    pub fn feed(library: &Library) -> Feed {
        let options = PipelineOptions {
            voter: Default::default(),
            learn: true,
            history: None,
        };
        let buffer = Pool::new(Limits::default()).station();
        let observers: Vec<Box<dyn Observer>> = vec![Box::new(buffer.clone())];
        let feed = Feed::new(Pipeline::new(library.clone(), options), buffer, observers);
        feed.push(Arrival::Format(Arc::new(Format::pcm16(RATE, 1))));
        feed
    }

    pub fn packets(mono: &[f32]) -> Arrival {
        let packet = |chunk: &[f32]| Packet {
            bytes: chunk
                .iter()
                .flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes())
                .collect(),
            duration: Ticks::of_samples(chunk.len(), RATE),
        };
        Arrival::Packets(mono.chunks(1050).map(packet).collect())
    }

    /// Packets of a tenth of a second, each of which makes the decoder panic.
    pub fn poison(count: usize) -> Arrival {
        let packet = Packet {
            bytes: crate::rewind::POISON.to_vec().into(),
            duration: Ticks::of_seconds(0.1),
        };
        Arrival::Packets(vec![packet; count])
    }

    #[test]
    fn a_full_feed_holds_the_stream_back_and_loses_nothing() {
        let feed = feed(&Library::temporary().unwrap());
        let mut seconds = 0.0;
        while !feed.is_full() {
            feed.push(packets(&[0.0; RATE as usize]));
            seconds += 1.0;
        }
        assert_eq!(seconds, MOST_WAITING.seconds());
        feed.work(&mut Vec::new());
        assert!(!feed.is_full());
        assert_eq!(
            (feed.heard().now, feed.buffer.range().end),
            (MOST_WAITING, MOST_WAITING)
        );
    }

    #[test]
    fn the_loop_reads_a_feed_while_its_worker_is_stuck() {
        let feed = feed(&Library::temporary().unwrap());
        feed.push(packets(&crate::synth::talk(1, 20.0, RATE)));
        feed.work(&mut Vec::new());
        let _stuck = feed.analyser.lock();
        feed.set_name("another");
        feed.recent_votes();
        assert_eq!(feed.timeline().last().unwrap().end, feed.heard().now);
    }

    #[test]
    fn a_decoders_panics_cost_their_packets_are_counted_and_are_no_dead_air() {
        let feed = feed(&Library::temporary().unwrap());
        let talk = crate::synth::talk(1, 3.0, RATE);
        feed.push(packets(&talk));
        feed.push(poison(40));
        feed.work(&mut Vec::new());
        let (heard, lost_at) = (feed.heard(), feed.heard().now);
        assert_eq!((heard.lost_packets, feed.take_fault()), (40, None));
        assert!(heard.report.silent_seconds < 1.0);
        feed.push(packets(&talk));
        feed.work(&mut Vec::new());
        assert!(feed.heard().now > lost_at && feed.heard().report.level_db > -60.0);
    }

    #[test]
    fn damaged_packets_are_counted_and_seconds_of_them_ask_for_one_reconnect() {
        let feed = feed(&Library::temporary().unwrap());
        // A header of AAC-LC at 22,050 Hz, and then no such audio.
        let frame = [&[0xff, 0xf1, 0x5c, 0x40, 0x05, 0x1f, 0xfc][..], &[0x55; 33]].concat();
        let mut items = Vec::new();
        Demuxer::default()
            .push(&frame.repeat(300), &mut items)
            .unwrap();
        for item in items {
            match item {
                Item::Format(format) => feed.push(Arrival::Format(format)),
                Item::Packets(packets) => feed.push(Arrival::Packets(packets)),
                Item::Title(_) => {}
            }
        }
        feed.work(&mut Vec::new());
        assert!(feed.heard().lost_packets > 100);
        assert_eq!(
            (feed.take_fault(), feed.take_fault()),
            (Some(Fault::Decoder), None)
        );
    }
}
