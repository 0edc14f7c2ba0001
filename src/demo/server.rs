//! The stations over HTTP, with titles in ICY metadata.

use super::transmitter::{CHUNK, Transmitter};
use parking_lot::Mutex;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

const MAX_LISTENERS: usize = 64;
const MAX_REQUEST_BYTES: u64 = 8192;
const REQUEST_DEADLINE: Duration = Duration::from_secs(30);
/// The bytes of audio between two blocks of metadata: Icecast's default.
const METADATA_INTERVAL: usize = 16_000;

pub(super) async fn accept(listener: TcpListener, transmitters: Vec<Transmitter>) {
    let transmitters: Arc<[_]> = transmitters.into_iter().map(Mutex::new).collect();
    let seats = Arc::new(Semaphore::new(MAX_LISTENERS));
    while let Ok(seat) = Arc::clone(&seats).acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            tokio::time::sleep(CHUNK).await;
            continue;
        };
        let transmitters = Arc::clone(&transmitters);
        tokio::spawn(async move {
            // An error only means that the listener has left.
            let _ = answer(socket, &transmitters).await;
            drop(seat);
        });
    }
}

async fn answer(mut socket: TcpStream, transmitters: &[Mutex<Transmitter>]) -> io::Result<()> {
    let request = tokio::time::timeout(REQUEST_DEADLINE, read_request(&mut socket)).await??;
    let mount = request.first().and_then(|line| line.split(' ').nth(1));
    let Some(transmitter) = transmitters
        .iter()
        .find(|transmitter| Some(&*transmitter.lock().programme.schedule.mount()) == mount)
    else {
        return socket.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n").await;
    };
    let (schedule, spec) = {
        let programme = &transmitter.lock().programme;
        (programme.schedule, programme.music.spec())
    };
    let wants_titles = |line: &String| line.replace(' ', "") == "icy-metadata:1";
    let mut body = Body::new(request.iter().any(wants_titles));
    let mut head = format!(
        "HTTP/1.0 200 OK\r\nContent-Type: audio/wav\r\nicy-name: {}\r\nicy-genre: {}\r\n",
        schedule.name, schedule.genre
    );
    if body.until_metadata.is_some() {
        head += &format!("icy-metaint: {METADATA_INTERVAL}\r\n");
    }
    socket.write_all((head + "\r\n").as_bytes()).await?;
    let header = spec.into_header_for_infinite_file();
    socket.write_all(&body.wrap(&header, None)).await?;
    let mut next = 0;
    loop {
        let chunks = transmitter.lock().chunks_from(next, Instant::now());
        for chunk in chunks {
            let bytes = body.wrap(&chunk.bytes, chunk.title.as_deref());
            socket.write_all(&bytes).await?;
            next = chunk.number + 1;
        }
        tokio::time::sleep(CHUNK).await;
    }
}

/// The request's lines, in lower case.
async fn read_request(socket: &mut TcpStream) -> io::Result<Vec<String>> {
    let mut lines = BufReader::new(socket.take(MAX_REQUEST_BYTES)).lines();
    let mut request = Vec::new();
    while let Some(line) = lines.next_line().await?.filter(|line| !line.is_empty()) {
        request.push(line.to_lowercase());
    }
    Ok(request)
}

/// Puts metadata between the audio, for a listener who asked for it.
struct Body {
    until_metadata: Option<usize>,
    last_title: Option<String>,
}

impl Body {
    fn new(with_metadata: bool) -> Self {
        Self {
            until_metadata: with_metadata.then_some(METADATA_INTERVAL),
            last_title: None,
        }
    }

    fn wrap(&mut self, mut audio: &[u8], title: Option<&str>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(audio.len() + 1);
        while let Some((before, after)) =
            self.until_metadata.and_then(|n| audio.split_at_checked(n))
        {
            bytes.extend_from_slice(before);
            match title.filter(|_| title != self.last_title.as_deref()) {
                Some(title) => bytes.extend(metadata(title)),
                None => bytes.push(0),
            }
            self.last_title = title.map(str::to_owned);
            self.until_metadata = Some(METADATA_INTERVAL);
            audio = after;
        }
        bytes.extend_from_slice(audio);
        self.until_metadata = self.until_metadata.map(|count| count - audio.len());
        bytes
    }
}

/// A count of 16-byte lines, then the lines. Titles are cleaned when they are read from a file,
/// which keeps them far shorter than the 255 lines that fit.
fn metadata(title: &str) -> Vec<u8> {
    // ICY has no escapes, and this pair would end the title.
    let text = format!("StreamTitle='{}';", title.replace("';", "' ;"));
    let lines = text.len().div_ceil(16).min(255);
    let mut block = [&[lines as u8], text.as_bytes()].concat();
    block.resize(1 + 16 * lines, 0);
    block
}
