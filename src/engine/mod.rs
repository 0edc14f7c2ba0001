//! The running monitor: requests in, replies, snapshots and events out.
//!
//! The engine is a set of parts. Each is a type that owns its state, and sees another part only
//! through an argument:
//!
//! | Part | Its job |
//! |---|---|
//! | [`channels`] | Connects to the stations, and has their audio analysed |
//! | [`allowance`] | Rests stations when data or file descriptors are short |
//! | [`listening`] | What the user hears: playback, jumps and follow mode |
//! | [`monitoring`] | Alerts about channels, and problems of the engine itself |
//! | [`keeping`] | Saved songs, summaries and hooks |
//! | [`discovery`] | The screen's search for new stations |
//! | [`store`] | The library and all else on disk; it also works without an engine |
//!
//! One loop owns the parts. It passes each [`Input`] to the part that it is for, and gives every
//! part a turn as time passes. [`routing`] does the same for clients' requests.
//!
//! The loop never waits. Audio does not pass through it, and whatever needs the disk or the network
//! runs as a [`jobs`] job. A job answers its client by itself, or sends the loop an `Input`.

mod alert_command;
mod allowance;
mod channels;
mod clients;
mod discovery;
mod events;
mod fits;
mod handle;
mod jobs;
mod keeping;
mod listening;
mod memory;
mod monitoring;
mod routing;
mod snapshot;
mod store;
#[cfg(test)]
mod tests;

pub use channels::admission;
pub use handle::{Connection, Handle};
pub use store::Store;

use crate::channel::ChannelEvent;
use crate::config::{Home, Settings};
use crate::protocol::{ChannelId, Event};
use crate::source::Network;
use allowance::Allowance;
use anyhow::Result;
use channels::{Channels, Notice, StationsFile, StationsUpdate};
use clients::Clients;
use discovery::Discovery;
use events::Events;
use fits::Fits;
use handle::{ClientId, Input};
use keeping::Keeping;
use listening::Listening;
use memory::Memory;
use monitoring::{Monitoring, Problem, Problems};
use snapshot::Overview;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;

/// The pace of follow mode and the finest pace of snapshots.
const TICK: Duration = Duration::from_millis(100);
/// Alerts and other upkeep run in rounds, on every fifth tick.
const TICKS_PER_ROUND: u64 = 5;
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
    store: Store,
    channels: Channels,
    stations: StationsFile,
    allowance: Allowance,
    listening: Listening,
    monitoring: Monitoring,
    problems: Problems,
    keeping: Keeping,
    discovery: Discovery,
    fits: Fits,
    events: Events,
    clients: Clients,
    memory: Memory,
    handle: Handle,
    inputs: mpsc::Receiver<Input>,
    stopping: bool,
}

impl Engine {
    /// Connects to the stations. The caller holds the home's lock and is inside a tokio runtime.
    pub fn start(home: &Home, settings: Settings, options: Options) -> Result<Self> {
        let store = Store::open(home, &settings)?;
        store.library.load_in_background();
        let network = Network::new()?;
        let (handle, inputs) = Handle::new(WAITING_INPUTS);
        let mut channels = Channels::new(&settings, &store, network.clone(), &handle)?;
        let memory = Memory::open(home);
        let discovery = Discovery::new(home, &settings.directory, &store, network.clone());
        let (stations, entries) =
            StationsFile::open(home, &settings.directory, network, &memory, &handle)?;
        channels.set_entries(entries);
        tracing::info!("tunewatch {} started", env!("CARGO_PKG_VERSION"));
        let mut engine = Self {
            channels,
            stations,
            allowance: Allowance::new(&settings.data, &store.library, &memory),
            listening: Listening::new(&settings.playback, &store, &memory, options.beside_listener),
            monitoring: Monitoring::new(&settings.alerts, &store),
            problems: Problems::default(),
            keeping: Keeping::new(&store, &settings.playback, home, &handle),
            events: Events::new(&settings.alerts, &store, options.events),
            discovery,
            fits: Fits::default(),
            clients: Clients::default(),
            stopping: false,
            store,
            handle,
            inputs,
            memory,
        };
        if engine.allowance.budget_trouble().is_none() {
            engine
                .listening
                .play_on(&mut engine.channels, &mut engine.events);
        }
        engine.ration(Instant::now());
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
                    self.tick(ticks.is_multiple_of(TICKS_PER_ROUND));
                }
            }
            for event in self.events.take_new() {
                self.clients.broadcast(&event);
            }
        }
    }

    /// Analyses what has arrived, closes what is on, and saves everything.
    pub fn finish(mut self) -> Result<()> {
        self.inputs.close();
        self.listening.remember(&self.channels);
        self.listening.tuner.player.stop();
        let last = self.channels.shut_down();
        self.allowance.finish(&self.channels);
        self.memory.save();
        let waiting: Vec<_> = std::iter::from_fn(|| self.inputs.try_recv().ok()).collect();
        for input in waiting.into_iter().chain(last) {
            if matches!(input, Input::Notice(..) | Input::Saved(..)) {
                self.take(input);
            }
        }
        // Once before the slow work too, in case we are killed for taking long over it.
        let _ = self.store.library.flush();
        self.events.emit_all(self.keeping.finish(&self.channels));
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
            Input::Ask(client, ask) => self.take_ask(client, ask),
            Input::Listen(tap) => drop(tap.send(self.listening.tuner.player.listen())),
            Input::Notice(channel, notice) => self.take_notice(channel, notice),
            Input::Stations(update) => self.take_stations(update),
            Input::Clip(title, clip, note, ticket) => {
                self.listening.tuner.play_clip(title, clip);
                ticket.answer(Ok(note));
            }
            Input::Saved(save, note, ticket) => {
                self.keeping.saves.complete_later(*save);
                ticket.answer(Ok(note));
            }
            Input::Stop => self.stopping = true,
        }
    }

    fn take_notice(&mut self, id: ChannelId, notice: Notice) {
        if let Notice::Heard(event) = &notice
            && let ChannelEvent::Closed { segment, hook, .. } = &**event
            && let Some(channel) = self.channels.get(id)
        {
            self.keeping.song_ended(channel, segment, hook.clone());
        }
        let output = &self.listening.tuner.output;
        self.events
            .emit_all(self.channels.take_notice(id, notice, output));
    }

    fn take_stations(&mut self, update: StationsUpdate) {
        let trouble = update.apply_to(&mut self.channels);
        self.events
            .emit_all(self.problems.set(Problem::StationsFile, trouble));
        self.allowance.reconsider();
        self.ration(Instant::now());
    }

    /// Has the allowance rest and wake stations, for what the user is doing now.
    fn ration(&mut self, now: Instant) {
        let demand = self
            .listening
            .demand(self.clients.has_screen(), &self.channels);
        self.allowance.round(&mut self.channels, &demand, now);
        for (problem, line) in [
            (Problem::Budget, self.allowance.budget_trouble()),
            (Problem::Descriptors, self.allowance.descriptor_trouble()),
        ] {
            self.events.emit_all(self.problems.set(problem, line));
        }
    }

    fn tick(&mut self, is_round: bool) {
        let (channels, events) = (&mut self.channels, &mut self.events);
        events.emit_all(self.listening.steer(channels));
        if is_round {
            let now = Instant::now();
            channels.round(now);
            self.listening.round(channels, now);
            self.discovery.round(channels, &self.listening);
            events.emit_all(self.monitoring.round(channels));
            events.emit_all(self.problems.round(channels, &self.store, now));
            events.emit_all(self.keeping.round(channels, now));
            self.ration(now);
        }
        for client in self.clients.due_for_snapshot() {
            self.send_snapshot(client);
        }
    }

    fn send_snapshot(&mut self, id: ClientId) {
        let Some(client) = self.clients.get(id) else {
            return;
        };
        if let Some(view) = &client.view {
            let snapshot = self.overview().snapshot(view, client.summaries.job());
            self.clients.send_snapshot(id, snapshot);
        }
    }

    fn overview(&self) -> Overview<'_> {
        Overview {
            channels: &self.channels,
            listening: &self.listening,
            monitoring: &self.monitoring,
            problems: &self.problems,
            fits: &self.fits,
            library: &self.store.library,
            data: self.allowance.data_use(),
            listeners: self.clients.listeners(),
        }
    }
}
