//! Questions to the stored history.

use super::columns::{Millis, optional_time};
use crate::model::{HistoryFilter, Page, PlayRow, SongId};
use crate::text::Words;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Row, named_params};

const MATCHING: &str = "(:channel IS NULL OR channel = :channel COLLATE NOCASE)
    AND start < :until AND (end IS NULL OR end > :since)";

/// The plays that overlap the filter's times. Those still on last until `now`.
pub fn history(
    db: &Connection,
    filter: &HistoryFilter,
    now: Timestamp,
) -> rusqlite::Result<Page<PlayRow>> {
    let values = named_params! {
        ":channel": filter.channel,
        ":since": Millis(filter.since.unwrap_or(Timestamp::MIN)),
        ":until": Millis(filter.until.unwrap_or(Timestamp::MAX)),
    };
    let order = if filter.newest_first { "DESC" } else { "ASC" };
    let limit = filter.limit.unwrap_or(usize::MAX);
    let words = Words::new(&filter.text);
    // SQLite folds only ASCII, so a search for text has to look at each row here.
    let window = if words.is_empty() {
        format!(
            "LIMIT {} OFFSET {}",
            limit.min(i64::MAX as usize),
            filter.offset.min(i64::MAX as usize)
        )
    } else {
        String::new()
    };
    let mut statement = db.prepare(&format!(
        "SELECT channel, start, end, plays.kind, coalesce(own.merged_into, song),
                coalesce(root.title, own.title, (SELECT max(title) FROM songs
                    WHERE merged_into = coalesce(own.merged_into, song))),
                announced
         FROM plays
         LEFT JOIN songs own ON own.id = song
         LEFT JOIN songs root ON root.id = own.merged_into
         WHERE {MATCHING} ORDER BY start {order}, plays.id {order} {window}"
    ))?;
    let mut page = Page {
        rows: Vec::new(),
        offset: filter.offset,
        total: 0,
    };
    let mut rows = statement.query(values)?;
    while let Some(row) = rows.next()? {
        let texts = [
            row.get_ref(5)?.as_str_or_null()?,
            row.get_ref(6)?.as_str_or_null()?,
        ];
        if words.are_in(texts.into_iter().flatten()) {
            if page.rows.len() < limit && (words.is_empty() || page.total >= filter.offset) {
                page.rows.push(play_row(row, now)?);
            }
            page.total += 1;
        }
    }
    if words.is_empty() {
        let count = |row: &Row| row.get::<_, i64>(0);
        let everything = filter.channel.is_none() && filter.since.or(filter.until).is_none();
        page.total = if everything {
            db.query_row("SELECT count(*) FROM plays", [], count)?
        } else {
            db.query_row(
                &format!("SELECT count(*) FROM plays WHERE {MATCHING}"),
                values,
                count,
            )?
        } as usize;
    }
    Ok(page)
}

fn play_row(row: &Row, now: Timestamp) -> rusqlite::Result<PlayRow> {
    let start = row.get::<_, Millis>(1)?.0;
    let length = optional_time(row, 2)?.unwrap_or(now).duration_since(start);
    Ok(PlayRow {
        channel: row.get(0)?,
        start,
        seconds: length.max(SignedDuration::ZERO).as_millis() as f64 / 1000.0,
        kind: row.get(3)?,
        song: row.get(4)?,
        title: row.get(5)?,
        announced: row.get(6)?,
        cluster: None,
    })
}

/// Calls `each` with a song, a channel, and how often the one played on the other: for one song,
/// or for all.
pub fn count_plays(
    db: &Connection,
    song: Option<SongId>,
    mut each: impl FnMut(SongId, &str, u32),
) -> rusqlite::Result<()> {
    let mut statement = db.prepare_cached(
        "SELECT song, channel, count(*) FROM plays WHERE song BETWEEN ? AND ? AND NOT resumes
         GROUP BY song, channel",
    )?;
    let mut rows =
        statement.query([song.unwrap_or(SongId(0)), song.unwrap_or(SongId(u32::MAX))])?;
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
