//! The running monitor: commands in, snapshots and events out.
//!
//! ```text
//! link (a task per stream) ─▶ feed (bounded) ─▶ workers (one per core) ─▶ pipeline, rewind buffer
//!        └────────────────── notices ─▶ the engine's loop ◀─ asks ── clients
//! ```
//!
//! Audio never passes through the loop, so no client, disk or command can stall a channel. The
//! loop owns all other state, and hands slow work to [`jobs`]. What to do about a jump, a break
//! or a fault is decided in [`jump`], [`follow`] and [`alerts`], which know no clock and no I/O.

pub mod admission;
mod airing;
mod alert_command;
mod alerts;
mod channel;
mod clients;
mod commands;
mod feed;
mod follow;
mod handle;
mod jobs;
mod jump;
mod kept;
mod link;
mod listening;
mod monitoring;
mod notices;
mod problems;
mod reception;
mod roster;
mod saving;
mod snapshot;
mod stations;
mod steering;
mod store;
mod summaries;
mod summarizing;
#[cfg(test)]
mod tests;
mod workers;

pub use handle::{Connection, Handle};
pub use store::Store;

use crate::config::{Home, Settings};
use crate::protocol::{Event, EventKind};
use crate::source::Network;
use anyhow::Result;
use handle::Input;
use std::collections::BTreeMap;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;

/// The pace of follow mode and the finest pace of snapshots.
const TICK: Duration = Duration::from_millis(100);
/// Alerts and other upkeep run on every fifth tick.
const TICKS_PER_ROUND: u64 = 5;
/// Once a minute, the cache of hooks gives way if the disk is filling up.
const TICKS_PER_DISK_CHECK: u64 = 600;
/// Senders wait when this many inputs do.
const WAITING_INPUTS: usize = 4096;

#[derive(Default)]
pub struct Options {
    /// Whether the user sits at this machine, so that its sound device may open unasked.
    pub beside_listener: bool,
    /// Gets a copy of each event that it has room for.
    pub events: Option<SyncSender<Event>>,
}

pub struct Engine {
    home: Home,
    settings: Settings,
    store: Store,
    network: Network,
    handle: Handle,
    inputs: mpsc::Receiver<Input>,
    roster: roster::Roster,
    clients: clients::Clients,
    listening: listening::Listening,
    monitoring: monitoring::Monitoring,
    /// Those in force, each with its line for the user.
    problems: BTreeMap<problems::Problem, String>,
    stations_stamps: stations::Stamps,
    chores: jobs::Chores,
    unfinished_saves: Vec<saving::Unfinished>,
    alert_command: Option<alert_command::AlertCommand>,
    events: Option<SyncSender<Event>>,
    stopping: bool,
}

impl Engine {
    /// Connects to the stations. The caller holds the home's lock and is inside a tokio runtime.
    pub fn start(home: &Home, settings: Settings, options: Options) -> Result<Self> {
        let store = Store::open(home, &settings)?;
        let network = Network::new()?;
        let reception = reception::Reception::start(network.clone())?;
        let (handle, inputs) = Handle::new(WAITING_INPUTS);
        let mut engine = Self {
            roster: roster::Roster::new(&settings, &store, reception, &handle),
            clients: clients::Clients::default(),
            listening: listening::Listening::new(&settings.playback, options.beside_listener),
            monitoring: monitoring::Monitoring::default(),
            problems: BTreeMap::new(),
            stations_stamps: stations::Stamps::default(),
            chores: jobs::Chores::start(),
            unfinished_saves: Vec::new(),
            alert_command: alert_command::AlertCommand::start(&settings.alerts),
            events: options.events,
            stopping: false,
            home: home.clone(),
            settings,
            store,
            network,
            handle,
            inputs,
        };
        engine.reload_stations()?;
        tracing::info!("tunewatch {} started", env!("CARGO_PKG_VERSION"));
        Ok(engine)
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Serves until it is told to stop.
    pub async fn run(&mut self) {
        let mut ticker = tokio::time::interval(TICK);
        ticker.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut ticks = 0_u64;
        while !self.stopping {
            tokio::select! {
                Some(input) = self.inputs.recv() => self.take(input),
                _ = ticker.tick() => {
                    ticks += 1;
                    self.tick(ticks);
                }
            }
        }
    }

    /// Analyses what has arrived, closes what is on, and saves everything.
    pub fn finish(mut self) -> Result<()> {
        self.inputs.close();
        self.listening.player.stop();
        let last = self.roster.shut_down();
        let waiting: Vec<_> = std::iter::from_fn(|| self.inputs.try_recv().ok()).collect();
        for input in waiting.into_iter().chain(last) {
            if let Input::Notice(channel, notice) = input {
                self.take_notice(channel, notice);
            }
        }
        self.complete_saves();
        // Once before the chores too, in case we are killed for taking long over them.
        let _ = self.store.library.flush();
        self.chores.finish();
        let saved = self.store.library.flush();
        match &saved {
            Ok(()) => tracing::info!("stopped"),
            Err(error) => tracing::error!("stopped without saving: {error}"),
        }
        Ok(saved?)
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Connected(client, outbox) => self.clients.add(client, outbox),
            Input::Ask(client, ask) => self.answer(client, ask),
            Input::Notice(channel, notice) => self.take_notice(channel, notice),
            Input::Run(step) => step(self),
        }
    }

    fn tick(&mut self, number: u64) {
        self.steer();
        if number.is_multiple_of(TICKS_PER_ROUND) {
            self.watch_stations_file();
            self.roster.tend(Instant::now());
            self.mark_own_playback(Instant::now());
            self.note_listening();
            self.monitor();
            self.check_saving();
            self.complete_saves();
        }
        if number.is_multiple_of(TICKS_PER_DISK_CHECK) {
            let shelf = self.store.shelf.clone();
            self.chores.add(move || {
                shelf.yield_to_disk();
                Ok(())
            });
        }
        for client in self.clients.due_for_snapshot() {
            self.send_snapshot(client);
        }
    }

    /// Sends an event everywhere that events go.
    fn emit(&mut self, event: Event) {
        // Songs are in the history; logging them too would only wear the disk.
        if event.event != EventKind::Song {
            let channel = event.channel.as_deref().unwrap_or("engine");
            tracing::info!("{} {channel}: {}", event.event, event.message);
        }
        if event.is_notable() {
            self.store.keep_event(&event);
            if let Some(command) = &self.alert_command {
                command.run(event.clone());
            }
        }
        self.clients.broadcast(&event);
        if let Some(events) = &self.events {
            let _ = events.try_send(event);
        }
    }
}
