//! Synthesised programmes, played through real pipelines.

use jiff::{SignedDuration, Timestamp};
use tunewatch::channel::{ChannelEvent, Pipeline, PipelineOptions, Segment};
use tunewatch::library::Library;
use tunewatch::model::{Kind, SongFilter, SongId, SongRow, Voter};
use tunewatch::synth::{Song, Style};

pub const RATE: u32 = 16_000;

/// Neighbouring seeds give different styles.
pub fn song(seed: u64, seconds: f64) -> Vec<f32> {
    Song::new(seed, Style::ALL[seed as usize % Style::ALL.len()])
        .lasting(seconds)
        .render(RATE)
}

pub fn part(audio: &[f32], start: f64, end: f64) -> &[f32] {
    let sample = |seconds: f64| ((seconds * f64::from(RATE)) as usize).min(audio.len());
    &audio[sample(start)..sample(end)]
}

pub fn silence(seconds: f64) -> Vec<f32> {
    vec![0.0; (seconds * f64::from(RATE)) as usize]
}

pub fn songs(library: &Library, kind: Kind) -> Vec<SongRow> {
    let rows = library.songs.list(&SongFilter::default()).rows;
    rows.into_iter().filter(|row| row.kind == kind).collect()
}

/// A live channel with a clock of its own.
pub struct Channel {
    pub pipeline: Pipeline,
    time: Timestamp,
}

impl Channel {
    pub fn new(library: &Library, name: &str) -> Self {
        let options = PipelineOptions {
            voter: Voter::Adaptive,
            learn: true,
            history: Some(name.into()),
        };
        Self {
            pipeline: Pipeline::new(library.clone(), options),
            time: Timestamp::now(),
        }
    }

    pub fn play(&mut self, audio: &[f32]) -> &mut Self {
        for chunk in audio.chunks(RATE as usize / 2) {
            self.pipeline.anchor(self.time);
            self.pipeline.push(chunk, RATE);
            self.time += SignedDuration::from_secs_f64(chunk.len() as f64 / f64::from(RATE));
        }
        self
    }

    pub fn announce(&mut self, title: &str) -> &mut Self {
        self.pipeline.announce(title, false);
        self
    }

    pub fn outage(&mut self, seconds: i64) -> &mut Self {
        self.pipeline.interrupt();
        self.wait(seconds)
    }

    /// Stops, and gives what starts the channel anew so much later, as another process would.
    pub fn stop(self, seconds: i64) -> impl FnOnce(&Library, &str) -> Self {
        let time = self.time + SignedDuration::from_secs(seconds);
        move |library, name| Self {
            time,
            ..Self::new(library, name)
        }
    }

    /// Time passes, and the channel is not told.
    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.time += SignedDuration::from_secs(seconds);
        self
    }

    pub fn song(&self) -> Option<SongId> {
        self.pipeline.report().on?.song
    }

    /// Ends the programme and returns its segments.
    pub fn finish(&mut self) -> Vec<Segment> {
        self.pipeline.finish();
        let events = std::iter::from_fn(|| self.pipeline.pop_event());
        let closed = events.filter_map(|event| match event {
            ChannelEvent::Closed { segment, .. } => Some(segment),
            ChannelEvent::SongStarted { .. } => None,
        });
        closed.collect()
    }
}

/// Plays each channel its audio, side by side.
pub fn play_together(channels: &mut [(&mut Channel, &[f32])]) {
    let longest = channels
        .iter()
        .map(|(_, audio)| audio.len())
        .max()
        .unwrap_or(0);
    for second in 0..longest.div_ceil(RATE as usize) {
        for (channel, audio) in channels.iter_mut() {
            channel.play(part(audio, second as f64, second as f64 + 1.0));
        }
    }
}
