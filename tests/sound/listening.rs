//! Follow mode, saving, summaries and hooks in the real binary, heard through `listen`.

use crate::binary::{Running, Tunewatch, wait_until};
use crate::marked::{Ear, Mark};
use crate::wav_station::{self, RATE};
use std::fs;
use std::io::Read;
use std::path::Path;
use tunewatch::config::Home;
use tunewatch::model::{SongId, Ticks};
use tunewatch::playback::Clip;
use tunewatch::protocol::{Seek, Target, request};
use tunewatch::remote::Client;

struct Radio {
    _engine: Running,
    tunewatch: Tunewatch,
}

impl Radio {
    /// Returns once each station's burst has been analysed.
    fn with(stations: &[(&str, &[f32], f64)]) -> Self {
        let tunewatch = Tunewatch::new();
        for &(name, mono, burst) in stations {
            tunewatch.run(&[
                "add-station",
                &wav_station::serve(mono, burst),
                "--name",
                name,
            ]);
        }
        let engine = tunewatch.serve();
        for &(name, _, burst) in stations {
            tunewatch.channel_when(name, "has sent its burst", |row| {
                row["audio_seconds"].as_f64() >= Some(burst)
            });
        }
        Self {
            _engine: engine,
            tunewatch,
        }
    }

    fn home(&self) -> Home {
        Home::at(self.tunewatch.home())
    }

    fn client(&self) -> Client {
        Client::connect(&self.home().socket()).unwrap()
    }

    fn ear(&self) -> Ear<impl Read> {
        Ear::new(self.client().listen().unwrap())
    }

    fn play_from(&self, name: &str, seconds: f64) {
        let mut client = self.client();
        client.call(request::Play(name.into())).unwrap();
        for step in [-3600.0, seconds] {
            client.call(request::Seek(Seek::By(step))).unwrap();
        }
    }
}

fn first_song(channel: &str) -> Target {
    Target::Segment {
        channel: channel.into(),
        at: Ticks::of_seconds(20.0),
    }
}

fn files(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .collect()
}

#[test]
fn follow_mode_leaves_before_the_talk_is_heard() {
    let breaking = [Mark::First.song(50.0), Mark::talk(60.0)].concat();
    let radio = Radio::with(&[
        ("Breaking", &breaking, 80.0),
        ("Steady", &Mark::Second.song(150.0), 25.0),
    ]);
    radio.play_from("Breaking", 42.0);
    radio.tunewatch.run(&["follow", "on"]);
    let before = radio.ear().until(Mark::Second);
    assert!(
        before.contains(&Mark::First) && !before.contains(&Mark::Talk),
        "{before:?}"
    );
    let event = wait_until("it is reported", || {
        radio
            .tunewatch
            .events()
            .into_iter()
            .find(|event| event["event"] == "follow")
    });
    assert_eq!(event["channel"], "Steady");
}

#[test]
fn follow_mode_leaves_a_song_once_it_is_disliked() {
    let radio = Radio::with(&[
        ("Rock", &Mark::First.song(150.0), 30.0),
        ("Dance", &Mark::Second.song(150.0), 30.0),
    ]);
    let mut ear = radio.ear();
    radio.tunewatch.run(&["follow", "on"]);
    radio.tunewatch.run(&["play", "Rock"]);
    ear.until(Mark::First);
    radio.tunewatch.run(&["dislike"]);
    ear.until(Mark::Second);
}

#[test]
fn a_past_song_is_saved_summarised_and_heard_by_its_hook() {
    let programme = [
        Mark::First.song(100.0),
        Mark::talk(30.0),
        Mark::Second.song(240.0),
    ]
    .concat();
    let radio = Radio::with(&[("Rock", &programme, 270.0)]);
    let (mut client, mut ear) = (radio.client(), radio.ear());

    client.call(request::Save(first_song("Rock"))).unwrap();
    let saved = files(&radio.home().saved()).remove(0);
    let seconds = Clip::open(&saved, None).unwrap().seconds();
    assert!((97.0..103.0).contains(&seconds), "{seconds} s");
    let first_second = tunewatch::rewind::to_pcm16(&programme[..RATE as usize]);
    assert_eq!(
        fs::read(saved).unwrap()[44..][..first_second.len()],
        first_second
    );

    radio.tunewatch.run(&["play", "Rock"]);
    ear.until(Mark::Second);
    let summary = client.call(request::Summarize(first_song("Rock"))).unwrap();
    client.call(request::PlaySummary(summary.hook())).unwrap();
    ear.until(Mark::First);
    client.call(request::Seek(Seek::By(600.0))).unwrap();
    ear.until(Mark::Second);

    // A new engine has none of that audio in its buffers.
    let SongId(song) = summary.song.unwrap();
    let hooks = radio.home().audio().join("hooks");
    wait_until("the hook is cached", || files(&hooks).pop());
    radio.tunewatch.run(&["remove", "Rock"]);
    radio.tunewatch.run(&["stop"]);
    let kept = radio.tunewatch.json(&["summarize", &song.to_string()]);
    assert_eq!(
        kept[0]["parts"].as_array().unwrap().len(),
        summary.parts.len()
    );
    let _engine = radio.tunewatch.serve();
    let mut ear = radio.ear();
    radio
        .client()
        .call(request::PlayTarget(Target::Song(SongId(song))))
        .unwrap();
    ear.until(Mark::First);
}
