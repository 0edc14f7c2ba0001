//! What does not play says why, in one line, and cannot make us read without end.

use crate::fixtures::*;
use crate::http::{OK, Server};
use std::time::Duration;

async fn refused(url: &str, cause: &str) {
    let said = probe(&url.replace("//", "//user:secret@"))
        .await
        .expect_err(url)
        .to_string();
    assert!(said.contains(cause), "{url}: wanted '{cause}' in: {said}");
    assert!(
        !said.contains("secret") && !said.contains(char::is_control),
        "{said}"
    );
}

fn endless(server: &Server, path: &str, start: &'static str, repeated: Vec<u8>) -> String {
    server.handle(path, move |_, _, stream| {
        stream.write_all(start.as_bytes())?;
        loop {
            stream.write_all(&repeated)?;
        }
    })
}

#[tokio::test]
async fn what_is_no_station_is_refused_by_name() {
    let server = Server::start();
    let hls = |rest: &str| format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n{rest}\n#EXT-X-ENDLIST\n");
    let undecodable = [&encoded(AAC)[..3], &[0x80, 0x0c, 0x9f, 0xfc], &[0x40; 93]]
        .concat()
        .repeat(200);
    for (url, cause) in [
        (format!("{}/gone", server.base), "404"),
        (
            server.reply("/full", "ICY 400 Server \x1b[2JFull\r\n\r\n", ""),
            "400 Server Full",
        ),
        (
            server.reply("/locked", "HTTP/1.0 401 No\r\n\r\n", ""),
            "password",
        ),
        (
            server.serve("/page", "\n<!DOCTYPE html><p>Listen live"),
            "web page",
        ),
        (server.serve("/empty", ""), "no audio"),
        (
            server.serve("/json", "{\"listen\": \"http://x\"}"),
            "no audio",
        ),
        (server.serve("/undecodable", undecodable), "no audio"),
        (
            server.serve("/wma", encoded("-c:a wmav2 -f asf")),
            "Windows Media",
        ),
        (
            server.serve("/blank.pls", "[playlist]\n"),
            "playlist names no stream",
        ),
        (
            server.serve("/self", "#EXTM3U\nself\n"),
            "playlist leads back",
        ),
        (
            server.serve("/local", "#EXTM3U\nfile:///etc/hostname\n"),
            "local file",
        ),
        (
            server.serve("/segment", hls("file:///etc/hostname")),
            "local file",
        ),
        (
            server.reply(
                "/escape",
                "HTTP/1.0 302 Found\r\nLocation: file:///etc/hostname\r\n\r\n",
                "",
            ),
            "local file",
        ),
        (
            server.reply(
                "/round",
                "HTTP/1.0 302 Found\r\nLocation: /round\r\n\r\n",
                "",
            ),
            "redirects",
        ),
        (
            server.serve("/drm", hls("#EXT-X-KEY:METHOD=SAMPLE-AES,URI=\"k\"\na")),
            "copy-protected",
        ),
    ] {
        refused(&url, cause).await;
    }
}

#[tokio::test]
async fn every_limit_ends_in_a_refusal() {
    let server = Server::start();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = std::iter::repeat_with(|| random.u8(..))
        .take(1 << 16)
        .collect();
    let text = b"#comment\n".repeat(1000);
    endless(&server, "/huge.ts", OK, vec![0; 1 << 16]);
    let deeper = |_: &str, count, stream: &mut dyn std::io::Write| {
        write!(stream, "{OK}#EXTM3U\n?{count}\n?{count}x\n")
    };
    for (url, cause) in [
        (endless(&server, "/noise", OK, noise), "no audio"),
        (
            endless(&server, "/list", OK, text.clone()),
            "playlist is larger",
        ),
        (
            endless(&server, "/icy", "ICY 200 OK\r\n", text),
            "header is larger",
        ),
        (
            endless(
                &server,
                "/head",
                "HTTP/1.0 200 OK\r\nName: ",
                vec![b'a'; 4096],
            ),
            "header is larger",
        ),
        (
            server.serve("/hls", "#EXTM3U\n#EXT-X-TARGETDURATION:1\nhuge.ts\n"),
            "segment is larger",
        ),
        (server.handle("/deep", deeper), "nested"),
    ] {
        refused(&url, cause).await;
    }
    assert!(server.requests("/deep").len() <= tunewatch::source::limits::ATTEMPTS);
}

#[tokio::test]
async fn a_server_that_dawdles_is_given_up_on() {
    let server = Server::start();
    let dawdle = |path, head: &'static str, drip: &'static [u8]| {
        server.handle(path, move |_, _, stream| {
            stream.write_all(head.as_bytes())?;
            loop {
                stream.write_all(drip)?;
                std::thread::sleep(Duration::from_millis(200));
            }
        })
    };
    let (mute, junk) = (dawdle("/mute", "", b""), dawdle("/junk", OK, b"\x01\x02"));
    server.serve("/good", encoded(MP3));
    let list = server.serve("/list", "#EXTM3U\nmute\ngood\n");
    let deaf = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let secure = format!("https://{}/", deaf.local_addr().unwrap());
    tokio::join!(
        refused(&secure, "http:// in place of https://"),
        refused(&mute, "did not answer"),
        refused(&junk, "no audio"),
        plays(&list, SECONDS)
    );
}
