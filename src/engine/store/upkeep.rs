//! Requests about the library as a whole: its stored events, its channels' names, and its health.

use super::Store;
use crate::engine::admission;
use crate::library::Library;
use crate::protocol::{Event, request};
use anyhow::Result;
use jiff::Timestamp;
use std::path::Path;

const LATEST_ALERTS: usize = 200;

/// Oldest first.
pub fn events(library: &Library, since: Option<Timestamp>) -> Result<Vec<Event>> {
    let stored = library.alerts.since(since)?;
    Ok(stored
        .iter()
        .filter_map(|json| serde_json::from_str(json).ok())
        .collect())
}

pub fn latest_alerts(library: &Library) -> Result<Vec<Event>> {
    let newest_first = events(library, None)?.into_iter().rev();
    let alerts = newest_first.filter(|event| event.alert.is_some());
    Ok(alerts.take(LATEST_ALERTS).collect())
}

pub fn rename_channel(store: &Store, request: request::RenameChannel) -> Result<String> {
    let (old, new) = admission::rename(&store.home, &request.channel, &request.to)?;
    store.library.history.rename_channel(&old, &new);
    store.library.flush()?;
    Ok(format!("Renamed to {new}."))
}

pub fn backup(store: &Store, path: &Path) -> Result<String> {
    Ok(crate::backup::write(
        &store.home,
        Some(&store.library),
        path,
    )?)
}

pub fn health(store: &Store) -> Result<String> {
    store.library.disk.check()?;
    Ok(format!(
        "sound, with {} songs, in {}",
        store.library.songs.count(),
        store.home.library().display()
    ))
}
