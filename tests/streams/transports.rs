//! The ways from an address to its audio.

use crate::binary::{Tunewatch, rows};
use crate::fixtures::*;
use crate::http::{Server, with_titles};
use tunewatch::source::{self, Address, Transport};

/// `u:p`.
const LOGIN: &str = "Authorization: Basic dTpw";

fn with_password(url: &str) -> String {
    url.replace("//", "//u:p@")
}

#[tokio::test]
async fn shoutcast_1_gives_its_name_and_titles() {
    let server = Server::start();
    let head = b"ICY 200 OK\r\nicy-name:Caf\xe9 Cr\xe8me\r\nno colon\r\nicy-metaint :4096\r\n\r\n";
    let titles: [&[u8]; 3] = [b"A - One", b"A - One", b"Beyonc\xe9 - D\xe9j\xe0 Vu"];
    let stream = server.reply("/;", head, with_titles(&encoded(MP3)[777..], 4096, &titles));
    let moved = server.reply(
        "/moved",
        format!("ICY 302 Found\nLocation: {stream}\n\n"),
        "",
    );
    let status_page = server.serve("/", "<HTML><HEAD><title>SHOUTcast Administrator</title>");
    for url in [stream, moved, status_page] {
        let found = plays(&url, SECONDS).await;
        assert_eq!(
            (found.transport, found.name.as_deref()),
            (Transport::Shoutcast, Some("Café Crème"))
        );
        assert_eq!(found.titles, ["A - One", "Beyoncé - Déjà Vu"]);
        assert_eq!(found.kbps, 128.0);
    }
    assert!(server.requests("/;")[0].contains("Icy-Metadata: 1"));
}

#[tokio::test]
async fn a_station_may_name_the_charset_of_its_titles() {
    let body = with_titles(&encoded(MP3), 4096, &[b"\xe9"]);
    let url = Server::start().reply("/a", "HTTP/1.0 200 OK\r\nicy-metaint: 4096\r\n\r\n", body);
    let found = source::probe(
        &network(),
        &Address::parse(&url).unwrap(),
        "koi8-r".parse().ok(),
        1.0,
    )
    .await;
    assert_eq!(found.unwrap().titles, ["И"]);
}

#[tokio::test]
async fn playlists_are_followed_whatever_their_label() {
    let server = Server::start();
    let good = server.reply(
        "/good",
        "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n",
        encoded(AAC),
    );
    server.serve("/junk", [0u8; 5000]);
    let utf16: Vec<u8> = format!("\u{feff}{good}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (number, list) in [
        format!("[Playlist]\r\nfile3={good}\r\nFile1=/gone\r\nFILE2=/junk\r\n\0").into_bytes(),
        "\u{feff}#EXTM3U\n\n#EXTINF:-1,Nested\nfile:///etc/hostname\nlist0\n".into(),
        format!("<ASX><Entry><Title>R&B</TITLE><REF HREF=\"{good}?a=1&b=2\"></Entry></asx>").into(),
        format!("<?xml version=\"1.0\"?><playlist><trackList><track><location>{good}?a&amp;b</location></track>").into(),
        format!("[playlist]\nFile1=\"{good}\"\n").into(),
        utf16,
    ]
    .iter()
    .enumerate()
    {
        let head = "HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n";
        plays(&server.reply(&format!("/list{number}"), head, list), SECONDS).await;
    }
    let asked = server.requests("/good").join("\n");
    assert!(asked.contains("/good?a=1&b=2 ") && asked.contains("/good?a&b "));
}

#[tokio::test]
async fn a_stream_that_begins_like_utf_16_is_audio() {
    let server = Server::start();
    // More than is sniffed, and no pair of these bytes is a control character.
    let rest_of_frame = [0x1e, 0xf9, 0x75, 0xa0].repeat(600);
    for mark in [[0xff, 0xfe], [0xfe, 0xff]] {
        let stream = [&mark[..], &rest_of_frame, &encoded(MP3)].concat();
        plays(&server.serve("/", stream), SECONDS).await;
    }
}

#[tokio::test]
async fn a_password_reaches_its_own_server_and_no_other() {
    let (own, other) = (Server::start(), Server::start());
    let [near, far] = [&own, &other].map(|server| server.serve("/stream", encoded(MP3)));
    for target in [near, far] {
        let redirect = own.reply(
            "/moved",
            format!("HTTP/1.0 302 Found\r\nLocation: {target}\r\n\r\n"),
            "",
        );
        for url in [redirect, own.serve("/list", &target)] {
            plays(&with_password(&url), SECONDS).await;
        }
    }
    let logins = |server: &Server| {
        Vec::from_iter(
            server
                .requests("/stream")
                .iter()
                .map(|head| head.contains(LOGIN)),
        )
    };
    assert_eq!(
        (logins(&own), logins(&other)),
        (vec![true; 2], vec![false; 2])
    );
}

fn heard_seconds(command: &mut std::process::Command) -> f64 {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    rows(&String::from_utf8_lossy(&output.stdout))[0]["audio_seconds"]
        .as_f64()
        .unwrap()
}

#[test]
fn https_plays_only_with_a_trusted_certificate() {
    let (tunewatch, (server, certificate)) = (Tunewatch::new(), Server::start_tls());
    let url = server.serve("/a", encoded(MP3));
    assert!(tunewatch.refusal(&["probe", &url]).contains("certificate"));
    std::fs::write(tunewatch.path("trusted.pem"), certificate).unwrap();
    assert!(
        heard_seconds(
            tunewatch
                .command(&["probe", &url, "--json"])
                .env("SSL_CERT_FILE", "trusted.pem")
        ) > 2.9
    );
}

#[test]
fn http_plays_on_a_machine_with_no_certificates() {
    let (tunewatch, url) = (Tunewatch::new(), Server::start().serve("/a", encoded(MP3)));
    let mut command = tunewatch.command(&["probe", &url, "--json"]);
    assert!(
        heard_seconds(
            command
                .env("SSL_CERT_FILE", "none")
                .env("SSL_CERT_DIR", "none")
        ) > 2.9
    );
}

#[test]
fn the_proxy_variables_are_obeyed() {
    let (tunewatch, station, proxy) = (Tunewatch::new(), Server::start(), Server::start());
    let url = format!("{}/only-by-proxy", station.base);
    proxy.serve(&url, encoded(MP3));
    let mut command = tunewatch.command(&["probe", &url, "--json"]);
    for name in ["NO_PROXY", "no_proxy", "HTTP_PROXY"] {
        command.env_remove(name);
    }
    assert!(heard_seconds(command.env("http_proxy", &proxy.base)) > 2.9);
}
