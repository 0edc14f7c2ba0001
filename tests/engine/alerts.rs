//! Alerts from real faults, and the user's command.

use crate::binary::{Tunewatch, rows, wait_until};
use crate::icecast::Icecast;
use crate::radio::{self, BALLAD, ROCK, SILENCE};
use serde_json::Value;
use std::fs;
use std::path::Path;

fn alerts(events: Vec<Value>) -> Vec<String> {
    let line = |event: &Value| {
        ["event", "alert", "channel"]
            .map(|field| event[field].as_str().unwrap_or("-"))
            .join(" ")
    };
    events
        .iter()
        .filter(|event| event["alert"].is_string())
        .map(line)
        .collect()
}

#[test]
fn dead_air_is_raised_once_cleared_once_and_stored() {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "music", &ROCK, "");
    radio::add(&tunewatch, "quiet", &SILENCE, "");
    radio::add(&tunewatch, "excused", &SILENCE, "");
    let stations = fs::read_to_string(tunewatch.path("stations.toml")).unwrap();
    fs::write(
        tunewatch.path("stations.toml"),
        stations + "dead_air_seconds = 0\n",
    )
    .unwrap();
    let _engine = tunewatch.serve();
    tunewatch.channel_when("excused", "is silent", |row| {
        row["audio_seconds"].as_f64() > Some(29.0)
    });
    tunewatch.channel_when("quiet", "has an alert", |row| {
        row["alerts"][0] == "dead-air"
    });
    tunewatch.run(&["pause", "quiet"]);
    wait_until("it is cleared", || {
        (alerts(tunewatch.events()).len() > 1).then_some(())
    });
    tunewatch.run(&["stop"]);

    let expected = ["alert dead-air quiet", "clear dead-air quiet"];
    assert_eq!(alerts(tunewatch.events()), expected);
    assert_eq!(
        alerts(tunewatch.json(&["events", "--since", "1h"])),
        expected
    );
}

#[test]
fn a_title_full_of_shell_syntax_reaches_the_command_as_data() {
    const TITLE: &str = "Band - $(touch made) `touch made` \"; touch made; ' | touch made & *";
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings(
        "[alerts]\nwatch = ['band MADE']\ncommand = 'printf %s \"$TUNEWATCH_TITLE\" > title; cat > input'\n",
    );
    radio::add(&tunewatch, "music", &ROCK, TITLE);
    let _engine = tunewatch.serve();
    let input = wait_until("the command has run", || {
        rows(&fs::read_to_string(tunewatch.path("input")).ok()?).pop()
    });
    assert_eq!(
        (input["alert"].as_str(), input["title"].as_str()),
        (Some("watch"), Some(TITLE))
    );
    assert_eq!(fs::read_to_string(tunewatch.path("title")).unwrap(), TITLE);
    assert!(!tunewatch.path("made").exists());
}

#[test]
fn the_log_says_why_a_command_failed() {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings("[alerts]\ncommand = 'seq 50000 >&2; no-such-mailer'\n");
    radio::add(&tunewatch, "quiet", &SILENCE, "");
    let _engine = tunewatch.serve();
    let line = wait_until("the log has the failure", || {
        let log = fs::read_to_string(tunewatch.path("tunewatch.log")).ok()?;
        log.lines()
            .find(|line| line.contains("alert command"))
            .map(str::to_owned)
    });
    assert!(
        line.contains("127") && line.contains("no-such-mailer"),
        "{line}"
    );
}

#[test]
fn a_command_that_hangs_holds_up_nothing_and_is_ended() {
    let tunewatch = Tunewatch::new();
    tunewatch
        .write_settings("[alerts]\ncommand = 'echo $$ >> runs; sleep 600'\ncommand_seconds = 3\n");
    radio::add(&tunewatch, "one", &SILENCE, "");
    radio::add(&tunewatch, "two", &SILENCE, "");
    let _engine = tunewatch.serve();
    let runs = wait_until("both alerts ran it", || {
        fs::read_to_string(tunewatch.path("runs"))
            .ok()
            .filter(|runs| runs.lines().count() == 2)
    });
    let heard = tunewatch.json(&["status"])[0]["audio_seconds"].as_f64();
    wait_until("both runs are ended", || {
        runs.lines()
            .all(|id| !Path::new("/proc").join(id).exists())
            .then_some(())
    });
    tunewatch.channel_when("one", "goes on", |row| {
        row["audio_seconds"].as_f64() > heard
    });
    wait_until("the log says so", || {
        fs::read_to_string(tunewatch.path("tunewatch.log"))
            .ok()?
            .find("ended after 3 s")
    });
}

#[test]
fn a_real_icecast_that_dies_is_one_network_alert_until_it_is_back() {
    let (tunewatch, mut icecast) = (Tunewatch::new(), Icecast::start());
    tunewatch.write_settings("[alerts]\noffline_seconds = 6\n");
    tunewatch.run(&[
        "add-station",
        &icecast.play("/rock.mp3", ROCK.to_vec(), 120.0),
    ]);
    tunewatch.run(&[
        "add-station",
        &icecast.play("/ballad.mp3", BALLAD.to_vec(), 120.0),
    ]);
    let _engine = tunewatch.serve();
    icecast.set_title("/rock.mp3", "Кино - Звезда");
    tunewatch.channel_when("rock", "has its title", |row| {
        row["announced"] == "Кино - Звезда"
    });
    tunewatch.channel_when("ballad", "is live", |row| row["state"] == "live");

    icecast.kill();
    wait_until("there is an alert", || alerts(tunewatch.events()).pop());
    let heard = tunewatch.json(&["status"])[0]["audio_seconds"].as_f64();
    icecast.restart();
    tunewatch.channel_when("ballad", "is back", |row| row["state"] == "live");
    tunewatch.channel_when("rock", "is heard again", |row| {
        row["audio_seconds"].as_f64() > heard
    });
    wait_until("it is cleared", || {
        (alerts(tunewatch.events()).len() > 1).then_some(())
    });
    assert_eq!(
        alerts(tunewatch.events()),
        ["alert network -", "clear network -"]
    );
}
