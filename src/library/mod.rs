//! The store of songs, plays and votes.
//!
//! A [`Library`] is a handle on its [parts](Shared), as in `library.songs.get(id)`. What a channel
//! needs twice a second is in memory. Codes and the history stay in SQLite, which a thread of its
//! own writes in batches. Only the process that holds the home's lock writes; any may read.

mod bus;
mod cap;
mod catalogue;
mod channels;
mod error;
pub mod index;
mod lazy;
mod ledger;
mod parts;
mod play;
pub mod queries;
pub mod recorded;
mod recordings;
mod reports;
mod saving;
pub mod scanned;
mod song;
mod songs;
pub mod space;
mod store;
mod titling;
pub mod votes;
mod why;

pub use bus::{Bus, Located, Tape, TapeWriter};
pub use channels::{ChannelKey, TapeEnd};
pub use error::LibraryError;
pub use ledger::{
    Anchor, Announcement, Closed, Corrections, Entry, FileFacts, Heard, Row, TapeOptions,
    copies_of, enter_file,
};
pub use parts::{AlertLog, Disk, History, Songs, Sounds, Voting};
pub use reports::Reports;
pub use song::Profile;
pub use store::{Draft, files_of, is_outdated, marks_of};
pub use titling::set_title_format;
pub use why::why;

use catalogue::Catalogue;
use channels::Channels;
use parking_lot::{Mutex, RwLock};
use parts::{Audio, Log};
use saving::Saver;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use store::{Database, load};

#[derive(Clone, Copy, Debug, Default)]
pub struct LibraryOptions {
    /// Past this many songs, the oldest of those heard only once are forgotten. Unless set, it is
    /// 50,000, or as many as the library has if that is more.
    pub max_songs: Option<usize>,
}

/// A handle on the library: cheap to clone, and saved when the last one drops.
#[derive(Clone)]
pub struct Library {
    shared: Arc<Shared>,
    _saver: Arc<Saver>,
}

impl std::ops::Deref for Library {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.shared
    }
}

/// What all handles on one library share.
pub struct Shared {
    pub songs: Songs,
    pub sounds: Arc<Sounds>,
    pub voting: Voting,
    pub history: History,
    pub disk: Disk,
    /// No part of the store, but all who use one library must meet on one bus.
    pub bus: Bus,
    pub alerts: AlertLog,
    max_songs: usize,
    audio: Arc<Audio>,
    catalogue: Arc<RwLock<Catalogue>>,
    channels: Arc<RwLock<Channels>>,
    /// Held through each change of what is a song or a play, and taken before any other lock.
    ledger: Mutex<ledger::Book>,
    /// Oldest first.
    corrections: Mutex<VecDeque<ledger::Undo>>,
    /// Held while a file is learned or scanned.
    files: Mutex<()>,
    saved: Mutex<saving::Saved>,
    store: Arc<Database>,
    /// The folder of a temporary library, removed after the store has closed.
    _folder: Option<tempfile::TempDir>,
}

impl Library {
    /// Opens the library at `path`, or starts one. A newer or damaged one is refused untouched.
    pub fn open(path: &Path, options: LibraryOptions) -> Result<Self, LibraryError> {
        Self::load(Database::open(path)?, options, None)
    }

    /// The library as it is saved, for questions. This takes no lock and changes nothing on disk.
    ///
    /// A process that has the library open to write must ask that one instead.
    pub fn open_to_read(path: &Path) -> Result<Self, LibraryError> {
        let store = Database::open_to_read(path)?;
        Self::load(store, LibraryOptions::default(), None)
    }

    /// An empty library that leaves no trace.
    pub fn temporary() -> Result<Self, LibraryError> {
        let folder = tempfile::tempdir().map_err(|error| LibraryError::Storage {
            path: std::env::temp_dir(),
            cause: error.to_string(),
        })?;
        let path = folder.path().join("library.sqlite");
        Self::load(
            Database::open(&path)?,
            LibraryOptions::default(),
            Some(folder),
        )
    }

    fn load(
        store: Database,
        options: LibraryOptions,
        folder: Option<tempfile::TempDir>,
    ) -> Result<Self, LibraryError> {
        let loaded = store.ask(load::all)?;
        let mut catalogue = Catalogue::new(loaded.songs, loaded.last_song_id);
        cap::retire_unfinished(&mut catalogue);
        let (store, music) = (Arc::new(store), lazy::Music::of(&catalogue));
        let log = Log::resume(loaded.open_plays, loaded.last_play_id, loaded.alive, &store);
        let usual = cap::MOST_SONGS.max(catalogue.listed_count());
        let max_songs = options.max_songs.unwrap_or(usual);
        let saved = Mutex::new(saving::Saved::of(&catalogue));
        let catalogue = Arc::new(RwLock::new(catalogue));
        let channels = Arc::new(RwLock::new(Channels::new(loaded.channels)));
        let audio = Arc::new(Audio::new(store.clone(), loaded.last_recording_id));
        let space = lazy::space(&store, music.clone(), loaded.space);
        let sounds = Arc::new(Sounds::new(
            space,
            &loaded.listened,
            catalogue.clone(),
            store.clone(),
        ));
        let shared = Arc::new(Shared {
            songs: Songs::new(catalogue.clone(), sounds.clone()),
            sounds,
            voting: Voting::new(lazy::ballots(&store, music), catalogue.clone()),
            history: History::new(log, channels.clone(), store.clone()),
            disk: Disk::new(store.clone()),
            bus: Bus::new(audio.clone()),
            alerts: AlertLog(store.clone()),
            max_songs,
            audio,
            catalogue,
            channels,
            saved,
            ledger: Mutex::default(),
            corrections: Mutex::new(loaded.corrections),
            files: Mutex::default(),
            store,
            _folder: folder,
        });
        Ok(Self {
            _saver: Arc::new(Saver::start(shared.clone())),
            shared,
        })
    }

    /// Starts to load what channels will need, which is otherwise loaded at its first use.
    pub fn load_in_background(&self) {
        let shared = self.shared.clone();
        std::thread::spawn(move || {
            LazyLock::force(&shared.sounds.space);
            LazyLock::force(&shared.audio.recordings);
            LazyLock::force(&shared.voting.ballots);
        });
        let audio = self.shared.audio.clone();
        std::thread::spawn(move || {
            LazyLock::force(&audio.index);
        });
    }

    /// A consistent copy that can become the file `target`, even if the library's disk is full.
    pub fn draft(&self, target: &Path) -> Result<Draft, LibraryError> {
        self.flush().ok();
        self.shared.store.draft(target)
    }

    /// Writes every change so far.
    pub fn flush(&self) -> Result<(), LibraryError> {
        self.shared.flush()
    }

    /// For one correction by the user.
    pub fn correct(&self) -> Corrections<'_> {
        Corrections::new(&self.shared)
    }

    /// Files take turns, so that each finds what the one before it taught.
    pub fn take_turn(&self) -> parking_lot::MutexGuard<'_, ()> {
        self.shared.files.lock()
    }
}
