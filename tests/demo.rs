//! The demo's stations, as a listener and as the engine hear them.

#[path = "support/binary.rs"]
mod binary;

use binary::{Tunewatch, wait_until};
use std::net::TcpStream;
use tunewatch::demo::{self, Demo};
use tunewatch::synth::{self, Song, Style};

fn url<'a>(demo: &'a Demo, name: &str) -> &'a str {
    let station = demo.stations.iter().find(|station| station.name == name);
    &station.unwrap().url
}

#[test]
fn an_untitled_station_borrows_a_title_and_the_jump_finds_the_same_style() {
    let (demo, home) = (demo::serve(None).unwrap(), Tunewatch::new());
    for station in &demo.stations {
        home.run(&["add-station", &station.url]);
    }
    let _engine = home.serve();
    let title = Song::new(0, Style::Dance).title();
    home.channel_when("Night Drive", "has its title", |row| row["title"] == title);
    home.channel_when("Campus", "borrows the title", |row| row["title"] == title);
    home.channel_when("Talk 24", "is talk", |row| row["kind"] == "talk");
    home.channel_when("Harbour FM", "has votes", |row| row["votes"][0].is_object());
    home.run(&["play", "Night Drive"]);
    assert_eq!(home.json(&["jump"])[0]["to"], "Harbour FM");
}

#[test]
fn files_of_any_rate_are_broadcast_under_their_names_until_the_demo_ends() {
    let home = Tunewatch::new();
    let song = Song::new(1, Style::Jazz).lasting(8.0).render(16_000);
    std::fs::write(
        home.path("Café - Rock 'n' Roll.wav"),
        synth::wav(&song, 16_000),
    )
    .unwrap();
    let demo = demo::serve(Some(home.home())).unwrap();
    let campus = &home.json(&["probe", url(&demo, "Campus"), "--seconds", "3"])[0];
    assert_eq!(
        (&campus["sample_rate"], &campus["channels"]),
        (&44_100.into(), &2.into())
    );
    assert_eq!(campus["titles"], serde_json::json!([]));
    let harbour = &home.json(&["probe", url(&demo, "Harbour FM"), "--seconds", "3"])[0];
    assert_eq!(harbour["titles"][0], "Café - Rock 'n' Roll");

    let elsewhere = format!("{}-nowhere", url(&demo, "Campus"));
    assert!(home.refusal(&["probe", &elsewhere]).contains("404"));
    let address = elsewhere.split('/').nth(2).unwrap();
    drop(demo);
    wait_until("the port closes", || TcpStream::connect(address).err());
}

#[test]
fn a_folder_without_music_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = || demo::serve(Some(folder.path())).err().unwrap().to_string();
    assert!(refusal().contains("no audio files"));
    std::fs::write(folder.path().join("notes.mp3"), "no audio").unwrap();
    assert!(refusal().contains("notes.mp3"));
}
