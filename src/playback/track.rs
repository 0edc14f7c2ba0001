//! A playhead in one buffer. It outlives its voices, and starts a new one after every break.

use super::drift::Drift;
use super::leveller::Leveller;
use super::voice::{RUNWAY, Voice};
use super::{Block, Playhead, Start};
use crate::model::Ticks;
use crate::rewind::Buffer;

/// With less ahead than this, a voice would fade out as soon as it had faded in.
const LEAST_LEAD: Ticks = Ticks(3 * RUNWAY.0);
/// A channel that has only just connected starts with this much, and gains the rest as it plays.
const STARTING_LEAD: Ticks = Ticks::of_seconds(2.0);
/// What a panic outside the decoder costs.
const FAULT_STEP: Ticks = Ticks::of_seconds(0.5);

pub struct Track {
    buffer: Buffer,
    /// Where the next voice starts.
    resume_at: Ticks,
    voice: Option<Voice>,
    /// The lead that the track waits for, when it has too little to play.
    awaited_lead: Option<Ticks>,
    live: bool,
    leveller: Leveller,
    drift: Drift,
}

impl Track {
    /// Takes milliseconds, to measure the loudness.
    pub fn new(buffer: Buffer, start: Start, delay: Ticks) -> Self {
        let (position, _) = locate(&buffer, start, delay);
        let mut track = Self {
            leveller: Leveller::survey(&buffer, position),
            buffer,
            resume_at: position,
            voice: None,
            awaited_lead: None,
            live: false,
            drift: Drift::new(),
        };
        track.move_to(start, delay);
        track
    }

    /// A track for a buffer that is complete, and so has no live end.
    pub fn of_clip(buffer: Buffer) -> Self {
        Self::new(buffer, Start::At(Ticks::ZERO), Ticks::ZERO)
    }

    pub fn position(&self) -> Ticks {
        self.voice.as_ref().map_or(self.resume_at, Voice::position)
    }

    pub fn is_live(&self) -> bool {
        self.live
    }

    pub fn is_starved(&self) -> bool {
        self.awaited_lead.is_some()
    }

    pub fn playhead(&self) -> Playhead {
        Playhead {
            buffer: self.buffer.clone(),
            position: self.position(),
            behind_seconds: self.lead().seconds(),
            live: self.live,
            buffering: self.is_starved(),
        }
    }

    fn lead(&self) -> Ticks {
        let held = self.buffer.range();
        held.end - self.position().max(held.start)
    }

    /// Stops where it is, and hands over the voice to be faded out.
    pub fn release(&mut self) -> Option<Voice> {
        self.resume_at = self.position();
        self.drift = Drift::new();
        self.voice.take()
    }

    pub fn pause(&mut self) -> Option<Voice> {
        self.live = false;
        self.release()
    }

    /// Moves within a channel.
    pub fn move_to(&mut self, start: Start, delay: Ticks) -> Option<Voice> {
        let (position, live) = locate(&self.buffer, start, delay);
        let voice = self.move_exactly_to(position);
        let wanted = STARTING_LEAD.min(delay).max(LEAST_LEAD);
        self.awaited_lead = (self.lead() < wanted).then_some(wanted);
        self.live = live;
        voice
    }

    pub fn move_exactly_to(&mut self, position: Ticks) -> Option<Voice> {
        let voice = self.release();
        self.resume_at = position;
        voice
    }

    pub fn step_over_fault(&mut self) {
        self.buffer.count_playback_fault();
        let past = self.position() + FAULT_STEP;
        self.move_exactly_to(past.min(self.buffer.range().end));
    }

    /// Gets ready for the next block. Returns the voice if it has reached the end of its run.
    pub fn prepare(&mut self, delay: Ticks) -> Option<Voice> {
        let ended = self.voice.take_if(|voice| !voice.has_runway());
        if let Some(voice) = &ended {
            self.resume_at = voice.decoded_until();
        }
        if self.voice.is_none() {
            self.start_voice(delay);
        }
        ended
    }

    fn start_voice(&mut self, delay: Ticks) {
        if self.resume_at < self.buffer.range().start {
            self.resume_at = self.buffer.earliest();
        }
        if self.lead() < self.awaited_lead.unwrap_or(LEAST_LEAD) {
            // After an underrun, one longer wait is better than many short ones.
            self.awaited_lead.get_or_insert(delay.max(LEAST_LEAD));
            return;
        }
        if self.awaited_lead.take().is_some() {
            self.drift = Drift::new();
            if !self.leveller.has_heard_programme() {
                self.leveller = Leveller::survey(&self.buffer, self.resume_at);
            }
        }
        self.voice = Voice::start(&self.buffer, self.resume_at, self.leveller.gain());
    }

    /// Keeps the distance behind live steady. Call it once a block, for a channel.
    pub fn absorb_drift(&mut self, delay: Ticks) {
        let lead = self.lead();
        if let Some(voice) = &mut self.voice {
            voice.set_speed(self.drift.push(lead.seconds(), delay.seconds()));
        }
    }

    pub fn play(&mut self, mix: &mut Block) {
        if let Some(voice) = &mut self.voice {
            self.leveller.advance(&self.buffer, voice.position());
            voice.play(mix, self.leveller.gain());
        }
    }
}

/// The place that `start` means now, and whether it is live.
fn locate(buffer: &Buffer, start: Start, delay: Ticks) -> (Ticks, bool) {
    let live = buffer.live(delay);
    match start {
        Start::At(at) if at < live => (at.max(buffer.earliest()), false),
        _ => (live, true),
    }
}
