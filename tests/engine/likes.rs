//! Likes, and what follows from them, through the binary.

use crate::binary::{Tunewatch, wait_until};
use crate::wav_station::{self, RATE};
use serde_json::Value;
use std::fs;
use tunewatch::synth::{self, Song, Style};

fn song(seed: u64, style: Style, seconds: f64) -> Vec<f32> {
    Song::new(seed, style).lasting(seconds).render(RATE)
}

fn write(app: &Tunewatch, name: &str, audio: &[f32]) {
    let path = app.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, synth::wav(audio, RATE)).unwrap();
}

fn column(rows: &[Value], field: &str) -> Vec<Value> {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn folders_and_songs_are_rated_past_a_bad_file_and_make_a_playlist() {
    let app = Tunewatch::new();
    write(&app, "best/one.wav", &song(1, Style::Rock, 15.0));
    write(&app, "best/two.wav", &song(2, Style::Jazz, 15.0));
    fs::write(app.path("best/bad.mp3"), "no audio").unwrap();
    let output = app.attempt(&["like", "best", "99"]);
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("bad.mp3") && said.contains("no song 99"),
        "{said}"
    );
    assert_eq!(output.status.code(), Some(1));
    let liked = || column(&app.json(&["songs", "--only", "liked"]), "title");
    assert_eq!(liked(), ["one", "two"]);

    app.run(&["dislike", "2"]);
    let one = app.path("best/one.wav");
    let playlist = app.run(&["playlist"]);
    assert!(
        playlist.ends_with(&format!(",one\n{}\n", one.display())),
        "{playlist}"
    );
    assert_eq!(playlist.lines().count(), 3);
    app.run(&["like", "--undo", "best/one.wav"]);
    assert!(liked().is_empty());
}

#[test]
fn stations_and_aired_songs_are_ranked_by_the_likes() {
    let app = Tunewatch::new();
    for (name, style) in [("Soft", Style::Ballad), ("Loud", Style::Rock)] {
        let url = format!("http://127.0.0.1:9/{name}");
        app.run(&["add-station", &url, "--name", name, "--force"]);
        write(&app, "air.wav", &song(3, style, 70.0));
        app.run(&[
            "scan",
            "air.wav",
            "--channel",
            name,
            "--start",
            "2026-05-01T18:00:00Z",
        ]);
    }
    assert_eq!(
        column(&app.json(&["taste"]), "fit"),
        [Value::Null, Value::Null]
    );
    write(&app, "mine.wav", &song(4, Style::Rock, 30.0));
    app.run(&["like", "mine.wav"]);
    assert_eq!(column(&app.json(&["taste"]), "name"), ["Loud", "Soft"]);
    let suggested = || {
        let rows = app.json(&["songs", "--only", "suggested", "--sort", "taste"]);
        column(&rows, "song")
    };
    // Song 2 aired on Loud, and song 3 is the user's own file.
    assert_eq!(suggested()[0], 2);
    assert!(!suggested().contains(&3.into()));
    app.run(&["like", "2"]);
    assert!(!suggested().contains(&2.into()));
    assert_eq!(app.json(&["taste"])[0]["liked"], 1);
}

#[test]
fn a_song_is_never_similar_to_a_shorter_copy_of_itself() {
    let whole = song(5, Style::Rock, 90.0);
    let clip = &whole[62 * RATE as usize..87 * RATE as usize];
    for order in [["whole.wav", "clip.wav"], ["clip.wav", "whole.wav"]] {
        let app = Tunewatch::new();
        write(&app, "whole.wav", &whole);
        write(&app, "clip.wav", clip);
        write(&app, "other.wav", &song(6, Style::Jazz, 15.0));
        app.run(&["learn", order[0], order[1], "other.wav"]);
        for subject in ["1", "2", "whole.wav", "clip.wav"] {
            let matches = &app.json(&["similar", subject])[0]["matches"];
            let titles = column(matches.as_array().unwrap(), "title");
            assert_eq!(titles, ["other"], "{subject} after {order:?}");
        }
    }
}

#[test]
fn a_liked_song_is_saved_once_when_it_airs_whole() {
    let app = Tunewatch::new();
    let liked = song(7, Style::Dance, 70.0);
    write(&app, "air.wav", &liked);
    app.run(&["scan", "air.wav"]);
    app.run(&["rename", "1", "Tin Dials - Night"]);
    app.run(&["like", "1"]);
    app.write_settings("[playback]\nsave_liked = true");
    let talk = |seed, seconds| synth::talk(seed, seconds, RATE);
    let programme = [
        talk(1, 15.0),
        liked.clone(),
        talk(2, 15.0),
        liked,
        talk(3, 130.0),
    ];
    let url = wav_station::serve(&programme.concat(), 300.0);
    app.run(&["add-station", &url, "--name", "Harbour", "--force"]);
    let engine = app.serve();
    wait_until("the song is saved", || {
        app.run(&["playlist"])
            .contains("/Liked/Tin Dials - Night.wav")
            .then_some(())
    });
    app.channel_when("Harbour", "was all heard", |row| {
        row["audio_seconds"].as_f64() > Some(298.0)
    });
    app.run(&["stop"]);
    drop(engine);
    assert_eq!(fs::read_dir(app.path("saved/Liked")).unwrap().count(), 1);
}
