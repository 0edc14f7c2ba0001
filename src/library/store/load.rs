//! What is read once, at the start.

use super::columns::{Millis, optional_time, read_song};
use super::state;
use crate::library::play::{Play, PlayId};
use crate::library::song::Song;
use crate::model::SongId;
use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension};

pub struct Loaded {
    pub songs: Vec<(SongId, Song)>,
    pub last_song_id: u32,
    pub last_play_id: i64,
    pub open_plays: Vec<(PlayId, Play)>,
    /// The last moment at which a channel was known to be watched.
    pub alive: Option<Timestamp>,
    pub space: Vec<u8>,
    pub listened: Vec<u8>,
}

pub fn all(db: &Connection) -> rusqlite::Result<Loaded> {
    let mut songs = db.prepare("SELECT * FROM songs WHERE NOT retired")?;
    let mut plays = db.prepare("SELECT * FROM plays WHERE end IS NULL")?;
    let open_plays = plays.query_map([], |row| {
        let play = Play {
            channel: row.get(1)?,
            start: row.get::<_, Millis>(2)?.0,
            end: optional_time(row, 3)?,
            kind: row.get(4)?,
            song: row.get(5)?,
            announced: row.get(6)?,
            resumes: row.get(7)?,
        };
        Ok((PlayId(row.get(0)?), play))
    })?;
    Ok(Loaded {
        songs: songs.query_map([], read_song)?.collect::<Result<_, _>>()?,
        last_song_id: value(db, state::LAST_SONG_ID)?.unwrap_or(0),
        last_play_id: db.query_row("SELECT coalesce(max(id), 0) FROM plays", [], |row| {
            row.get(0)
        })?,
        open_plays: open_plays.collect::<Result<_, _>>()?,
        alive: value(db, state::ALIVE)?.map(|time: Millis| time.0),
        space: value(db, state::SPACE)?.unwrap_or_default(),
        listened: value(db, state::LISTENED)?.unwrap_or_default(),
    })
}

fn value<T: FromSql>(db: &Connection, name: &str) -> rusqlite::Result<Option<T>> {
    db.query_row("SELECT value FROM state WHERE name = ?", [name], |row| {
        row.get(0)
    })
    .optional()
}

/// A song's acoustic data but for its codes, borrowed from the row.
pub struct Profile<'a> {
    pub sound: Option<&'a [u8]>,
    pub timbre: &'a [u8],
    pub keys: &'a [u8],
}

pub fn profile<'a>(row: &'a rusqlite::Row) -> rusqlite::Result<Profile<'a>> {
    Ok(Profile {
        sound: row.get_ref("sound")?.as_blob_or_null()?,
        timbre: row.get_ref("timbre")?.as_blob()?,
        keys: row.get_ref("keys")?.as_blob()?,
    })
}

pub fn each_profile(
    db: &Connection,
    mut each: impl FnMut(SongId, Profile),
) -> rusqlite::Result<()> {
    let mut statement = db.prepare("SELECT * FROM profiles")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        each(row.get(0)?, profile(row)?);
    }
    Ok(())
}
