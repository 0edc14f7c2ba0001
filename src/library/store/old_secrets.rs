//! Part of the step to format 2. Format 1 could hold an address's password or token in a channel's
//! name, and so in its events, and in a title that was an address.

use crate::source::secrets::{cleaned_name, mask_text, public_name};
use rusqlite::{Connection, params};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// Runs on a draft, which has no write-ahead log.
pub fn remove(db: &mut Connection) -> rusqlite::Result<()> {
    let changes = db.total_changes();
    let transaction = db.transaction()?;
    clean(&transaction)?;
    transaction.commit()?;
    // `secure_delete` leaves copies of the rows that moved between pages.
    if db.total_changes() > changes {
        db.execute_batch("VACUUM")?;
    }
    Ok(())
}

fn clean(db: &Connection) -> rusqlite::Result<()> {
    let renamed = rename_channels(db)?;
    rewrite(db, "events", "json", "", |json| {
        let mut event: Value = serde_json::from_str(json).ok()?;
        let before = event.clone();
        for (field, value) in event.as_object_mut()? {
            if let Value::String(text) = value {
                *text = match field.as_str() {
                    "channel" => (renamed.get(text).cloned().or_else(|| cleaned_name(text)))
                        .unwrap_or_else(|| text.clone()),
                    _ => mask_text(text),
                };
            }
        }
        (event != before).then(|| event.to_string())
    })?;
    rewrite(db, "plays", "announced", "://", |title| {
        Some(public_name(title))
    })?;
    rewrite(db, "songs", "title", "://", |title| {
        Some(public_name(title))
    })?;
    db.execute_batch(
        "UPDATE songs SET announced = json_set(announced, '$[0][1]', title)
         WHERE instr(announced, '://') AND announced ->> '$[0][1]' <> title",
    )
}

/// Gives each old name with its new one. They are numbered as the stations file's are.
fn rename_channels(db: &Connection) -> rusqlite::Result<HashMap<String, String>> {
    let mut query = db.prepare("SELECT name FROM channels ORDER BY id")?;
    let names: Vec<String> = query
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let mut taken: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let mut renamed = HashMap::new();
    for old in names {
        let Some(clean) = cleaned_name(&old) else {
            continue;
        };
        let numbered = (2..).map(|number| format!("{clean} ({number})"));
        let mut choices = std::iter::once(clean.clone()).chain(numbered);
        let new = choices.find(|name| taken.insert(name.to_lowercase()));
        renamed.extend(new.map(|new| (old, new)));
    }
    rewrite(db, "channels", "name", "", |name| {
        renamed.get(name).cloned()
    })?;
    Ok(renamed)
}

/// Changes the texts in a column that hold `sign`, where `change` gives a new one.
fn rewrite(
    db: &Connection,
    table: &str,
    column: &str,
    sign: &str,
    change: impl Fn(&str) -> Option<String>,
) -> rusqlite::Result<()> {
    let mut query = db.prepare(&format!(
        "SELECT id, {column} FROM {table} WHERE instr({column}, ?)"
    ))?;
    let rows = query.query_map([sign], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let rows: Vec<(i64, String)> = rows.collect::<Result<_, _>>()?;
    let mut update = db.prepare(&format!("UPDATE {table} SET {column} = ? WHERE id = ?"))?;
    for (id, text) in rows {
        if let Some(new) = change(&text).filter(|new| *new != text) {
            update.execute(params![new, id])?;
        }
    }
    Ok(())
}
