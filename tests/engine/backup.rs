//! Backups and restores, and a library that others want or delete while it is in use.

use crate::binary::{PROGRAM, Running, Tunewatch, wait_until};
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output, Stdio};
use tunewatch::synth::{self, Song, Style};

const RATE: u32 = 11_025;
const FORMAT_1: &[u8] = include_bytes!("../library/fixtures/format-1.sqlite");
const STATIONS: &str =
    "[[station]]\nname = 'A'\nurl = 'http://bob:pw@127.0.0.1:9/'\npaused = true\n";

/// Writes a short song, and gives the name of its file.
fn song(home: &Tunewatch, seed: u64) -> String {
    let audio = Song::new(seed, Style::Rock).lasting(12.0).render(RATE);
    fs::write(home.path(&format!("{seed}.wav")), synth::wav(&audio, RATE)).unwrap();
    format!("{seed}.wav")
}

fn titles(home: &Tunewatch) -> Vec<String> {
    let rows = home.json(&["songs"]).into_iter();
    rows.map(|row| row["title"].as_str().unwrap().into())
        .collect()
}

/// A limit of zero on the size of files fails every write as a full disk does, and needs no root.
fn on_a_full_disk(home: &Tunewatch, arguments: &str) -> Command {
    let script = format!("trap '' XFSZ; ulimit -S -f 0; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, PROGRAM]);
    shell.env("TUNEWATCH_HOME", home.home());
    shell
}

fn said(output: Output) -> String {
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_restore_after_a_crash_gives_the_backup_and_can_be_undone() {
    let home = Tunewatch::new();
    home.run(&["learn", &song(&home, 1)]);
    fs::write(home.path("stations.toml"), STATIONS).unwrap();
    home.run(&["backup", "copy"]);
    let mode = home.path("copy").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let engine = home.serve();
    home.run(&["learn", &song(&home, 2)]);
    home.run(&["remove", "A"]);
    assert!(home.refusal(&["restore", "copy", "--yes"]).contains("stop"));
    drop(engine);
    assert!(!home.attempt(&["restore", "copy"]).status.success());
    assert!(
        home.refusal(&["restore", "1.wav", "--yes"])
            .contains("no backup")
    );
    assert_eq!(titles(&home), ["1", "2"]);

    home.run(&["restore", "copy", "--yes"]);
    assert_eq!(titles(&home), ["1"]);
    assert_eq!(
        fs::read_to_string(home.path("stations.toml")).unwrap(),
        STATIONS
    );

    let kept = fs::read_dir(home.path("replaced")).unwrap().next().unwrap();
    home.run(&["restore", kept.unwrap().path().to_str().unwrap(), "--yes"]);
    assert_eq!(titles(&home), ["1", "2"]);
    assert!(home.json(&["stations"]).is_empty());
}

#[test]
fn a_backup_that_is_copied_into_place_ignores_the_log_of_a_crash() {
    let home = Tunewatch::new();
    home.run(&["learn", &song(&home, 1)]);
    home.run(&["backup", "copy"]);
    let engine = home.serve();
    home.run(&["learn", &song(&home, 2)]);
    drop(engine);
    fs::copy(home.path("copy"), home.path("library.db")).unwrap();
    assert_eq!(titles(&home), ["1"]);
    home.run(&["learn", &song(&home, 3)]);
    assert_eq!(titles(&home), ["1", "3"]);
}

#[test]
fn a_summary_from_format_1_follows_its_library_and_no_other() {
    let (old, new) = (Tunewatch::new(), Tunewatch::new());
    fs::write(old.path("library.db"), FORMAT_1).unwrap();
    fs::create_dir_all(old.path("audio/summaries")).unwrap();
    let notes = r#"{"of_hook":false,"summary":{"method":"hook","seconds":40.0,"bpm":null,"tempo":[],
        "parts":[{"start":1.0,"end":9.0,"hook":true}],
        "matrix":{"size":0,"cell_seconds":1.0,"cells":[]}}}"#;
    fs::write(old.path("audio/summaries/2.json"), notes).unwrap();
    fs::write(old.path("audio/summaries/2.wav"), "audio").unwrap();
    let summary = |home: &Tunewatch| {
        let made = home.attempt(&["summarize", "2", "-o", "out.wav", "--force"]);
        (made.status.success()).then(|| fs::read_to_string(home.path("out.wav")).unwrap())
    };
    old.run(&["rename", "2", "Upgraded"]);
    assert_eq!(summary(&old).as_deref(), Some("audio"));

    old.run(&["backup", new.path("copy").to_str().unwrap()]);
    new.run(&["restore", "copy", "--yes"]);
    assert_eq!(summary(&new).as_deref(), Some("audio"));

    for file in tunewatch::library::files_of(&old.path("library.db")) {
        let _ = fs::remove_file(file);
    }
    let files = [song(&old, 1), song(&old, 2)];
    old.run(&["learn", &files[0], &files[1]]);
    fs::remove_file(old.path(&files[1])).unwrap();
    assert_eq!(summary(&old), None);

    // A backup by version 0.1 is a plain copy of the library.
    fs::write(old.path("by-0.1"), FORMAT_1).unwrap();
    old.run(&["restore", "by-0.1", "--yes"]);
    assert_eq!(titles(&old), ["Кино - Звезда", "Renamed", "file"]);
    assert_eq!(summary(&old).as_deref(), Some("audio"));
}

#[test]
fn a_library_that_was_cut_to_nothing_is_refused() {
    let home = Tunewatch::new();
    for bytes in ["", "S"] {
        fs::write(home.path("library.db"), bytes).unwrap();
        for command in ["songs", "serve"] {
            assert!(home.refusal(&[command]).contains("damaged"));
        }
        assert_eq!(fs::read_to_string(home.path("library.db")).unwrap(), bytes);
    }
}

#[test]
fn a_library_that_is_deleted_under_the_engine_is_written_again() {
    let home = Tunewatch::new();
    home.run(&["learn", &song(&home, 1)]);
    let engine = home.serve();
    fs::remove_file(home.path("library.db")).unwrap();
    home.run(&["learn", &song(&home, 2)]);
    wait_until("the engine tells", || {
        (home.events().iter())
            .find(|event| event["event"] == "problem")
            .map(drop)
    });
    drop(engine);
    assert_eq!(titles(&home), ["1", "2"]);
}

#[test]
fn on_a_full_disk_any_library_is_read_and_the_monitor_starts_and_tells() {
    for (is_old, is_there) in [(false, true), (true, true), (false, false)] {
        let home = Tunewatch::new();
        if is_there {
            fs::write(home.path("library.db"), FORMAT_1).unwrap();
        }
        if is_there && !is_old {
            home.run(&["rename", "4", "file"]);
        }
        let listed = said(on_a_full_disk(&home, "songs").output().unwrap());
        assert_eq!(listed.contains("Renamed"), is_there, "{listed}");

        let mut serve = on_a_full_disk(&home, "serve");
        let engine = Running(serve.stdout(Stdio::null()).spawn().unwrap());
        wait_until("the engine answers", || home.is_serving().then_some(()));
        home.attempt(&["learn", &song(&home, 9)]);
        wait_until("the engine tells", || {
            said(home.attempt(&["status"]))
                .contains("cannot save")
                .then_some(())
        });
        let pid = rustix::process::Pid::from_child(&engine.0);
        let no_limit = rustix::process::getrlimit(rustix::process::Resource::Fsize);
        rustix::process::prlimit(Some(pid), rustix::process::Resource::Fsize, no_limit).unwrap();
        wait_until("it has saved", || {
            (!said(home.attempt(&["status"])).contains("cannot save")).then_some(())
        });
        drop(engine);
        assert_eq!(titles(&home).len(), if is_there { 4 } else { 1 });
    }
}

#[test]
fn commands_that_only_read_need_no_lock() {
    let home = Tunewatch::new();
    let file = song(&home, 1);
    home.run(&["learn", &file]);
    let _lock = tunewatch::config::Home::at(home.home()).try_lock().unwrap();
    for command in ["songs", "history", "clusters", "similar 1", "backup copy"] {
        home.run(&Vec::from_iter(command.split(' ')));
    }
    assert_eq!(home.json(&["identify", &file])[0]["song"], 1);
}

#[test]
fn a_command_that_is_held_up_gives_the_library_to_the_engine_and_then_finishes() {
    let home = Tunewatch::new();
    let file = song(&home, 1);
    home.run(&["learn", &file]);
    // Nobody reads the other end of its output, which is full, as with a pager that waits.
    let (mut pager, pipe) = std::io::pipe().unwrap();
    rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::NONBLOCK).unwrap();
    while std::io::Write::write(&mut &pipe, b"\n").is_ok() {}
    rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::empty()).unwrap();
    let mut arguments = vec!["learn".to_owned()];
    arguments.extend((2..16).map(|seed| song(&home, seed)));
    let mut learn = home.command(&Vec::from_iter(arguments.iter().map(String::as_str)));
    let mut learning = Running(
        learn
            .env("RAYON_NUM_THREADS", "1")
            .stdout(pipe)
            .spawn()
            .unwrap(),
    );
    drop(learn);
    wait_until("it has the library", || {
        let holder = tunewatch::config::Home::at(home.home()).lock_holder();
        (holder == Some(learning.0.id() as i32)).then_some(())
    });

    let _engine = home.serve();
    let mut printed = String::new();
    pager.read_to_string(&mut printed).unwrap();
    assert!(learning.0.wait().unwrap().success());
    assert_eq!(printed.trim().lines().count(), 14, "{printed}");
    assert!(!printed.contains("known already"), "{printed}");
    assert_eq!(titles(&home).len(), 15);
}
