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
mod ledger;
mod play;
mod queries;
mod recordings;
mod saving;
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
    enter_file,
};
pub use song::Profile;
pub use store::{Draft, files_of, is_outdated, marks_of};
pub use tape::{Located, Tape, TapeWriter};
pub use why::why;

use crate::analysis::likeness::Sound;
use crate::analysis::timbre::Timbre;
use crate::model::SongId;
use catalogue::Catalogue;
use index::{Index, IndexLoader};
use parking_lot::{Mutex, RwLock};
use saving::Saver;
use space::{Space, Taste};
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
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
    index: RwLock<Index>,
    ballots: RwLock<Ballots>,
    space: RwLock<Space>,
    tapes: RwLock<tape::Tapes>,
    taste: RwLock<Taste>,
    /// Newest first.
    listened: Mutex<VecDeque<SongId>>,
    log: Mutex<history::Log>,
    recordings: RwLock<recordings::Recordings>,
    channels: RwLock<channels::Channels>,
    /// Held through each change of what is a song or a play, and taken before any other lock.
    ledger: Mutex<ledger::Book>,
    /// Oldest first.
    corrections: Mutex<VecDeque<ledger::Undo>>,
    /// Held while a file is learned or scanned.
    files: Mutex<()>,
    saved: Mutex<saving::Saved>,
    store: Store,
    /// The folder of a temporary library, removed after the store has closed.
    _folder: Option<tempfile::TempDir>,
}

impl Library {
    /// Opens the library at `path`, or starts one. A newer or damaged one is refused untouched.
    pub fn open(path: &Path, options: LibraryOptions) -> Result<Self, LibraryError> {
        Self::load(Store::open(path)?, options, true, None)
    }

    /// The library as it is saved, for questions. This takes no lock and changes nothing on disk.
    /// It recognises no audio unless it is opened `with_index`, which takes far longer.
    ///
    /// A process that has the library open to write must ask that one instead.
    pub fn open_to_read(path: &Path, with_index: bool) -> Result<Self, LibraryError> {
        let store = Store::open_to_read(path)?;
        Self::load(store, LibraryOptions::default(), with_index, None)
    }

    /// An empty library that leaves no trace.
    pub fn temporary() -> Result<Self, LibraryError> {
        let folder = tempfile::tempdir().map_err(|error| LibraryError::Storage {
            path: std::env::temp_dir(),
            cause: error.to_string(),
        })?;
        let path = folder.path().join("library.sqlite");
        Self::load(
            Store::open(&path)?,
            LibraryOptions::default(),
            true,
            Some(folder),
        )
    }

    fn load(
        store: Store,
        options: LibraryOptions,
        with_index: bool,
        folder: Option<tempfile::TempDir>,
    ) -> Result<Self, LibraryError> {
        let loaded = store.ask(load::all)?;
        let mut catalogue = Catalogue::new(loaded.songs, loaded.last_song_id);
        let (mut index, mut sounds, mut ballots) =
            (IndexLoader::default(), Vec::new(), Ballots::default());
        store.ask(|db| {
            if with_index {
                load::each_keys(db, |id, keys| index.add(id, keys))?;
            }
            load::each_profile(db, |id, sound, timbre| {
                if catalogue.kind(id) != Some(crate::model::Kind::Music) {
                    return;
                }
                if let Some(timbre) = Timbre::from_bytes(timbre) {
                    ballots.set(id, &timbre);
                }
                if catalogue.principal(id) == Some(id) {
                    let sound = sound.and_then(Sound::from_bytes);
                    sounds.extend(sound.map(|sound| (catalogue.resolve(id), sound)));
                }
            })
        })?;
        let recordings =
            recordings::Recordings::new(store.ask(load::recordings)?, loaded.last_recording_id);
        cap::retire_unfinished(&mut catalogue);
        let space = Space::restore(sounds, &loaded.space);
        let log =
            history::Log::resume(loaded.open_plays, loaded.last_play_id, loaded.alive, &store);
        let listened = bytemuck::pod_collect_to_vec::<u8, u32>(&loaded.listened);
        let shared = Arc::new(Shared {
            options,
            saved: Mutex::new(saving::Saved::of(&catalogue, &space)),
            catalogue: RwLock::new(catalogue),
            index: RwLock::new(index.finish()),
            ballots: RwLock::new(ballots),
            space: RwLock::new(space),
            tapes: RwLock::default(),
            taste: RwLock::default(),
            listened: Mutex::new(listened.into_iter().map(SongId).collect()),
            log: Mutex::new(log),
            recordings: RwLock::new(recordings),
            channels: RwLock::new(channels::Channels::new(loaded.channels)),
            ledger: Mutex::default(),
            corrections: Mutex::new(loaded.corrections),
            files: Mutex::default(),
            store,
            _folder: folder,
        });
        let library = Self {
            _saver: Arc::new(Saver::start(shared.clone())),
            shared,
        };
        library.shared.refresh_taste();
        Ok(library)
    }

    /// Files take turns, so that each finds what the one before it taught.
    pub fn take_turn(&self) -> parking_lot::MutexGuard<'_, ()> {
        self.shared.files.lock()
    }
}
