//! How the library stands with its file.

use crate::library::LibraryError;
use crate::library::store::Database;
use crate::model::Marks;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub struct Disk {
    store: Arc<Database>,
    saves_by_itself: AtomicBool,
}

impl Disk {
    pub(in crate::library) fn new(store: Arc<Database>) -> Self {
        Self {
            store,
            saves_by_itself: true.into(),
        }
    }

    pub(in crate::library) fn saves_by_itself(&self) -> bool {
        self.saves_by_itself.load(Relaxed)
    }

    /// From now on only `flush` saves, so that a job is saved whole or not at all.
    pub fn save_only_when_asked(&self) {
        self.saves_by_itself.store(false, Relaxed);
    }

    /// Why changes cannot be saved at present. They wait in memory and are tried again.
    pub fn save_error(&self) -> Option<String> {
        self.store.failure()
    }

    /// A mishap with the library's file that was put right. Each is given once.
    pub fn take_notice(&self) -> Option<String> {
        self.store.take_notice()
    }

    /// Fails if a part that was loaded after the start could not be read.
    pub fn loaded_whole(&self) -> Result<(), LibraryError> {
        self.store.loaded_whole()
    }

    /// What tells this library's songs from those of any other.
    pub fn marks(&self) -> Marks {
        self.store.marks().clone()
    }

    /// Lets go of the file at once, for another process to take. What was not saved is dropped,
    /// and a later `flush` with anything to write fails with [`LibraryError::ReadOnly`].
    pub fn abandon(&self) -> Result<(), LibraryError> {
        self.store.close()
    }

    /// Reads the whole file and reports any damage.
    pub fn check(&self) -> Result<(), LibraryError> {
        self.store.check()
    }
}
