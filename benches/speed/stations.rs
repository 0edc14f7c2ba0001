//! The engine and the screen on live MP3 stations.

use crate::binary::{Tunewatch, wait_until};
use crate::broadcast::{BYTES_A_SECOND, broadcast};
use crate::large_library::fill;
use crate::measure::{cpu_seconds, median_of, resident_mb, written_mb};
use crate::programme::{MP3, Programme, decoding_seconds, text};
use crate::screen::Screen;
use anyhow::Result;
use std::path::Path;
use std::time::Duration;

// What the defaults come to on a machine with 1 GB.
const SMALL_SONGS: usize = 16_384;
const SMALL_REWIND_MB: usize = 134;

const HEADING: &str = "
| Stations | Songs | Engine, % of a core | ÷ ffmpeg's decoding | Screen, % | Resident, MB \
| A station beyond its buffer, MB | Written, MB a day | To the terminal, kB/s | Slowest key, ms |
|---|---|---|---|---|---|---|---|---|---|";

pub fn run_many(programme: &Programme, largest: &Tunewatch, watched: Duration) -> Result<()> {
    println!("{HEADING}");
    let audience = Audience {
        stations: 500,
        burst_seconds: 4,
        watched,
    };
    audience.measure(programme, &Tunewatch::new())?;
    audience.measure(programme, largest)
}

pub fn run_small(programme: &Programme, group: Option<&Path>, watched: Duration) -> Result<()> {
    let home = Tunewatch::new();
    fill(&home, programme, SMALL_SONGS)?;
    programme.encoded(MP3)?;
    match group {
        Some(group) => std::fs::write(group.join("cgroup.procs"), std::process::id().to_string())?,
        None => home.write_settings(&format!(
            "[library]\nmax_songs = {SMALL_SONGS}\n[rewind]\nmegabytes = {SMALL_REWIND_MB}\n"
        )),
    }
    println!("{HEADING}");
    let stations = 20;
    let audience = Audience {
        stations,
        // Enough to fill the rewind buffers.
        burst_seconds: (SMALL_REWIND_MB * 1_000_000 / stations / BYTES_A_SECOND) as u32,
        watched,
    };
    audience.measure(programme, &home)
}

struct Audience {
    stations: usize,
    burst_seconds: u32,
    watched: Duration,
}

impl Audience {
    fn measure(&self, programme: &Programme, home: &Tunewatch) -> Result<()> {
        let (stations, seconds) = (self.stations, self.watched.as_secs_f64());
        let file = programme.encoded(MP3)?;
        let decoding = decoding_seconds(&file) / programme.seconds;
        let songs = home.run(&["songs", "--json"]).lines().count();
        let address = broadcast(std::fs::read(file)?.into(), stations, self.burst_seconds)?;
        let list: String = (0..stations)
            .map(|number| format!("#EXTINF:-1,s{number}\n{address}/{number}\n"))
            .collect();
        std::fs::write(home.path("list.m3u"), list)?;
        home.run(&["import", "list.m3u", "--all"]);
        let engine = home.serve();
        // This waits until the library is loaded, which is no station's memory.
        home.run(&["identify", text(&programme.songs[0])]);
        let (pid, idle) = (engine.0.id(), resident_mb(engine.0.id()));
        let each = |field: &str| -> Vec<f64> {
            let rows = home.json(&["status"]);
            rows.iter().filter_map(|row| row[field].as_f64()).collect()
        };
        let is_live = |&heard: &f64| heard > f64::from(self.burst_seconds) + 15.0;
        wait_until("all are live", || {
            each("audio_seconds").iter().all(is_live).then_some(())
        });

        let mut screen = Screen::open(home)?;
        let screen_pid = screen.pid(home)?;
        let reading = || {
            let heard = each("audio_seconds").iter().sum();
            [
                cpu_seconds(pid),
                cpu_seconds(screen_pid),
                written_mb(pid),
                heard,
            ]
        };
        let before = reading();
        let shown = screen.bytes_during(self.watched);
        let after = reading();
        let [cpu, screen_cpu, written, audio] =
            [0, 1, 2, 3].map(|at| (after[at] - before[at]) / seconds);
        let buffered = each("buffered_seconds").iter().sum::<f64>() * BYTES_A_SECOND as f64 / 1e6;
        let resident = resident_mb(pid);
        let both_resident = resident + resident_mb(screen_pid);
        let slowest = ["2", "3", "4", "1"]
            .map(|view| median_of(5, || screen.answer_seconds(view)))
            .into_iter()
            .fold(0.0, f64::max);
        println!(
            "| {stations} | {songs} | {:.1} | {:.2} | {:.1} | {both_resident:.0} | {:.2} | {:.0} | {:.1} | {:.0} |",
            100.0 * cpu,
            cpu / audio / decoding,
            100.0 * screen_cpu,
            (resident - idle - buffered) / stations as f64,
            written * 86_400.0,
            shown as f64 / 1000.0 / seconds,
            1000.0 * slowest
        );
        Ok(())
    }
}
