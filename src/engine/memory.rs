//! What the engine remembers from one run to the next, in `state.json` beside the library.
//!
//! Parts change it in memory, and a thread writes it when it has changed. None of it is precious:
//! without the file the engine starts from its settings.

use crate::config::Home;
use jiff::civil::Date;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Remembered {
    /// The station that the user last chose.
    pub station: Option<String>,
    pub was_playing: bool,
    pub volume: Option<Override<u8>>,
    pub follow: Option<Override<bool>>,
    /// The stations that "pause the others" paused.
    pub set_aside: BTreeSet<String>,
    pub spending: Spending,
}

/// What the user made of a setting while listening. It holds until they edit that setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Override<T> {
    setting: T,
    chosen: T,
}

impl<T: PartialEq> Override<T> {
    pub fn of(setting: T, chosen: T) -> Option<Self> {
        (setting != chosen).then_some(Self { setting, chosen })
    }

    pub fn apply(remembered: Option<Self>, setting: T) -> T {
        match remembered {
            Some(remembered) if remembered.setting == setting => remembered.chosen,
            _ => setting,
        }
    }
}

/// What one day has used of the data budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spending {
    pub day: Option<Date>,
    pub bytes: u64,
    /// For how long the user was there.
    pub attended_seconds: f64,
}

#[derive(Clone)]
pub(super) struct Memory {
    shared: Arc<Shared>,
    changed: SyncSender<()>,
}

struct Shared {
    path: PathBuf,
    /// Held for a moment, and never while writing.
    now: Mutex<Remembered>,
    written: Mutex<Remembered>,
}

impl Memory {
    pub fn open(home: &Home) -> Self {
        let path = home.data().join("state.json");
        let bytes = std::fs::read(&path).unwrap_or_default();
        let remembered: Remembered = serde_json::from_slice(&bytes).unwrap_or_default();
        let shared = Arc::new(Shared {
            path,
            now: Mutex::new(remembered.clone()),
            written: Mutex::new(remembered),
        });
        let (changed, changes) = sync_channel(1);
        let writer = shared.clone();
        std::thread::spawn(move || changes.iter().for_each(|()| writer.save()));
        Self { shared, changed }
    }

    pub fn get(&self) -> Remembered {
        self.shared.now.lock().clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut Remembered)) {
        change(&mut self.shared.now.lock());
        let _ = self.changed.try_send(());
    }

    /// Waits for the disk.
    pub fn save(&self) {
        self.shared.save();
    }
}

impl Shared {
    fn save(&self) {
        let mut written = self.written.lock();
        let now = self.now.lock().clone();
        if now != *written {
            match self.write(&now) {
                Ok(()) => *written = now,
                Err(error) => tracing::warn!("cannot write {}: {error}", self.path.display()),
            }
        }
    }

    fn write(&self, remembered: &Remembered) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
        io::Write::write_all(&mut file, &serde_json::to_vec_pretty(remembered)?)?;
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_holds_until_its_setting_is_edited() {
        let chosen = Override::of(100, 40);
        assert_eq!(Override::apply(chosen, 100), 40);
        assert_eq!(Override::apply(chosen, 70), 70);
    }

    #[test]
    fn it_comes_back_and_a_damaged_file_is_a_fresh_start() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        std::fs::write(folder.path().join("state.json"), "{ half").unwrap();
        let memory = Memory::open(&home);
        assert_eq!(memory.get(), Remembered::default());
        memory.update(|remembered| remembered.station = Some("Jazz".into()));
        memory.save();
        assert_eq!(Memory::open(&home).get(), memory.get());
    }
}
