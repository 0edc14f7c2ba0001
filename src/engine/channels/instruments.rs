//! What a station's engineer wants of a channel beside its analysis: the recorder's tap, the meters,
//! and the trace by which copies are compared.
//!
//! The worker feeds them and the engine's loop reads them. Each lock is held for microseconds.

use crate::channel::Pipeline;
use crate::codec::{Format, Packet};
use crate::config::{AlertSettings, Entry, Origin};
use crate::copies::Trace;
use crate::meter::{SoundLimits, SoundWatch};
use crate::model::Ticks;
use crate::recorder::{Tap, Timetable};
use crate::rewind::{Samples, to_pcm16};
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Default)]
pub(in crate::engine) struct Instruments {
    /// `None` unless the channel is recorded.
    pub tap: Mutex<Option<Tap>>,
    pub timetable: Mutex<Timetable>,
    pub sound: Mutex<SoundWatch>,
    pub trace: Mutex<Trace>,
}

impl Instruments {
    /// The pipeline has just analysed these packets, which began at `at`.
    pub(super) fn after_packets(
        &self,
        pipeline: &Pipeline,
        at: Ticks,
        format: &Arc<Format>,
        packets: &[Packet],
    ) {
        let now = pipeline.now();
        self.sound.lock().judge(now, pipeline.silent_seconds());
        let Some((start, end)) = pipeline.time_of(at).zip(pipeline.time_of(now)) else {
            return;
        };
        self.trace.lock().extend(pipeline.new_keys(), now, end);
        self.timetable.lock().note(at, start);
        if let Some(tap) = &*self.tap.lock() {
            tap.push(start, format, packets);
        }
    }

    /// The same for a sound card.
    pub(super) fn after_samples(&self, pipeline: &Pipeline, at: Ticks, audio: &Samples) {
        let is_recorded = self.tap.lock().is_some();
        let packet = is_recorded.then(|| Packet {
            bytes: to_pcm16(&audio.samples).into(),
            duration: audio.duration(),
        });
        let format = Arc::new(Format::pcm16(audio.sample_rate, audio.channels));
        self.after_packets(pipeline, at, &format, packet.as_slice());
    }

    pub(super) fn gap(&self) {
        self.sound.lock().interrupt();
        self.trace.lock().interrupt();
    }
}

pub(super) fn sound_limits(settings: &AlertSettings, entry: &Entry) -> SoundLimits {
    // What a machine plays for its owner is not at fault unless the user says so.
    let on_air = entry.origin != Origin::Input(None);
    let seconds = |own: Option<u32>, usual| own.unwrap_or(if on_air { usual } else { 0 });
    let own = &entry.alerts;
    SoundLimits {
        dead_air_seconds: seconds(own.dead_air_seconds, settings.dead_air_seconds),
        one_side_seconds: seconds(own.one_side_seconds, settings.one_side_seconds),
        phase_seconds: seconds(own.phase_seconds, settings.phase_seconds),
        clipping_seconds: seconds(own.clipping_seconds, settings.clipping_seconds),
        low_level_seconds: seconds(own.low_level_seconds, settings.low_level_seconds),
        low_level_db: own.low_level_db.unwrap_or(settings.low_level_db).0,
    }
}
