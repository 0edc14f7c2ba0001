//! `discover`, through the binary, on stations and a directory on loopback.

use crate::binary::{Tunewatch, wait_until};
use crate::http::{OK, Server};
use serde_json::{Value, json};
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use tunewatch::discover::{Candidate, Survey};
use tunewatch::source::{Address, Network};
use tunewatch::synth::{self, Song, Style};

/// So low that 40 s of WAV fit a visit's bytes.
const RATE: u32 = 11_025;

fn song(seed: u64, style: Style, seconds: f64) -> Vec<f32> {
    Song::new(seed, style).lasting(seconds).render(RATE)
}

/// Rock behind a spoken advert, a ballad, and talk.
static PROGRAMMES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let rock = [synth::talk(1, 10.0, RATE), song(1, Style::Rock, 30.0)].concat();
    let all = [
        rock,
        song(2, Style::Ballad, 30.0),
        synth::talk(2, 25.0, RATE),
    ];
    all.map(|audio| synth::wav(&audio, RATE))
});

fn stations(server: &Server) -> [String; 3] {
    let paths = ["/rock", "/ballad", "/talk"];
    std::array::from_fn(|at| server.serve(paths[at], &PROGRAMMES[at]))
}

fn write_song(app: &Tunewatch, name: &str, style: Style) {
    fs::write(app.path(name), synth::wav(&song(9, style, 20.0), RATE)).unwrap();
}

fn names(rows: &[Value]) -> Vec<&str> {
    rows.iter()
        .map(|row| row["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_list_is_ranked_once_heard_and_remembered_without_its_secrets() {
    let (app, server) = (Tunewatch::new(), Server::start());
    let [rock, ballad, talk] = stations(&server);
    let rock = rock.replace("://", "://ann:sesame@") + "?token=sesame";
    let gone = format!("{}/gone", server.base);
    let entries = [
        ("Talk", talk),
        ("Ballad", ballad),
        ("Rock", rock),
        ("Gone", gone),
    ];
    let list = entries.map(|(name, url)| format!("#EXTINF:-1,{name}\n{url}\n"));
    fs::write(app.path("list.m3u"), format!("#EXTM3U\n{}", list.concat())).unwrap();
    write_song(&app, "rock.wav", Style::Rock);
    write_song(&app, "ballad.wav", Style::Ballad);
    let discover = |more: &[&str]| app.json(&[&["discover", "--from", "list.m3u"], more].concat());

    let refusal = app.refusal(&["discover", "--from", "list.m3u"]);
    assert!(refusal.contains("tunewatch like"), "{refusal}");
    assert!(server.requests("/rock").is_empty());

    let first = discover(&["--like", "rock.wav"]);
    assert_eq!(names(&first), ["Rock", "Ballad"]);
    assert_eq!(
        names(&discover(&["--like", "ballad.wav"])),
        ["Ballad", "Rock"]
    );
    for path in ["/rock", "/ballad", "/talk", "/gone"] {
        assert_eq!(server.requests(path).len(), 1, "{path}");
    }
    assert!(app.json(&["stations"]).is_empty());
    let remembered = fs::read(app.path("discovered.db")).unwrap();
    let all = format!("{} {first:?}", String::from_utf8_lossy(&remembered));
    assert!(!all.contains("sesame"));

    app.run(&["like", "ballad.wav"]);
    let refined = discover(&["--again", "--add-best", "1"]);
    assert_eq!(names(&app.json(&["stations"])), ["Ballad"]);
    let heard = |row: &Value| row["seconds_heard"].as_u64().unwrap();
    assert!(heard(&refined[1]) > heard(&first[0]) * 3 / 2);
}

#[test]
fn the_directory_is_told_the_tag_and_nothing_of_the_music() {
    let (app, server) = (Tunewatch::new(), Server::start());
    let [_, ballad, _] = stations(&server);
    let row =
        json!([{"stationuuid": "a-1", "name": "Soft FM", "url": ballad, "countrycode": "FR"}]);
    server.serve("/json/stations/search", row.to_string());
    app.write_settings(&format!("[directory]\nserver = \"{}\"", server.base));
    write_song(&app, "private.wav", Style::Ballad);
    let rows = app.json(&[
        "discover",
        "--tag",
        "soft",
        "--country",
        "fr",
        "--like",
        "private.wav",
    ]);
    assert_eq!(names(&rows), ["Soft FM"]);
    let asked = server.requests("/json/stations/search").concat();
    assert!(
        asked.contains("soft") && !asked.contains("private"),
        "{asked}"
    );
}

fn survey_of(urls: impl Iterator<Item = String>, app: &Tunewatch) -> Survey {
    let candidates = urls.map(|url| Candidate {
        name: "Station".into(),
        endpoint: Address::parse(&url).unwrap().into(),
        charset: None,
        found: None,
    });
    let mut survey = Survey::plan(candidates, app.home(), false);
    survey.start(Network::new().unwrap()).unwrap();
    survey
}

#[test]
fn one_host_gets_few_connections_and_cancelling_closes_them() {
    let (app, server) = (Tunewatch::new(), Server::start());
    let open = Arc::new(AtomicUsize::new(0));
    let counted = open.clone();
    let url = server.handle("/slow", move |_, _, stream| {
        counted.fetch_add(1, SeqCst);
        let mut sent = stream.write_all(OK.as_bytes());
        let mut chunks = PROGRAMMES[1].chunks(200);
        while let (Ok(()), Some(chunk)) = (&sent, chunks.next()) {
            sent = stream.write_all(chunk);
            std::thread::sleep(Duration::from_millis(50));
        }
        counted.fetch_sub(1, SeqCst);
        sent
    });
    LazyLock::force(&PROGRAMMES);
    let mut survey = survey_of((0..30).map(|id| format!("{url}?id={id}")), &app);
    wait_until("audio flows", || (survey.bytes() > 60_000).then_some(()));
    assert!((2..=12).contains(&server.requests("/slow").len()));
    survey.cancel();
    wait_until("all are closed", || (open.load(SeqCst) == 0).then_some(()));
    assert_eq!(survey.waiting(), 30);
}

#[test]
fn a_visit_ends_within_a_megabyte() {
    let (app, server) = (Tunewatch::new(), Server::start());
    let wav = synth::wav(&vec![0.0; 2_000_000], 96_000);
    let url = server.handle("/wide", move |_, _, stream| {
        stream.write_all(OK.as_bytes())?;
        wav.chunks(16_000).try_for_each(|chunk| {
            std::thread::sleep(Duration::from_millis(20));
            stream.write_all(chunk)
        })
    });
    let survey = survey_of([url].into_iter(), &app);
    wait_until("it ends", || (!survey.is_listening()).then_some(()));
    // What the server has sent while a busy machine was not reading comes in one piece.
    assert!(
        (880_000..1_500_000).contains(&survey.bytes()),
        "{}",
        survey.bytes()
    );
}
