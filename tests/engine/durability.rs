//! What survives a stop, a kill and a disk that takes no more.

use crate::binary::{PROGRAM, Running, Tunewatch, wait_until};
use crate::radio::{self, BALLAD, ROCK};
use jiff::Timestamp;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use std::process::{Command, Stdio};
use std::time::Duration;
use tunewatch::protocol::{EventKind, Message};
use tunewatch::remote::Client;

/// Until when the history says that something was on.
fn history_end(tunewatch: &Tunewatch) -> f64 {
    let plays = tunewatch
        .json(&["history"])
        .into_iter()
        .filter(|row| row["kind"] != "gap");
    let start =
        |row: &serde_json::Value| row["start"].as_str().unwrap().parse::<Timestamp>().unwrap();
    plays
        .map(|row| seconds(start(&row)) + row["seconds"].as_f64().unwrap())
        .fold(0.0, f64::max)
}

fn seconds(time: Timestamp) -> f64 {
    time.as_duration().as_secs_f64()
}

/// `scripts/kill-rounds` asks for 100.
fn kill_rounds() -> usize {
    std::env::var("KILL_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap())
}

#[test]
fn after_kill_9_the_library_opens_and_lacks_at_most_five_seconds() {
    let (rounds, elsewhere) = (kill_rounds(), Tunewatch::new());
    let (tunewatch, mut random) = (Tunewatch::new(), fastrand::Rng::with_seed(9));
    radio::add(&tunewatch, "rock", &ROCK, "Band - One");
    radio::add(&tunewatch, "ballad", &BALLAD, "Band - Two");
    let mut most_missing = 0.0_f64;
    for round in 0..rounds {
        if round % 2 == 0 {
            // In the midst of starting, or of the first writes.
            let _engine = Running(
                tunewatch
                    .command(&["serve"])
                    .stdout(Stdio::null())
                    .spawn()
                    .unwrap(),
            );
            std::thread::sleep(Duration::from_millis(
                random.u64(..[60, 3500][round / 2 % 2]),
            ));
        } else {
            let engine = tunewatch.serve();
            tunewatch.channel_when("rock", "has a song", |row| row["song"].is_u64());
            std::thread::sleep(Duration::from_millis(random.u64(5000..8000)));
            // A confirmed change is saved at once, which would hide what the history lacks.
            let title = (round % 4 == 3).then(|| format!("Round {round}"));
            if let Some(title) = &title {
                let row = tunewatch.channel_when("rock", "has a song", |row| row["song"].is_u64());
                tunewatch.run(&["rename", &row["song"].to_string(), title]);
            }
            let killed = Timestamp::now();
            drop(engine);
            if let Some(title) = &title {
                assert_eq!(tunewatch.json(&["songs", title]).len(), 1, "{title}");
            }
            most_missing = most_missing.max(seconds(killed) - history_end(&tunewatch));
        }
        // A restore checks every page.
        let copy = elsewhere.path(&format!("copy{round}.db"));
        tunewatch.run(&["backup", copy.to_str().unwrap()]);
        elsewhere.run(&["restore", copy.to_str().unwrap(), "--yes"]);
    }
    println!("at most {most_missing:.1} s were missing in {rounds} rounds");
    assert!(most_missing <= 5.0);
    assert!(
        tunewatch
            .json(&["doctor"])
            .iter()
            .any(|row| row["check"] == "library" && row["verdict"] == "ok")
    );
}

#[test]
fn after_kill_9_in_an_upgrade_or_a_restore_the_library_is_the_old_or_the_new() {
    let format_1 = include_bytes!("../library/fixtures/format-1.sqlite");
    let mut random = fastrand::Rng::with_seed(9);
    let mut kill = |tunewatch: &Tunewatch, arguments: &[&str], within: Duration| {
        let mut command = tunewatch.command(arguments);
        let _running = Running(command.stdout(Stdio::null()).spawn().unwrap());
        std::thread::sleep(within.mul_f64(random.f64()));
    };
    let titles = |tunewatch: &Tunewatch| {
        let rows = tunewatch.json(&["songs"]);
        Vec::from_iter(rows.iter().map(|row| row["title"].as_str().unwrap())).join(", ")
    };
    let (old, new) = ("Кино - Звезда, Renamed, file", "Кино - Звезда, New, file");
    for _ in 0..kill_rounds() {
        let tunewatch = Tunewatch::new();
        for name in ["library.db", "backup"] {
            std::fs::write(tunewatch.path(name), format_1).unwrap();
        }
        let began = std::time::Instant::now();
        let timed = Tunewatch::new();
        timed.run(&[
            "restore",
            tunewatch.path("backup").to_str().unwrap(),
            "--yes",
        ]);
        let takes = began.elapsed();

        kill(&tunewatch, &["rename", "2", "New"], takes);
        assert!([old, new].contains(&titles(&tunewatch).as_str()));
        tunewatch.run(&["rename", "2", "New"]);
        kill(&tunewatch, &["restore", "backup", "--yes"], takes);
        assert!([old, new].contains(&titles(&tunewatch).as_str()));
    }
}

#[test]
fn a_song_that_is_on_as_the_engine_stops_keeps_its_hook() {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "rock", &ROCK, "");
    let _engine = tunewatch.serve();
    tunewatch.channel_when("rock", "has played a while", |row| {
        row["seconds"].as_f64() > Some(32.0)
    });
    tunewatch.run(&["stop"]);
    let song = &tunewatch.json(&["songs"])[0]["song"];
    let hooks = std::fs::read_dir(tunewatch.path("audio/hooks")).unwrap();
    let mut names = hooks.map(|hook| hook.unwrap().file_name().into_string().unwrap());
    assert!(names.any(|name| name.starts_with(&format!("{song}-"))));
}

/// A limit of zero on the size of files fails every write as a full disk does, and needs no root.
#[test]
fn on_a_full_disk_the_monitor_goes_on_says_so_and_recovers() {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "rock", &ROCK, "Band - One");
    tunewatch.run(&["pause", "rock"]);
    // Making a folder is no write to a file.
    tunewatch.write_settings("[alerts]\ncommand = 'mkdir \"$TUNEWATCH_HOME/$TUNEWATCH_EVENT\"'\n");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", "trap '' XFSZ; exec \"$0\" serve", PROGRAM])
        .stdout(Stdio::null());
    let engine = Running(
        shell
            .env("TUNEWATCH_HOME", tunewatch.home())
            .env("NO_PROXY", "*")
            .spawn()
            .unwrap(),
    );
    let client = wait_until("the engine answers", || {
        Client::connect(&tunewatch.path("run/socket")).ok()
    });
    let (mut sender, mut receiver) = client.split();
    sender.follow_events().unwrap();
    let mut next = |kind| loop {
        if let Message::Event(event) = receiver.receive().unwrap()
            && event.event == kind
        {
            return event.message;
        }
    };
    let limit = |current| {
        prlimit(
            Some(Pid::from_child(&engine.0)),
            Resource::Fsize,
            Rlimit {
                current,
                maximum: None,
            },
        )
    };

    limit(Some(0)).unwrap();
    tunewatch.run(&["resume", "rock"]);
    assert!(next(EventKind::Problem).contains("cannot save"));
    let row = tunewatch.channel_when("rock", "is learned meanwhile", |row| row["song"].is_u64());
    wait_until("the user's command has run", || {
        tunewatch.path("problem").exists().then_some(())
    });
    let status = tunewatch.attempt(&["status"]);
    assert!(
        status.status.success() && String::from_utf8_lossy(&status.stderr).contains("cannot save")
    );
    let doctor = String::from_utf8(tunewatch.attempt(&["doctor"]).stdout).unwrap();
    assert!(doctor.contains("FAILED  engine: cannot save"), "{doctor}");

    limit(None).unwrap();
    next(EventKind::Recovered);
    limit(Some(0)).unwrap();
    next(EventKind::Problem);
    assert!(tunewatch.refusal(&["stop"]).contains("are lost"));
    assert_eq!(
        tunewatch.json(&["events", "--since", "1h"])[0]["event"],
        "problem"
    );
    assert!(
        tunewatch
            .json(&["history"])
            .iter()
            .any(|play| play["song"] == row["song"])
    );
}
