//! Counts of the stored plays, and the stored events.

use super::columns::Millis;
use crate::model::SongId;
use jiff::Timestamp;
use rusqlite::{Connection, params_from_iter};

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
        "SELECT coalesce((SELECT merged_into FROM songs WHERE id = song), song), channel, count(*)
         FROM plays WHERE song {songs} AND NOT resumes GROUP BY song, channel"
    ))?;
    let mut rows = statement.query(params_from_iter(song))?;
    while let Some(row) = rows.next()? {
        each(row.get(0)?, row.get_ref(1)?.as_str()?, row.get(2)?);
    }
    Ok(())
}

pub fn events_since(db: &Connection, since: Option<Timestamp>) -> rusqlite::Result<Vec<String>> {
    let mut statement = db.prepare("SELECT json FROM events WHERE time >= ? ORDER BY id")?;
    statement
        .query_map([Millis(since.unwrap_or(Timestamp::MIN))], |row| row.get(0))?
        .collect()
}
