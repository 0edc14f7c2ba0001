//! The requests that change the list of stations. The file is the truth: each request edits it,
//! and the channels follow from what it then holds.

use super::admission::{self, NewStation};
use super::stations_watch::{Edit, Editor, Watch};
use crate::config::{ConfigError, DirectorySettings, Entry, Home, Stations};
use crate::engine::Handle;
use crate::engine::jobs::Ticket;
use crate::engine::memory::Memory;
use crate::protocol::{Found, Refusal, request};
use crate::source::{Address, Network};
use anyhow::Result;
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};

const WAITING_EDITS: usize = 256;

#[derive(Clone)]
pub(in crate::engine) struct StationsFile {
    home: Home,
    directory: DirectorySettings,
    network: Network,
    edits: SyncSender<(Ticket<String>, Edit)>,
}

impl StationsFile {
    /// Starts watching the file, and gives what it holds now.
    pub fn open(
        home: &Home,
        directory: &DirectorySettings,
        network: Network,
        memory: &Memory,
        engine: &Handle,
    ) -> Result<(Self, Vec<Entry>)> {
        let (mut watch, engine) = (Watch::new(home, memory), engine.clone());
        let entries = watch.load(false)?;
        let (edits, queue) = sync_channel(WAITING_EDITS);
        std::thread::spawn(move || watch.run(&queue, &engine));
        let file = Self {
            home: home.clone(),
            directory: directory.clone(),
            network,
            edits,
        };
        Ok((file, entries))
    }

    pub fn search(&self, ticket: Ticket<Vec<Found>>, request: request::Directory) {
        let (directory, network) = (self.directory.clone(), self.network.clone());
        ticket.wait_for(async move {
            admission::search(&directory, network, &request.words, request.tag.as_deref()).await
        });
    }

    pub fn add_station(&self, ticket: Ticket<String>, request: request::AddStation) {
        self.add(ticket, async move |file| {
            let station = NewStation {
                address: Address::parse(&request.url)?,
                name: request.name,
                charset: None,
                title_format: None,
                headers: Default::default(),
                copy_of: None,
            };
            station.add(&file.home, &file.network).await
        });
    }

    pub fn add_found(&self, ticket: Ticket<String>, found: Found) {
        self.add(ticket, async move |file| {
            admission::add_found(&file.home, &file.network, found).await
        });
    }

    pub fn add_input(&self, ticket: Ticket<String>, request: request::AddInput) {
        self.add(ticket, async move |file| {
            admission::add_input(&file.home, request.device, request.name)
        });
    }

    pub fn remove(&self, ticket: Ticket<String>, name: String) {
        self.edit(ticket, move |editor| admission::remove(&editor.home, &name));
    }

    pub fn set_paused(&self, ticket: Ticket<String>, request: request::SetPaused) {
        self.edit(ticket, move |editor| {
            admission::set_paused(&editor.home, &request.channel, request.paused)
        });
    }

    /// Writes down that a channel was resumed to be played, and then answers with `note`.
    pub fn record_resumed(&self, ticket: Ticket<String>, name: String, note: Result<String>) {
        self.edit(ticket, move |editor| {
            admission::set_paused(&editor.home, &name, false)?;
            note
        });
    }

    pub fn rename(&self, ticket: Ticket<String>, request: request::RenameChannel) {
        self.edit(ticket, move |editor| {
            let (old, new) = admission::rename(&editor.home, &request.channel, &request.to)?;
            let note = format!("Renamed to {new}.");
            editor.memory.update(|memory| {
                if memory.set_aside.remove(&old) {
                    memory.set_aside.insert(new.clone());
                }
            });
            editor.renamed = Some((old, new));
            Ok(note)
        });
    }

    pub fn pause_others(&self, ticket: Ticket<String>, keep: Option<String>) {
        self.edit(ticket, move |editor| pause_others(editor, keep.as_deref()));
    }

    pub fn reload(&self, ticket: Ticket<String>) {
        self.edit(ticket, |_| Ok(String::new()));
    }

    /// Trying a source takes seconds, so it has a thread of its own and holds up no other edit.
    fn add(
        &self,
        ticket: Ticket<String>,
        add: impl AsyncFnOnce(&Self) -> Result<String> + Send + 'static,
    ) {
        let (file, runtime) = (self.clone(), tokio::runtime::Handle::current());
        tokio::task::spawn_blocking(move || {
            let added = runtime.block_on(add(&file));
            file.edit(ticket, |_| added);
        });
    }

    fn edit(
        &self,
        ticket: Ticket<String>,
        edit: impl FnOnce(&mut Editor) -> Result<String> + Send + 'static,
    ) {
        if let Err(TrySendError::Full((ticket, _))) = self.edits.try_send((ticket, Box::new(edit)))
        {
            let busy = "too many changes to the stations are waiting; try again in a moment";
            ticket.answer(Err(Refusal::NotYet(busy.into()).into()));
        }
    }
}

/// Pauses every active station but `keep`. While only one is active, resumes those that it paused.
fn pause_others(editor: &mut Editor, keep: Option<&str>) -> Result<String> {
    let set_aside = editor.memory.get().set_aside;
    let (names, pause) = Stations::edit(&editor.home, |stations| {
        let names_of = |wanted: &dyn Fn(&Entry) -> bool| -> Vec<String> {
            let entries = stations.entries().iter();
            let streams = entries.filter(|entry| entry.is_stream() && wanted(entry));
            streams.map(|entry| entry.name.clone()).collect()
        };
        let mut names = names_of(&|entry| entry.paused && set_aside.contains(&entry.name));
        let pause = names.is_empty() || names_of(&|entry| !entry.paused).len() > 1;
        if pause {
            names = names_of(&|entry| !entry.paused && Some(entry.name.as_str()) != keep);
        }
        if names.is_empty() {
            let none = "no other station is active; resume the ones you want";
            return Err(ConfigError::Refused(none.into()));
        }
        for name in &names {
            stations.set_paused(name, pause)?;
        }
        Ok((names, pause))
    })?;
    let stations = match names.len() {
        1 => "1 other station".into(),
        count => format!("{count} other stations"),
    };
    editor.memory.update(|memory| {
        if pause {
            memory.set_aside.extend(names);
        } else {
            memory.set_aside.clear();
        }
    });
    editor.memory.save();
    Ok(if pause {
        format!("Paused {stations}. The same key resumes.")
    } else {
        format!("Resumed {stations}.")
    })
}
