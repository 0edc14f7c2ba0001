//! Staying up.

use crate::binary::Tunewatch;
use crate::fixtures::*;
use crate::http::{OK, Server, with_titles};
use crate::icecast::Icecast;
use std::collections::HashSet;
use std::time::{Duration, Instant};
use tunewatch::codec::{Format, Packet, wav_header};
use tunewatch::source::{SourceError, StationEvent};

const TITLED: &str = "HTTP/1.0 200 OK\r\nicy-metaint: 1000\r\n\r\n";

/// Sends one part to each connection, and then refuses.
fn in_turn(server: &Server, parts: Vec<Vec<u8>>) -> String {
    server.handle("/a", move |_, earlier, stream| match parts.get(earlier) {
        Some(part) => {
            stream.write_all(&[TITLED.as_bytes(), &with_titles(part, 1000, &[b"Song"])].concat())
        }
        None => stream.write_all(b"HTTP/1.0 503 Busy\r\n\r\n"),
    })
}

#[tokio::test]
async fn a_reconnect_continues_the_audio_with_nothing_twice() {
    for options in [MP3, AAC, VORBIS] {
        let audio = encoded(options);
        let again = if options == VORBIS {
            audio.clone()
        } else {
            audio[9_999..].to_vec()
        };
        let parts = vec![audio[..audio.len() * 2 / 3].to_vec(), again];
        let expected = packets(&demux(&audio));
        let mut listener = Listener::new(&in_turn(&Server::start(), parts));
        listener
            .until(|heard| heard.packets.len() >= expected.len())
            .await;
        assert!(listener.packets == expected, "{options}");
        assert!(
            listener.story().ends_with(" offline connected"),
            "{}",
            listener.story()
        );
        assert!(listener.traffic.bytes() > audio.len() as u64);
    }
}

#[tokio::test]
async fn a_wav_stream_continues_at_the_very_sample() {
    let bytes = |packets: &[Packet]| Vec::from_iter(packets.iter().flat_map(|p| p.bytes.to_vec()));
    let whole = packets(&demux(&encoded(WAV)));
    let (samples, header) = (bytes(&whole), wav_header(&Format::pcm16(44_100, 2), 0));
    let parts = [&samples[..300_000], &samples[123_456..]].map(|part| [&header, part].concat());
    let mut listener = Listener::new(&in_turn(&Server::start(), parts.into()));
    listener
        .until(|heard| heard.story().ends_with("connected offline"))
        .await;
    assert!(bytes(&listener.packets) == samples);
    assert!((seconds(&listener.packets) - seconds(&whole)).abs() < 1e-6);
    assert!(!listener.story().contains("gap"));
}

#[tokio::test]
async fn lost_audio_is_one_gap_whether_or_not_the_station_returns() {
    let audio = encoded(MP3);
    let mut listener = Listener::new(&in_turn(
        &Server::start(),
        vec![audio[..9000].into(), audio[30_000..].into()],
    ));
    listener
        .until(|heard| heard.story().matches("gap").count() == 2)
        .await;
    let story = listener.story();
    let (returned, stayed_away) = story.rsplit_once("Song ").unwrap();
    assert_eq!(
        returned,
        "connecting connected format Song offline gap connected format "
    );
    assert_eq!(stayed_away.replace("offline ", ""), "gap");
}

#[tokio::test]
async fn bytes_without_audio_are_a_stall() {
    let audio = encoded(MP3);
    let url = Server::start().handle("/a", move |_, _, stream| {
        stream.write_all(&[OK.as_bytes(), &audio].concat())?;
        loop {
            stream.write_all(&[0; 100])?;
            std::thread::sleep(Duration::from_millis(100));
        }
    });
    let mut listener = Listener::new(&url);
    listener
        .until(|heard| heard.story().ends_with("offline"))
        .await;
    assert_eq!(
        listener.others.last(),
        Some(&StationEvent::Offline(SourceError::Stalled))
    );
}

#[tokio::test]
async fn a_recording_comes_no_faster_than_it_plays() {
    let audio = encoded(MP3).repeat(10);
    let head = format!("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", audio.len());
    let began = Instant::now();
    let mut listener = Listener::new(&Server::start().reply("/a", head, audio));
    listener.until(|heard| seconds(&heard.packets) > 8.0).await;
    assert!(seconds(&listener.packets) < began.elapsed().as_secs_f64() + 6.5);
}

#[tokio::test]
async fn a_recording_of_no_stated_length_plays_whole_again_and_is_soon_held_to_the_clock() {
    // 130 s of MP3 at 32 kbit/s, in which no two frames are alike.
    const FRAMES: u32 = 5400;
    let frame = |number: u32| [&b"\xff\xfb\x14\xc0"[..], &number.to_le_bytes(), &[1; 88]].concat();
    let file: Vec<u8> = (0..FRAMES).flat_map(frame).collect();
    let whole = packets(&demux(&file));
    let url = Server::start().serve("/a", file);
    let (began, mut listener) = (Instant::now(), Listener::new(&url));
    // Four whole passes, and a second one that loses the end which the first left in memory.
    listener
        .until(|heard| heard.packets.len() > 5 * whole.len() - 2048)
        .await;
    let passes = listener.packets.windows(whole.len());
    assert_eq!(passes.filter(|&pass| pass == whole).count(), 4);
    let more = tokio::time::timeout(Duration::from_secs(1), listener.until(|_| false));
    more.await.unwrap_err();
    assert!(seconds(&listener.packets) < 1.01 * (600.0 + began.elapsed().as_secs_f64()));
}

#[tokio::test]
async fn a_server_that_only_repeats_itself_is_not_downloaded_over_and_over() {
    let server = Server::start();
    let picture = [&b"ID3\x04\0\0\x03\x40\0\0"[..], &vec![0; 7 << 20]].concat();
    let mut listener = Listener::new(&server.serve("/a", [picture, encoded(MP3)].concat()));
    listener.until(|heard| heard.story().ends_with("gap")).await;
    assert!(server.requests("/a").len() <= 4);
    assert!(listener.packets == packets(&demux(&encoded(MP3))));
}

fn half_a_minute() -> Vec<u8> {
    encoded(&format!("-t 30 -compression_level 9 {MP3}"))
}

#[tokio::test]
async fn icecast_gives_titles_and_its_burst_mends_a_cut() {
    let icecast = Icecast::start();
    let mut listener = Listener::new(&icecast.play("/Harbour.mp3", half_a_minute(), 30.0));
    icecast.set_title("/Harbour.mp3", "Кино - Rock & Roll");
    listener
        .until(|heard| heard.story().ends_with("Кино - Rock & Roll"))
        .await;
    assert!(
        matches!(&listener.others[1], StationEvent::Connected(info) if info.name.as_deref() == Some("Harbour"))
    );
    assert_eq!(icecast.cut_listeners("/Harbour.mp3"), 1);
    listener
        .until(|heard| heard.story().ends_with("offline connected"))
        .await;
    let mended = seconds(&listener.packets);
    listener
        .until(|heard| seconds(&heard.packets) > mended + 0.5)
        .await;
    let distinct: HashSet<_> = listener
        .packets
        .iter()
        .map(|packet| packet.bytes.to_vec())
        .collect();
    assert_eq!(distinct.len(), listener.packets.len());
    assert!(!listener.story().contains("gap"));
}

/// Prints how soon audio was back each time, which `--nocapture` shows.
#[test]
fn the_engine_rides_out_a_cut_a_stall_and_a_restart_of_icecast() {
    let (tunewatch, mut icecast) = (Tunewatch::new(), Icecast::start());
    tunewatch.run(&[
        "add-station",
        &icecast.play("/Harbour.mp3", half_a_minute(), 30.0),
    ]);
    let _engine = tunewatch.serve();
    let heard = |row: &serde_json::Value| row["audio_seconds"].as_f64().unwrap();
    let state =
        |state: &str| heard(&tunewatch.channel_when("Harbour", state, |row| row["state"] == state));
    let recovers = |outage: &str, before: f64| {
        let ended = Instant::now();
        tunewatch.channel_when("Harbour", "plays on", |row| {
            row["state"] == "live" && heard(row) > before + 1.0
        });
        println!(
            "{outage}: a second of new audio after {:.1?}",
            ended.elapsed()
        );
    };

    let before = state("live");
    assert_eq!(icecast.cut_listeners("/Harbour.mp3"), 1);
    recovers("cut", before.max(state("live")));

    icecast.freeze();
    let before = state("offline");
    icecast.thaw();
    recovers("stall", before);

    icecast.kill();
    let before = state("offline");
    icecast.restart();
    recovers("restart", before);
}
