//! A channel from the outside: samples and titles in, reports and events out.

use super::clock::{self, Clock};
use super::run::{Context, Run};
use super::titles::Titles;
use super::{ChannelEvent, Report, Segment};
use crate::analysis::frames::{FRAME_TICKS, Frame, Framer, frames_in};
use crate::identity::TapeId;
use crate::library::votes::Vote;
use crate::library::{ChannelKey, Library, TapeEnd, TapeOptions};
use crate::model::{Kind, SongId, Ticks, Voter};
use crate::titles::Reading;
use jiff::{SignedDuration, Timestamp};
use std::collections::VecDeque;

/// A little more than the longest rewind buffer.
const TIMELINE: Ticks = Ticks::of_seconds(35.0 * 60.0);
/// The bars show the votes of this long.
const BAR_FRAMES: u64 = frames_in(30.0);
/// After a longer outage, another song is on.
const SHORT_OUTAGE: SignedDuration = SignedDuration::from_secs(90);
/// Events that nobody takes are dropped past this many.
const MOST_EVENTS: usize = 256;
/// How far the level falls in a frame, in dB, so that a meter does not flicker.
const LEVEL_FALL_DB: f32 = 1.5;

#[derive(Clone, Debug)]
pub struct PipelineOptions {
    pub voter: Voter,
    /// Whether the library may change.
    pub learn: bool,
    /// The name of a live channel: it writes history, and others match what it is playing.
    pub history: Option<String>,
}

pub struct Pipeline {
    options: PipelineOptions,
    channel: Option<ChannelKey>,
    context: Context,
    framer: Framer,
    /// Absent until audio comes, and after an interruption.
    run: Option<Box<Run>>,
    now: Ticks,
    level_db: f32,
    new_keys: Vec<u32>,
    /// Final segments, oldest first.
    closed: VecDeque<Segment>,
    events: VecDeque<ChannelEvent>,
    interrupted_at: Option<Timestamp>,
    hears_ourselves: bool,
}

impl Pipeline {
    pub fn new(library: Library, options: PipelineOptions) -> Self {
        let channel = options
            .history
            .as_ref()
            .map(|name| library.history.channel(name));
        if let Some(channel) = channel {
            library.history.begin_gap(channel, Timestamp::now());
        }
        let last_end = channel.and_then(|channel| library.history.last_end(channel));
        let mut pipeline = Self::of_channel(library, options, channel);
        pipeline.context.tape.follows = last_end.map(|end| end.place);
        pipeline.interrupted_at = last_end.map(|end| end.time);
        pipeline
    }

    /// For a recording that is entered in a channel's history as its air from `start` on.
    pub fn recorded(library: Library, voter: Voter, channel: ChannelKey, start: Timestamp) -> Self {
        let options = PipelineOptions {
            voter,
            learn: true,
            history: None,
        };
        let mut pipeline = Self::of_channel(library, options, Some(channel));
        pipeline.anchor(start);
        pipeline
    }

    fn of_channel(library: Library, options: PipelineOptions, channel: Option<ChannelKey>) -> Self {
        let context = Context {
            library,
            voter: options.voter,
            tape: TapeOptions {
                learns: options.learn,
                channel,
                follows: None,
            },
            name: options.history.clone(),
            is_private: false,
            clock: Clock::default(),
            titles: Titles::default(),
            events: VecDeque::new(),
        };
        Self {
            options,
            channel,
            context,
            framer: Framer::default(),
            run: None,
            now: Ticks::ZERO,
            level_db: Frame::default().level_db,
            new_keys: Vec::new(),
            closed: VecDeque::new(),
            events: VecDeque::new(),
            interrupted_at: None,
            hears_ourselves: false,
        }
    }

    /// All the audio so far.
    pub fn now(&self) -> Ticks {
        self.now
    }

    /// Says when the audio that is pushed next was on air. Without this there is no history.
    pub fn anchor(&mut self, time: Timestamp) {
        // The machine slept, or its clock was set.
        if self.context.clock.has_stepped(self.now, time) {
            self.interrupt();
        }
        self.context.clock.anchor(self.now, time);
    }

    /// When the audio at `at` was on air, by the clock that the history follows.
    pub fn time_of(&self, at: Ticks) -> Option<Timestamp> {
        self.context.clock.time_of(at)
    }

    /// For the sound card, whose talk may be a call: nothing of it is stored, not even that it was talk.
    pub fn keep_talk_private(&mut self) {
        self.context.is_private = true;
    }

    /// The tape that is running.
    pub fn tape(&self) -> Option<TapeId> {
        self.run.as_ref().map(|run| run.tape())
    }

    /// The channel whose time is accounted for with gaps, which only a live one's is.
    fn watched(&self) -> Option<ChannelKey> {
        self.context
            .tape
            .channel
            .filter(|_| self.context.name.is_some())
    }

    pub fn push(&mut self, mono: &[f32], sample_rate: u32) {
        let mut framer = std::mem::take(&mut self.framer);
        self.new_keys.clear();
        self.start_run();
        framer.push(mono, sample_rate, |frame| self.analyse(frame));
        self.framer = framer;
        self.now += Ticks::of_samples(mono.len(), sample_rate);
    }

    /// In place of `push`, for frames that were computed elsewhere.
    pub fn push_frame(&mut self, frame: &Frame) {
        self.new_keys.clear();
        self.start_run();
        self.analyse(frame);
        self.now += FRAME_TICKS;
    }

    fn start_run(&mut self) {
        if self.run.is_some() {
            return;
        }
        let time = self.context.clock.time_of(self.now);
        let gap_end = self.watched().zip(time).and_then(|(channel, time)| {
            // A burst reaches back into time that is accounted for, but never this far.
            let end = self.context.library.history.end_gap(channel, time);
            end.filter(|end| end.duration_since(time) < clock::STEP)
        });
        let outage = time
            .zip(self.interrupted_at)
            .map(|(end, start)| end.duration_since(start));
        if outage.is_some_and(|outage| outage > SHORT_OUTAGE) {
            self.context.tape.follows = None;
            self.context.titles.drop_carried_over();
        }
        self.run = Some(Box::new(Run::new(
            self.now,
            gap_end.or(time),
            &self.context,
        )));
    }

    fn analyse(&mut self, frame: &Frame) {
        self.level_db = frame.level_db.max(self.level_db - LEVEL_FALL_DB);
        if let Some(run) = &mut self.run {
            run.push(frame, &mut self.context);
            self.new_keys.push(run.key);
        }
        self.collect_events();
    }

    fn collect_events(&mut self) {
        while let Some(event) = self.context.events.pop_front() {
            if let ChannelEvent::Closed { segment, .. } = &event {
                self.closed.push_back(segment.clone());
                while self
                    .closed
                    .pop_front_if(|old| old.end + TIMELINE < segment.end)
                    .is_some()
                {}
            }
            if self.events.len() == MOST_EVENTS {
                self.events.pop_front();
            }
            self.events.push_back(event);
        }
    }

    /// The station's title changed, at this point in the audio.
    pub fn announce(&mut self, title: &str, advert: bool) {
        let frame = self.run.as_ref().map_or(0, |run| run.now());
        let reading = match advert {
            true => Reading::Advert,
            false => self.context.library.history.read_title(self.channel, title),
        };
        let suggests_cut = self.context.titles.announce(frame, title, reading);
        if let Some(run) = &mut self.run {
            run.title_came(suggests_cut);
        }
    }

    /// Audio was lost, or has ended: what is on becomes final. Pushing again goes on after a gap.
    pub fn interrupt(&mut self) {
        let Some(run) = self.run.take() else { return };
        let (place, time) = run.finish(&mut self.context);
        self.collect_events();
        (self.context.tape.follows, self.interrupted_at) = (Some(place), time);
        self.context.clock = Clock::default();
        if let Some((channel, time)) = self.watched().zip(time) {
            let history = &self.context.library.history;
            history.break_off(channel, TapeEnd { place, time });
        }
        self.context.titles.restart();
        self.framer = Framer::default();
        self.level_db = Frame::default().level_db;
    }

    /// While a sound card hears tunewatch's own playback, that is no play and teaches nothing.
    pub fn set_hearing_ourselves(&mut self, yes: bool) {
        if self.hears_ourselves != yes {
            let clock = self.context.clock;
            self.interrupt();
            self.hears_ourselves = yes;
            self.context.clock = clock;
            self.context.tape = TapeOptions {
                learns: self.options.learn && !yes,
                channel: self.channel.filter(|_| !yes),
                follows: None,
            };
            self.context.name = self.options.history.clone().filter(|_| !yes);
        }
    }

    pub fn set_name(&mut self, name: &str) {
        for own in [&mut self.options.history, &mut self.context.name]
            .into_iter()
            .flatten()
        {
            name.clone_into(own);
        }
        self.run.iter().for_each(|run| run.rename(name));
    }

    /// For each frame that the last push completed, the key of its code.
    pub fn new_keys(&self) -> &[u32] {
        &self.new_keys
    }

    /// How long the channel has been silent, up to now.
    pub fn silent_seconds(&self) -> f64 {
        (self.run.as_ref()).map_or(0.0, |run| run.faults.silent_seconds())
    }

    pub fn report(&self) -> Report {
        let library = &self.context.library;
        let run = self.run.as_deref();
        let on = run.and_then(|run| Some((run, &run.rows.last()?.row)));
        let votes = on
            .filter(|(_, on)| on.kind == Kind::Music)
            .map(|(run, on)| {
                let from = on.frames.start.max(run.now().saturating_sub(BAR_FRAMES));
                run.tally.shares(&(from..u64::MAX), library)
            });
        let on = run.and_then(|run| run.open_segments(library).next_back());
        let on = on.map(|on| Segment {
            end: self.now,
            ..on
        });
        Report {
            level_db: self.level_db,
            announced: self.context.titles.latest().map(str::to_owned),
            votes: votes.unwrap_or_default(),
            sound: on.as_ref().and_then(|on| on.sound),
            on,
            silent_seconds: self.silent_seconds(),
            looping: run.is_some_and(|run| run.faults.looping()),
            relay_of: run.and_then(Run::relay_of),
        }
    }

    /// The last 35 minutes, oldest first. The cuts of the last two may still move.
    pub fn timeline(&self) -> Vec<Segment> {
        let library = &self.context.library;
        let mut segments: Vec<_> = self
            .closed
            .iter()
            .map(|segment| segment.clone().described_by(library))
            .collect();
        if let Some(run) = self.run.as_ref().filter(|run| !run.rows.is_empty()) {
            segments.extend(run.open_segments(library));
            if let Some(on) = segments.last_mut() {
                on.end = self.now;
            }
        }
        segments
    }

    pub fn segment_at(&self, at: Ticks) -> Option<Segment> {
        self.timeline()
            .into_iter()
            .rfind(|segment| segment.start <= at)
    }

    /// The last two minutes of votes, oldest first. `None` found nothing close.
    pub fn recent_votes(&self) -> Vec<Option<SongId>> {
        self.run
            .as_ref()
            .map(|run| run.tally.recent(&self.context.library))
            .unwrap_or_default()
    }

    /// Something once for each prototype: the vote that was cast on it, if one was.
    pub fn take_vote(&mut self) -> Option<Option<Vote>> {
        self.run.as_mut()?.last_vote.take()
    }

    pub fn pop_event(&mut self) -> Option<ChannelEvent> {
        self.events.pop_front()
    }

    /// Makes everything final. Dropping the pipeline does too.
    pub fn finish(&mut self) {
        self.interrupt();
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.finish();
        }
    }
}

impl Segment {
    /// With what the library now knows of its song.
    pub(super) fn described_by(mut self, library: &Library) -> Self {
        let row = self.song.and_then(|song| library.songs.get(song));
        self.song = row.as_ref().map(|row| row.song);
        self.kind = row.as_ref().map_or(self.kind, |row| row.kind);
        self.plays = row.as_ref().map_or(0, |row| row.plays);
        // A song that was heard whole is better described by that than by its first seconds.
        self.sound = self
            .song
            .and_then(|song| library.sounds.of(song))
            .or(self.sound);
        self.cluster = row.as_ref().and_then(|row| row.cluster);
        self.cluster = self
            .cluster
            .or_else(|| library.sounds.cluster_for(self.sound.as_ref()?));
        self.title = row.and_then(|row| row.title);
        self
    }
}
