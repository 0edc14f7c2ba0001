//! A station on loopback that sends given samples as WAV: a long opening burst, so that a test
//! need not wait for them, and the rest in real time.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};
use tunewatch::codec::{Format, wav_header};
use tunewatch::rewind::to_pcm16;

pub const RATE: u32 = 22_050;
const BYTES_PER_SECOND: usize = 2 * RATE as usize;

/// Returns the URL. Each connection starts from the beginning, and the samples loop.
pub fn serve(mono: &[f32], burst_seconds: f64) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let bytes = Arc::new(to_pcm16(mono));
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let bytes = bytes.clone();
            thread::spawn(move || send(client, &bytes, burst_seconds));
        }
    });
    url
}

fn send(mut client: TcpStream, bytes: &[u8], burst_seconds: f64) -> io::Result<()> {
    let mut request = BufReader::new(&client).lines();
    request.find(|line| line.as_ref().map_or(true, String::is_empty));
    client.write_all(b"HTTP/1.0 200 OK\r\nContent-Type: audio/wav\r\n\r\n")?;
    client.write_all(&wav_header(&Format::pcm16(RATE, 1), u32::MAX))?;
    let (began, mut sent_seconds) = (Instant::now(), 0.0_f64);
    for chunk in bytes.chunks(BYTES_PER_SECOND / 10).cycle() {
        let due = Duration::from_secs_f64((sent_seconds - burst_seconds).max(0.0));
        thread::sleep(due.saturating_sub(began.elapsed()));
        client.write_all(chunk)?;
        sent_seconds += chunk.len() as f64 / BYTES_PER_SECOND as f64;
    }
    Ok(())
}
