//! What a station's engineer relies on: recordings, faults in the sound, and a copy's delay.

use crate::binary::{Tunewatch, wait_until};
use crate::radio::{self, BALLAD, Programme, ROCK, TALK_THEN_ROCK};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use tunewatch::protocol::{Stretch, Target, request};
use tunewatch::remote::Client;
use tunewatch::source::file::AudioFile;

/// The first minute and a half of the rock song, in stereo and through ffmpeg's filters.
fn rock_through(filters: &str) -> Arc<[u8]> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&ROCK).unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg
        .args(["-v", "error", "-nostdin", "-t", "90", "-i"])
        .arg(file.path());
    ffmpeg.args(["-af", &format!("pan=stereo|c0=c0|c1=c0,{filters}")]);
    ffmpeg.args("-b:a 64k -compression_level 9 -f mp3 -".split(' '));
    let output = ffmpeg.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout.into()
}

/// Left and right are these expressions from the 4th to the 20th second.
fn broken(left: &str, right: &str) -> Arc<[u8]> {
    let side = |broken, number| format!("if(between(t,4,20),{broken},val({number}))");
    rock_through(&format!(
        "aeval='{}|{}':c=same",
        side(left, 0),
        side(right, 1)
    ))
}

fn alerts_of(tunewatch: &Tunewatch, channel: &str) -> Vec<Value> {
    let mut events = tunewatch.events();
    events.retain(|event| event["channel"] == channel && event["alert"].is_string());
    events
}

#[test]
fn each_fault_in_the_sound_is_raised_once_and_cleared_with_its_length() {
    static SILENT: Programme = LazyLock::new(|| broken("0", "0"));
    static LEFT: Programme = LazyLock::new(|| broken("val(0)", "0"));
    static FLIPPED: Programme = LazyLock::new(|| broken("val(0)", "-val(1)"));
    static FAINT: Programme = LazyLock::new(|| broken("val(0)/60", "val(1)/60"));
    let stations = [
        ("dead-air", &SILENT),
        ("one-side", &LEFT),
        ("phase", &FLIPPED),
        ("low-level", &FAINT),
    ];
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings(
        "[alerts]\ndead_air_seconds = 8\none_side_seconds = 8\nphase_seconds = 8\nlow_level_seconds = 8\n",
    );
    for (name, programme) in stations {
        radio::add(&tunewatch, name, programme, "");
    }
    radio::add(&tunewatch, "excused", &LEFT, "");
    let file = fs::read_to_string(tunewatch.path("stations.toml")).unwrap();
    fs::write(
        tunewatch.path("stations.toml"),
        file + "one_side_seconds = 0\n",
    )
    .unwrap();
    let _engine = tunewatch.serve();

    let row = tunewatch.channel_when("excused", "is past its fault", |row| {
        row["audio_seconds"].as_f64() > Some(30.0)
    });
    assert!(
        (-30.0..-5.0).contains(&row["loudness_lufs"].as_f64().unwrap()),
        "{row}"
    );
    assert!(
        (-15.0..3.0).contains(&row["peak_db"].as_f64().unwrap()),
        "{row}"
    );
    for (name, _) in stations {
        let events = wait_until("it is cleared", || {
            Some(alerts_of(&tunewatch, name)).filter(|all| all.len() > 1)
        });
        let told: Vec<_> = events
            .iter()
            .map(|event| [&event["event"], &event["alert"]])
            .collect();
        assert_eq!(told, [["alert", name], ["clear", name]]);
        assert!(
            (events[1]["seconds"].as_f64().unwrap() - 16.0).abs() < 1.5,
            "{events:?}"
        );
    }
    assert!(
        alerts_of(&tunewatch, "one-side")[0]["message"]
            .as_str()
            .unwrap()
            .contains("right")
    );
    assert_eq!(alerts_of(&tunewatch, "excused"), [] as [Value; 0]);
}

#[test]
fn a_file_in_antiphase_is_the_song_that_it_is() {
    let tunewatch = Tunewatch::new();
    fs::write(tunewatch.path("song.mp3"), &ROCK[..]).unwrap();
    fs::write(
        tunewatch.path("flipped.mp3"),
        rock_through("pan=stereo|c0=c0|c1=-1*c0"),
    )
    .unwrap();
    let song = tunewatch.json(&["learn", "song.mp3"]).remove(0);
    assert_eq!(
        tunewatch.json(&["identify", "flipped.mp3"])[0]["song"],
        song["song"]
    );
}

#[test]
fn a_copy_of_a_known_song_shows_its_delay_and_another_programme_is_a_mismatch() {
    static LATE: Programme = LazyLock::new(|| rock_through("adelay=4200:all=1,lowpass=4000"));
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings("[alerts]\nmismatch_seconds = 4\n");
    fs::write(tunewatch.path("song.mp3"), &ROCK[..]).unwrap();
    tunewatch.run(&["learn", "song.mp3"]);
    radio::add(&tunewatch, "desk", &ROCK, "");
    for (name, programme) in [("stream", &LATE), ("wrong", &BALLAD)] {
        let url = radio::broadcast(programme, "");
        let add = |original| {
            [
                "add-station",
                &url,
                "--force",
                "--name",
                name,
                "--copy-of",
                original,
            ]
        };
        assert!(
            tunewatch
                .refusal(&add("nowhere"))
                .contains("no station is named")
        );
        tunewatch.run(&add("DESK"));
    }
    tunewatch.run(&["rename-station", "desk", "studio"]);
    let _engine = tunewatch.serve();

    let wrong = tunewatch.channel_when("wrong", "has an alert", |row| {
        row["alerts"][0] == "mismatch"
    });
    assert_eq!(wrong["delay_seconds"], Value::Null);
    let stream = tunewatch.channel_when("stream", "is a relay", |row| row["relay_of"] == "studio");
    assert!(
        (stream["delay_seconds"].as_f64().unwrap() - 4.2).abs() < 0.5,
        "{stream}"
    );
    assert_eq!(alerts_of(&tunewatch, "stream"), [] as [Value; 0]);
}

#[test]
fn a_relay_that_is_found_on_talk_stays_one_into_the_next_song_with_a_steady_delay() {
    let tunewatch = Tunewatch::new();
    let _engine = tunewatch.serve();
    for name in ["first", "second"] {
        radio::add(&tunewatch, name, &TALK_THEN_ROCK, "");
        tunewatch.channel_when(name, "has aired", |row| {
            row["audio_seconds"].as_f64() > Some(31.0)
        });
    }
    let found = tunewatch.channel_when("second", "is a relay", |row| row["relay_of"] == "first");
    let delay = found["delay_seconds"].as_f64().unwrap();
    assert!(delay > 1.0, "{found}");
    tunewatch.channel_when("second", "is well into the song", |row| {
        assert_eq!(row["relay_of"], "first");
        assert!(
            (row["delay_seconds"].as_f64().unwrap() - delay).abs() < 0.5,
            "{row}"
        );
        row["audio_seconds"].as_f64() > Some(55.0)
    });
}

#[test]
fn a_registered_advert_raises_a_watch_alert() {
    let tunewatch = Tunewatch::new();
    fs::write(tunewatch.path("Sofa Sale.mp3"), rock_through("atrim=5:30")).unwrap();
    tunewatch.run(&["learn", "--spot", "Sofa Sale.mp3"]);
    radio::add(&tunewatch, "one", &ROCK, "");
    let _engine = tunewatch.serve();
    let alert = wait_until("it is told", || {
        alerts_of(&tunewatch, "one").into_iter().next()
    });
    assert_eq!([&alert["alert"], &alert["title"]], ["watch", "Sofa Sale"]);
}

#[test]
fn a_recording_survives_a_crash_and_a_rename_and_can_be_clipped_played_saved_and_summarised() {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings("[recorder]\nleave_free_megabytes = 1\n");
    radio::add(&tunewatch, "kept", &ROCK, "");
    radio::add(&tunewatch, "other", &BALLAD, "");
    assert!(
        tunewatch
            .refusal(&["record", "kept", "--keep", "30"])
            .contains("needs a unit")
    );
    assert!(
        tunewatch
            .run(&["record", "KEPT", "--keep", "2d"])
            .contains("2.8 GB in all")
    );
    let engine = tunewatch.serve();
    for name in ["kept", "other"] {
        tunewatch.channel_when(name, "has aired", |row| {
            row["audio_seconds"].as_f64() > Some(42.0)
        });
    }
    let now = Timestamp::now();
    let start = now - SignedDuration::from_secs(12);
    let at = start.to_string();
    let clip = |channel, length, file| ["clip", channel, "--at", &at, "--for", length, "-o", file];
    let seconds = |file| {
        AudioFile::open(&tunewatch.path(file))
            .unwrap()
            .into_seconds()
            .unwrap()
    };
    tunewatch.run(&clip("other", "5s", "rewound.mp3"));
    assert!((5.0..6.0).contains(&seconds("rewound.mp3")));
    drop(engine);

    tunewatch.run(&["rename-station", "kept", "renamed"]);
    assert!(
        tunewatch
            .refusal(&clip("other", "5s", "none.mp3"))
            .contains("no recordings")
    );
    assert!(
        tunewatch
            .refusal(&clip("renamed", "5s", "rewound.mp3"))
            .contains("exists")
    );
    assert!(
        tunewatch
            .refusal(&clip("renamed", "soon", "none.mp3"))
            .contains("--for")
    );
    tunewatch.run(&clip("renamed", "12s", "proof.mp3"));
    assert!(
        seconds("proof.mp3") > 12.0 - 5.0,
        "a crash loses at most 5 s"
    );
    assert_eq!(tunewatch.json(&["record"])[0]["name"], "renamed");

    tunewatch.run(&["pause", "renamed"]);
    let _engine = tunewatch.serve();
    let mut client = Client::connect(&tunewatch.path("run/socket")).unwrap();
    let line = Target::Play(Stretch {
        channel: "renamed".into(),
        start: now - SignedDuration::from_secs(40),
        seconds: 34.0,
        title: Some("Band - Song".into()),
        song: None,
    });
    client.call(request::PlayTarget(line.clone())).unwrap();
    client.call(request::Save(line.clone())).unwrap();
    assert!(seconds("saved/Band - Song.mp3") > 20.0);
    assert!(
        !client
            .call(request::Summarize(line))
            .unwrap()
            .parts
            .is_empty()
    );
}

#[test]
fn a_disk_without_room_is_a_problem_and_gets_no_audio() {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings("[recorder]\nleave_free_megabytes = 4000000000\n");
    radio::add(&tunewatch, "kept", &ROCK, "");
    assert!(tunewatch.run(&["record", "kept"]).contains("room for only"));
    let _engine = tunewatch.serve();
    let problem = wait_until("it is told", || {
        tunewatch
            .events()
            .into_iter()
            .find(|event| event["event"] == "problem")
    });
    assert!(
        problem["message"]
            .as_str()
            .unwrap()
            .contains("nothing is being recorded")
    );
    assert_eq!(tunewatch.json(&["record"])[0]["bytes"], 0);
}
