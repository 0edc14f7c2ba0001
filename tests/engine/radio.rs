//! Stations that open with a long burst, so that a test need not wait for a song to be heard.

use crate::binary::Tunewatch;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use tunewatch::synth::{self, Song, Style};

pub const RATE: u32 = 22_050;
/// A quarter of a second at 64 kbit/s.
const CHUNK: usize = 2000;
const BURST_CHUNKS: usize = 4 * 28;

pub type Programme = LazyLock<Arc<[u8]>>;

pub static ROCK: Programme = LazyLock::new(|| song(1, Style::Rock));
pub static MORE_ROCK: Programme = LazyLock::new(|| song(2, Style::Rock));
pub static BALLAD: Programme = LazyLock::new(|| song(3, Style::Ballad));
pub static SILENCE: Programme = LazyLock::new(|| mp3(&vec![0.0; 60 * RATE as usize]));
pub static TALK_THEN_ROCK: Programme = LazyLock::new(|| {
    let rock = Song::new(1, Style::Rock).lasting(90.0).render(RATE);
    mp3(&[synth::talk(1, 40.0, RATE), rock].concat())
});

fn song(seed: u64, style: Style) -> Arc<[u8]> {
    mp3(&Song::new(seed, style).lasting(120.0).render(RATE))
}

pub fn mp3(mono: &[f32]) -> Arc<[u8]> {
    let mut wav = tempfile::NamedTempFile::new().unwrap();
    wav.write_all(&synth::wav(mono, RATE)).unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i"]).arg(wav.path());
    ffmpeg.args(["-b:a", "64k", "-compression_level", "9", "-f", "mp3", "-"]);
    let output = ffmpeg.output().expect("these tests need ffmpeg");
    assert!(output.status.success());
    output.stdout.into()
}

/// Gives the address. The station announces itself as Loopback FM.
pub fn broadcast(programme: &Programme, title: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/live", listener.local_addr().unwrap());
    let (audio, title) = (Arc::clone(programme), title.to_owned());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (audio, title) = (audio.clone(), title.clone());
            std::thread::spawn(move || send(stream, &audio, &title));
        }
    });
    url
}

pub fn add(tunewatch: &Tunewatch, name: &str, programme: &Programme, title: &str) {
    tunewatch.run(&[
        "add-station",
        &broadcast(programme, title),
        "--name",
        name,
        "--force",
    ]);
}

fn send(mut stream: TcpStream, audio: &[u8], title: &str) -> io::Result<()> {
    BufReader::new(&stream)
        .lines()
        .map_while(Result::ok)
        .find(String::is_empty);
    write!(
        stream,
        "HTTP/1.0 200 OK\r\nicy-name: Loopback FM\r\nicy-metaint: {CHUNK}\r\n\r\n"
    )?;
    let mut block = format!("StreamTitle='{title}';").into_bytes();
    block.resize(block.len().next_multiple_of(16), 0);
    for (number, chunk) in audio.chunks_exact(CHUNK).cycle().enumerate() {
        stream.write_all(
            &[
                chunk,
                &[(block.len() / 16) as u8],
                &std::mem::take(&mut block),
            ]
            .concat(),
        )?;
        if number > BURST_CHUNKS {
            std::thread::sleep(Duration::from_millis(250));
        }
    }
    Ok(())
}
