//! The monitor goes on, and tells, when its files are deleted or its descriptors run out.

use crate::binary::{PROGRAM, Running, Tunewatch, wait_until};
use std::fs;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use tunewatch::protocol::request;
use tunewatch::remote::Client;

/// Stations that take a connection, hold it, and send nothing.
fn quiet_stations(tunewatch: &Tunewatch, count: usize) -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let station =
        |number| format!("[[station]]\nname = 's{number}'\nurl = 'http://{address}/{number}'\n");
    let list: String = (0..count).map(station).collect();
    fs::write(tunewatch.path("stations.toml"), list).unwrap();
    listener
}

fn count_of(tunewatch: &Tunewatch, event: &str) -> usize {
    let events = tunewatch.events();
    events.iter().filter(|row| row["event"] == event).count()
}

#[test]
fn a_stations_file_that_vanishes_or_is_emptied_stops_no_channel_and_loses_none() {
    let tunewatch = Tunewatch::new();
    let _stations = quiet_stations(&tunewatch, 2);
    let (file, _engine) = (tunewatch.path("stations.toml"), tunewatch.serve());
    for round in 1..=2 {
        match round {
            1 => fs::remove_file(&file).unwrap(),
            _ => fs::write(&file, "").unwrap(),
        }
        let told = |event| (count_of(&tunewatch, event) == round).then_some(());
        wait_until("it is a problem", || told("problem"));
        assert_eq!(tunewatch.json(&["status"]).len(), 2);
        fs::rename(tunewatch.path("stations.toml.last"), &file).unwrap();
        wait_until("it is over", || told("recovered"));
    }
    fs::remove_file(&file).unwrap();
    wait_until("it is a problem", || {
        (count_of(&tunewatch, "problem") == 3).then_some(())
    });
    tunewatch.run(&[
        "add-station",
        "--force",
        "--name",
        "new",
        "http://127.0.0.1:1/",
    ]);
    assert_eq!(tunewatch.json(&["stations"]).len(), 3);
    tunewatch.run(&["remove", "new"]);
    tunewatch.run(&["remove", "s0"]);
    tunewatch.run(&["remove", "s1"]);
    assert!(tunewatch.json(&["status"]).is_empty());
}

#[test]
fn an_engine_whose_socket_was_deleted_is_still_the_only_one_and_can_be_stopped() {
    let tunewatch = Tunewatch::new();
    let mut engine = tunewatch.serve();
    fs::remove_file(tunewatch.path("run/socket")).unwrap();
    assert!(tunewatch.refusal(&["serve"]).contains("already running"));
    fs::remove_dir_all(tunewatch.path("run")).unwrap();
    assert!(tunewatch.run(&["stop"]).contains("has stopped"));
    assert!(engine.0.wait().unwrap().success());
}

#[test]
fn with_more_stations_than_descriptors_it_answers_and_runs_the_alert_command() {
    let tunewatch = Tunewatch::new();
    let _stations = quiet_stations(&tunewatch, 150);
    tunewatch.write_settings("[alerts]\ncommand = 'mkdir \"$TUNEWATCH_HOME/$TUNEWATCH_EVENT\"'\n");
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -n 128; exec \"$0\" serve", PROGRAM]);
    shell.env("TUNEWATCH_HOME", tunewatch.home());
    let engine = shell.env("NO_PROXY", "*").stdout(Stdio::null()).spawn();
    let _engine = Running(engine.unwrap());
    wait_until("the user's command has run", || {
        tunewatch.path("problem").exists().then_some(())
    });
    let said = String::from_utf8(tunewatch.attempt(&["status"]).stderr).unwrap();
    assert!(said.contains("ulimit -n"), "{said}");
    assert_eq!(tunewatch.json(&["status"])[149]["state"], "resting");
    tunewatch.run(&["play", "s149"]);
    tunewatch.channel_when("s31", "has made room", |row| row["state"] == "resting");
    assert_ne!(tunewatch.json(&["status"])[149]["state"], "resting");
}

#[test]
fn pausing_the_others_is_undone_after_a_crash() {
    let tunewatch = Tunewatch::new();
    let _stations = quiet_stations(&tunewatch, 4);
    tunewatch.run(&["pause", "s0"]);
    for expected in [[true, true, false, true], [true, false, false, false]] {
        let _engine = tunewatch.serve();
        if expected[1] {
            tunewatch.run(&["play", "s2"]);
        }
        let mut client = Client::connect(&tunewatch.path("run/socket")).unwrap();
        client.call(request::PauseOthers).unwrap();
        let stations = tunewatch.json(&["stations"]);
        let paused: Vec<_> = stations.iter().map(|row| row["paused"] == true).collect();
        assert_eq!(paused, expected);
    }
}
