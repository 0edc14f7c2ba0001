//! Where a library keeps its [`Marks`].

use super::{schema, state};
use crate::model::{Mark, Marks, SongId};
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, params};

pub fn read(db: &Connection) -> rusqlite::Result<Marks> {
    if let Some(bytes) = value::<Vec<u8>>(db, state::MARKS)? {
        return Ok(Marks::from_bytes(&bytes));
    }
    if schema::format(db)? != 1 {
        return Ok(Marks::default());
    }
    // A library and all its backups have the same first play or recording, and no other has.
    let sql = "SELECT coalesce(
        (SELECT start FROM plays ORDER BY id LIMIT 1),
        (SELECT origin_tape FROM songs WHERE origin_tape IS NOT NULL ORDER BY id LIMIT 1), 0)";
    let birth: i64 = db.query_row(sql, [], |row| row.get(0))?;
    Ok(Marks::of_format_1(Mark(birth as u32)))
}

pub fn write(db: &Connection, marks: &Marks) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO state VALUES (?,?)";
    db.execute(sql, params![state::MARKS, marks.to_bytes()])?;
    Ok(())
}

/// The library's marks, with a new one for the ids that it has yet to give out.
pub fn begin_run(db: &Connection) -> rusqlite::Result<Marks> {
    let mut marks = read(db)?;
    marks.begin_run(SongId(value(db, state::LAST_SONG_ID)?.unwrap_or(0)));
    Ok(marks)
}

fn value<T: FromSql>(db: &Connection, name: &str) -> rusqlite::Result<Option<T>> {
    let sql = "SELECT value FROM state WHERE name = ?";
    db.query_row(sql, [name], |row| row.get(0)).optional()
}
