//! The real binary with a sound card.

use crate::binary::{Running, Tunewatch, rows, wait_until};
use crate::marked::Mark;
use crate::pulse::{Pulse, SINK};
use crate::wav_station::{self, RATE};
use std::fs;
use tunewatch::synth;

/// An engine with one station and the sound card.
fn engine(pulse: &Pulse, settings: &str) -> (Tunewatch, Running) {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings(settings);
    let url = wav_station::serve(&Mark::First.song(90.0), 25.0);
    tunewatch.run(&["add-station", &url, "--name", "Rock"]);
    let mut add = tunewatch.command(&["add-input", "--name", "Card"]);
    assert!(add.envs(pulse.env()).output().unwrap().status.success());
    let engine = tunewatch.serve_with(|serve| {
        serve.envs(pulse.env());
    });
    tunewatch.channel_when("Card", "is live", |row| row["state"] == "live");
    tunewatch.channel_when("Rock", "has a song", |row| row["song"].is_u64());
    (tunewatch, engine)
}

#[test]
fn devices_lists_the_output_and_its_monitor() {
    let (tunewatch, pulse) = (Tunewatch::new(), Pulse::start());
    let output = tunewatch
        .command(&["devices", "--json"])
        .envs(pulse.env())
        .output();
    let listed = rows(&String::from_utf8(output.unwrap().stdout).unwrap());
    let ids: Vec<_> = listed.iter().map(|row| &row["id"]).collect();
    assert_eq!(ids, [SINK, "tw.monitor"]);
}

#[test]
fn the_server_is_found_however_the_environment_names_it() {
    let (tunewatch, pulse) = (Tunewatch::new(), Pulse::start());
    let [(_, address)] = pulse.env();
    let socket = address.to_str().unwrap().trim_start_matches("unix:");
    std::os::unix::fs::symlink(socket, tunewatch.path("native")).unwrap();
    for (name, value) in [
        ("PULSE_SERVER", socket.to_owned()),
        ("PULSE_SERVER", format!("/none {{id}}unix:{socket}")),
        ("PULSE_RUNTIME_PATH", tunewatch.home().display().to_string()),
    ] {
        let mut devices = tunewatch.command(&["devices"]);
        let output = devices
            .env_remove("PULSE_SERVER")
            .env(name, &value)
            .output();
        let listed = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(listed.contains("tw.monitor"), "{name}={value}: {listed}");
    }
}

#[test]
fn without_a_sound_server_add_input_says_one_line_and_libasound_none() {
    let tunewatch = Tunewatch::new();
    // A default device that cannot be opened makes libasound complain, on any machine.
    let alsa = tunewatch.path("alsa.conf");
    fs::write(&alsa, "pcm.default { type hw card no_such_card }").unwrap();
    let mut add = tunewatch.command(&["add-input"]);
    let nowhere = format!("unix:{}", tunewatch.path("none").display());
    let output = add
        .env("ALSA_CONFIG_PATH", alsa)
        .env("PULSE_SERVER", nowhere)
        .output();
    let said = String::from_utf8(output.unwrap().stderr).unwrap();
    assert!(
        said.lines().count() == 1 && said.contains("PulseAudio"),
        "{said}"
    );
}

#[test]
fn a_song_on_the_sound_card_leads_a_jump_and_reaches_the_disk_only_when_saved() {
    let pulse = Pulse::start();
    let (tunewatch, _engine) = engine(&pulse, "");
    let wav = tunewatch.path("song.wav");
    fs::write(&wav, synth::wav(&Mark::Second.song(120.0), RATE)).unwrap();
    let _other_program = pulse.play(&wav);
    tunewatch.channel_when("Card", "has a song", |row| row["song"].is_u64());

    tunewatch.run(&["like"]);
    let song = &tunewatch.channel_when("Card", "is listed", |_| true)["song"];
    tunewatch.run(&["summarize", &song.to_string()]);
    tunewatch.run(&["save"]);
    let jump = &tunewatch.json(&["jump"])[0];
    assert_eq!([&jump["from"], &jump["to"]], ["Card", "Rock"]);
    assert_eq!(
        pulse.streams(),
        1,
        "under `serve`, only the other program plays"
    );

    tunewatch.run(&["stop"]);
    let home = tunewatch::config::Home::at(tunewatch.home());
    assert!(fs::read_dir(home.saved()).unwrap().count() > 0);
    let kept = walkdir::WalkDir::new(home.audio()).into_iter().flatten();
    let of_song = |entry: &walkdir::DirEntry| {
        entry
            .path()
            .file_stem()
            .is_some_and(|stem| *stem == *song.to_string())
    };
    assert_eq!(kept.filter(of_song).count(), 0);
}

#[test]
fn our_own_output_is_never_played_jumped_to_or_counted_as_a_play() {
    let pulse = Pulse::start();
    let (tunewatch, _engine) = engine(&pulse, &format!("[playback]\noutput = \"{SINK}\"\n"));
    assert!(tunewatch.refusal(&["play", "Card"]).contains("feed back"));
    tunewatch.run(&["play", "Rock"]);
    wait_until("the named device plays", || {
        (pulse.streams() == 1).then_some(())
    });

    let seconds = |row: &serde_json::Value| row["audio_seconds"].as_f64().unwrap();
    let loud =
        |row: &serde_json::Value| row["level_db"].as_f64().is_some_and(|level| level > -40.0);
    let from = seconds(&tunewatch.channel_when("Card", "hears it", loud));
    tunewatch.channel_when("Card", "has heard enough", |row| seconds(row) > from + 21.0);
    assert!(tunewatch.json(&["jump"])[0]["to"].is_null());
    let history = tunewatch.json(&["history", "--channel", "Card"]);
    assert!(
        history.iter().all(|row| row["song"].is_null()),
        "{history:?}"
    );
}

#[test]
fn a_recorded_sound_card_is_flac_that_holds_what_was_played() {
    let pulse = Pulse::start();
    let (tunewatch, _engine) = engine(&pulse, "[recorder]\nleave_free_megabytes = 1\n");
    tunewatch.run(&["record", "Card"]);
    let wav = tunewatch.path("song.wav");
    fs::write(&wav, synth::wav(&Mark::Second.song(120.0), RATE)).unwrap();
    let song = tunewatch.json(&["learn", "song.wav"]).remove(0)["song"].clone();
    let _other_program = pulse.play(&wav);
    tunewatch.channel_when("Card", "has played a while", |row| {
        row["song"] == song && row["seconds"].as_f64() > Some(10.0)
    });
    tunewatch.run(&["stop"]);

    let clip = ["clip", "Card", "--at", "12s", "--for", "12s", "-o", "clip"];
    assert_eq!(tunewatch.json(&clip)[0]["files"][0]["codec"], "flac");
    assert_eq!(tunewatch.json(&["identify", "clip"])[0]["song"], song);
}
