//! Sends each event everywhere that events go: the log, the library, the user's command, standard
//! output, and the clients.

use super::Store;
use super::alert_command::AlertCommand;
use crate::config::AlertSettings;
use crate::protocol::{Event, EventKind};
use std::sync::mpsc::SyncSender;

pub(super) struct Events {
    store: Store,
    command: Option<AlertCommand>,
    printer: Option<SyncSender<Event>>,
    /// Those that the clients have yet to get. The loop takes them after each step.
    new: Vec<Event>,
}

impl Events {
    pub fn new(
        settings: &AlertSettings,
        store: &Store,
        printer: Option<SyncSender<Event>>,
    ) -> Self {
        Self {
            store: store.clone(),
            command: AlertCommand::start(settings),
            printer,
            new: Vec::new(),
        }
    }

    pub fn emit(&mut self, event: Event) {
        // Songs are in the history; logging them too would only wear the disk.
        if event.event != EventKind::Song {
            let channel = event.channel.as_deref().unwrap_or("engine");
            tracing::info!("{} {channel}: {}", event.event, event.message);
        }
        if event.is_notable() {
            self.store.keep_event(&event);
            if let Some(command) = &self.command {
                command.run(event.clone());
            }
        }
        if let Some(printer) = &self.printer {
            let _ = printer.try_send(event.clone());
        }
        self.new.push(event);
    }

    pub fn emit_all(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.emit(event);
        }
    }

    pub fn take_new(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.new)
    }
}
