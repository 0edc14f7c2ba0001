//! What is read once, at the start.

use super::columns::{Json, Millis, optional_place, optional_time, read_song};
use super::state;
use crate::library::channels::{Channel, ChannelKey};
use crate::library::index::RecordingId;
use crate::library::ledger::Undo;
use crate::library::play::{Play, PlayId};
use crate::library::recordings::Recording;
use crate::library::song::Song;
use crate::model::SongId;
use jiff::Timestamp;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension};
use std::collections::{BTreeMap, VecDeque};

pub struct Loaded {
    pub songs: Vec<(SongId, Box<Song>)>,
    pub last_song_id: u32,
    pub last_recording_id: u32,
    pub channels: BTreeMap<ChannelKey, Channel>,
    pub corrections: VecDeque<Undo>,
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
        Ok((row.get(0)?, play))
    })?;
    let mut channels = db.prepare("SELECT * FROM channels")?;
    let channels = channels.query_map([], |row| {
        let habits = row.get::<_, Option<Json<_>>>(2)?.map(|json| json.0);
        let channel = Channel {
            last_end: row.get::<_, Option<Json<_>>>(3)?.map(|json| json.0),
            ..Channel::new(row.get(1)?, habits)
        };
        Ok((row.get(0)?, channel))
    })?;
    let corrections: Option<Json<_>> = value(db, state::CORRECTIONS)?;
    Ok(Loaded {
        last_recording_id: value(db, state::LAST_RECORDING_ID)?.unwrap_or(0),
        channels: channels.collect::<Result<_, _>>()?,
        corrections: corrections.map(|json| json.0).unwrap_or_default(),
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

/// Calls `each` with every profile's song, sound and timbre.
pub fn each_profile(
    db: &Connection,
    mut each: impl FnMut(SongId, Option<&[u8]>, &[u8]),
) -> rusqlite::Result<()> {
    let mut statement = db.prepare("SELECT song, sound, timbre FROM profiles")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let sound = row.get_ref(1)?.as_blob_or_null()?;
        each(row.get(0)?, sound, row.get_ref(2)?.as_blob()?);
    }
    Ok(())
}

pub fn recordings(db: &Connection) -> rusqlite::Result<Vec<(RecordingId, Recording)>> {
    let mut statement = db.prepare("SELECT id, tape, start, end, songs FROM recordings")?;
    let rows = statement.query_map([], |row| {
        let place = optional_place(row, 1)?.ok_or(rusqlite::Error::InvalidQuery)?;
        let Json(songs) = row.get(4)?;
        Ok((row.get(0)?, Recording { place, songs }))
    })?;
    rows.collect()
}

pub fn each_keys(
    db: &Connection,
    mut each: impl FnMut(RecordingId, &[u8]),
) -> rusqlite::Result<()> {
    let mut statement = db.prepare("SELECT recording, keys FROM keys")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        each(row.get(0)?, row.get_ref(1)?.as_blob()?);
    }
    Ok(())
}
