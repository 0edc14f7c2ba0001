//! The cost of deciding the history, day after day, on programmes with no audio.

use crate::measure::{cpu_seconds, resident_mb};
use crate::playout::{Station, World};
use anyhow::Result;
use jiff::Timestamp;
use tunewatch::library::{Library, LibraryOptions};

const CHANNELS: usize = 20;
/// Few enough for the first day to air nearly all, so that later growth would be a leak.
const SONGS: u32 = 2000;
const ADVERTS: u32 = 200;

pub fn run(days: f64) -> Result<()> {
    let (folder, pid) = (tempfile::tempdir()?, std::process::id());
    let path = folder.path().join("library");
    let library = Library::open(&path, LibraryOptions::default())?;
    let mut world = World::new(1, SONGS, ADVERTS);
    let station =
        |number: usize| Station::new(&library, &number.to_string(), Timestamp::UNIX_EPOCH);
    let mut stations = Vec::from_iter((0..CHANNELS).map(station));
    println!("| Day | Airings | CPU s | Resident MB | On disk, MB |\n|---|---|---|---|---|");
    for day in 1..=days.ceil() as u32 {
        let (cpu_before, mut airings) = (cpu_seconds(pid), 0);
        while let Some(station) = stations.iter_mut().min_by_key(|own| own.seconds() as u64)
            && station.seconds() < f64::from(day) * 86_400.0
        {
            station.play(&mut world);
            airings += 1;
            // As often as twenty live channels would be saved.
            if airings % 20 == 0 {
                library.flush()?;
            }
        }
        let (cpu, disk) = (
            cpu_seconds(pid) - cpu_before,
            path.metadata()?.len() as f64 / 1e6,
        );
        println!(
            "| {day} | {airings} | {cpu:.1} | {:.0} | {disk:.0} |",
            resident_mb(pid)
        );
    }
    stations.into_iter().for_each(Station::finish);
    Ok(())
}
