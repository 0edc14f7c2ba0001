//! The socket, and the engine's process.

use crate::binary::{Running, Tunewatch, rows, wait_until};
use crate::radio::{self, ROCK};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;
use tunewatch::protocol::{ChannelOrder, Message, Snapshot, View, request};
use tunewatch::remote::Client;

#[test]
fn one_engine_runs_for_a_home_behind_a_private_socket() {
    let tunewatch = Tunewatch::new();
    assert!(tunewatch.refusal(&["status"]).contains("serve"));
    tunewatch.run(&["serve", "--detach"]);
    assert!(tunewatch.is_serving());
    assert!(tunewatch.refusal(&["serve"]).contains("already running"));
    let mode = |name| {
        fs::metadata(tunewatch.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    assert_eq!((mode("run"), mode("run/socket")), (0o700, 0o600));
    tunewatch.run(&["stop"]);
    assert!(!tunewatch.path("run/socket").exists());
}

#[test]
fn an_engine_that_cannot_start_says_why_also_when_detached() {
    let tunewatch = Tunewatch::new();
    tunewatch.write_settings("[alerts]\nsiren = true\n");
    assert!(
        tunewatch
            .refusal(&["serve", "--detach"])
            .contains("line 2: unknown field `siren`")
    );
}

#[test]
fn a_home_too_deep_for_a_sockets_address_works() {
    let tunewatch = Tunewatch::new();
    let deep = tunewatch.path(&"deep/".repeat(40));
    let works = |args: &[&str]| {
        tunewatch
            .command(args)
            .env("TUNEWATCH_HOME", &deep)
            .output()
            .unwrap()
            .status
            .success()
    };
    assert_eq!(
        [
            works(&["serve", "--detach"]),
            works(&["status"]),
            works(&["stop"])
        ],
        [true; 3]
    );
}

#[test]
fn a_client_is_told_of_an_engine_of_another_version() {
    let tunewatch = Tunewatch::new();
    fs::create_dir(tunewatch.path("run")).unwrap();
    let other = UnixListener::bind(tunewatch.path("run/socket")).unwrap();
    let answering = std::thread::spawn(move || {
        let (mut client, _) = other.accept().unwrap();
        client.write_all(b"tunewatch 99.0.0\n").unwrap();
        client.read_to_end(&mut Vec::new()).unwrap();
    });
    let said = tunewatch.refusal(&["status"]);
    assert!(
        said.contains("99.0.0") && said.contains("tunewatch stop"),
        "{said}"
    );
    answering.join().unwrap();
}

#[test]
fn clients_that_stop_reading_or_talk_nonsense_harm_nothing() {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "music", &ROCK, "");
    let _engine = tunewatch.serve();
    let socket = tunewatch.path("run/socket");
    tunewatch.run(&["play", "music"]);
    let _deaf = Running(
        tunewatch
            .command(&["listen"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let (mut stuck, _unread) = Client::connect(&socket).unwrap().split();
    stuck
        .watch(View {
            count: 50,
            ..View::default()
        })
        .unwrap();
    // Asks until the socket is full both ways, and then waits with the rest.
    std::thread::spawn(move || while stuck.send(request::Status).is_ok() {});

    let mut confused = UnixStream::connect(&socket).unwrap();
    let greeting = BufReader::new(&confused).lines().next().unwrap().unwrap();
    writeln!(confused, "{greeting}\nno JSON").unwrap();
    assert_eq!(confused.read(&mut [0]).unwrap(), 0);

    let row = tunewatch.channel_when("music", "goes on", |row| {
        row["audio_seconds"].as_f64() > Some(32.0)
    });
    assert_eq!(row["reconnects"], 0);
    tunewatch.run(&["stop"]);
}

#[test]
fn each_client_gets_only_the_rows_of_its_own_view() {
    let tunewatch = Tunewatch::new();
    let station = |number| {
        format!(
            "[[station]]\nname = 'n{:03}'\nurl = 'http://127.0.0.1:1/'\npaused = true\n",
            499 - number
        )
    };
    fs::write(
        tunewatch.path("stations.toml"),
        (0..500).map(station).collect::<String>(),
    )
    .unwrap();
    let _engine = tunewatch.serve();
    let snapshot = |view| {
        let (mut sender, mut receiver) = Client::connect(&tunewatch.path("run/socket"))
            .unwrap()
            .split();
        sender.watch(view).unwrap();
        let Message::Snapshot(snapshot) = receiver.receive().unwrap() else {
            panic!()
        };
        snapshot
    };
    let names = |snapshot: &Snapshot| {
        snapshot
            .channels
            .iter()
            .map(|row| row.name.clone())
            .collect::<Vec<_>>()
    };

    let sorted = snapshot(View {
        order: ChannelOrder::Name,
        first: 10,
        count: 2,
        ..View::default()
    });
    assert_eq!(
        (names(&sorted), sorted.order.len()),
        (vec!["n010".into(), "n011".into()], 500)
    );
    assert_eq!(sorted.selected.as_ref().unwrap().row.name, "n000");

    let selected = Some(sorted.order[123]);
    let filtered = snapshot(View {
        filter: "N12".into(),
        first: 400,
        count: 1,
        selected,
        ..View::default()
    });
    assert_eq!(
        (names(&filtered), filtered.order.len()),
        (vec!["n120".into()], 10)
    );
    assert_eq!(filtered.selected.unwrap().row.name, "n123");
}

#[test]
fn events_follows_the_engine_until_it_stops() {
    let tunewatch = Tunewatch::new();
    radio::add(&tunewatch, "music", &ROCK, "");
    let _engine = tunewatch.serve();
    let printed = File::create(tunewatch.path("followed")).unwrap();
    let mut events = Running(
        tunewatch
            .command(&["events", "--json"])
            .stdout(printed)
            .spawn()
            .unwrap(),
    );
    wait_until("an event is printed", || {
        tunewatch.run(&["play", "music"]);
        rows(&fs::read_to_string(tunewatch.path("followed")).unwrap())
            .into_iter()
            .find(|event| event["event"] == "play")
    });
    tunewatch.run(&["stop"]);
    assert!(events.0.wait().unwrap().success());
}
