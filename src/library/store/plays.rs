//! Counts of the stored plays, and the stored events.

use super::columns::{Millis, optional_time};
use crate::library::channels::ChannelKey;
use crate::library::play::PlayId;
use crate::model::{Kind, SongId};
use jiff::Timestamp;
use rusqlite::{Connection, params, params_from_iter};

/// Calls `each` with a song, a channel, and how often the one played on the other: for one song,
/// or for all. The plays of a retired alias count for its song.
pub fn count_plays(
    db: &Connection,
    song: Option<SongId>,
    mut each: impl FnMut(SongId, &str, u32),
) -> rusqlite::Result<()> {
    let songs = match song {
        Some(_) => "IN (SELECT ?1 UNION SELECT id FROM songs WHERE merged_into = ?1 AND retired)",
        None => "IS NOT NULL",
    };
    let mut statement = db.prepare_cached(&format!(
        "SELECT coalesce((SELECT merged_into FROM songs WHERE id = song), song),
            (SELECT name FROM channels WHERE id = channel), count(*)
         FROM plays WHERE song {songs} AND resumes IS NULL GROUP BY song, channel"
    ))?;
    let mut rows = statement.query(params_from_iter(song))?;
    while let Some(row) = rows.next()? {
        each(row.get(0)?, row.get_ref(1)?.as_str()?, row.get(2)?);
    }
    Ok(())
}

/// A row's id, kind, start and end.
type Timed = (PlayId, Kind, Timestamp, Option<Timestamp>);

/// The rows of a channel from the last to start by `since`.
pub fn lines_since(
    db: &Connection,
    channel: ChannelKey,
    since: Timestamp,
) -> rusqlite::Result<Vec<Timed>> {
    let mut statement = db.prepare(
        "SELECT id, kind, start, end FROM plays WHERE channel = ?1 AND start >= coalesce(
            (SELECT max(start) FROM plays WHERE channel = ?1 AND start <= ?2), ?2)
         ORDER BY start",
    )?;
    let rows = statement.query_map(params![channel, Millis(since)], |row| {
        Ok((
            row.get(0)?,
            row.get(1)?,
            row.get::<_, Millis>(2)?.0,
            optional_time(row, 3)?,
        ))
    })?;
    rows.collect()
}

pub fn events_since(db: &Connection, since: Option<Timestamp>) -> rusqlite::Result<Vec<String>> {
    let mut statement = db.prepare("SELECT json FROM events WHERE time >= ? ORDER BY id")?;
    statement
        .query_map([Millis(since.unwrap_or(Timestamp::MIN))], |row| row.get(0))?
        .collect()
}
