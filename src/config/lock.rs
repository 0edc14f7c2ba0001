//! The lock that makes one process the writer of a home's library.
//!
//! It is a lock on the data folder itself, which cannot be deleted without the library. The file
//! `run/lock` holds the writer's process id for `stop`. It is locked too, since version 0.1 locks
//! nothing else. An engine that has to wait says so by locking `run/waiting`, and a command that
//! sees this gives the library up.

use super::{ConfigError, Home};
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Held until dropped, or until the process dies in any way.
#[derive(Debug)]
pub struct HomeLock {
    home: Home,
    folder: File,
    id_file: File,
}

/// A turn at something else than the library, which lasts until it is dropped.
#[derive(Debug)]
pub struct Turn {
    _file: File,
}

impl HomeLock {
    /// Takes the lock anew if its folder or file was deleted. Otherwise it costs two looks.
    pub fn renew(&mut self) -> Result<(), ConfigError> {
        let home = &self.home;
        let taken = || {
            ConfigError::Refused(format!(
                "{} was deleted, and another tunewatch has taken its place; stop one of the two",
                home.data().display()
            ))
        };
        if !is_at(&self.folder, home.data()) {
            self.folder = home.lock_folder()?.ok_or_else(taken)?;
        }
        if !is_at(&self.id_file, &home.id_path()) {
            self.id_file = home.lock_id_file()?.ok_or_else(taken)?;
        }
        Ok(())
    }
}

impl Home {
    /// Takes the right to write the library, or gives `None` while another process has it.
    pub fn try_lock(&self) -> Result<Option<HomeLock>, ConfigError> {
        let Some(folder) = self.lock_folder()? else {
            return Ok(None);
        };
        Ok(self.lock_id_file()?.map(|id_file| HomeLock {
            home: self.clone(),
            folder,
            id_file,
        }))
    }

    /// The id of the process that took the lock last.
    pub fn lock_holder(&self) -> Option<i32> {
        fs::read_to_string(self.id_path()).ok()?.parse().ok()
    }

    /// Tells a command that holds the lock that an engine is waiting for it.
    pub fn ask_for_lock(&self) -> Result<Turn, ConfigError> {
        self.wait_for_turn("waiting")
    }

    /// Whether an engine is waiting for the lock.
    pub fn lock_is_asked_for(&self) -> bool {
        File::open(self.run().join("waiting"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Waits for the right to rewrite the settings or the stations.
    pub fn lock_for_editing(&self) -> Result<Turn, ConfigError> {
        self.wait_for_turn("editing")
    }

    fn wait_for_turn(&self, name: &str) -> Result<Turn, ConfigError> {
        let path = self.run().join(name);
        let file = self.open_in_run(&path)?;
        file.lock().map_err(ConfigError::at(&path))?;
        Ok(Turn { _file: file })
    }

    fn lock_folder(&self) -> Result<Option<File>, ConfigError> {
        self.make_folders()?;
        let folder = File::open(self.data()).map_err(ConfigError::at(self.data()))?;
        try_lock(folder, self.data())
    }

    fn lock_id_file(&self) -> Result<Option<File>, ConfigError> {
        let path = self.id_path();
        let mut locked = try_lock(self.open_in_run(&path)?, &path)?;
        if let Some(file) = &mut locked {
            // Written over the old id, which needs no free space. Only `stop` reads it, and a
            // full disk must not keep the engine from starting.
            let id = std::process::id().to_string();
            if file.write_all(id.as_bytes()).is_ok() {
                let _ = file.set_len(id.len() as u64);
            } else {
                let _ = file.set_len(0);
            }
        }
        Ok(locked)
    }

    fn id_path(&self) -> PathBuf {
        self.run().join("lock")
    }

    fn open_in_run(&self, path: &Path) -> Result<File, ConfigError> {
        self.make_folders()?;
        let mut options = File::options();
        options.create(true).truncate(false).write(true);
        options.open(path).map_err(ConfigError::at(path))
    }
}

fn try_lock(file: File, path: &Path) -> Result<Option<File>, ConfigError> {
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(ConfigError::at(path)(error)),
    }
}

/// Whether `path` still leads to the open `file`.
fn is_at(file: &File, path: &Path) -> bool {
    match (file.metadata(), path.metadata()) {
        (Ok(open), Ok(named)) => (open.dev(), open.ino()) == (named.dev(), named.ino()),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lock_outlasts_its_file_and_renewing_brings_the_file_back() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(&folder.path().join("home"));
        let mut lock = home.try_lock().unwrap().unwrap();
        fs::remove_dir_all(home.run()).unwrap();
        assert!(home.try_lock().unwrap().is_none());
        assert_eq!(home.lock_holder(), None);

        fs::remove_dir_all(home.data()).unwrap();
        lock.renew().unwrap();
        assert_eq!(home.lock_holder(), Some(std::process::id() as i32));
        assert!(home.try_lock().unwrap().is_none());
    }

    #[test]
    fn a_waiting_engine_is_seen_for_as_long_as_it_waits() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        assert!(!home.lock_is_asked_for());
        let asking = home.ask_for_lock().unwrap();
        assert!(home.lock_is_asked_for());
        drop(asking);
        assert!(!home.lock_is_asked_for());
    }
}
