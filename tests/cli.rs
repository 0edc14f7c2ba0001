//! The commands that need no engine, on the real binary.

#[path = "support/binary.rs"]
mod binary;
#[path = "support/http.rs"]
mod http;

use binary::Tunewatch;
use serde_json::json;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use tunewatch::synth::{self, Song, Style};

/// An address on loopback at which nothing listens.
fn closed_port() -> String {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .to_string()
}

#[test]
fn a_large_import_arrives_mostly_paused_and_comes_back_out_in_every_format() {
    let tunewatch = Tunewatch::new();
    let entries = (0..30).map(|number| {
        format!(
            "#EXTINF:-1,Radio {}\nhttp://127.0.0.1:1/{number}\n",
            number / 2
        )
    });
    fs::write(tunewatch.path("all.m3u"), entries.collect::<String>()).unwrap();
    assert!(
        tunewatch
            .run(&["import", "all.m3u"])
            .contains("10 arrived paused")
    );
    assert!(tunewatch.run(&["import", "all.m3u"]).contains("Imported 0"));
    let stations = tunewatch.json(&["stations"]);
    assert_eq!(
        stations.iter().filter(|row| row["paused"] == false).count(),
        20
    );
    assert_eq!(stations[1]["name"], "Radio 0 (2)");

    for file in ["out.m3u", "out.pls", "out.xspf", "out.csv"] {
        tunewatch.run(&["export", file]);
        let other = Tunewatch::new();
        other.run(&["import", tunewatch.path(file).to_str().unwrap()]);
        assert_eq!(other.json(&["stations"]), stations, "{file}");
    }
    assert!(tunewatch.refusal(&["export", "all.m3u"]).contains("exists"));
}

#[test]
fn a_password_is_stored_privately_and_never_shown() {
    let (tunewatch, url) = (
        Tunewatch::new(),
        format!("http://me:s3cr3t@{}/a", closed_port()),
    );
    let mut shown = tunewatch.refusal(&["add-station", &url]);
    assert!(tunewatch.json(&["stations"]).is_empty());
    shown += &tunewatch.run(&["add-station", &url, "--force", "--name", "private"]);
    let engine = tunewatch.serve();
    tunewatch.channel_when("private", "is offline", |row| row["state"] == "offline");
    for args in [
        &["stations"][..],
        &["stations", "--json"],
        &["export"],
        &["status"],
        &["doctor"],
        &["stop"],
    ] {
        let output = tunewatch.attempt(args);
        shown += &String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    }
    drop(engine);
    for file in ["tunewatch.log", "events.jsonl"] {
        shown += &fs::read_to_string(tunewatch.path(file)).unwrap();
    }
    assert!(
        shown.contains("FAILED  private") && !shown.contains("s3cr3t"),
        "{shown}"
    );
    assert!(
        tunewatch
            .run(&["export", "--with-passwords"])
            .contains(&url)
    );
    tunewatch.run(&["export", "all.m3u", "--with-passwords"]);
    for file in ["stations.toml", "all.m3u"] {
        let mode = fs::metadata(tunewatch.path(file))
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(mode & 0o077, 0, "{file}");
    }
}

#[test]
fn mistakes_get_one_line_with_the_next_step() {
    let tunewatch = Tunewatch::new();
    tunewatch.run(&[
        "add-station",
        "http://127.0.0.1:1/",
        "--force",
        "--name",
        "Harbour FM",
    ]);
    assert!(
        tunewatch
            .refusal(&["pause", "harbour"])
            .contains("did you mean \"Harbour FM\"")
    );
    assert!(
        tunewatch
            .refusal(&["add-station", "file:///music.mp3"])
            .contains("file")
    );
    assert!(
        tunewatch
            .refusal(&["import", "missing.m3u"])
            .contains("missing.m3u")
    );
    assert!(tunewatch.refusal(&[]).contains("ssh -t"));
    assert!(tunewatch.refusal(&["events"]).contains("--since"));
    assert_eq!(
        tunewatch.attempt(&["follow", "maybe"]).status.code(),
        Some(2)
    );
}

#[test]
fn the_library_is_the_same_with_and_without_an_engine_and_a_backup_restores_it() {
    let tunewatch = Tunewatch::new();
    for (seed, file) in [(1, "one.wav"), (2, "two.wav")] {
        let song = Song::new(seed, Style::Jazz).lasting(30.0).render(16_000);
        fs::write(tunewatch.path(file), synth::wav(&song, 16_000)).unwrap();
    }
    tunewatch.run(&["learn", "one.wav"]);
    let _engine = tunewatch.serve();
    tunewatch.run(&["learn", "two.wav"]);
    let (songs, restored) = (tunewatch.run(&["songs"]), Tunewatch::new());
    assert!(songs.contains("one") && songs.contains("two"), "{songs}");
    let copy = restored.path("library.db");
    tunewatch.run(&["backup", copy.to_str().unwrap()]);
    assert!(
        tunewatch
            .refusal(&["backup", copy.to_str().unwrap()])
            .contains("exists")
    );
    assert_eq!(restored.run(&["songs"]), songs);
}

#[test]
fn the_binary_prints_its_own_settings_unit_completions_and_man_pages() {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings(&tunewatch.run(&["settings"]));
    tunewatch.run(&["songs"]);
    let unit = tunewatch.run(&["systemd-unit"]);
    assert!(unit.contains(&format!("ExecStart=\"{}\" serve", binary::PROGRAM)));
    assert!(unit.contains(&format!(
        "Environment=\"TUNEWATCH_HOME={}\"",
        tunewatch.home().display()
    )));
    for args in [
        &["settings"][..],
        &["settings", "--path"],
        &["systemd-unit"],
        &["man"],
        &["export", "new.m3u"],
    ] {
        assert!(tunewatch.json(args)[0]["message"].is_string(), "{args:?}");
    }
    assert!(
        tunewatch
            .run(&["completions", "bash"])
            .contains("add-station")
    );
    assert!(tunewatch.run(&["man"]).contains(".TH tunewatch 1"));
    tunewatch.run(&["man", "pages"]);
    assert!(tunewatch.path("pages/tunewatch-jump.1").exists());
}

#[test]
fn doctor_notices_missing_certificates() {
    let tunewatch = Tunewatch::new();
    fs::create_dir(tunewatch.path("none")).unwrap();
    let mut doctor = tunewatch.command(&["doctor"]);
    doctor
        .env("SSL_CERT_DIR", "none")
        .env_remove("SSL_CERT_FILE");
    let said = String::from_utf8(doctor.output().unwrap().stdout).unwrap();
    assert!(said.contains("FAILED  certificates"), "{said}");
    assert!(tunewatch.run(&["doctor"]).contains("ok      certificates"));
}

#[test]
fn a_file_that_panics_the_mp4_reader_gets_one_plain_line() {
    let tunewatch = Tunewatch::new();
    let options = "-v error -f lavfi -i sine=d=1 -movflags frag_keyframe+empty_moov -f mp4 -";
    let ffmpeg = Command::new("ffmpeg").args(options.split(' ')).output();
    let mut mp4 = ffmpeg.expect("this test needs ffmpeg").stdout;
    // The top bit of the fragment's 64-bit offset.
    let header = mp4.windows(4).position(|name| name == b"tfhd").unwrap();
    mp4[header + 12] = 0x80;
    fs::write(tunewatch.path("far.m4a"), mp4).unwrap();
    assert!(tunewatch.refusal(&["learn", "far.m4a"]).contains("far.m4a"));
}

#[test]
fn search_lists_what_the_directory_has_and_adds_a_pick_that_plays() {
    let (tunewatch, server) = (Tunewatch::new(), http::Server::start());
    tunewatch.write_settings(&format!("[directory]\nserver = '{}'\n", server.base));
    let search = ["search", "night", "drive", "--tag", "Jazz"];
    let add = |number| [&search[..], &["--add", number]].concat();
    assert!(tunewatch.refusal(&search).contains("directory"));

    let audio = Song::new(1, Style::Jazz).lasting(10.0).render(16_000);
    let live = server.serve("/live", synth::wav(&audio, 16_000));
    let found = json!([
        { "stationuuid": "dead", "name": "Night Drive\u{1b}[2J", "url": format!("{}/gone", server.base) },
        { "stationuuid": "good", "name": "Night Drive Two", "url": live, "bitrate": 128 },
    ]);
    server.serve("/json/stations/search", found.to_string());
    let listed = tunewatch.run(&search);
    assert!(
        listed.contains("2  Night Drive Two") && listed.contains("1.4 GB a day"),
        "{listed}"
    );
    assert!(!listed.contains('\u{1b}'));
    assert_eq!(tunewatch.json(&search)[1]["uuid"], "good");

    assert!(tunewatch.refusal(&add("3")).contains("no result 3"));
    assert!(tunewatch.refusal(&add("1")).contains("404"));
    tunewatch.run(&add("2"));
    assert_eq!(
        tunewatch.json(&["stations"]),
        [json!({ "name": "Night Drive Two", "url": live, "paused": false })]
    );
}

/// Three channels with one play each, on 2 January 2027 at 09:52:53 UTC, in the first format.
fn with_a_history() -> Tunewatch {
    let tunewatch = Tunewatch::new();
    let fixture = include_bytes!("library/fixtures/format-1.sqlite");
    fs::write(tunewatch.path("library.db"), fixture).unwrap();
    tunewatch
}

#[test]
fn reports_count_a_merged_song_as_one_and_name_what_is_wrong_with_a_question() {
    let tunewatch = with_a_history();
    assert_eq!(
        tunewatch.run(&["report", "songs", "--csv"]),
        "rank,previous_rank,plays,artist,title,song\n1,,2,Кино,Кино - Звезда,1\n2,,1,,Renamed,2\n"
    );
    let two = ["--channel", "ONE", "--channel", "two"];
    let artists = tunewatch.json(&[&["report", "artists"][..], &two].concat());
    assert_eq!((artists.len(), &artists[0]["plays"]), (1, &json!(1)));
    let plays = tunewatch.json(&[&["history", "--kind", "music"][..], &two].concat());
    assert_eq!((plays.len(), &plays[0]["artist"]), (2, &json!("Кино")));
    let overlap = tunewatch.json(&["report", "overlap", "--channel", "one"]);
    assert_eq!(
        (&overlap[0]["other"], &overlap[0]["share"]),
        (&json!("three"), &json!(1.0))
    );

    assert!(
        tunewatch
            .refusal(&["report", "hours", "--channel", "four"])
            .contains("no channel called four")
    );
    assert!(
        tunewatch
            .refusal(&[
                "report",
                "songs",
                "--since",
                "today",
                "--until",
                "yesterday"
            ])
            .contains("before")
    );
}

#[test]
fn the_time_since_a_crash_is_a_gap_in_the_reports() {
    let tunewatch = with_a_history();
    let db = rusqlite::Connection::open(tunewatch.path("library.db")).unwrap();
    let crash = "DELETE FROM plays WHERE id != 2; UPDATE plays SET start = 0, end = NULL;
        REPLACE INTO state VALUES ('alive', 60000)";
    db.execute_batch(crash).unwrap();
    drop(db);
    let rows = tunewatch.json(&["report", "uptime", "--until", "1970-01-01T00:04:00Z"]);
    assert_eq!(
        (&rows[0]["music"], &rows[0]["uptime"]),
        (&json!(60.0), &json!(0.25))
    );
}

#[test]
fn a_title_format_is_checked_and_kept() {
    let tunewatch = Tunewatch::new();
    let add = |format| {
        tunewatch.attempt(&[
            "add-station",
            "http://127.0.0.1:1/",
            "--force",
            "--title-format",
            format,
        ])
    };
    assert!(String::from_utf8_lossy(&add("{song}").stderr).contains("unknown field {song}"));
    assert!(add("{title} - {artist}").status.success());
    let file = fs::read_to_string(tunewatch.path("stations.toml")).unwrap();
    assert!(
        file.contains(r#"title_format = "{title} - {artist}""#),
        "{file}"
    );
    assert_eq!(tunewatch.json(&["stations"]).len(), 1);
}

#[test]
fn a_recording_gives_labels_a_score_tables_and_its_songs_audio() {
    let tunewatch = Tunewatch::new();
    let song = Song::new(1, Style::Rock).lasting(45.0).render(8000);
    let audio = [synth::talk(1, 20.0, 8000), song].concat();
    fs::write(tunewatch.path("air.wav"), synth::wav(&audio, 8000)).unwrap();
    let rows = tunewatch.json(&["scan", "air.wav", "--labels", "air.txt"]);
    let labels = fs::read_to_string(tunewatch.path("air.txt")).unwrap();
    assert!(labels.starts_with("0.000\t") && labels.lines().count() == rows.len());
    assert!(
        tunewatch
            .refusal(&["scan", "air.wav", "--labels", "air.txt"])
            .contains("exists")
    );

    fs::write(
        tunewatch.path("truth.txt"),
        "0\t20\tspeech\n20\t65\tA - B\n",
    )
    .unwrap();
    let score = tunewatch.json(&["scan", "air.wav", "--no-learn", "--score", "truth.txt"]);
    assert_eq!(score[0]["f_measure"], 1.0, "{score:?}");

    let id = rows[1]["song"].to_string();
    let summary = tunewatch.json(&["summarize", &id]);
    assert!((summary[0]["seconds"].as_f64().unwrap() - 45.0).abs() < 3.0);
    assert!(
        tunewatch
            .refusal(&["summarize", &id, "-o", "air.wav", "--force"])
            .contains("is the input")
    );

    for (arguments, rows) in [("--all --what sound", 1), ("air.wav --what segments", 2)] {
        let table = tunewatch.run(&Vec::from_iter(
            ["analyze"].into_iter().chain(arguments.split(' ')),
        ));
        let mut table = csv::Reader::from_reader(table.as_bytes());
        assert_eq!(table.headers().unwrap().iter().next_back(), Some("v191"));
        assert_eq!(table.records().map(Result::unwrap).count(), rows);
    }
    let partly = tunewatch.attempt(&["analyze", "missing.wav", &id, "--what", "talk"]);
    let table = String::from_utf8(partly.stdout).unwrap();
    assert!(
        table.starts_with(&format!("source,time,talk\n{id},0.0,")),
        "{table}"
    );
    assert_eq!(partly.status.code(), Some(1));
}
