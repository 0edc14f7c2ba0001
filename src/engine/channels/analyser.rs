//! The worker's side of a feed: it decodes what arrived, and gives it to the pipeline and the
//! observers. The pipeline may wait for the disk, so the engine's loop never comes here.

use super::feed::{Arrival, Batch, Fault, length};
use super::observer::Observer;
use crate::channel::Pipeline;
use crate::codec::{Decoder, Format, Packet, Purpose};
use crate::model::Ticks;
use jiff::SignedDuration;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Audio is decoded and analysed in steps this long, so that it stays in the processor's cache.
const STEP: Ticks = Ticks::of_seconds(0.7);

pub(super) struct Analyser {
    pub pipeline: Pipeline,
    pub fault: Option<Fault>,
    stream: Option<(Arc<Format>, Decoder)>,
    observers: Vec<Box<dyn Observer>>,
}

impl Analyser {
    pub fn new(pipeline: Pipeline, observers: Vec<Box<dyn Observer>>) -> Self {
        Self {
            pipeline,
            fault: None,
            stream: None,
            observers,
        }
    }

    /// `mono` is the worker's scratch space.
    pub fn take(&mut self, batch: Batch, mono: &mut Vec<f32>) {
        // The audio's end was on air as it arrived, and each piece that much earlier.
        let mut left = batch.audio;
        for arrival in batch.arrivals {
            let on_air = batch.last_came - SignedDuration::from_secs_f64(left.seconds());
            match arrival {
                Arrival::Format(format) => {
                    let open = || {
                        Decoder::new(&format, Purpose::Analysis)
                            .inspect_err(|error| tracing::error!("{error}"))
                            .ok()
                    };
                    self.stream = guard(&mut self.fault, open).map(|decoder| (format, decoder));
                }
                Arrival::Packets(packets) => {
                    left = left - length(&packets);
                    self.pipeline.anchor(on_air);
                    self.take_packets(&packets, mono);
                }
                Arrival::Samples(audio) => {
                    left = left - audio.duration();
                    self.pipeline.anchor(on_air);
                    for observer in &mut self.observers {
                        observer.samples(self.pipeline.now(), &audio);
                    }
                    self.pipeline.push(&audio.mono(), audio.sample_rate);
                }
                Arrival::Title(title) => self.pipeline.announce(&title.text, title.advert),
                Arrival::Gap => {
                    for observer in &mut self.observers {
                        observer.gap();
                    }
                    self.pipeline.interrupt();
                }
            }
        }
    }

    fn take_packets(&mut self, mut packets: &[Packet], mono: &mut Vec<f32>) {
        while let Some((format, decoder)) = &mut self.stream
            && !packets.is_empty()
        {
            let step;
            (step, packets) = packets.split_at(step_length(packets));
            mono.clear();
            let decode = || {
                step.iter().for_each(|packet| decoder.decode(packet, mono));
                Some(decoder.audio(mono).sample_rate)
            };
            let Some(sample_rate) = guard(&mut self.fault, decode) else {
                self.stream = None;
                return;
            };
            for observer in &mut self.observers {
                observer.packets(self.pipeline.now(), format, step);
            }
            self.pipeline.push(mono, sample_rate);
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

/// A decoder that fails or panics costs the channel its connection and nothing more.
pub(super) fn guard<T>(fault: &mut Option<Fault>, decode: impl FnOnce() -> Option<T>) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(decode)).ok().flatten();
    if outcome.is_none() {
        fault.get_or_insert(Fault::Decoder);
    }
    outcome
}
