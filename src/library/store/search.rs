//! Finding plays in a history of years.
//!
//! A channel and a time are looked up in an index, so a query costs about what it returns. Words
//! are matched here, row by row, since SQLite folds the case of ASCII only.

use super::columns::{Millis, optional_time};
use crate::model::{HistoryFilter, PlayRow};
use crate::text::Words;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, Row, params};

/// The song and its title are subqueries and not joins, so that skipped rows do not pay for them.
/// A forgotten song has its title only here.
const COLUMNS: &str = "(SELECT name FROM channels WHERE channels.id = channel), start, end, kind,
    coalesce((SELECT merged_into FROM songs WHERE id = song), song),
    (SELECT coalesce(root.title, own.title,
            (SELECT max(title) FROM songs WHERE merged_into = coalesce(own.merged_into, own.id)))
        FROM songs own LEFT JOIN songs root ON root.id = own.merged_into WHERE own.id = song),
    announced, id, coalesce(resumes, id)";

/// The plays in the filter's window. Those still on last until `now`.
pub fn rows(
    db: &Connection,
    filter: &HistoryFilter,
    now: Timestamp,
) -> rusqlite::Result<Vec<PlayRow>> {
    let (search, words) = (Search::new(db, filter)?, Words::new(&filter.text));
    let order = if filter.newest_first { "DESC" } else { "ASC" };
    let (offset, mut to_skip) = match words.is_empty() {
        true => (filter.offset.min(i64::MAX as usize), 0),
        false => (0, filter.offset),
    };
    let mut statement = db.prepare(&format!(
        "{} ORDER BY start {order}, id {order} LIMIT -1 OFFSET {offset}",
        search.select(COLUMNS)
    ))?;
    let mut found = statement.query([])?;
    let mut rows = Vec::new();
    while filter.limit.is_none_or(|limit| rows.len() < limit)
        && let Some(row) = found.next()?
    {
        if has_words(row, &words)? {
            match to_skip {
                0 => rows.push(play_row(row, now)?),
                _ => to_skip -= 1,
            }
        }
    }
    Ok(rows)
}

/// How many plays match, whatever the window.
pub fn count(db: &Connection, filter: &HistoryFilter) -> rusqlite::Result<usize> {
    let (search, words) = (Search::new(db, filter)?, Words::new(&filter.text));
    if words.is_empty() {
        let mut statement = db.prepare(&search.select("count(*)"))?;
        let counts = statement.query_map([], |row| Ok(row.get::<_, i64>(0)? as usize))?;
        counts.sum()
    } else {
        let mut statement = db.prepare(&search.select(COLUMNS))?;
        let matches = statement.query_map([], |row| has_words(row, &words).map(usize::from))?;
        matches.sum()
    }
}

/// A filter's channel and times, as SQL.
struct Search {
    /// `WHERE` clauses that no play meets two of, and each of which an index serves.
    clauses: Vec<String>,
}

impl Search {
    fn new(db: &Connection, filter: &HistoryFilter) -> rusqlite::Result<Self> {
        let is_wanted = |(_, name): &(u32, String)| {
            let is_it = |wanted: &String| wanted.to_lowercase() == name.to_lowercase();
            filter.channels.is_empty() || filter.channels.iter().any(is_it)
        };
        let mut channels = channel_names(db)?;
        channels.retain(is_wanted);
        let (mut terms, mut clauses) = (Vec::new(), Vec::new());
        let bound = |sign, time: Timestamp| format!("start {sign} {}", time.as_millisecond());
        terms.extend(filter.until.map(|until| bound("<", until)));
        terms.extend(filter.kind.map(|kind| format!("kind = '{kind}'")));
        terms.extend(filter.song.map(|song| {
            format!("song IN (SELECT {song} UNION SELECT id FROM songs WHERE merged_into = {song})")
        }));
        if let Some(since) = filter.since {
            let mut ids = Vec::new();
            for &(channel, _) in &channels {
                ids.extend(play_across(db, channel, since)?.map(|id| id.to_string()));
            }
            let mut terms = terms.clone();
            terms.extend(filter.first_start.map(|first| bound(">=", first)));
            // The plus keeps SQLite from walking the index of starts for these few rows.
            let times = terms.iter().map(|term| format!(" AND +{term}"));
            clauses.push(format!(
                "WHERE id IN ({}){}",
                ids.join(","),
                String::from_iter(times)
            ));
        }
        terms.extend(
            filter
                .since
                .max(filter.first_start)
                .map(|first| bound(">=", first)),
        );
        if !filter.channels.is_empty() {
            let keys = Vec::from_iter(channels.iter().map(|(key, _)| key.to_string()));
            terms.push(format!("channel IN ({})", keys.join(",")));
        }
        clauses.push(match terms.is_empty() {
            true => String::new(),
            false => format!("WHERE {}", terms.join(" AND ")),
        });
        Ok(Self { clauses })
    }

    fn select(&self, columns: &str) -> String {
        let select = |clause| format!("SELECT {columns} FROM plays {clause}");
        Vec::from_iter(self.clauses.iter().map(select)).join(" UNION ALL ")
    }
}

fn channel_names(db: &Connection) -> rusqlite::Result<Vec<(u32, String)>> {
    let mut statement = db.prepare_cached("SELECT id, name FROM channels")?;
    let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    rows.collect()
}

/// The play that began before `time` and was still on. A channel's plays follow each other, so
/// only the last to begin can be.
fn play_across(db: &Connection, channel: u32, time: Timestamp) -> rusqlite::Result<Option<i64>> {
    let mut statement = db.prepare_cached(
        "SELECT id FROM (
            SELECT id, end FROM plays WHERE channel = ?1 AND start < ?2
            ORDER BY start DESC, id DESC LIMIT 1
        ) WHERE end IS NULL OR end > ?2",
    )?;
    statement
        .query_row(params![channel, Millis(time)], |row| row.get(0))
        .optional()
}

fn has_words(row: &Row, words: &Words) -> rusqlite::Result<bool> {
    let (title, announced) = (
        row.get_ref(5)?.as_str_or_null()?,
        row.get_ref(6)?.as_str_or_null()?,
    );
    Ok(words.are_in(title.into_iter().chain(announced)))
}

fn play_row(row: &Row, now: Timestamp) -> rusqlite::Result<PlayRow> {
    let start = row.get::<_, Millis>(1)?.0;
    let length = optional_time(row, 2)?.unwrap_or(now).duration_since(start);
    Ok(PlayRow {
        play: row.get(8)?,
        channel: row.get(0)?,
        start,
        seconds: length.max(SignedDuration::ZERO).as_millis() as f64 / 1000.0,
        kind: row.get(3)?,
        song: row.get(4)?,
        title: row.get(5)?,
        artist: None,
        announced: row.get(6)?,
        cluster: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::store::schema::{MIGRATIONS, migrate};
    use rusqlite::StatementStatus;

    const CHANNELS: [&str; 4] = ["Радио", "РАДИО", "One", "Two"];

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// Plays of 1 to 100 s on each channel, the last of which is still on.
    fn history(plays_each: usize) -> Connection {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, MIGRATIONS).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let sql = "INSERT INTO plays VALUES (NULL, ?, ?, ?, 'music', NULL, ?, NULL)";
        for (channel, name) in (1..).zip(CHANNELS) {
            db.execute(
                "INSERT INTO channels (id, name) VALUES (?, ?)",
                params![channel, name],
            )
            .unwrap();
            let mut second = 0;
            for left in (0..plays_each).rev() {
                let start = Millis(at(second));
                second += random.i64(1..=100);
                let end = (left > 0).then_some(Millis(at(second)));
                let announced = random.choice(["Ёлка", "Other"]);
                db.execute(sql, params![channel, start, end, announced])
                    .unwrap();
            }
        }
        db
    }

    #[test]
    fn any_filter_finds_what_a_look_at_every_play_does() {
        let (db, now) = (history(20), at(10_000));
        let all = rows(&db, &HistoryFilter::default(), now).unwrap();
        assert_eq!(all.len(), 80);
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let mut time = || random.bool().then(|| at(random.i64(0..1300)));
            let filter = HistoryFilter {
                since: time(),
                until: time(),
                first_start: time(),
                channels: random
                    .choose_multiple(["радио", "one", "none"].map(String::from), 2)
                    .split_off(random.usize(..3)),
                text: ["", "ёлка"][random.usize(..2)].into(),
                newest_first: random.bool(),
                offset: random.usize(..4),
                limit: random.bool().then(|| random.usize(..9)),
                ..HistoryFilter::default()
            };
            let mut wanted = all.clone();
            wanted.retain(|play| {
                let end = play.start + SignedDuration::from_secs_f64(play.seconds);
                let channel = play.channel.to_lowercase();
                filter.since.is_none_or(|since| end > since)
                    && filter.until.is_none_or(|until| play.start < until)
                    && filter.first_start.is_none_or(|first| play.start >= first)
                    && (filter.channels.is_empty() || filter.channels.contains(&channel))
                    && (filter.text.is_empty() || play.announced.as_deref() == Some("Ёлка"))
            });
            assert_eq!(count(&db, &filter).unwrap(), wanted.len(), "{filter:?}");
            if filter.newest_first {
                wanted.reverse();
            }
            let window = wanted.into_iter().skip(filter.offset);
            let wanted = Vec::from_iter(window.take(filter.limit.unwrap_or(usize::MAX)));
            assert_eq!(rows(&db, &filter, now).unwrap(), wanted, "{filter:?}");
        }
    }

    #[test]
    fn a_channel_or_a_time_is_found_without_reading_the_other_plays() {
        const PLAYS_EACH: usize = 2000;
        let db = history(PLAYS_EACH);
        let gone = "INSERT INTO plays VALUES (NULL, 9, 0, 1, 'gap', NULL, NULL, NULL);
            INSERT INTO channels (id, name) VALUES (9, 'Gone')";
        db.execute_batch(gone).unwrap();
        let (middle, soon) = (Some(at(50_000)), Some(at(50_100)));
        for (channel, since, until) in [
            (Some("gone"), None, None),
            (None, middle, soon),
            (Some("one"), middle, soon),
        ] {
            let channels = Vec::from_iter(channel.map(String::from));
            let filter = HistoryFilter {
                channels,
                since,
                until,
                ..HistoryFilter::default()
            };
            let search = Search::new(&db, &filter).unwrap();
            let mut statement = db
                .prepare(&(search.select(COLUMNS) + " ORDER BY start, id"))
                .unwrap();
            let found = statement.query_map([], |_| Ok(()));
            assert!(found.unwrap().count() > 0, "{filter:?}");
            let steps = statement.get_status(StatementStatus::VmStep) as usize;
            assert!(steps < PLAYS_EACH, "{steps} steps for {filter:?}");
        }
    }
}
