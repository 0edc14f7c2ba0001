//! How the library's types are written in columns.

use crate::library::song::{Edges, Origin, Song, Take, TapeId, Title, TitleSource};
use crate::model::{Kind, Rating, SongId, Span};
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, Row, params};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Stores an enum as words, so that the file can be read with any SQLite tool.
macro_rules! stored_as_words {
    ($type:ty { $($variant:ident => $word:literal),+ }) => {
        impl ToSql for $type {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                match self { $(Self::$variant => $word.to_sql(column)),+ }
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                match value.as_str()? {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(FromSqlError::InvalidType),
                }
            }
        }
    };
}

stored_as_words!(Kind { Music => "music", Talk => "talk", Spot => "spot", Silence => "silence", Gap => "gap" });
stored_as_words!(Rating { Liked => "liked", Disliked => "disliked" });
stored_as_words!(TitleSource { Station => "station", File => "file", User => "user" });

impl ToSql for SongId {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(column)
    }
}

impl FromSql for SongId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        u32::column_result(value).map(Self)
    }
}

/// A clock time in a column.
pub struct Millis(pub Timestamp);

impl ToSql for Millis {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        self.0.as_millisecond().to_sql(column)
    }
}

impl FromSql for Millis {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let millis = value.as_i64()?;
        Timestamp::from_millisecond(millis)
            .map(Self)
            .map_err(|_| FromSqlError::OutOfRange(millis))
    }
}

pub fn optional_time(row: &Row, column: usize) -> rusqlite::Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<Millis>>(column)?.map(|time| time.0))
}

/// A row of `SELECT * FROM songs`.
pub fn read_song(row: &Row) -> rusqlite::Result<(SongId, Song)> {
    let title = row.get::<_, Option<String>>(3)?.zip(row.get(4)?);
    let hook = row.get::<_, Option<f64>>(11)?.zip(row.get(12)?);
    let take = match row.get::<_, Option<u32>>(13)? {
        Some(frames) => Some(Take {
            frames: frames.into(),
            firm: Edges {
                start: row.get(14)?,
                end: row.get(15)?,
            },
            origin: Origin {
                tape: TapeId(row.get(16)?),
                frame: row.get(17)?,
            },
        }),
        None => None,
    };
    let song = Song {
        kind: row.get(2)?,
        title: title.map(|(text, source)| Title { text, source }),
        seconds: row.get(5)?,
        plays: row.get(6)?,
        airings: row.get(7)?,
        last_heard: optional_time(row, 8)?,
        rating: row.get(9)?,
        path: row
            .get::<_, Option<Vec<u8>>>(10)?
            .map(|bytes| OsString::from_vec(bytes).into()),
        hook: hook.map(|(start, end)| Span { start, end }),
        take,
        merged_into: row.get(18)?,
        kept_apart: row.get(19)?,
        protected: row.get(20)?,
    };
    Ok((row.get(0)?, song))
}

pub fn write_song(
    connection: &Connection,
    id: SongId,
    song: &Song,
    retired: bool,
) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO songs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
    connection.prepare_cached(sql)?.execute(params![
        id,
        retired,
        song.kind,
        song.title.as_ref().map(|title| &title.text),
        song.title.as_ref().map(|title| title.source),
        song.seconds,
        song.plays,
        song.airings,
        song.last_heard.map(Millis),
        song.rating,
        song.path.as_ref().map(|path| path.as_os_str().as_bytes()),
        song.hook.map(|hook| hook.start),
        song.hook.map(|hook| hook.end),
        song.take.map(|take| take.frames as i64),
        song.take.map(|take| take.firm.start),
        song.take.map(|take| take.firm.end),
        song.take.map(|take| take.origin.tape.0),
        song.take.map(|take| take.origin.frame),
        song.merged_into,
        song.kept_apart,
        song.protected,
    ])?;
    Ok(())
}
