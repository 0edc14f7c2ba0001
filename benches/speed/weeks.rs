//! Days of twenty channels through the pipeline and the library, as fast as they will go.

use crate::measure::resident_mb;
use crate::programme::Programme;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::ops::ControlFlow;
use tunewatch::analysis::frames::{Frame, frames_in};
use tunewatch::channel::{Pipeline, PipelineOptions};
use tunewatch::files::each_frame;
use tunewatch::library::{Library, LibraryOptions};
use tunewatch::model::Voter;
use tunewatch::source::file::AudioFile;

const CHANNELS: u64 = 20;
/// Low, so that the library is full within hours and the rest of the time shows what still grows.
const MAX_SONGS: usize = 1000;
const READINGS: u64 = 7;
/// Channels take turns of this long.
const TURN: u64 = frames_in(5.0);

struct Channel {
    pipeline: Pipeline,
    random: fastrand::Rng,
    song: u64,
    place: usize,
}

pub fn run(programme: &Programme, days: f64) -> Result<()> {
    let mut sources: Vec<Vec<Frame>> = Vec::new();
    for song in &programme.songs {
        let mut frames = Vec::new();
        each_frame(&mut AudioFile::open(song)?, |frame| {
            frames.push(frame.clone());
            ControlFlow::Continue(())
        })?;
        sources.push(frames);
    }
    let library = Library::open(
        &programme.path("weeks.sqlite"),
        LibraryOptions {
            max_songs: Some(MAX_SONGS),
        },
    )?;
    let channel = |number: u64| {
        let options = PipelineOptions {
            voter: Voter::Adaptive,
            learn: true,
            history: Some(number.to_string()),
        };
        Channel {
            pipeline: Pipeline::new(library.clone(), options),
            random: fastrand::Rng::with_seed(number),
            song: number,
            place: 0,
        }
    };
    let mut channels: Vec<Channel> = (0..CHANNELS).map(channel).collect();
    let (began, before) = (Timestamp::now(), resident_mb(std::process::id()));

    println!("\n| Day | Songs | Memory added, MB |\n|---|---|---|");
    for reading in 1..=READINGS {
        for _ in 0..frames_in(days * 86_400.0) / READINGS / TURN {
            channels
                .iter_mut()
                .for_each(|channel| channel.take_turn(&sources, began));
        }
        let added = resident_mb(std::process::id()) - before;
        println!(
            "| {:.2} | {} | {added:.1} |",
            days * reading as f64 / READINGS as f64,
            library.songs.count()
        );
    }
    Ok(())
}

impl Channel {
    fn take_turn(&mut self, sources: &[Vec<Frame>], began: Timestamp) {
        self.pipeline
            .anchor(began + SignedDuration::from_secs_f64(self.pipeline.now().seconds()));
        for _ in 0..TURN {
            let Some(frame) = sources[self.song as usize % sources.len()].get(self.place) else {
                self.next_song();
                continue;
            };
            self.pipeline.push_frame(&disguised(frame, self.song));
            self.place += 1;
        }
        self.pipeline.report();
        while self.pipeline.pop_event().is_some() {}
    }

    /// Half of the plays come from a rotation of hits, and one in fifty is cut off by an outage.
    fn next_song(&mut self) {
        (self.song, self.place) = (
            if self.random.bool() {
                self.random.u64(..300)
            } else {
                self.random.u64(..)
            },
            0,
        );
        if self.random.u8(..50) == 0 {
            self.pipeline.interrupt();
        }
        self.pipeline
            .announce(&format!("Band - {}", self.song), false);
    }
}

/// The frame of another song for each `seed`: its bands change places, and its cepstra their signs.
fn disguised(frame: &Frame, seed: u64) -> Frame {
    let (mut frame, mut random) = (frame.clone(), fastrand::Rng::with_seed(seed));
    random.shuffle(&mut frame.log_mel);
    let signs = random.u32(..);
    for (order, value) in frame.mfcc.iter_mut().enumerate().skip(1) {
        *value *= if signs >> order & 1 == 0 { 1.0 } else { -1.0 };
    }
    frame
}
