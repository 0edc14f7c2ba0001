//! The history as reports read it.
//!
//! Stepping through a million rows takes SQLite longer than a report may. So each channel's plays
//! of six hours are also kept as one value, at 16 bytes a play. This is only a copy: triggers drop
//! it when a play changes, the rows are read where it is missing, and the writer packs it again
//! once its hours are over.

use crate::library::channels::ChannelKey;
use crate::model::{Kind, SongId};
use crate::reports::{BLOCK_MS, BySong, Line, Period};
use bytemuck::{Pod, Zeroable};
use rusqlite::{Connection, OptionalExtension, Row, params};
use std::collections::HashMap;

/// So many blocks are packed with one batch, which takes some tens of milliseconds.
const MOST_PACKED_AT_ONCE: usize = 400;
/// The rows of the last minutes are still being revised.
const SETTLING_MS: i64 = 30 * 60_000;
const COLUMNS: &str = "start, end, kind, song, resumes IS NOT NULL";
/// The stored order of the kinds.
const KINDS: [Kind; 5] = [
    Kind::Music,
    Kind::Talk,
    Kind::Spot,
    Kind::Silence,
    Kind::Gap,
];

/// One play, in little-endian numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Packed {
    /// Milliseconds from the block's start.
    start: [u8; 4],
    /// Zero for none.
    song: [u8; 4],
    /// The length in milliseconds, or -1 while it is on, times 16. Added to that are 8 if it
    /// resumes a play, and the kind.
    rest: [u8; 8],
}

impl Packed {
    fn of(row: &Row, block: i64) -> rusqlite::Result<Self> {
        let (start, end, kind): (i64, Option<i64>, Kind) = (row.get(0)?, row.get(1)?, row.get(2)?);
        let length = end.map_or(-1, |end| (end - start).max(0));
        let kind = KINDS.iter().position(|own| *own == kind).unwrap_or(0) as i64;
        Ok(Self {
            start: ((start - block * BLOCK_MS) as i32).to_le_bytes(),
            song: row.get::<_, Option<u32>>(3)?.unwrap_or(0).to_le_bytes(),
            rest: (16 * length + 8 * row.get::<_, i64>(4)? + kind).to_le_bytes(),
        })
    }

    fn line(self, block: i64, channel: usize, now: i64) -> Line {
        let start = block * BLOCK_MS + i64::from(i32::from_le_bytes(self.start));
        let (song, rest) = (u32::from_le_bytes(self.song), i64::from_le_bytes(self.rest));
        Line {
            channel,
            start,
            end: if rest < 0 {
                now.max(start)
            } else {
                start + (rest >> 4)
            },
            kind: KINDS.get((rest & 7) as usize).copied().unwrap_or(Kind::Gap),
            song: (song > 0).then_some(SongId(song)),
            resumes: rest & 8 != 0,
        }
    }
}

fn from_rows(db: &Connection, block: i64, channel: ChannelKey) -> rusqlite::Result<Vec<Packed>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM plays WHERE channel = ? AND start >= ? AND start < ? ORDER BY start, id"
    );
    let mut statement = db.prepare_cached(&sql)?;
    let bounds = params![channel, block * BLOCK_MS, (block + 1) * BLOCK_MS];
    statement
        .query_map(bounds, |row| Packed::of(row, block))?
        .collect()
}

/// Packs some of the blocks that are over at `now`, the newest first.
pub fn pack(db: &Connection, now: i64) -> rusqlite::Result<()> {
    let sql = "SELECT number, channel FROM blocks WHERE lines IS NULL AND number < ? ORDER BY number DESC LIMIT ?";
    let mut statement = db.prepare_cached(sql)?;
    let limits = [(now - SETTLING_MS) / BLOCK_MS, MOST_PACKED_AT_ONCE as i64];
    let unpacked = statement.query_map(limits, |row| Ok((row.get(0)?, row.get(1)?)))?;
    for (block, channel) in unpacked.collect::<rusqlite::Result<Vec<(i64, ChannelKey)>>>()? {
        let plays = from_rows(db, block, channel)?;
        let lines: &[u8] = bytemuck::cast_slice(&plays);
        let mut update =
            db.prepare_cached("UPDATE blocks SET lines = ? WHERE number = ? AND channel = ?")?;
        update.execute(params![lines, block, channel])?;
    }
    Ok(())
}

/// Gives every line of these channels that reaches into the period, in the order that reports
/// expect. Those still on last until `now`.
pub fn each_line(
    db: &Connection,
    channels: &[ChannelKey],
    period: &Period,
    now: i64,
    mut take: impl FnMut(Line),
) -> rusqlite::Result<()> {
    // One view of the history, though the writer goes on.
    let db = db.unchecked_transaction()?;
    let mut offer = |line: Line| {
        if line.start < period.end && (line.end > period.start || line.start >= period.start) {
            take(line);
        }
    };
    let first = period.start.div_euclid(BLOCK_MS);
    let sql = format!(
        "SELECT {COLUMNS} FROM plays WHERE channel = ? AND start < ? ORDER BY start DESC, id DESC LIMIT 1"
    );
    let mut last_before = db.prepare_cached(&sql)?;
    for (place, channel) in channels.iter().enumerate() {
        let line = last_before.query_row(params![channel, first * BLOCK_MS], |row| {
            let block = row.get::<_, i64>(0)? / BLOCK_MS;
            Ok(Packed::of(row, block)?.line(block, place, now))
        });
        if let Some(line) = line.optional()? {
            offer(line);
        }
    }

    let places: HashMap<ChannelKey, usize> = channels.iter().copied().zip(0..).collect();
    let keys = Vec::from_iter(channels.iter().map(|key| key.0.to_string())).join(",");
    let mut statement = db.prepare(&format!(
        "SELECT number, channel, lines FROM blocks WHERE number BETWEEN ? AND ? AND +channel IN ({keys}) ORDER BY number"
    ))?;
    let mut blocks = statement.query([first, period.end / BLOCK_MS])?;
    while let Some(row) = blocks.next()? {
        let (block, channel): (i64, ChannelKey) = (row.get(0)?, row.get(1)?);
        let packed = row.get_ref(2)?.as_blob_or_null()?;
        let unpacked;
        let plays = match packed.and_then(|bytes| bytemuck::try_cast_slice(bytes).ok()) {
            Some(plays) => plays,
            None => {
                unpacked = from_rows(&db, block, channel)?;
                unpacked.as_slice()
            }
        };
        let place = places[&channel];
        plays
            .iter()
            .for_each(|play| offer(play.line(block, place, now)));
    }
    Ok(())
}

/// The last moment at which a channel is known to have been watched.
pub fn last_alive(db: &Connection) -> rusqlite::Result<i64> {
    let sql = "SELECT coalesce((SELECT value FROM state WHERE name = ?), 0)";
    db.query_row(sql, [super::state::ALIVE], |row| row.get(0))
}

/// For each id that was merged, the id that it has now.
pub fn merged_songs(db: &Connection) -> rusqlite::Result<BySong<SongId>> {
    let mut statement =
        db.prepare_cached("SELECT id, merged_into FROM songs WHERE merged_into IS NOT NULL")?;
    statement
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}

/// The title of a song that the library has forgotten, and that only the history still names.
pub fn forgotten_title(db: &Connection, song: SongId) -> rusqlite::Result<Option<String>> {
    let sql = "SELECT coalesce((SELECT title FROM songs WHERE id = ?1), (SELECT max(title) FROM songs WHERE merged_into = ?1))";
    db.prepare_cached(sql)?.query_row([song], |row| row.get(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::store::schema::{MIGRATIONS, migrate};

    const NOW: i64 = 9 * BLOCK_MS;

    fn lines(db: &Connection, period: &Period) -> Vec<Line> {
        let mut lines = Vec::new();
        each_line(db, &[ChannelKey(2), ChannelKey(1)], period, NOW, |line| {
            lines.push(line)
        })
        .unwrap();
        lines.sort_by_key(|line| (line.start, line.channel));
        lines
    }

    fn plain_lines(db: &Connection) -> Vec<Line> {
        let sql = format!(
            "SELECT {COLUMNS}, 2 - channel FROM plays WHERE channel < 3 ORDER BY start, channel DESC"
        );
        let line = |row: &Row| {
            Ok(Line {
                channel: row.get::<_, u32>(5)? as usize,
                start: row.get(0)?,
                end: row.get::<_, Option<i64>>(1)?.unwrap_or(NOW),
                kind: row.get(2)?,
                song: row.get(3)?,
                resumes: row.get(4)?,
            })
        };
        let mut statement = db.prepare(&sql).unwrap();
        statement
            .query_map([], line)
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }

    #[test]
    fn packed_blocks_follow_every_change_to_the_plays() {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, MIGRATIONS).unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let (id, channel, start) = (
                random.i64(1..40),
                random.i64(1..4),
                random.i64(0..4 * BLOCK_MS),
            );
            let end = random.bool().then(|| start + random.i64(0..BLOCK_MS));
            let (kind, song) = (
                KINDS[random.usize(..5)],
                random.bool().then(|| random.u32(1..)),
            );
            let changed = match random.u8(..4) {
                0 => db.execute("DELETE FROM plays WHERE id = ?", [id]),
                1 => db.execute("UPDATE plays SET kind = ?, channel = ? WHERE id = ?", params![kind, channel, id]),
                _ => db.execute(
                    "REPLACE INTO plays (id, channel, start, end, kind, song, resumes) VALUES (?,?,?,?,?,?,?)",
                    params![id, channel, start, end, kind, song, random.bool().then_some(1)],
                ),
            };
            changed.unwrap();
            assert_eq!(lines(&db, &(0..NOW)), plain_lines(&db));
            pack(&db, NOW).unwrap();
        }
        let unpacked = db.query_row(
            "SELECT count(*) FROM blocks WHERE lines IS NULL",
            [],
            |row| row.get(0),
        );
        assert_eq!(unpacked, Ok(0));
    }

    #[test]
    fn a_gap_that_began_long_before_the_period_is_in_it() {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, MIGRATIONS).unwrap();
        let sql = "INSERT INTO plays (channel, start, end, kind) VALUES (1, 5, NULL, 'gap'), (2, 5, 6, 'talk')";
        db.execute(sql, []).unwrap();
        assert_eq!(
            lines(&db, &(7 * BLOCK_MS..8 * BLOCK_MS)),
            plain_lines(&db)[1..]
        );
    }
}
