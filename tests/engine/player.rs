//! What a player owes: its controls, its memory, its data budget, and MPRIS.

use crate::binary::{Tunewatch, wait_until};
use crate::radio::{self, BALLAD, ROCK};
use tunewatch::protocol::{Playback, request};
use tunewatch::remote::Client;

fn playback(tunewatch: &Tunewatch) -> Playback {
    let mut client = Client::connect(&tunewatch.path("run/socket")).unwrap();
    client.call(request::WhatPlays).unwrap().playback
}

fn two_stations() -> Tunewatch {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "rock", &ROCK, "Band - One");
    radio::add(&tunewatch, "ballad", &BALLAD, "Band - Two");
    tunewatch
}

#[test]
fn the_command_line_steers_the_player_which_starts_again_as_it_was_left() {
    let tunewatch = two_stations();
    let _engine = tunewatch.serve();
    assert!(tunewatch.refusal(&["pause"]).contains("nothing is playing"));
    tunewatch.channel_when("ballad", "has audio", |row| {
        row["buffered_seconds"].as_f64() > Some(25.0)
    });
    tunewatch.run(&["play", "ballad"]);
    tunewatch.run(&["pause"]);
    assert!(playback(&tunewatch).paused);
    let place = || playback(&tunewatch).playhead.unwrap().at.seconds();
    let before = place();
    tunewatch.run(&["rewind", "8s"]);
    assert!((before - place() - 8.0).abs() < 0.1);
    tunewatch.run(&["resume"]);
    tunewatch.run(&["volume", "60"]);
    assert_eq!(tunewatch.json(&["volume", "-5"])[0]["volume"], 55);
    tunewatch.run(&["follow", "on"]);
    tunewatch.run(&["stop"]);

    let _engine = tunewatch.serve();
    let again = playback(&tunewatch);
    assert_eq!(
        (again.volume, again.follow, again.paused),
        (55, true, false)
    );
    assert_eq!(again.playhead.unwrap().name, "ballad");
    tunewatch.run(&["pause"]);
    tunewatch.run(&["stop"]);

    tunewatch.write_settings("[playback]\nvolume = 80\n");
    let _engine = tunewatch.serve();
    let again = playback(&tunewatch);
    assert_eq!((again.volume, again.playhead), (80, None));
    assert!(tunewatch.run(&["play"]).starts_with("Playing ballad."));
}

#[test]
fn a_budget_rests_the_others_then_all_and_holds_across_a_restart() {
    let tunewatch = two_stations();
    tunewatch.write_settings("[data]\nmegabytes_a_day = 1\n[alerts]\noffline_seconds = 1\n");
    let today = jiff::ZonedDateTime::now().date();
    let spending = format!(r#"{{"day": "{today}", "bytes": 700000, "attended_seconds": 0}}"#);
    let state = format!(r#"{{"spending": {spending}}}"#);
    std::fs::write(tunewatch.path("state.json"), state).unwrap();
    let _engine = tunewatch.serve();
    tunewatch.run(&["play", "rock"]);
    wait_until("the budget is spent", || {
        let events = tunewatch.events();
        events.into_iter().find(|row| row["event"] == "problem")
    });
    let rows = tunewatch.json(&["status"]);
    assert!(rows.iter().all(|row| row["state"] == "resting"), "{rows:?}");
    let bytes = [0, 1].map(|place| rows[place]["bytes"].as_u64().unwrap());
    assert!(matches!(bytes, [250_000..=300_000, 0]), "{bytes:?}");
    tunewatch.run(&["stop"]);

    let _engine = tunewatch.serve();
    assert!(tunewatch.run(&["status"]).contains("of 1 MB"));
    let rows = tunewatch.json(&["status"]);
    assert!(
        rows.iter()
            .all(|row| row["state"] == "resting" && row["bytes"] == 0)
    );
    assert!(tunewatch.events().iter().all(|row| row["event"] != "alert"));
}

#[cfg(all(feature = "mpris", target_os = "linux"))]
#[test]
fn playerctl_sees_the_song_and_steers_the_player_on_a_private_bus() {
    use crate::binary::Running;
    use std::process::{Command, Stdio};

    let tunewatch = two_stations();
    let address = format!("unix:path={}", tunewatch.path("bus").display());
    let mut daemon = Command::new("dbus-daemon");
    daemon.args(["--session", "--nofork", "--address", &address]);
    let bus = daemon.stderr(Stdio::null()).spawn();
    let bus = Running(bus.expect("this test needs dbus-daemon"));
    wait_until("the bus is up", || {
        tunewatch.path("bus").exists().then_some(())
    });
    let _engine = tunewatch.serve_with(|serve| {
        serve.env("DBUS_SESSION_BUS_ADDRESS", &address);
    });
    let playerctl = |args: &[&str]| {
        let mut playerctl = Command::new("playerctl");
        playerctl.env("DBUS_SESSION_BUS_ADDRESS", &address);
        let output = playerctl.args(["-p", "tunewatch"]).args(args).output();
        let said = output.expect("this test needs playerctl").stdout;
        String::from_utf8(said).unwrap().trim().to_owned()
    };
    let shows = |args: &[&str], wanted: &str| {
        wait_until(wanted, || (playerctl(args) == wanted).then_some(()));
    };
    let song = ["metadata", "--format", "{{artist}}: {{title}}"];
    shows(&["status"], "Stopped");
    for name in ["rock", "ballad"] {
        tunewatch.channel_when(name, "has a title", |row| row["title"].is_string());
    }
    playerctl(&["play"]);
    shows(&song, "Band: One");
    playerctl(&["next"]);
    shows(&song, "Band: Two");
    playerctl(&["play-pause"]);
    shows(&["status"], "Paused");
    playerctl(&["position", "5"]);
    shows(
        &["metadata", "--format", "{{duration(position + 500000)}}"],
        "0:05",
    );
    playerctl(&["volume", "0.4"]);
    assert_eq!(playback(&tunewatch).volume, 40);
    tunewatch.run(&["volume", "70"]);
    shows(&["volume"], "0.700000");

    drop(bus);
    assert!(tunewatch.run(&["resume"]).contains("Playing"));
}
