//! The worker's side of a feed: it decodes what arrived, and gives it to the pipeline and the
//! observers. The pipeline may wait for the disk, so the engine's loop never comes here.

use super::batch::{Arrival, Batch};
use super::feed::Fault;
use super::instruments::Instruments;
use super::observer::Observer;
use crate::channel::Pipeline;
use crate::codec::{Fold, Format, Packet, Purpose};
use crate::model::Ticks;
use crate::rewind::{Decoded, GuardedDecoder};
use std::cell::RefCell;
use std::sync::Arc;

/// Audio is decoded and analysed in steps this long, so that it stays in the processor's cache.
const STEP: Ticks = Ticks::of_seconds(0.7);

thread_local! {
    /// One packet's sound. The channels of a worker share it, so it is always in the cache.
    static SOUND: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Analyser {
    pub pipeline: Pipeline,
    pub fault: Option<Fault>,
    /// Those that were damaged, or made the decoder panic.
    pub lost_packets: u64,
    stream: Option<(Arc<Format>, GuardedDecoder)>,
    observers: Vec<Box<dyn Observer>>,
    instruments: Arc<Instruments>,
    fold: Fold,
}

impl Analyser {
    pub fn new(
        pipeline: Pipeline,
        observers: Vec<Box<dyn Observer>>,
        instruments: Arc<Instruments>,
    ) -> Self {
        Self {
            pipeline,
            fault: None,
            lost_packets: 0,
            stream: None,
            observers,
            instruments,
            fold: Fold::default(),
        }
    }

    /// `mono` is the worker's scratch space.
    pub fn take(&mut self, batch: Batch, mono: &mut Vec<f32>) {
        for (arrival, on_air) in batch.with_air_times() {
            match arrival {
                Arrival::Format(format) => {
                    let decoder = GuardedDecoder::new(&format, Purpose::Metering);
                    self.stream = decoder.map(|decoder| (format, decoder));
                    if self.stream.is_none() {
                        self.fault = Some(Fault::Decoder);
                    }
                }
                Arrival::Packets(packets) => {
                    self.pipeline.anchor(on_air);
                    self.take_packets(&packets, mono);
                }
                Arrival::Samples(audio) => {
                    self.pipeline.anchor(on_air);
                    for observer in &mut self.observers {
                        observer.samples(self.pipeline.now(), &audio);
                    }
                    let at = self.pipeline.now();
                    self.instruments.sound.lock().measure(audio.audio());
                    mono.clear();
                    self.fold.push(audio.audio(), mono);
                    self.pipeline.push(mono, audio.sample_rate);
                    self.instruments.after_samples(&self.pipeline, at, &audio);
                }
                Arrival::Title(title) => self.pipeline.announce(&title.text, title.advert),
                Arrival::Gap => {
                    for observer in &mut self.observers {
                        observer.gap();
                    }
                    self.instruments.gap();
                    self.pipeline.interrupt();
                }
            }
        }
    }

    /// How much of the newest audio is silence only because it could not be decoded.
    pub fn lost_seconds(&self) -> f64 {
        let stream = self.stream.as_ref();
        stream.map_or(0.0, |(_, decoder)| decoder.lost().seconds())
    }

    fn take_packets(&mut self, mut packets: &[Packet], mono: &mut Vec<f32>) {
        while let Some((format, decoder)) = &mut self.stream
            && !packets.is_empty()
        {
            let step;
            (step, packets) = packets.split_at(step_length(packets));
            mono.clear();
            for packet in step {
                let decoded = SOUND.with_borrow_mut(|sound| {
                    sound.clear();
                    let decoded = decoder.decode(packet, sound);
                    self.instruments.sound.lock().measure(decoder.audio(sound));
                    self.fold.push(decoder.audio(sound), mono);
                    decoded
                });
                self.lost_packets += u64::from(decoded != Decoded::Sound);
                if decoded == Decoded::Hopeless {
                    (self.stream, self.fault) = (None, Some(Fault::Decoder));
                    return;
                }
            }
            let sample_rate = decoder.audio(mono).sample_rate;
            for observer in &mut self.observers {
                observer.packets(self.pipeline.now(), format, step);
            }
            let at = self.pipeline.now();
            self.pipeline.push(mono, sample_rate);
            self.instruments
                .after_packets(&self.pipeline, at, format, step);
        }
    }
}

/// How many of the packets make the next step.
fn step_length(packets: &[Packet]) -> usize {
    let mut taken = Ticks::ZERO;
    let last = packets.iter().position(|packet| {
        taken += packet.duration;
        taken >= STEP
    });
    last.map_or(packets.len(), |last| last + 1)
}
