//! The thread that reads and writes the stations file for the engine.
//!
//! It makes the engine's edits one at a time, and notices those that others make. After either it
//! sends the loop the whole list, so the loop sees the file's versions in their true order.

use super::Channels;
use crate::config::{Entry, Home, Stations};
use crate::engine::Handle;
use crate::engine::handle::Input;
use crate::engine::jobs::Ticket;
use anyhow::{Result, anyhow};
use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, SystemTime};

/// Between looks at the file.
const POLL: Duration = Duration::from_millis(500);

/// A file's time of change and its length.
type Stamp = Option<(SystemTime, u64)>;

/// Changes the file, and gives a line that tells the user what happened.
pub(super) type Edit = Box<dyn FnOnce(&mut Editor) -> Result<String> + Send>;

/// What an edit works with.
pub(super) struct Editor {
    pub home: Home,
    /// The old name and the new, if the edit renamed a station.
    pub renamed: Option<(String, String)>,
    /// The stations that "pause the others" paused.
    pub set_aside: HashSet<String>,
}

/// The stations file as it is now.
pub(in crate::engine) struct StationsUpdate {
    /// Or why it cannot be used.
    entries: Result<Vec<Entry>, String>,
    renamed: Option<(String, String)>,
    /// Whoever asked for the change hears of it only once the channels have followed.
    waiting: Option<(Ticket<String>, String)>,
}

impl StationsUpdate {
    /// Gives what is wrong with the file, if anything. The channels then stay as they were.
    pub fn apply_to(self, channels: &mut Channels) -> Option<String> {
        if let Some((old, new)) = &self.renamed {
            channels.rename(old, new);
        }
        let trouble = self.entries.map(|all| channels.set_entries(all)).err();
        if let Some((ticket, note)) = self.waiting {
            ticket.answer(match &trouble {
                Some(trouble) => Err(anyhow!("{trouble}")),
                None => Ok(note),
            });
        }
        trouble
    }
}

pub(super) struct Watch {
    editor: Editor,
    loaded: Stamp,
    /// At the last look.
    seen: Stamp,
}

impl Watch {
    pub fn new(home: &Home) -> Self {
        let editor = Editor {
            home: home.clone(),
            renamed: None,
            set_aside: HashSet::new(),
        };
        Self {
            editor,
            loaded: None,
            seen: None,
        }
    }

    pub fn load(&mut self) -> Result<Vec<Entry>> {
        self.loaded = self.stamp();
        Ok(Stations::load(&self.editor.home)?)
    }

    /// Returns when the engine has gone.
    pub fn run(mut self, edits: &Receiver<(Ticket<String>, Edit)>, engine: &Handle) {
        loop {
            let waiting = match edits.recv_timeout(POLL) {
                Ok((ticket, edit)) => match edit(&mut self.editor) {
                    Ok(note) => Some((ticket, note)),
                    Err(error) => {
                        ticket.answer(Err(error));
                        continue;
                    }
                },
                Err(RecvTimeoutError::Timeout) if self.has_changed() => None,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            engine.send_blocking(Input::Stations(StationsUpdate {
                entries: self.load().map_err(|error| format!("{error:#}")),
                renamed: self.editor.renamed.take(),
                waiting,
            }));
        }
    }

    /// Only once the file has stood still between two looks, so as never to read half of one.
    fn has_changed(&mut self) -> bool {
        let stamp = self.stamp();
        let settled = std::mem::replace(&mut self.seen, stamp) == stamp;
        settled && stamp != self.loaded
    }

    fn stamp(&self) -> Stamp {
        let file = std::fs::metadata(self.editor.home.stations()).ok()?;
        Some((file.modified().ok()?, file.len()))
    }
}
