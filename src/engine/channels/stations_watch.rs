//! The thread that reads and writes the stations file for the engine.
//!
//! It makes the engine's edits one at a time, and notices those that others make. After either it
//! sends the loop the whole list, so the loop sees the file's versions in their true order.
//!
//! A file that has vanished or was emptied is taken for an accident. The channels go on, the user
//! is told, and the last good text is kept as a [`Rescue`].

use super::Channels;
use crate::config::{Entry, Home, Rescue, Stations};
use crate::engine::Handle;
use crate::engine::handle::Input;
use crate::engine::jobs::Ticket;
use crate::engine::memory::Memory;
use anyhow::{Result, anyhow, bail};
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
    pub memory: Memory,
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
    /// The file as it last was when it could be used, and how many stations that held.
    last_good: (Vec<u8>, usize),
}

impl Watch {
    pub fn new(home: &Home, memory: &Memory) -> Self {
        let editor = Editor {
            home: home.clone(),
            renamed: None,
            memory: memory.clone(),
        };
        Self {
            editor,
            loaded: None,
            seen: None,
            last_good: (Vec::new(), 0),
        }
    }

    /// `is_asked` says that a command of the user's has changed the file.
    pub fn load(&mut self, is_asked: bool) -> Result<Vec<Entry>> {
        self.loaded = self.stamp();
        let (home, (text, count)) = (&self.editor.home, &self.last_good);
        let rescue = Rescue::of(home);
        let last_was_removed = is_asked && *count == 1 && self.loaded.is_some();
        if !rescue.is_needed() {
            rescue.discard();
        } else if *count > 0 && !last_was_removed {
            let advice = match rescue.write(text) {
                Ok(()) => format!("move {} into its place", rescue.path.display()),
                Err(_) => "put it back before the engine stops".to_owned(),
            };
            bail!(
                "{} was deleted or emptied. Its stations are still monitored; {advice}",
                home.stations().display()
            );
        }
        let entries = Stations::load(home)?;
        let text = std::fs::read(rescue.file_to_read()).unwrap_or_default();
        self.last_good = (text, entries.len());
        Ok(entries)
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
                entries: self
                    .load(waiting.is_some())
                    .map_err(|error| format!("{error:#}")),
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
