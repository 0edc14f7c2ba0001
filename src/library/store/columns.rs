//! How the library's types are written in columns.

use crate::identity::{Frames, Place, TapeId};
use crate::library::channels::ChannelKey;
use crate::library::index::RecordingId;
use crate::library::play::PlayId;
use crate::library::song::{Link, Song, Title, TitleSource};
use crate::model::{Kind, Rating, Reason, SongId, Span};
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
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

stored_as_words!(Reason {
    Recognised => "recognised", FalseCut => "false-cut", OneAiring => "one-airing", Title => "title",
    File => "file", User => "user", Earlier => "earlier"
});

/// Stores an id as the number in it.
macro_rules! stored_as_numbers {
    ($($type:ty),+) => {$(
        impl ToSql for $type {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(column)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                FromSql::column_result(value).map(Self)
            }
        }
    )+};
}

stored_as_numbers!(SongId, PlayId, ChannelKey, RecordingId, TapeId);

/// A value that is stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let value = serde_json::from_str(value.as_str()?);
        value.map(Self).map_err(FromSqlError::other)
    }
}

/// A place in three columns from `first` on: its tape, its start and its end.
pub fn optional_place(row: &Row, first: usize) -> rusqlite::Result<Option<Place>> {
    let Some(tape) = row.get(first)? else {
        return Ok(None);
    };
    let frame = |column| row.get::<_, i64>(column).map(|frame| frame as u64);
    let frames = Frames::new(frame(first + 1)?, frame(first + 2)?);
    Ok(Some(Place { tape, frames }))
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
pub fn read_song(row: &Row) -> rusqlite::Result<(SongId, Box<Song>)> {
    let title = row.get::<_, Option<String>>(4)?.zip(row.get(5)?);
    let hook = row.get::<_, Option<f64>>(13)?.zip(row.get(14)?);
    let link = row.get::<_, Option<SongId>>(21)?.zip(row.get(22)?);
    let announced: Option<Json<Box<[_]>>> = row.get(6)?;
    let song = Song {
        kind: row.get(2)?,
        marked: row.get(3)?,
        title: title.map(|(text, source)| Title { text, source }),
        // Without the spare room that reading it left.
        announced: announced.map(|json| json.0).unwrap_or_default().into_vec(),
        seconds: row.get(7)?,
        plays: row.get(8)?,
        airings: row.get(9)?,
        last_heard: optional_time(row, 10)?,
        rating: row.get(11)?,
        path: row
            .get::<_, Option<Vec<u8>>>(12)?
            .map(|bytes| OsString::from_vec(bytes).into()),
        hook: hook.map(|(start, end)| Span { start, end }),
        home: optional_place(row, 15)?,
        profiled: optional_place(row, 18)?,
        link: link.map(|(to, reason)| Link { to, reason }),
        merged_into: row.get(23)?,
        kept_apart: row.get(24)?,
        protected: row.get(25)?,
    };
    Ok((row.get(0)?, Box::new(song)))
}

pub fn write_song(
    connection: &Connection,
    id: SongId,
    song: &Song,
    retired: bool,
) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO songs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)";
    connection.prepare_cached(sql)?.execute(params![
        id,
        retired,
        song.kind,
        song.marked,
        song.title.as_ref().map(|title| &title.text),
        song.title.as_ref().map(|title| title.source),
        (!song.announced.is_empty()).then_some(Json(&song.announced)),
        song.seconds,
        song.plays,
        song.airings,
        song.last_heard.map(Millis),
        song.rating,
        song.path.as_ref().map(|path| path.as_os_str().as_bytes()),
        song.hook.map(|hook| hook.start),
        song.hook.map(|hook| hook.end),
        song.home.map(|place| place.tape),
        song.home.map(|place| place.frames.start as i64),
        song.home.map(|place| place.frames.end as i64),
        song.profiled.map(|place| place.tape),
        song.profiled.map(|place| place.frames.start as i64),
        song.profiled.map(|place| place.frames.end as i64),
        song.link.map(|link| link.to),
        song.link.map(|link| link.reason),
        song.merged_into,
        song.kept_apart,
        song.protected,
    ])?;
    Ok(())
}
