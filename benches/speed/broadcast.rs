//! Any number of MP3 stations on loopback.

use anyhow::{Context, Result};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

pub const BYTES_A_SECOND: usize = 16_000;
/// About one Ethernet packet each, as a real station's audio arrives.
const WRITES_A_SECOND: u32 = 10;

/// Serves `/NUMBER` from that station's own place in the programme, round and round, in real time.
pub fn broadcast(mp3: Arc<[u8]>, stations: usize, burst_seconds: u32) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = format!("http://{}", listener.local_addr()?);
    let serve = move |mut stream: std::net::TcpStream| -> Result<()> {
        let head: Vec<String> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let number: usize = head
            .concat()
            .split(['/', ' '])
            .nth(2)
            .context("no path")?
            .parse()?;
        stream.write_all(b"HTTP/1.0 200 OK\r\n\r\n")?;
        let (began, chunks) = (
            Instant::now(),
            mp3.chunks(BYTES_A_SECOND / WRITES_A_SECOND as usize),
        );
        for (write, chunk) in chunks
            .clone()
            .cycle()
            .skip(number * chunks.len() / stations)
            .enumerate()
        {
            let due = Duration::from_secs(1) / WRITES_A_SECOND
                * (write as u32).saturating_sub(WRITES_A_SECOND * burst_seconds);
            thread::sleep(due.saturating_sub(began.elapsed()));
            stream.write_all(chunk)?;
        }
        Ok(())
    };
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(stream));
        }
    });
    Ok(address)
}
