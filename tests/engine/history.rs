//! What concurrent channels conclude together, and the user's corrections of it.

use crate::binary::{Tunewatch, wait_until};
use crate::radio::{RATE, mp3};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use tunewatch::synth::{self, Song, Style};

/// A station that sends its programme once, as fast as it is taken, and is then gone.
fn send_once(audio: &[f32]) -> String {
    let (listener, audio) = (TcpListener::bind("127.0.0.1:0").unwrap(), mp3(audio));
    let url = format!("http://{}/live", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let request = BufReader::new(&stream).lines().map_while(Result::ok);
        request.take_while(|line| !line.is_empty()).for_each(drop);
        stream.write_all(&[b"HTTP/1.0 200 OK\r\n\r\n", &*audio].concat())
    });
    url
}

#[test]
fn concurrent_channels_share_their_songs_and_find_the_advert_between_them() {
    let styles = [
        (Style::Rock, 110.0),
        (Style::Ballad, 150.0),
        (Style::HipHop, 190.0),
    ];
    let songs = styles.map(|(style, seconds)| Song::new(1, style).lasting(seconds).render(RATE));
    let (tunewatch, advert) = (Tunewatch::new(), synth::talk(1, 20.0, RATE));
    for first in 0..3 {
        let url = send_once(&[&songs[first][..], &advert, &songs[(first + 1) % 3]].concat());
        tunewatch.run(&[
            "add-station",
            &url,
            "--name",
            &format!("s{first}"),
            "--force",
        ]);
    }
    let _engine = tunewatch.serve();
    let listed = |args: &[&str]| -> Vec<(String, u64)> {
        let rows = tunewatch.json(args).into_iter();
        let mut rows = Vec::from_iter(rows.map(|row| {
            (
                row["kind"].as_str().unwrap().to_owned(),
                row["plays"].as_u64().unwrap(),
            )
        }));
        rows.sort();
        rows
    };
    let kinds = |rows: &[(&str, u64)]| {
        Vec::from_iter(rows.iter().map(|&(kind, plays)| (kind.to_owned(), plays)))
    };
    wait_until("every station has ended", || {
        let has_ended = |row: &serde_json::Value| {
            row["state"] == "offline"
                && row["kind"].is_null()
                && row["audio_seconds"].as_f64() > Some(275.0)
        };
        tunewatch
            .json(&["status"])
            .iter()
            .all(has_ended)
            .then_some(())
    });
    let right = kinds(&[("music", 2), ("music", 2), ("music", 2), ("spot", 3)]);
    wait_until("the history is right", || {
        (listed(&["songs"]) == right).then_some(())
    });

    let spot = tunewatch.json(&["history", "--kind", "spot"])[0]["song"].to_string();
    assert!(tunewatch.run(&["why", &spot]).contains("come back whole"));
    assert_eq!(listed(&["mark", &spot, "music"]), kinds(&[("music", 3)]));
    assert!(tunewatch.json(&["history", "--kind", "spot"]).is_empty());
    tunewatch.run(&["undo"]);
    assert_eq!(
        tunewatch
            .json(&["history", "--song", &spot, "--kind", "spot"])
            .len(),
        3
    );
    assert!(tunewatch.refusal(&["undo"]).contains("no correction"));
}
