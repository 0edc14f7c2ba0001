//! Servers that want something of a player, or do something unasked.

use crate::binary::Tunewatch;
use crate::fixtures::*;
use crate::http::{OK, Server};
use flate2::Compression;
use flate2::read::GzEncoder;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};
use tunewatch::source::{SourceError, StationEvent};

const GZIPPED: &str = "HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n";

fn gzip(plain: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = Vec::new();
    (GzEncoder::new(plain.as_ref(), Compression::fast()).read_to_end(&mut packed)).unwrap();
    packed
}

/// Serves the body only to a request that holds all these lines.
fn picky(server: &Server, path: &str, needs: &'static [&str], body: Vec<u8>) -> String {
    server.handle(path, move |head, _, stream| {
        if needs
            .iter()
            .all(|need| head.lines().any(|line| line == *need))
        {
            stream.write_all(&[OK.as_bytes(), &body].concat())
        } else {
            stream.write_all(b"HTTP/1.0 403 Forbidden\r\n\r\n")
        }
    })
}

async fn refusal(url: &str) -> String {
    probe(url).await.expect_err(url).to_string()
}

#[tokio::test]
async fn a_cookie_lasts_for_one_connection_and_stays_with_its_server() {
    let (own, other) = (Server::start(), Server::start());
    picky(&own, "/baked", &["Cookie: sid=1"], encoded(MP3));
    let sets = |status| {
        format!("HTTP/1.0 {status}\r\nSet-Cookie: sid=1; Path=/\r\nLocation: /baked\r\n\r\n")
    };
    let moved = own.reply("/moved", sets(302), "");
    plays(&moved, SECONDS).await;
    let away = other.serve("/away", encoded(AAC));
    own.serve(
        "/media",
        format!("#EXT-X-TARGETDURATION:3\nbaked\n#EXT-X-DISCONTINUITY\n{away}\n#EXT-X-ENDLIST"),
    );
    plays(
        &own.reply("/master", sets(200), "#EXT-X-STREAM-INF:BANDWIDTH=1\nmedia"),
        2.0 * SECONDS + 0.1,
    )
    .await;
    assert!(!other.requests("/away")[0].contains("sid"));

    Listener::new(&moved)
        .until(|heard| heard.story().matches("offline").count() == 2)
        .await;
    assert!(
        own.requests("/moved")
            .iter()
            .all(|head| !head.contains("sid"))
    );
}

#[test]
fn a_station_gets_its_own_headers_from_every_command() {
    const HEADERS: [&str; 4] = [
        "Referer: http://site.test/",
        "User-Agent: Player",
        "Range: bytes=0-",
        "X-Key: 1",
    ];
    let (tunewatch, server) = (Tunewatch::new(), Server::start());
    let url = picky(&server, "/a", &HEADERS, encoded(MP3));
    assert!(
        tunewatch
            .refusal(&["add-station", &url])
            .contains("--header")
    );
    assert!(
        tunewatch
            .refusal(&["probe", &url, "--header", "Referer"])
            .contains("Name: value")
    );
    let headers = HEADERS.map(|header| ["--header", header]).concat();
    tunewatch.run(&[&["probe", &url], &headers[..]].concat());
    tunewatch.run(&[&["add-station", &url, "--name", "A"], &headers[..]].concat());
    assert!(String::from_utf8_lossy(&tunewatch.attempt(&["doctor"]).stdout).contains("128 kbit/s"));
    let _engine = tunewatch.serve();
    tunewatch.channel_when("A", "is heard", |row| {
        row["audio_seconds"].as_f64() > Some(1.0)
    });
}

#[tokio::test]
async fn what_is_gzipped_unasked_is_inflated_up_to_the_limit() {
    let server = Server::start();
    let stream = server.reply("/a", GZIPPED, gzip(encoded(MP3)));
    let list = format!("[playlist]\nFile1={stream}\n");
    plays(&server.reply("/list", GZIPPED, gzip(&list)), SECONDS).await;
    plays(&server.reply("/mislabelled", GZIPPED, &list), SECONDS).await;
    let hls = gzip("#EXT-X-TARGETDURATION:3\na\n#EXT-X-ENDLIST");
    plays(&server.reply("/hls", GZIPPED, hls), SECONDS).await;
    for (byte, cause) in [(b'#', "playlist is larger"), (0, "no audio")] {
        let bomb = server.reply("/bomb", GZIPPED, gzip(vec![byte; 1 << 20]).repeat(1000));
        assert!(refusal(&bomb).await.contains(cause));
    }
}

#[tokio::test]
async fn a_server_that_asks_for_a_rest_gets_it() {
    let server = Server::start();
    let dated = "Date: Fri, 01 May 2026 08:00:00 GMT\r\nRetry-After: Fri, 01 May 2026 08:02:00 GMT";
    for (header, seconds) in [
        ("Retry-After: 120", 120),
        (dated, 120),
        ("Retry-After: 999999", 3600),
    ] {
        let url = server.reply(
            "/busy",
            format!("HTTP/1.0 503 Busy\r\n{header}\r\n\r\n"),
            "",
        );
        let wait = Duration::from_secs(seconds);
        assert_eq!(
            probe(&url).await,
            Err(SourceError::Busy { code: 503, wait })
        );
    }
    server.reply(
        "/rest",
        "HTTP/1.0 429 Slow Down\r\nRetry-After: 2\r\n\r\n",
        "",
    );
    let (began, mut listener) = (
        Instant::now(),
        Listener::new(&server.serve("/list", "#EXTM3U\ngone\nrest\n")),
    );
    listener
        .until(|heard| heard.story().ends_with("offline offline"))
        .await;
    assert!(began.elapsed() >= Duration::from_secs(2));
    assert!(matches!(
        listener.others[1],
        StationEvent::Offline(SourceError::InPlaylist(_))
    ));
}

#[tokio::test]
async fn a_server_with_no_source_is_off_the_air() {
    let server = Server::start();
    for (head, cause) in [
        ("ICY 401 Service Unavailable", "off the air"),
        ("HTTP/1.0 401 Service Unavailable", "off the air"),
        ("HTTP/1.0 404 File Not Found", "off the air"),
        ("ICY 401 Authorization Required", "password"),
    ] {
        let said = refusal(&server.reply("/;", format!("{head}\r\n\r\n"), "")).await;
        assert!(said.contains(cause), "{head}: {said}");
    }
    server.reply("/;", "ICY 401 Service Unavailable\r\n\r\n", "");
    assert!(
        refusal(&server.serve("/", "<html>Server is currently down"))
            .await
            .contains("off the air")
    );
}

#[tokio::test]
async fn the_stream_is_found_behind_shoutcasts_page() {
    const PAGE: &str = "<HTML><HEAD><title>SHOUTcast Administrator</title>";
    for (asked, page, stream) in [
        ("/listen", "/listen", "/;"),
        ("/proxy/a", "/proxy/a", "/proxy/a/;"),
        ("/stream", "/index.html?sid=2", "/;?sid=2"),
    ] {
        let server = Server::start();
        let url = server.reply(
            asked,
            format!("HTTP/1.0 302 Found\r\nLocation: {page}\r\n\r\n"),
            "",
        );
        let path = |target: &'static str| target.split('?').next().unwrap();
        server.serve(path(page), PAGE);
        server.serve(path(stream), encoded(MP3));
        plays(&url, SECONDS).await;
        assert!(server.requests(path(stream))[0].starts_with(&format!("GET {stream} ")));
    }
    let server = Server::start();
    server.serve("/;", encoded(MP3));
    assert!(
        refusal(&server.serve("/about", "<html>About us"))
            .await
            .contains("web page")
    );
}

#[tokio::test]
async fn tls_that_cannot_work_is_blamed_on_the_server() {
    // The first is the alert "handshake failure", which a server with no cipher in common sends.
    for (answer, cause) in [
        (
            &b"\x15\x03\x03\x00\x02\x02\x28"[..],
            "outdated encryption (TLS",
        ),
        (b"HTTP/1.0 400 Bad Request\r\n\r\n", "does not speak TLS"),
        (b"", "hung up"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut socket, _) = listener.accept()?;
            let _hello = socket.read(&mut [0; 8192])?;
            socket.write_all(answer)
        });
        let said = refusal(&url).await;
        assert!(
            said.contains(cause) && said.contains("http://") && !said.contains("network"),
            "{said}"
        );
    }
}

#[test]
fn an_unknown_issuer_is_named_and_a_playlist_may_end_without_close_notify() {
    let (tunewatch, (server, certificate)) = (Tunewatch::new(), Server::start_tls());
    server.serve("/a", encoded(MP3));
    let url = server.handle("/list", |_, _, stream| {
        write!(stream, "{OK}#EXTM3U\na\n")?;
        stream.flush()?;
        Err(std::io::Error::other("the socket just closes"))
    });
    let probe_trusting = |certificate| {
        std::fs::write(tunewatch.path("trusted.pem"), certificate).unwrap();
        let mut command = tunewatch.command(&["probe", &url]);
        let output = command
            .env("SSL_CERT_FILE", "trusted.pem")
            .output()
            .unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    let mut other = rcgen::CertificateParams::default();
    other
        .distinguished_name
        .push(rcgen::DnType::CommonName, "Another issuer");
    let other = other
        .self_signed(&rcgen::KeyPair::generate().unwrap())
        .unwrap();
    let said = probe_trusting(other.pem());
    assert!(
        said.contains("intermediate") && !said.contains("clock"),
        "{said}"
    );
    assert_eq!(probe_trusting(certificate), "");
}
