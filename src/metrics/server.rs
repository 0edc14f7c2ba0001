//! Answers `GET /metrics`: one request to a connection, and a few connections at a time.

use super::{PATIENCE, render, snapshot};
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

/// So that a client which dawdles does not hold up a scrape.
const THREADS: usize = 4;
const MOST_HEAD_BYTES: usize = 16 << 10;

/// Serves the metrics of the engine at this socket, whether or not it runs, for ever.
pub fn serve(listener: &TcpListener, socket: &Path) {
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                for client in listener.incoming() {
                    match client {
                        Ok(client) => drop(answer(client, socket)),
                        // Out of descriptors, most likely.
                        Err(_) => thread::sleep(Duration::from_secs(1)),
                    }
                }
            });
        }
    });
}

fn answer(mut client: TcpStream, socket: &Path) -> io::Result<()> {
    let head = read_head(&mut client)?;
    let mut words = head.split([' ', '?']);
    let (method, path) = (words.next().unwrap_or_default(), words.next());
    let (status, body) = match (method, path) {
        ("GET" | "HEAD", Some("/metrics")) => ("200 OK", render(snapshot(socket).ok().as_ref())),
        ("GET" | "HEAD", _) => ("404 Not Found", "The metrics are at /metrics.\n".into()),
        _ => ("405 Method Not Allowed\r\nAllow: GET, HEAD", String::new()),
    };
    let reply = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n{}",
        body.len(),
        if method == "HEAD" { "" } else { &body }
    );
    client.set_write_timeout(Some(PATIENCE))?;
    client.write_all(reply.as_bytes())
}

/// All of it is read, since closing a connection with unread bytes can destroy the reply.
fn read_head(client: &mut TcpStream) -> io::Result<String> {
    let deadline = Instant::now() + PATIENCE;
    let (mut head, mut piece) = (String::new(), [0; 2048]);
    while !head.contains("\n\r\n") && !head.contains("\n\n") {
        // A timeout of zero is an error, too.
        client.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        let count = client.read(&mut piece)?;
        if count == 0 || head.len() > MOST_HEAD_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        head += &String::from_utf8_lossy(&piece[..count]);
    }
    Ok(head)
}
