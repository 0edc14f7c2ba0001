//! What is playing, and the rules for going from one thing to the next. It knows no clock and no
//! device: it makes the next block when asked.

use super::track::Track;
use super::voice::{RUNWAY, Voice};
use super::{Block, ClipProgress, Playhead, SILENCE, Start};
use crate::model::Ticks;

/// The analysis knows of talk about three seconds after it starts, and follow mode must leave
/// before it is heard.
const DEFAULT_DELAY: Ticks = Ticks::of_seconds(6.0);

/// A switch that waits for the playhead.
struct Plan {
    at: Ticks,
    track: Track,
    start: Start,
}

pub struct Deck {
    channel: Option<Track>,
    /// Plays in place of the channel.
    clip: Option<Track>,
    plan: Option<Plan>,
    /// At most one joins with each block, and each leaves within a fade.
    fading: Vec<Voice>,
    paused: bool,
    /// The channel was paused when the clip began, and is paused again after it.
    paused_before_clip: bool,
    pub delay: Ticks,
}

impl Deck {
    pub fn new() -> Self {
        Self {
            channel: None,
            clip: None,
            plan: None,
            fading: Vec::new(),
            paused: false,
            paused_before_clip: false,
            delay: DEFAULT_DELAY,
        }
    }

    /// Plays a channel, or with `None` nothing.
    pub fn tune(&mut self, track: Option<Track>) {
        self.silence();
        (self.channel, self.clip, self.plan) = (track, None, None);
        self.paused = false;
    }

    pub fn plan_switch(&mut self, at: Ticks, track: Track, start: Start) {
        self.plan = Some(Plan { at, track, start });
        self.switch_if_due();
    }

    pub fn cancel_switch(&mut self) {
        self.plan = None;
    }

    pub fn seek_by(&mut self, seconds: f64) {
        let moved = |track: &Track| Ticks::of_seconds(track.position().seconds() + seconds);
        let voice = match (&mut self.clip, &mut self.channel) {
            (Some(clip), _) => clip.move_exactly_to(moved(clip)),
            // There is nothing ahead of live, and finding it anew would only stutter.
            (None, Some(channel)) if !(channel.is_live() && seconds >= 0.0) => {
                self.plan = None;
                channel.move_to(Start::At(moved(channel)), self.delay)
            }
            _ => None,
        };
        self.fade_out(voice);
    }

    pub fn set_paused(&mut self, paused: bool) {
        let heard = self.clip.as_mut().or(self.channel.as_mut());
        self.paused = paused && heard.is_some();
        let voice = heard.filter(|_| paused).and_then(Track::pause);
        self.fade_out(voice);
    }

    pub fn play_clip(&mut self, clip: Track) {
        self.silence();
        if self.clip.replace(clip).is_none() {
            self.paused_before_clip = self.paused;
        }
        self.paused = false;
    }

    pub fn stop_clip(&mut self) {
        if self.clip.is_none() {
            return;
        }
        self.silence();
        self.clip = None;
        self.paused = self.paused_before_clip;
        if let Some(channel) = self.channel.as_mut().filter(|channel| channel.is_live()) {
            channel.move_to(Start::Live, self.delay);
        }
    }

    /// After a panic: drops every voice, and steps over the place.
    pub fn recover(&mut self) {
        self.fading.clear();
        if let Some(heard) = self.clip.as_mut().or(self.channel.as_mut()) {
            heard.step_over_fault();
        }
    }

    #[cfg(test)]
    pub fn pass(&mut self, time: Ticks) {
        if let Some(channel) = &mut self.channel {
            channel.move_exactly_to(channel.position() + time);
        }
        self.switch_if_due();
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn has_plan(&self) -> bool {
        self.plan.is_some()
    }

    /// Whether the next blocks could be anything but silence.
    pub fn is_busy(&self) -> bool {
        !self.fading.is_empty() || (!self.paused && (self.clip.is_some() || self.channel.is_some()))
    }

    pub fn playhead(&self) -> Option<Playhead> {
        self.channel.as_ref().map(Track::playhead)
    }

    pub fn clip_progress(&self) -> Option<ClipProgress> {
        let playhead = self.clip.as_ref()?.playhead();
        Some(ClipProgress {
            position_seconds: playhead.position.seconds(),
            seconds: playhead.buffer.seconds(),
        })
    }

    pub fn next_block(&mut self) -> Block {
        let mut mix = SILENCE;
        if !self.paused {
            self.play_heard(&mut mix);
        }
        self.fading.retain_mut(|voice| {
            voice.fade_out(&mut mix);
            !voice.is_silent()
        });
        mix
    }

    fn play_heard(&mut self, mix: &mut Block) {
        self.switch_if_due();
        let ended = if let Some(clip) = &mut self.clip {
            let ended = clip.prepare(Ticks::ZERO);
            clip.play(mix);
            ended
        } else if let Some(channel) = &mut self.channel {
            let ended = channel.prepare(self.delay);
            channel.absorb_drift(self.delay);
            channel.play(mix);
            ended
        } else {
            None
        };
        self.fade_out(ended);
        if self.clip.as_ref().is_some_and(Track::is_starved) {
            self.stop_clip();
        }
    }

    /// Switches a fade before the planned place, so that nothing after it is heard.
    fn switch_if_due(&mut self) {
        let Some(channel) = self.channel.as_mut().filter(|_| !self.paused) else {
            return;
        };
        // A channel that has run dry may never get there.
        let is_due =
            |plan: &mut Plan| channel.is_starved() || channel.position() + RUNWAY >= plan.at;
        if let Some(mut plan) = self.plan.take_if(is_due) {
            plan.track.move_to(plan.start, self.delay);
            let voice = std::mem::replace(channel, plan.track).release();
            self.fade_out(voice);
        }
    }

    fn silence(&mut self) {
        let heard = self.clip.as_mut().or(self.channel.as_mut());
        let voice = heard.and_then(Track::release);
        self.fade_out(voice);
    }

    fn fade_out(&mut self, voice: Option<Voice>) {
        self.fading.extend(voice.filter(|voice| !voice.is_silent()));
    }
}
