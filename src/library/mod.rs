//! The shared store: songs, plays, votes, search and clusters.
//!
//! Everything that a channel needs twice a second is in memory, in parts that each have their own
//! lock and are held only briefly. Codes and the history stay in SQLite, which a thread of its own
//! writes in batches. The one process that holds the home's lock opens the library.

mod audio;
mod cap;
mod catalogue;
mod channels;
mod edits;
mod error;
mod history;
pub mod index;
mod lazy;
mod ledger;
mod play;
mod queries;
mod recordings;
mod reports;
mod saving;
mod scanned;
mod song;
mod songs;
pub mod space;
mod store;
mod tape;
mod titling;
pub mod votes;
mod why;

pub use channels::ChannelKey;
pub use error::LibraryError;
pub use ledger::{
    Anchor, Announcement, Closed, Corrections, Entry, FileFacts, Heard, Row, TapeOptions,
    copies_of, enter_file,
};
pub use reports::Reports;
pub use song::Profile;
pub use store::{Draft, files_of, is_outdated, marks_of};
pub use tape::{Located, Tape, TapeWriter};
pub use why::why;

use crate::model::SongId;
use catalogue::Catalogue;
use index::Index;
use lazy::Lazy;
use parking_lot::{Mutex, RwLock};
use saving::Saver;
use space::{Space, Taste};
use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};
use store::{Store, load};
use votes::Ballots;

#[derive(Clone, Copy, Debug)]
pub struct LibraryOptions {
    /// Past this many songs, the oldest of those heard only once are forgotten.
    pub max_songs: usize,
}

impl Default for LibraryOptions {
    fn default() -> Self {
        Self {
            max_songs: cap::MOST_SONGS,
        }
    }
}

/// A handle on the library: cheap to clone, and saved when the last one drops.
#[derive(Clone)]
pub struct Library {
    shared: Arc<Shared>,
    _saver: Arc<Saver>,
}

struct Shared {
    options: LibraryOptions,
    catalogue: RwLock<Catalogue>,
    index: Lazy<Index>,
    ballots: Lazy<Ballots>,
    space: Lazy<Space>,
    tapes: RwLock<tape::Tapes>,
    /// Worked out when it is first needed.
    taste: RwLock<Option<Taste>>,
    /// Newest first.
    listened: Mutex<VecDeque<SongId>>,
    log: Mutex<history::Log>,
    recordings: Lazy<recordings::Recordings>,
    channels: RwLock<channels::Channels>,
    /// Held through each change of what is a song or a play, and taken before any other lock.
    ledger: Mutex<ledger::Book>,
    /// Oldest first.
    corrections: Mutex<VecDeque<ledger::Undo>>,
    /// Held while a file is learned or scanned.
    files: Mutex<()>,
    saved: Mutex<saving::Saved>,
    saves_by_itself: AtomicBool,
    store: Arc<Store>,
    /// The folder of a temporary library, removed after the store has closed.
    _folder: Option<tempfile::TempDir>,
}

impl Library {
    /// Opens the library at `path`, or starts one. A newer or damaged one is refused untouched.
    pub fn open(path: &Path, options: LibraryOptions) -> Result<Self, LibraryError> {
        Self::load(Store::open(path)?, options, None)
    }

    /// The library as it is saved, for questions. This takes no lock and changes nothing on disk.
    ///
    /// A process that has the library open to write must ask that one instead.
    pub fn open_to_read(path: &Path) -> Result<Self, LibraryError> {
        let store = Store::open_to_read(path)?;
        Self::load(store, LibraryOptions::default(), None)
    }

    /// An empty library that leaves no trace.
    pub fn temporary() -> Result<Self, LibraryError> {
        let folder = tempfile::tempdir().map_err(|error| LibraryError::Storage {
            path: std::env::temp_dir(),
            cause: error.to_string(),
        })?;
        let path = folder.path().join("library.sqlite");
        Self::load(Store::open(&path)?, LibraryOptions::default(), Some(folder))
    }

    fn load(
        store: Store,
        options: LibraryOptions,
        folder: Option<tempfile::TempDir>,
    ) -> Result<Self, LibraryError> {
        let loaded = store.ask(load::all)?;
        let mut catalogue = Catalogue::new(loaded.songs, loaded.last_song_id);
        cap::retire_unfinished(&mut catalogue);
        let (store, music) = (Arc::new(store), lazy::Music::of(&catalogue));
        let log =
            history::Log::resume(loaded.open_plays, loaded.last_play_id, loaded.alive, &store);
        let listened = bytemuck::pod_collect_to_vec::<u8, u32>(&loaded.listened);
        let shared = Arc::new(Shared {
            options,
            saved: Mutex::new(saving::Saved::of(&catalogue)),
            catalogue: RwLock::new(catalogue),
            index: lazy::index(&store),
            ballots: lazy::ballots(&store, music.clone()),
            space: lazy::space(&store, music, loaded.space),
            tapes: RwLock::default(),
            taste: RwLock::default(),
            listened: Mutex::new(listened.into_iter().map(SongId).collect()),
            log: Mutex::new(log),
            recordings: lazy::recordings(&store, loaded.last_recording_id),
            channels: RwLock::new(channels::Channels::new(loaded.channels)),
            ledger: Mutex::default(),
            corrections: Mutex::new(loaded.corrections),
            files: Mutex::default(),
            saves_by_itself: true.into(),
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
            LazyLock::force(&shared.space);
            LazyLock::force(&shared.recordings);
            LazyLock::force(&shared.ballots);
            LazyLock::force(&shared.index);
        });
    }

    /// Files take turns, so that each finds what the one before it taught.
    pub fn take_turn(&self) -> parking_lot::MutexGuard<'_, ()> {
        self.shared.files.lock()
    }
}
