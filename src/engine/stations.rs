//! Keeps the engine and the stations file in step, whichever of them changes.

use super::Engine;
use super::problems::Problem;
use crate::config::Stations;
use crate::protocol::{ChannelId, Reply};
use anyhow::{Result, bail};
use std::time::SystemTime;

/// A file's time of change and its length.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub(super) struct Stamps {
    loaded: Stamp,
    /// At the last round.
    seen: Stamp,
}

impl Engine {
    pub(super) fn reload_stations(&mut self) -> Result<()> {
        self.stations_stamps.loaded = self.stations_stamp();
        self.roster.become_like(Stations::load(&self.home)?);
        self.set_problem(Problem::StationsFile, None);
        Ok(())
    }

    /// Takes up an edit by hand once the file has stood still for a round, so as never to read
    /// one that is half written.
    pub(super) fn watch_stations_file(&mut self) {
        let stamp = self.stations_stamp();
        let settled = std::mem::replace(&mut self.stations_stamps.seen, stamp) == stamp;
        if settled
            && stamp != self.stations_stamps.loaded
            && let Err(error) = self.reload_stations()
        {
            self.set_problem(Problem::StationsFile, Some(format!("{error:#}")));
        }
    }

    fn stations_stamp(&self) -> Stamp {
        let file = std::fs::metadata(self.home.stations()).ok()?;
        Some((file.modified().ok()?, file.len()))
    }

    pub(super) fn stations_changed(&mut self, message: String) -> Result<Reply> {
        self.reload_stations()?;
        Ok(Reply::Done(message))
    }

    pub(super) fn pause_others(&mut self, selected: Option<ChannelId>) -> Result<String> {
        let keep = self
            .playhead()
            .map(|playhead| playhead.channel.id)
            .or(selected);
        let streams = || {
            self.roster
                .channels
                .iter()
                .filter(|channel| channel.entry.is_stream())
        };
        let active: Vec<_> = streams()
            .filter(|channel| !channel.entry.paused && Some(channel.id) != keep)
            .collect();
        let pause = !active.is_empty();
        // After a restart nothing says which ones the key paused, and resuming all may cost dearly.
        let affected = if pause {
            active
        } else {
            streams()
                .filter(|channel| {
                    channel.entry.paused && self.roster.set_aside.contains(&channel.id)
                })
                .collect()
        };
        if affected.is_empty() {
            bail!("no other station is active; resume the ones you want");
        }
        Stations::edit(&self.home, |stations| {
            affected
                .iter()
                .try_for_each(|channel| stations.set_paused(channel.name(), pause).map(drop))
        })?;
        let ids: Vec<_> = affected.iter().map(|channel| channel.id).collect();
        let stations = if ids.len() == 1 {
            "1 other station".into()
        } else {
            format!("{} other stations", ids.len())
        };
        if pause {
            self.roster.set_aside.extend(ids)
        } else {
            self.roster.set_aside.clear()
        }
        self.reload_stations()?;
        Ok(if pause {
            format!("Paused {stations}. The same key resumes.")
        } else {
            format!("Resumed {stations}.")
        })
    }
}
