//! The engine and the screen on live MP3 stations.

use crate::binary::{PROGRAM, Tunewatch, wait_until};
use crate::large_library::fill;
use crate::measure::{cpu_seconds, median_of, resident_mb, wall_seconds, written_mb};
use crate::programme::{MP3, Programme, decoding_seconds};
use anyhow::{Context, Result};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const BYTES_A_SECOND: usize = 16_000;
const MEASURED: Duration = Duration::from_secs(60);
/// What the defaults come to on a machine with 1 GB.
const SMALL_MACHINE: (usize, &str) = (
    16_384,
    "[library]\nmax_songs = 16384\n[rewind]\nmegabytes = 134\n",
);

pub fn run(programme: &Programme, largest: &Tunewatch) -> Result<()> {
    let file = programme.encoded(MP3)?;
    let decoding = decoding_seconds(&file) / programme.seconds;
    let mp3: Arc<[u8]> = std::fs::read(file)?.into();
    let small = Tunewatch::new();
    small.write_settings(SMALL_MACHINE.1);
    fill(&small, programme, SMALL_MACHINE.0)?;

    println!(
        "\n| Stations | Songs | Engine, % of a core | ÷ ffmpeg's decoding | Screen, % | Resident, MB | Written, MB a day | To the terminal, kB/s | Slowest view, ms |\n{}|",
        "|---".repeat(9)
    );
    // The small machine starts with ten minutes of each station, which fills its rewind buffers.
    for (home, stations, burst_seconds) in [
        (&small, 20, 600),
        (&Tunewatch::new(), 500, 4),
        (largest, 500, 4),
    ] {
        let songs = home.run(&["songs", "--json"]).lines().count();
        let address = broadcast(mp3.clone(), stations, burst_seconds)?;
        let list: String = (0..stations)
            .map(|number| format!("#EXTINF:-1,s{number}\n{address}/{number}\n"))
            .collect();
        std::fs::write(home.path("list.m3u"), list)?;
        home.run(&["import", "list.m3u", "--all"]);
        let engine = home.serve();
        let heard = || {
            home.json(&["status"])
                .iter()
                .filter_map(|row| row["audio_seconds"].as_f64())
                .collect::<Vec<_>>()
        };
        wait_until("all are live", || {
            heard()
                .iter()
                .all(|&seconds| seconds > f64::from(burst_seconds) + 15.0)
                .then_some(())
        });

        let mut screen = Screen::open(home)?;
        let (pid, screen_pid) = (engine.0.id(), screen.pid(home)?);
        let reading = || {
            [
                cpu_seconds(pid),
                cpu_seconds(screen_pid),
                written_mb(pid),
                heard().iter().sum(),
            ]
        };
        let before = reading();
        let shown = screen.bytes_during(MEASURED);
        let after = reading();
        let [cpu, screen_cpu, written, audio] =
            [0, 1, 2, 3].map(|at| (after[at] - before[at]) / MEASURED.as_secs_f64());
        let resident = resident_mb(pid) + resident_mb(screen_pid);
        let slowest = ["2", "3", "4", "1"]
            .map(|view| median_of(5, || screen.answer_seconds(view)))
            .into_iter()
            .fold(0.0, f64::max);
        println!(
            "| {stations} | {songs} | {:.1} | {:.2} | {:.1} | {resident:.0} | {:.0} | {:.1} | {:.0} |",
            100.0 * cpu,
            cpu / audio / decoding,
            100.0 * screen_cpu,
            written * 86_400.0,
            shown as f64 / 1000.0 / MEASURED.as_secs_f64(),
            1000.0 * slowest
        );
    }
    Ok(())
}

/// Serves `/NUMBER` from that station's own place in the programme, round and round, in real time.
fn broadcast(mp3: Arc<[u8]>, stations: usize, burst_seconds: u32) -> Result<String> {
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
        let (began, chunks) = (Instant::now(), mp3.chunks(BYTES_A_SECOND / 4));
        for (quarter, chunk) in chunks
            .clone()
            .cycle()
            .skip(number * chunks.len() / stations)
            .enumerate()
        {
            let due =
                Duration::from_millis(250) * (quarter as u32).saturating_sub(4 * burst_seconds);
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

/// The screen in a pseudo-terminal of 80x24, which util-linux's `script` provides.
struct Screen {
    script: Child,
    output: mpsc::Receiver<Vec<u8>>,
}

impl Screen {
    fn open(home: &Tunewatch) -> Result<Self> {
        let line = format!("stty rows 24 cols 80; echo $$ > screen.pid; exec '{PROGRAM}'");
        let mut command = Command::new("script");
        command
            .args(["-qfc", &line, "/dev/null"])
            .current_dir(home.home());
        command
            .env("TUNEWATCH_HOME", home.home())
            .env("TERM", "xterm-256color")
            .env("COLORTERM", "truecolor");
        let mut script = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut terminal, (sender, output)) = (
            script.stdout.take().context("no output")?,
            mpsc::sync_channel(1024),
        );
        thread::spawn(move || {
            let mut bytes = vec![0; 1 << 16];
            while terminal
                .read(&mut bytes)
                .is_ok_and(|count| count > 0 && sender.send(bytes[..count].to_vec()).is_ok())
            {
            }
        });
        let screen = Self { script, output };
        screen.bytes_during(Duration::from_secs(2));
        Ok(screen)
    }

    fn pid(&self, home: &Tunewatch) -> Result<u32> {
        Ok(std::fs::read_to_string(home.path("screen.pid"))?
            .trim()
            .parse()?)
    }

    fn bytes_during(&self, time: Duration) -> usize {
        let end = Instant::now() + time;
        let next = || {
            self.output
                .recv_timeout(end.checked_duration_since(Instant::now())?)
                .ok()
        };
        std::iter::from_fn(next).map(|bytes| bytes.len()).sum()
    }

    /// From the key of a view, pressed in another, until the first row is drawn anew.
    fn answer_seconds(&mut self, view: &str) -> f64 {
        self.press(if view == "1" { "3" } else { "1" });
        self.bytes_during(Duration::from_millis(300));
        wall_seconds(|| {
            self.press(view);
            self.output
                .iter()
                .find(|bytes| bytes.windows(4).any(|start| start == b"\x1b[1;"))
        })
    }

    fn press(&mut self, key: &str) {
        self.script
            .stdin
            .as_mut()
            .and_then(|keys| keys.write_all(key.as_bytes()).ok())
            .expect("the screen is open");
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.press("q");
        self.script.wait().ok();
    }
}
