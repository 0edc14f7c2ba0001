//! Stations in, and status, jumps and sound out.

use crate::binary::{Running, Tunewatch, wait_until};
use crate::radio::{self, BALLAD, MORE_ROCK, ROCK};
use serde_json::{Value, json};
use std::fs;
use std::io::Read;
use std::process::Stdio;
use tunewatch::protocol::request;
use tunewatch::remote::Client;

fn jump(tunewatch: &Tunewatch, args: &[&str]) -> Value {
    tunewatch.json(&[&["jump"], args].concat()).remove(0)["to"].take()
}

#[test]
fn jump_goes_to_the_like_channel_then_the_next_then_back_and_never_to_a_relay_or_a_disliked_song() {
    let tunewatch = Tunewatch::new();
    let _engine = tunewatch.serve();
    assert!(tunewatch.refusal(&["like"]).contains("play a channel"));
    for (name, programme) in [
        ("rock", &ROCK),
        ("relay", &ROCK),
        ("ballad", &BALLAD),
        ("more rock", &MORE_ROCK),
    ] {
        radio::add(&tunewatch, name, programme, "");
        tunewatch.channel_when(name, "has a song", |row| row["song"].is_u64());
    }
    wait_until("the relay is known as one", || {
        let rows = tunewatch.json(&["status"]);
        (rows[0]["song"] == rows[1]["song"]).then_some(())
    });

    tunewatch.run(&["play", "ROCK"]);
    assert_eq!(jump(&tunewatch, &[]), "more rock");
    assert_eq!(jump(&tunewatch, &[]), "ballad");
    assert_eq!(jump(&tunewatch, &[]), Value::Null);
    assert_eq!(jump(&tunewatch, &["--back"]), "more rock");

    tunewatch.run(&["dislike"]);
    tunewatch.run(&["play", "rock"]);
    assert_eq!(jump(&tunewatch, &[]), "ballad");

    let mut listen = Running(
        tunewatch
            .command(&["listen"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut wav = vec![0; 400_000];
    listen
        .0
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut wav)
        .unwrap();
    assert!(
        wav.starts_with(b"RIFF") && wav[100..].iter().filter(|&&byte| byte != 0).count() > 100_000
    );
    assert!(
        listen.0.wait().unwrap().success(),
        "a closed pipe ends it quietly"
    );
}

#[test]
fn stations_are_added_renamed_paused_and_removed_while_the_engine_runs() {
    let tunewatch = Tunewatch::new();
    let _engine = tunewatch.serve();
    let url = radio::broadcast(&ROCK, "Band - One");
    assert!(tunewatch.run(&["add-station", &url]).contains("a day"));
    assert!(
        tunewatch
            .refusal(&["add-station", &url])
            .contains("Loopback FM")
    );
    let before = tunewatch.channel_when("Loopback FM", "has a song", |row| row["song"].is_u64());
    assert!(
        before["bytes"].as_u64() > Some(0)
            && before["level_db"].is_f64()
            && before["lag_seconds"].is_f64()
    );

    tunewatch.run(&["rename-station", "loopback fm", "Harbour"]);
    tunewatch.run(&["pause", "Harbour"]);
    let paused = tunewatch.json(&["status"]).remove(0);
    assert_eq!(
        (&paused["id"], &paused["state"]),
        (&before["id"], &json!("paused"))
    );
    tunewatch.run(&["play", "Harbour"]);
    tunewatch.channel_when("Harbour", "is back", |row| {
        row["state"] == "live" && row["reconnects"] == 1
    });

    tunewatch.run(&["remove", "Harbour"]);
    assert!(tunewatch.json(&["status"]).is_empty());
    let history = tunewatch.json(&["history", "--channel", "Harbour"]);
    assert!(
        history.iter().any(|row| row["announced"] == "Band - One"),
        "{history:?}"
    );
}

#[test]
fn an_edit_by_hand_is_taken_up_and_a_broken_one_disturbs_nothing() {
    let tunewatch = Tunewatch::new();
    let _engine = tunewatch.serve();
    let file = format!(
        "[[station]]\nname = 'typed'\nurl = '{}'\n",
        radio::broadcast(&ROCK, "")
    );
    fs::write(tunewatch.path("stations.toml"), &file).unwrap();
    tunewatch.channel_when("typed", "is live", |row| row["state"] == "live");

    let event = |kind: &str| {
        wait_until(kind, || {
            tunewatch
                .events()
                .into_iter()
                .find(|event| event["event"] == kind)
        })
    };
    fs::write(
        tunewatch.path("stations.toml"),
        file.clone() + "paused = maybe\n",
    )
    .unwrap();
    assert!(
        event("problem")["message"]
            .as_str()
            .unwrap()
            .contains("line 4")
    );
    fs::write(tunewatch.path("stations.toml"), &file).unwrap();
    event("recovered");
    let row = tunewatch.json(&["status"]).remove(0);
    assert_eq!(
        (&row["state"], &row["reconnects"]),
        (&json!("live"), &json!(0))
    );
}

#[test]
fn one_command_pauses_the_others_and_resumes_only_those() {
    let tunewatch = Tunewatch::new();
    for name in ["heard", "other", "resting"] {
        radio::add(&tunewatch, name, &ROCK, "");
    }
    tunewatch.run(&["pause", "resting"]);
    let _engine = tunewatch.serve();
    tunewatch.run(&["play", "heard"]);
    let mut client = Client::connect(&tunewatch.path("run/socket")).unwrap();
    for expected in [[false, true, true], [false, false, true]] {
        client.call(request::PauseOthers).unwrap();
        let paused: Vec<_> = tunewatch
            .json(&["status"])
            .iter()
            .map(|row| row["state"] == "paused")
            .collect();
        assert_eq!(paused, expected);
    }
}

#[test]
fn a_liked_song_raises_an_alert_when_it_next_starts_and_one_command_goes_there() {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "first", &ROCK, "");
    let _engine = tunewatch.serve();
    tunewatch.channel_when("first", "has a song", |row| row["song"].is_u64());
    tunewatch.run(&["play", "first"]);
    tunewatch.run(&["like"]);
    radio::add(&tunewatch, "second", &ROCK, "");
    tunewatch.channel_when("second", "has an alert", |row| row["alerts"][0] == "watch");
    assert_eq!(tunewatch.json(&["status"])[0]["alerts"], json!([]));
    let mut client = Client::connect(&tunewatch.path("run/socket")).unwrap();
    client.call(request::GoToWatched).unwrap();
    assert_eq!(tunewatch.json(&["status"])[1]["playing"], true);
}
