//! The reports on a history of a million rows.

use crate::binary::Tunewatch;
use crate::measure::{median_of, wall_seconds};
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use tunewatch::config::Home;
use tunewatch::library::{Library, LibraryOptions};

const ROWS: i64 = 1_000_000;
const SONGS: u32 = 40_000;
const SPOTS: u32 = 2000;
/// Of seven songs, two spots and some talk.
const MEAN_ROW_MS: i64 = 159_000;

pub fn run() -> Result<()> {
    println!("\n| Stations | Command | ms |\n|---|---|---|");
    for stations in [20, 500] {
        let home = Tunewatch::new();
        fill(&home, stations)?;
        let _engine = home.serve();
        for command in [
            "report songs --limit 100",
            "report songs --since 1d --limit 100",
            "report songs --csv",
            "report artists",
            "report spots",
            "report hours --channel s1",
            "report hours --csv",
            "report uptime",
            "report overlap --channel s1",
        ] {
            let arguments: Vec<&str> = command.split(' ').collect();
            let seconds = median_of(5, || wall_seconds(|| home.run(&arguments)));
            println!("| {stations} | `{command}` | {:.0} |", 1000.0 * seconds);
        }
        home.run(&["stop"]);
    }
    Ok(())
}

/// Writes the rows straight into the library's tables, and lets it pack them.
fn fill(home: &Tunewatch, stations: i64) -> Result<()> {
    let path = Home::at(home.home()).library();
    let open = || Library::open(&path, LibraryOptions::default());
    drop(open()?);
    let mut db = Connection::open(&path)?;
    let rows = db.transaction()?;
    for id in 1..=SONGS + SPOTS {
        let sql = "INSERT INTO songs
            (id, retired, kind, title, title_source, seconds, plays, airings, kept_apart, protected)
            VALUES (?, 0, ?, ?, 'user', 200, 1, 1, 0, 0)";
        let kind = if id <= SONGS { "music" } else { "spot" };
        rows.prepare_cached(sql)?.execute(params![
            id,
            kind,
            format!("Band {} - Song {id}", id % 4999)
        ])?;
    }
    let mut random = fastrand::Rng::with_seed(17);
    for channel in 1..=stations {
        rows.execute(
            "INSERT INTO channels (id, name) VALUES (?, ?)",
            params![channel, format!("s{channel}")],
        )?;
        let mut start = Timestamp::now().as_millisecond() - ROWS / stations * MEAN_ROW_MS;
        for _ in 0..ROWS / stations {
            let (kind, song, seconds) = match random.u8(..10) {
                0 => ("talk", None, 60),
                1 | 2 => ("spot", Some(SONGS + random.u32(1..=SPOTS)), 30),
                _ => (
                    "music",
                    Some(1 + (random.f64().powi(3) * f64::from(SONGS)) as u32),
                    random.i64(150..270),
                ),
            };
            let sql = "INSERT INTO plays (channel, start, end, kind, song) VALUES (?,?,?,?,?)";
            rows.prepare_cached(sql)?.execute(params![
                channel,
                start,
                start + 1000 * seconds,
                kind,
                song
            ])?;
            start += 1000 * seconds;
        }
    }
    rows.commit()?;
    let library = open()?;
    for _ in 0..50 {
        library.alerts.add(Timestamp::now(), "{}".to_owned());
        library.flush()?;
    }
    Ok(())
}
