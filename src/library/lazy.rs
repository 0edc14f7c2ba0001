//! The large parts of the library, each read from the disk when it is first used.
//!
//! So a command that lists songs never builds the index, and an engine answers before it has. Any
//! change to a part uses it first, so what is loaded later never misses a change.

use super::catalogue::Catalogue;
use super::index::Index;
use super::recordings::Recordings;
use super::space::Space;
use super::store::{Database, load};
use super::votes::Ballots;
use crate::analysis::likeness::Sound;
use crate::analysis::timbre::Timbre;
use crate::model::SongId;
use parking_lot::RwLock;
use std::sync::{Arc, LazyLock};

pub(super) type Lazy<T> = LazyLock<RwLock<T>, Box<dyn FnOnce() -> RwLock<T> + Send>>;

fn lazy<T>(
    store: &Arc<Database>,
    load: impl FnOnce(&Arc<Database>) -> T + Send + 'static,
) -> Lazy<T> {
    let store = store.clone();
    LazyLock::new(Box::new(move || RwLock::new(load(&store))))
}

pub(super) fn index(store: &Arc<Database>) -> Lazy<Index> {
    lazy(store, |store| Index::load(|add| store.load_keys(add)))
}

pub(super) fn recordings(store: &Arc<Database>, last_id: u32) -> Lazy<Recordings> {
    lazy(store, move |store| {
        Recordings::new(store.load(load::recordings), last_id)
    })
}

/// The songs whose profiles count, by id, each with the song that it gives its sound to, if any.
pub(super) struct Music(Vec<(SongId, Option<SongId>)>);

impl Music {
    pub fn of(catalogue: &Catalogue) -> Arc<Self> {
        Arc::new(Self(catalogue.profiled_music().collect()))
    }

    fn get(&self, id: SongId) -> Option<Option<SongId>> {
        let place = self.0.binary_search_by_key(&id, |song| song.0).ok()?;
        Some(self.0[place].1)
    }
}

pub(super) fn ballots(store: &Arc<Database>, music: Arc<Music>) -> Lazy<Ballots> {
    lazy(store, move |store| {
        let saved = store.clone();
        let mut ballots =
            Ballots::backed_by(move |song| Timbre::from_bytes(&saved.profile(song)?.timbre));
        store.load(|db| {
            load::each_profile(db, |id, _, timbre| {
                if let Some(timbre) = music.get(id).and_then(|_| Timbre::from_bytes(timbre)) {
                    ballots.set(id, &timbre);
                }
            })
        });
        ballots
    })
}

/// `layout` is what the space saved last.
pub(super) fn space(store: &Arc<Database>, music: Arc<Music>, layout: Vec<u8>) -> Lazy<Space> {
    lazy(store, move |store| {
        let mut sounds = Vec::with_capacity(music.0.len());
        store.load(|db| {
            load::each_profile(db, |id, sound, _| {
                sounds.extend(
                    music
                        .get(id)
                        .flatten()
                        .zip(sound.and_then(Sound::from_bytes)),
                );
            })
        });
        Space::restore(sounds, &layout)
    })
}
