//! One channel's audio on its way from the link to the pipeline and the rewind buffer.
//!
//! The link queues what arrives and wakes nobody. A worker comes by a few times a second and takes
//! it all, so the cost per batch is paid rarely however small the station's packets are.

use crate::channel::{ChannelEvent, Pipeline, Report, Segment};
use crate::codec::{Decoder, Format, Packet, Purpose};
use crate::model::{SongId, Ticks};
use crate::rewind::{Buffer, Samples};
use crate::source::Title;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use tokio::sync::Notify;

/// A stream is not read while this much of it waits. It covers the burst that opens a connection.
const MOST_WAITING: Ticks = Ticks::of_seconds(30.0);
/// The same for a stream of titles or empty packets.
const MOST_WAITING_ITEMS: usize = 8192;
/// Audio is decoded and analysed in steps this long, so that it stays in the processor's cache and
/// the engine never waits long for the pipeline.
const STEP: Ticks = Ticks::of_seconds(0.7);

pub(super) enum Arrival {
    Format(Arc<Format>),
    Packets(Vec<Packet>),
    Samples(Samples),
    Title(Title),
    Gap,
}

#[derive(Default)]
struct Inbox {
    arrivals: Vec<Arrival>,
    audio: Ticks,
    items: usize,
    first_came: Option<Instant>,
    last_came: Timestamp,
}

impl Inbox {
    fn is_full(&self) -> bool {
        self.audio >= MOST_WAITING || self.items >= MOST_WAITING_ITEMS
    }
}

/// What panicked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// A new connection mends it.
    Decoder,
    /// Only a new feed does.
    Pipeline,
}

/// The pipeline's state after a batch.
pub(super) struct Heard {
    pub report: Report,
    pub now: Ticks,
}

/// Nothing here takes a lock for longer than one step of analysis.
pub(super) struct Feed {
    pub buffer: Buffer,
    /// Whether this sound card hears our own playback just now.
    pub hears_us: AtomicBool,
    inbox: Mutex<Inbox>,
    emptied: Notify,
    /// Only a worker takes this.
    stream: Mutex<Option<(Arc<Format>, Decoder)>>,
    pipeline: Mutex<Pipeline>,
    heard: Mutex<Arc<Heard>>,
    fault: Mutex<Option<Fault>>,
}

impl Feed {
    pub fn new(pipeline: Pipeline, buffer: Buffer) -> Self {
        Self {
            buffer,
            hears_us: AtomicBool::new(false),
            inbox: Mutex::default(),
            emptied: Notify::new(),
            stream: Mutex::default(),
            heard: Mutex::new(Arc::new(Heard {
                report: pipeline.report(),
                now: pipeline.now(),
            })),
            pipeline: Mutex::new(pipeline),
            fault: Mutex::default(),
        }
    }

    pub fn push(&self, arrival: Arrival) {
        let mut inbox = self.inbox.lock();
        let (audio, items) = match &arrival {
            Arrival::Packets(packets) => (length(packets), packets.len()),
            Arrival::Samples(audio) => (audio.duration(), 1),
            _ => (Ticks::ZERO, 1),
        };
        inbox.audio += audio;
        inbox.items += items;
        inbox.first_came.get_or_insert_with(Instant::now);
        inbox.last_came = Timestamp::now();
        match (inbox.arrivals.last_mut(), arrival) {
            (Some(Arrival::Packets(earlier)), Arrival::Packets(packets)) => earlier.extend(packets),
            (Some(Arrival::Gap), Arrival::Gap) => {}
            (_, arrival) => inbox.arrivals.push(arrival),
        }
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
        self.inbox
            .lock()
            .first_came
            .map_or(Duration::ZERO, |came| came.elapsed())
    }

    pub fn heard(&self) -> Arc<Heard> {
        self.heard.lock().clone()
    }

    pub fn take_fault(&self) -> Option<Fault> {
        self.fault.lock().take()
    }

    pub fn timeline(&self) -> Vec<Segment> {
        self.pipeline.lock().timeline()
    }

    pub fn segment_at(&self, at: Ticks) -> Option<Segment> {
        self.pipeline.lock().segment_at(at)
    }

    pub fn recent_votes(&self) -> Vec<Option<SongId>> {
        self.pipeline.lock().recent_votes()
    }

    pub fn set_name(&self, name: &str) {
        self.pipeline.lock().set_name(name);
    }

    /// Decodes and analyses all that waits. `mono` is the worker's scratch space.
    pub fn work(&self, mono: &mut Vec<f32>) -> Vec<ChannelEvent> {
        let inbox = std::mem::take(&mut *self.inbox.lock());
        if inbox.arrivals.is_empty() {
            return Vec::new();
        }
        self.emptied.notify_one();
        catch_unwind(AssertUnwindSafe(|| self.analyse(inbox, mono))).unwrap_or_else(|_| {
            *self.fault.lock() = Some(Fault::Pipeline);
            Vec::new()
        })
    }

    /// Closes what is on, for good.
    pub fn finish(&self) -> Vec<ChannelEvent> {
        let finish = || {
            let mut pipeline = self.pipeline.lock();
            pipeline.finish();
            std::iter::from_fn(|| pipeline.pop_event()).collect()
        };
        catch_unwind(AssertUnwindSafe(finish)).unwrap_or_default()
    }

    fn analyse(&self, inbox: Inbox, mono: &mut Vec<f32>) -> Vec<ChannelEvent> {
        self.pipeline
            .lock()
            .set_hearing_ourselves(self.hears_us.load(Ordering::Relaxed));
        // The audio's end was on air as it arrived, and each piece that much earlier.
        let mut left = inbox.audio;
        let mut anchor = |audio: Ticks| {
            self.pipeline
                .lock()
                .anchor(inbox.last_came - SignedDuration::from_secs_f64(left.seconds()));
            left = left - audio;
        };
        for arrival in inbox.arrivals {
            match arrival {
                Arrival::Format(format) => {
                    let open = || {
                        Decoder::new(&format, Purpose::Analysis)
                            .inspect_err(|error| tracing::error!("{error}"))
                            .ok()
                    };
                    *self.stream.lock() = self.guard_decoder(open).map(|decoder| (format, decoder));
                }
                Arrival::Packets(packets) => {
                    anchor(length(&packets));
                    self.take_packets(&packets, mono);
                }
                Arrival::Samples(audio) => {
                    anchor(audio.duration());
                    let mut pipeline = self.pipeline.lock();
                    self.buffer.push_samples(pipeline.now(), &audio);
                    pipeline.push(&audio.mono(), audio.sample_rate);
                }
                Arrival::Title(title) => self.pipeline.lock().announce(&title.text, title.advert),
                Arrival::Gap => {
                    self.buffer.mark_gap();
                    self.pipeline.lock().interrupt();
                }
            }
        }
        let mut pipeline = self.pipeline.lock();
        *self.heard.lock() = Arc::new(Heard {
            report: pipeline.report(),
            now: pipeline.now(),
        });
        std::iter::from_fn(|| pipeline.pop_event()).collect()
    }

    fn take_packets(&self, mut packets: &[Packet], mono: &mut Vec<f32>) {
        let mut stream = self.stream.lock();
        while let Some((format, decoder)) = &mut *stream
            && !packets.is_empty()
        {
            let mut taken = Ticks::ZERO;
            let ends_step = |packet: &Packet| {
                taken += packet.duration;
                taken >= STEP
            };
            let step;
            (step, packets) = packets.split_at(
                packets
                    .iter()
                    .position(ends_step)
                    .map_or(packets.len(), |last| last + 1),
            );
            mono.clear();
            let decode = || {
                step.iter().for_each(|packet| decoder.decode(packet, mono));
                Some(decoder.audio(mono).sample_rate)
            };
            match self.guard_decoder(decode) {
                Some(sample_rate) => {
                    let mut pipeline = self.pipeline.lock();
                    self.buffer.push(pipeline.now(), format, step);
                    pipeline.push(mono, sample_rate);
                }
                None => *stream = None,
            }
        }
    }

    /// A decoder that fails or panics costs the channel its connection and nothing more.
    fn guard_decoder<T>(&self, decode: impl FnOnce() -> Option<T>) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(decode)).ok().flatten();
        if outcome.is_none() {
            self.fault.lock().get_or_insert(Fault::Decoder);
        }
        outcome
    }
}

fn length(packets: &[Packet]) -> Ticks {
    packets
        .iter()
        .fold(Ticks::ZERO, |sum, packet| sum + packet.duration)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::channel::PipelineOptions;
    use crate::library::Library;
    use crate::rewind::{Limits, Pool};

    pub const RATE: u32 = 22_050;

    pub fn feed(library: &Library) -> Feed {
        let options = PipelineOptions {
            voter: Default::default(),
            learn: true,
            history: None,
        };
        let feed = Feed::new(
            Pipeline::new(library.clone(), options),
            Pool::new(Limits::default()).station(),
        );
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

    pub fn panic_in_decoder(feed: &Feed) {
        assert_eq!(feed.guard_decoder::<()>(|| panic!("a bad packet")), None);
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
    fn a_decoders_panic_asks_for_one_reconnect() {
        let feed = feed(&Library::temporary().unwrap());
        panic_in_decoder(&feed);
        assert_eq!(
            (feed.take_fault(), feed.take_fault()),
            (Some(Fault::Decoder), None)
        );
        feed.push(packets(&[0.0; RATE as usize]));
        feed.work(&mut Vec::new());
        assert_eq!(feed.heard().now.seconds(), 1.0);
    }
}
