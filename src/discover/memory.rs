//! What earlier visits heard, in a small database of its own. It is only a cache: if it cannot be
//! used, stations are visited again. A station is known by a hash, so no address is stored.

use super::ear::Sample;
use super::visit::Visit;
use crate::analysis::likeness::Sound;
use crate::source::Address;
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, params};
use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

const FILE: &str = "discovered.db";
/// With two songs a visit, enough for a station's range, and soon forgotten if it changes format.
const VISITS_KEPT: usize = 5;
/// About 10 MB.
const MOST_ROWS: i64 = 20_000;

const SETUP: &str = "
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS visit (
        id INTEGER PRIMARY KEY,
        station BLOB NOT NULL,
        at INTEGER NOT NULL,
        name TEXT,
        seconds REAL NOT NULL,
        kbps REAL NOT NULL,
        samples BLOB NOT NULL
    );
    CREATE INDEX IF NOT EXISTS visit_by_station ON visit (station);";

/// Newest first.
pub(super) type Visits = Vec<(Timestamp, Visit)>;

/// Puts a new visit before the older ones. A failure never pushes out a visit that heard audio.
pub(super) fn add(visits: &mut Visits, at: Timestamp, visit: Visit) {
    visits.retain(|(_, earlier)| earlier.seconds > 0.0);
    let room = VISITS_KEPT + usize::from(visit.seconds == 0.0);
    visits.insert(0, (at, visit));
    visits.truncate(room);
}

pub(super) struct Memory(Option<Connection>);

impl Memory {
    pub fn open(folder: &Path) -> Self {
        // If the folder or the file cannot be made, connecting fails and says so.
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .ok();
        let path = &folder.join(FILE);
        let opened = connect(path).or_else(|error| match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                std::fs::remove_file(path).ok();
                connect(path)
            }
            _ => Err(error),
        });
        Self(opened.inspect_err(warn).ok())
    }

    pub fn recall(&self, address: &Address) -> Visits {
        let Some(db) = &self.0 else {
            return Visits::new();
        };
        read(db, address).inspect_err(warn).unwrap_or_default()
    }

    pub fn keep(&mut self, address: &Address, visits: &Visits) {
        if let Some(db) = &mut self.0 {
            write(db, address, visits).inspect_err(warn).ok();
        }
    }
}

fn warn(error: &rusqlite::Error) {
    tracing::warn!("the sounds of discovered stations are not remembered: {error}");
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    // Made here so that only its owner can read it.
    let mut private = File::options();
    private.append(true).create_new(true).mode(0o600);
    private.open(path).ok();
    let db = Connection::open(path)?;
    db.execute_batch(SETUP)?;
    Ok(db)
}

fn read(db: &Connection, address: &Address) -> rusqlite::Result<Visits> {
    let mut select = db.prepare(
        "SELECT at, name, seconds, kbps, samples FROM visit WHERE station = ? ORDER BY id DESC",
    )?;
    let rows = select.query_map([key(address)], |row| {
        let visit = Visit {
            name: row.get(1)?,
            seconds: row.get(2)?,
            kbps: row.get(3)?,
            samples: samples_from(&row.get::<_, Vec<u8>>(4)?),
        };
        let at = Timestamp::from_second(row.get(0)?).unwrap_or_default();
        Ok((at, visit))
    })?;
    rows.collect()
}

fn write(db: &mut Connection, address: &Address, visits: &Visits) -> rusqlite::Result<()> {
    let (change, station) = (db.transaction()?, key(address));
    change.execute("DELETE FROM visit WHERE station = ?", [station])?;
    for (at, visit) in visits.iter().rev() {
        let samples: Vec<u8> = visit.samples.iter().flat_map(bytes_of).collect();
        let (at, name) = (at.as_second(), &visit.name);
        change.execute(
            "INSERT INTO visit VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            params![station, at, name, visit.seconds, visit.kbps, samples],
        )?;
    }
    let oldest_kept = change.last_insert_rowid() - MOST_ROWS;
    change.execute("DELETE FROM visit WHERE id < ?", [oldest_kept])?;
    change.commit()
}

fn key(address: &Address) -> [u8; 8] {
    let hash = ring::digest::digest(&ring::digest::SHA256, address.with_password().as_bytes());
    std::array::from_fn(|at| hash.as_ref()[at])
}

/// Whole seconds, then the sound.
fn bytes_of(sample: &Sample) -> impl Iterator<Item = u8> {
    let seconds = sample.seconds as u8;
    [seconds].into_iter().chain(sample.sound.to_bytes())
}

fn samples_from(bytes: &[u8]) -> Vec<Sample> {
    let sample = |bytes: &[u8]| {
        Some(Sample {
            seconds: bytes[0].into(),
            sound: Sound::from_bytes(&bytes[1..])?,
        })
    };
    bytes.chunks(1 + Sound::BYTES).filter_map(sample).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(value: i8) -> Visit {
        let sound = Sound {
            vector: [value; _],
            traits: [value; _],
        };
        let samples = vec![
            Sample {
                sound,
                seconds: 18.0
            };
            2
        ];
        Visit {
            name: Some("Harbour".into()),
            seconds: 36.0,
            kbps: 128.0,
            samples,
        }
    }

    #[test]
    fn the_latest_visits_are_kept_and_failures_push_out_none() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), [7; 4096]).unwrap();
        let [address, other] =
            [1, 2].map(|id| Address::parse(&format!("http://a.test/?id={id}")).unwrap());
        let mut visits = Visits::new();
        for visit in (1..=7).map(heard).chain(vec![Visit::default(); 9]) {
            add(&mut visits, Timestamp::UNIX_EPOCH, visit);
        }
        Memory::open(folder.path()).keep(&address, &visits);

        let memory = Memory::open(folder.path());
        let recalled = memory.recall(&address).into_iter().map(|(_, visit)| visit);
        let expected = [Visit::default()]
            .into_iter()
            .chain((3..=7).rev().map(heard));
        assert_eq!(Vec::from_iter(recalled), Vec::from_iter(expected));
        assert!(memory.recall(&other).is_empty());
    }
}
