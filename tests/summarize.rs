//! The `summarize` command on real files.

#[path = "support/binary.rs"]
mod binary;

use binary::{Tunewatch, rows};
use serde_json::Value;
use std::fs;
use tunewatch::synth::{self, Song, Style};

const RATE: u32 = 16_000;

fn add_song(home: &Tunewatch, name: &str, seconds: f64) -> Song {
    let song = Song::new(1, Style::Rock).lasting(seconds);
    fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
    fs::write(home.path(name), synth::wav(&song.render(RATE), RATE)).unwrap();
    song
}

fn read_wav(home: &Tunewatch, name: &str) -> Vec<i16> {
    let samples = hound::WavReader::open(home.path(name))
        .unwrap()
        .into_samples();
    samples.map(Result::unwrap).collect()
}

/// Each part's first sample and the one after its last.
fn parts(row: &Value) -> Vec<[usize; 2]> {
    let sample = |at: &Value| (at.as_f64().unwrap() * f64::from(RATE)).round() as usize;
    let parts = row["parts"].as_array().unwrap().iter();
    parts
        .map(|part| [sample(&part["start"]), sample(&part["end"])])
        .collect()
}

#[test]
fn the_wav_holds_the_parts_that_are_listed() {
    let home = Tunewatch::new();
    let song = add_song(&home, "song.wav", 110.0);
    let original = read_wav(&home, "song.wav");
    for method in ["hook", "tempo", "cluster"] {
        let row = &home.json(&[
            "summarize",
            "song.wav",
            "-o",
            "out.wav",
            "--force",
            "--method",
            method,
        ])[0];
        assert_eq!(
            [&row["source"], &row["method"], &row["output"]],
            ["song.wav", method, "out.wav"]
        );
        let off_tempo = row["bpm"]
            .as_f64()
            .map(|bpm| (bpm - song.bpm()).abs() > 1.0);
        assert_eq!(off_tempo, (method != "cluster").then_some(false), "{row}");

        let (written, mut offset) = (read_wav(&home, "out.wav"), 0);
        for [start, end] in parts(row) {
            let wanted = &original[start + 40_000..][..1000];
            let nearby = &written[offset + 40_000 - 5..][..1010];
            assert!(nearby.windows(1000).any(|found| found == wanted), "{row}");
            offset += end - start;
        }
        assert!(written.len().abs_diff(offset) < 10);
    }
}

#[test]
fn the_length_is_kept_and_a_senseless_one_is_wrong_usage() {
    let home = Tunewatch::new();
    add_song(&home, "song.wav", 100.0);
    home.run(&["summarize", "song.wav", "--length", "45", "-o", "out.wav"]);
    let seconds = read_wav(&home, "out.wav").len() / RATE as usize;
    assert!((32..=45).contains(&seconds), "{seconds}");
    for length in ["0", "7.9", "nan", "inf", "long"] {
        let attempt = home.attempt(&["summarize", "song.wav", "--length", length]);
        assert_eq!(attempt.status.code(), Some(2), "{length}");
    }
}

#[test]
fn the_input_is_never_overwritten_under_any_name() {
    let home = Tunewatch::new();
    add_song(&home, "song.wav", 20.0);
    let original = fs::read(home.path("song.wav")).unwrap();
    std::os::unix::fs::symlink("song.wav", home.path("soft.wav")).unwrap();
    fs::hard_link(home.path("song.wav"), home.path("hard.wav")).unwrap();
    for (input, out) in [
        ("song.wav", "./song.wav"),
        ("soft.wav", "song.wav"),
        ("song.wav", "hard.wav"),
    ] {
        assert!(
            home.refusal(&["summarize", input, "-o", out, "--force"])
                .contains("never overwritten")
        );
    }
    fs::write(home.path("other.mp3"), "kept").unwrap();
    for misuse in [
        &["song.wav", "-o", "other.mp3"][..],
        &["song.wav", "hard.wav", "-o", "song.wav"],
        &["song.wav", "-o", "-"],
    ] {
        assert_eq!(
            home.attempt(&[&["summarize"], misuse].concat())
                .status
                .code(),
            Some(2)
        );
    }
    assert!(fs::read(home.path("song.wav")).unwrap() == original);
    assert_eq!(fs::read(home.path("other.mp3")).unwrap(), b"kept");
}

#[test]
fn a_file_that_is_there_is_replaced_only_by_force() {
    let home = Tunewatch::new();
    add_song(&home, "song.wav", 5.0);
    fs::write(home.path("take.wav"), "mine").unwrap();
    let said = home.refusal(&["summarize", "song.wav", "-o", "take.wav"]);
    assert!(said.contains("--force"), "{said}");
    assert_eq!(fs::read(home.path("take.wav")).unwrap(), b"mine");
    home.run(&["summarize", "song.wav", "-o", "take.wav", "--force"]);
    assert!(!read_wav(&home, "take.wav").is_empty());
}

#[test]
fn a_place_that_cannot_be_written_is_named_with_the_next_step() {
    let home = Tunewatch::new();
    add_song(&home, "song.wav", 5.0);
    let said = home.refusal(&["summarize", "song.wav", "-o", "song.wav/out.wav"]);
    assert!(said.contains("song.wav/out.wav"), "{said}");
    assert!(said.ends_with("you can write to\n"), "{said}");
}

#[test]
fn a_folder_gets_a_summary_of_each_good_file_and_the_bad_ones_are_named() {
    let home = Tunewatch::new();
    add_song(&home, "music/a/song.wav", 20.0);
    add_song(&home, "music/b/song.wav", 5.0);
    fs::write(home.path("music/broken.mp3"), "no audio").unwrap();
    fs::write(
        home.path("music/hush.wav"),
        synth::wav(&[0.0; 320_000], RATE),
    )
    .unwrap();
    let output = home.attempt(&["summarize", "music", "-o", "out", "--json"]);
    assert_eq!(output.status.code(), Some(1));
    let said = String::from_utf8(output.stderr).unwrap();
    let said: Vec<&str> = said.lines().collect();
    assert!(
        matches!(said[..], [a, b, count] if a.contains("broken.mp3")
            && b.contains("silent")
            && count.ends_with("2 of 4 could not be used")),
        "{said:?}"
    );

    let rows = rows(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(
        [&rows[0]["source"], &rows[1]["source"]],
        ["music/a/song.wav", "music/b/song.wav"]
    );
    assert_eq!(
        read_wav(&home, rows[1]["output"].as_str().unwrap()).len(),
        80_000
    );
    assert_eq!(fs::read_dir(home.path("out")).unwrap().count(), 2);
}

#[test]
fn many_cores_give_the_rows_and_files_of_one() {
    let home = Tunewatch::new();
    add_song(&home, "music/a/song.wav", 100.0);
    add_song(&home, "music/b/song.wav", 5.0);
    let on = |cores| {
        let mut command = home.command(&["summarize", "music", "-o", "out", "--json"]);
        let output = command.env("RAYON_NUM_THREADS", cores).output().unwrap();
        let files = ["out/song.summary.wav", "out/song.summary-2.wav"];
        let sounds = files.map(|name| read_wav(&home, name));
        fs::remove_dir_all(home.path("out")).unwrap();
        (String::from_utf8(output.stdout).unwrap(), sounds)
    };
    let (one, many) = (on("1"), on("4"));
    assert_eq!(many.0, one.0);
    assert!(many.1 == one.1);
}

#[test]
fn similar_takes_the_same_sources() {
    let home = Tunewatch::new();
    add_song(&home, "music/song.wav", 20.0);
    home.run(&["learn", "music"]);
    let rows = home.json(&["similar", "1", "music"]);
    assert_eq!(
        [&rows[0]["source"], &rows[1]["source"]],
        ["1", "music/song.wav"]
    );
}

#[test]
fn a_learned_song_is_summarised_from_its_file_while_that_is_there() {
    let home = Tunewatch::new();
    add_song(&home, "song.wav", 60.0);
    let id = home.json(&["learn", "song.wav"])[0]["song"].to_string();
    let rows = home.json(&["summarize", &id, "song.wav"]);
    assert_eq!(
        (&rows[0]["source"], &rows[0]["parts"]),
        (&id.as_str().into(), &rows[1]["parts"])
    );
    assert!(
        home.refusal(&["summarize", &id, "-o", "song.wav"])
            .contains("never overwritten")
    );
    fs::remove_file(home.path("song.wav")).unwrap();
    assert!(home.refusal(&["summarize", &id]).contains("gone"));
    assert!(home.refusal(&["summarize", "999"]).contains("999"));
}
