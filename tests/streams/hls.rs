//! HLS in all its forms.

use crate::fixtures::*;
use crate::http::{OK, Server};
use std::fs;
use std::time::{Duration, Instant};
use tunewatch::codec::Packet;
use tunewatch::source::{SourceError, StationEvent, Transport};

const PACKAGED: &str = "-c:a aac -f hls -hls_time 1 -hls_list_size 0";

/// Serves all that ffmpeg packaged, and gives the playlist's address.
fn publish(server: &Server, options: &str) -> String {
    for entry in fs::read_dir(file(options).parent().unwrap())
        .unwrap()
        .flatten()
    {
        server.serve(
            &format!("/{}", entry.file_name().display()),
            fs::read(entry.path()).unwrap(),
        );
    }
    format!("{}/out", server.base)
}

fn id3(artist: &str, title: &str) -> Vec<u8> {
    let frame = |id: &str, text: &str| {
        [
            id.as_bytes(),
            &[0, 0, 0, text.len() as u8 + 1, 0, 0, 3],
            text.as_bytes(),
        ]
        .concat()
    };
    let frames = [frame("TPE1", artist), frame("TIT2", title)].concat();
    [&b"ID3\x04\0\0\0\0\0"[..], &[frames.len() as u8], &frames].concat()
}

fn finished(entries: &str) -> String {
    format!("#EXTM3U\n#EXT-X-TARGETDURATION:3\n{entries}\n#EXT-X-ENDLIST\n")
}

#[tokio::test]
async fn every_packaging_plays() {
    for extra in [
        "",
        "-hls_flags single_file",
        "-hls_segment_type fmp4",
        "-hls_segment_type fmp4 -hls_flags single_file",
        "-hls_segment_type fmp4 -c:a flac -strict -2",
        "-hls_segment_type fmp4 -c:a libopus -strict -2",
        "-hls_enc 1 -hls_enc_key 0123456789abcdef -hls_enc_iv fedcba9876543210",
        "-c:a libmp3lame",
    ] {
        let server = Server::start();
        publish(&server, &format!("{PACKAGED} {extra}"));
        let master = "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=128000\ngone\n#EXT-X-STREAM-INF:BANDWIDTH=64000\nout\n";
        assert_eq!(
            plays(&server.serve("/master", master), SECONDS)
                .await
                .transport,
            Transport::Hls
        );
    }
}

#[tokio::test]
async fn a_key_without_a_vector_uses_the_segment_number() {
    use aes::cipher::{BlockModeEncrypt, KeyIvInit, block_padding::Pkcs7};
    let server = Server::start();
    let encryptor =
        cbc::Encryptor::<aes::Aes128>::new(&[7; 16].into(), &42u128.to_be_bytes().into());
    server.serve(
        "/a",
        encryptor.encrypt_padded_vec::<Pkcs7>(&[id3("A", "One"), encoded(AAC)].concat()),
    );
    server.serve("/key", [7; 16]);
    let list = finished("#EXT-X-MEDIA-SEQUENCE:42\n#EXT-X-KEY:METHOD=AES-128,URI=\"key\"\na");
    assert_eq!(
        plays(&server.serve("/list", list), SECONDS).await.titles,
        ["A - One"]
    );
}

#[tokio::test]
async fn titles_come_from_every_carrier_across_discontinuities() {
    let server = Server::start();
    publish(&server, &format!("{PACKAGED} -hls_segment_type fmp4"));
    server.serve("/packed", [id3("B", "Packed"), encoded(MP3)].concat());
    server.serve("/plain", encoded(AAC));
    let mut timed = [
        &b"\x47\x41\x23\x10\0\0\x01\xbd\0\0\x80\0\0"[..],
        &id3("C", "Timed"),
    ]
    .concat();
    timed.resize(188, 0xff);
    server.serve("/timed", [timed, encoded(TS)].concat());
    let event = [
        &b"emsg\x01\0\0\0"[..],
        &[0; 20],
        b"https://aomedia.org/emsg/ID3\0\0",
        &id3("D", "Event"),
    ]
    .concat();
    let fragment =
        fs::read(file(&format!("{PACKAGED} -hls_segment_type fmp4")).with_file_name("out0.m4s"))
            .unwrap();
    server.serve(
        "/event",
        [
            &(event.len() as u32 + 4).to_be_bytes()[..],
            &event,
            &fragment,
        ]
        .concat(),
    );
    let entries = [
        "#EXTINF:3,title=\"Listed\",artist=\"A\"\nplain",
        "packed",
        "timed",
        "#EXT-X-MAP:URI=\"init.mp4\"\nevent",
    ];
    let list = server.serve("/list", finished(&entries.join("\n#EXT-X-DISCONTINUITY\n")));
    assert_eq!(
        plays(&list, 3.0 * SECONDS + 1.0).await.titles,
        ["A - Listed", "B - Packed", "C - Timed", "D - Event"]
    );
}

#[tokio::test]
async fn a_live_playlist_is_joined_near_its_end_and_followed_as_it_slides() {
    const PER_SEGMENT: usize = 10;
    const MISSING: usize = 6;
    let server = Server::start();
    let sent = packets(&demux(&encoded(MP3)));
    let segments: Vec<_> = sent.chunks(PER_SEGMENT).take(9).collect();
    for (number, segment) in segments
        .iter()
        .enumerate()
        .filter(|&(number, _)| number != MISSING)
    {
        server.serve(
            &format!("/{number}"),
            Vec::from_iter(segment.iter().flat_map(|packet| packet.bytes.to_vec())),
        );
    }
    let url = server.handle("/live", |_, reloads, stream| {
        let first = reloads.min(4);
        write!(
            stream,
            "{OK}#EXTM3U\n#EXT-X-TARGETDURATION:0.3\n#EXT-X-MEDIA-SEQUENCE:{first}\n"
        )?;
        (first..first + 5).try_for_each(|number| writeln!(stream, "#EXTINF:0.3,\n{number}"))
    });
    let expected = [&segments[2..MISSING], &segments[MISSING + 1..]]
        .concat()
        .concat();
    let mut listener = Listener::new(&url);
    listener
        .until(|heard| heard.packets.len() >= expected.len())
        .await;
    assert!(listener.packets == expected);
    assert_eq!(listener.story(), "connecting connected format gap format");
}

#[tokio::test]
async fn an_encoder_that_restarts_its_numbers_is_rejoined_without_a_stall() {
    let server = Server::start();
    server.serve("/100", encoded(MP3));
    server.serve("/0", encoded(AAC));
    let url = server.handle("/live", |_, reloads, stream| {
        let first = if reloads == 0 { 100 } else { 0 };
        write!(
            stream,
            "{OK}#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:{first}\n{first}\n"
        )
    });
    let mut listener = Listener::new(&url);
    listener
        .until(|heard| heard.story().ends_with("gap connected format"))
        .await;
    assert_eq!(
        listener.others[3],
        StationEvent::Offline(SourceError::Ended)
    );
}

/// Segments of 0.26 s, each served under its number, and their packets.
fn numbered(server: &Server) -> Vec<Vec<Packet>> {
    let sent = packets(&demux(&encoded(MP3)));
    let segments: Vec<_> = sent.chunks(10).map(<[_]>::to_vec).collect();
    for (number, segment) in segments.iter().enumerate() {
        server.serve(&format!("/{number}"), bytes(segment));
    }
    segments
}

fn bytes(packets: &[Packet]) -> Vec<u8> {
    packets
        .iter()
        .flat_map(|packet| packet.bytes.to_vec())
        .collect()
}

/// A window of five segments that slides by one at each request, and ends at `last`. `tags` gives
/// what stands before a segment, and `fails` the requests that get a 503.
fn sliding(
    server: &Server,
    last: usize,
    tags: fn(usize) -> &'static str,
    fails: fn(usize) -> bool,
) -> String {
    server.handle("/live", move |_, earlier, stream| {
        if fails(earlier) {
            return stream.write_all(b"HTTP/1.0 503 Busy\r\n\r\n");
        }
        let first = earlier.min(last - 4);
        let mut text = format!("{OK}#EXT-X-TARGETDURATION:0.5\n#EXT-X-MEDIA-SEQUENCE:{first}\n");
        text.extend(
            (first..first + 5).map(|number| format!("{}\n#EXTINF:0.26,\n{number}\n", tags(number))),
        );
        text.extend((first + 4 == last).then_some("#EXT-X-ENDLIST\n"));
        stream.write_all(text.as_bytes())
    })
}

async fn until_off_the_air(url: &str) -> Listener {
    let mut listener = Listener::new(url);
    let is_off =
        |event: &StationEvent| matches!(event, StationEvent::Offline(SourceError::OffAir(_)));
    listener
        .until(|heard| heard.others.last().is_some_and(is_off))
        .await;
    listener
}

#[tokio::test]
async fn a_segment_or_a_reload_that_fails_or_hangs_once_leaves_no_gap() {
    let server = Server::start();
    let segments = numbered(&server);
    for (number, failure) in [
        (3, "HTTP/1.0 404 No\r\n\r\n"),
        (5, "HTTP/1.0 200 OK\r\n\r\n<html>Error"),
        (7, ""),
    ] {
        let whole = [OK.as_bytes(), &bytes(&segments[number])].concat();
        server.handle(
            &format!("/{number}"),
            move |_, earlier, stream| match earlier {
                0 if failure.is_empty() => {
                    stream.write_all(&whole[..1000])?;
                    std::thread::sleep(Duration::from_secs(60));
                    Ok(())
                }
                0 => stream.write_all(failure.as_bytes()),
                _ => stream.write_all(&whole),
            },
        );
    }
    let listener = until_off_the_air(&sliding(&server, 8, |_| "", |earlier| earlier == 2)).await;
    assert!(listener.packets == segments[2..=8].concat());
    assert_eq!(
        listener.story(),
        "connecting connected format offline offline"
    );
}

#[tokio::test]
async fn a_station_that_signs_off_is_not_replayed_even_after_a_restart() {
    let server = Server::start();
    let segments = numbered(&server);
    let url = sliding(&server, 6, |_| "", |_| false);
    assert!(until_off_the_air(&url).await.packets == segments[2..=6].concat());
    assert!(until_off_the_air(&url).await.packets.is_empty());
    assert_eq!(server.requests("/6").len(), 1);
}

#[tokio::test]
async fn a_playlist_is_reloaded_no_sooner_than_is_allowed() {
    let server = Server::start();
    numbered(&server);
    let began = Instant::now();
    until_off_the_air(&sliding(&server, 8, |_| "", |_| false)).await;
    assert!(
        began.elapsed() >= Duration::from_secs(2),
        "four reloads, each after a change"
    );
}

#[tokio::test]
async fn a_marked_break_is_an_advert_and_a_marked_gap_is_not_fetched() {
    let server = Server::start();
    numbered(&server);
    let tags = |number| match number {
        3 => "#EXT-X-CUE-OUT:30",
        5 => "#EXT-X-CUE-IN",
        6 => "#EXT-X-GAP",
        _ => "",
    };
    let listener = until_off_the_air(&sliding(&server, 7, tags, |_| false)).await;
    let story = listener.others.iter().filter_map(|event| match event {
        StationEvent::Title(title) => Some(if title.advert { "advert" } else { "over" }),
        StationEvent::Gap => Some("gap"),
        _ => None,
    });
    assert_eq!(Vec::from_iter(story)[..3], ["advert", "over", "gap"]);
    assert!(server.requests("/6").is_empty());
}

#[tokio::test]
async fn variables_reach_from_the_master_playlist_to_the_segments() {
    let server = Server::start();
    server.serve("/high/a", encoded(AAC));
    server.serve(
        "/high/list",
        finished("#EXT-X-DEFINE:IMPORT=\"t\"\na?t={$t}"),
    );
    let master = "#EXT-X-DEFINE:NAME=\"q\",VALUE=\"high\"\n#EXT-X-DEFINE:QUERYPARAM=\"t\"\n\
                  #EXT-X-STREAM-INF:BANDWIDTH=1\n{$q}/list\n";
    plays(&format!("{}?t=7", server.serve("/master", master)), SECONDS).await;
    assert!(server.requests("/high/a")[0].starts_with("GET /high/a?t=7 "));
}
