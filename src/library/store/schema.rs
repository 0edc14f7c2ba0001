//! The tables, and the steps that bring an older library up to date.

use rusqlite::Connection;

/// "twch": tells a library from any other SQLite file.
pub const APPLICATION_ID: i32 = 0x7477_6368;

/// Step `n` takes a library from format `n` to `n + 1`. A released step never changes.
/// Clock times are milliseconds since 1970, UTC.
pub const MIGRATIONS: &[&str] = &[FORMAT_1, include_str!("format-2.sql")];

const FORMAT_1: &str = "
    CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
    CREATE TABLE songs (
        id INTEGER PRIMARY KEY,
        retired INTEGER NOT NULL,
        kind TEXT NOT NULL,
        title TEXT,
        title_source TEXT,
        seconds REAL NOT NULL,
        plays INTEGER NOT NULL,
        airings INTEGER NOT NULL,
        last_heard INTEGER,
        rating TEXT,
        path BLOB,
        hook_start REAL,
        hook_end REAL,
        frames INTEGER,
        firm_start INTEGER,
        firm_end INTEGER,
        origin_tape INTEGER,
        origin_frame INTEGER,
        merged_into INTEGER,
        kept_apart INTEGER NOT NULL,
        protected INTEGER NOT NULL
    );
    CREATE INDEX aliases ON songs (merged_into) WHERE merged_into IS NOT NULL;
    -- Read whole at the start.
    CREATE TABLE profiles (
        song INTEGER PRIMARY KEY,
        sound BLOB,
        timbre BLOB NOT NULL,
        keys BLOB NOT NULL
    );
    -- Read on demand.
    CREATE TABLE codes (song INTEGER PRIMARY KEY, codes BLOB NOT NULL);
    -- A play with no end is still on.
    CREATE TABLE plays (
        id INTEGER PRIMARY KEY,
        channel TEXT NOT NULL,
        start INTEGER NOT NULL,
        end INTEGER,
        kind TEXT NOT NULL,
        song INTEGER,
        announced TEXT,
        resumes INTEGER NOT NULL
    );
    CREATE INDEX plays_by_start ON plays (start);
    CREATE INDEX plays_by_channel ON plays (channel, start);
    CREATE INDEX plays_by_song ON plays (song, channel) WHERE song IS NOT NULL AND NOT resumes;
    CREATE INDEX open_plays ON plays (channel) WHERE end IS NULL;
    CREATE TABLE events (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, json TEXT NOT NULL);
";

pub fn format(connection: &Connection) -> rusqlite::Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok(version as usize)
}

/// Runs the steps that the library lacks: all of them or none.
pub fn migrate(connection: &mut Connection, steps: &[&str]) -> rusqlite::Result<()> {
    let done = format(connection)?;
    if done >= steps.len() {
        return Ok(());
    }
    let transaction = connection.transaction()?;
    for step in &steps[done..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", steps.len() as u32)?;
    transaction.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE t (a); INSERT INTO t VALUES (1)";

    #[test]
    fn only_the_missing_steps_run() {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, &[FIRST]).unwrap();
        migrate(&mut connection, &[FIRST, "ALTER TABLE t ADD b DEFAULT 2"]).unwrap();
        let sum: i64 = connection
            .query_row("SELECT sum(a + b) FROM t", [], |row| row.get(0))
            .unwrap();
        assert_eq!((sum, format(&connection).unwrap()), (3, 2));
    }

    #[test]
    fn a_failing_step_changes_nothing() {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, &[FIRST]).unwrap();
        assert!(migrate(&mut connection, &[FIRST, "DELETE FROM t", "nonsense"]).is_err());
        let rows: i64 = connection
            .query_row("SELECT count(*) FROM t", [], |row| row.get(0))
            .unwrap();
        assert_eq!((rows, format(&connection).unwrap()), (1, 1));
    }
}
