//! How the songs sound: likeness, clusters, the map, and the user's taste.

use super::SHORT_LIST;
use crate::analysis::likeness::Sound;
use crate::library::catalogue::Catalogue;
use crate::library::lazy::Lazy;
use crate::library::space::{Likes, Space, Taste};
use crate::library::store::{Database, state};
use crate::model::{ClusterId, MapPlace, MapPoint, Neighbour, Rating, SongId};
use parking_lot::{Mutex, RwLock};
use std::collections::VecDeque;
use std::sync::Arc;

/// About an afternoon of listening leans the ranking.
const MOST_LISTENED: usize = 50;

pub struct Sounds {
    pub(in crate::library) space: Lazy<Space>,
    /// Newest first.
    pub(in crate::library) listened: Mutex<VecDeque<SongId>>,
    /// Worked out when it is first needed.
    taste: RwLock<Option<Taste>>,
    catalogue: Arc<RwLock<Catalogue>>,
    store: Arc<Database>,
}

impl Sounds {
    /// `listened` is as it was stored.
    pub(in crate::library) fn new(
        space: Lazy<Space>,
        listened: &[u8],
        catalogue: Arc<RwLock<Catalogue>>,
        store: Arc<Database>,
    ) -> Self {
        let listened = bytemuck::pod_collect_to_vec::<u8, u32>(listened);
        Self {
            space,
            listened: Mutex::new(listened.into_iter().map(SongId).collect()),
            taste: RwLock::default(),
            catalogue,
            store,
        }
    }

    pub fn of(&self, id: SongId) -> Option<Sound> {
        let root = self.catalogue.read().resolve(id);
        self.space.read().sound_of(root)
    }

    /// A song with exactly this sound, which only the very same audio gives.
    pub fn song_with(&self, sound: &Sound) -> Option<SongId> {
        let space = self.space.read();
        let mut nearest = space
            .nearest(sound, SHORT_LIST, |_| false)
            .into_iter()
            .map(|(song, _)| song);
        nearest.find(|&song| space.sound_of(song).as_ref() == Some(sound))
    }

    /// The songs that sound most like `sound`, best first.
    pub fn nearest(&self, sound: &Sound, limit: usize, but: &[SongId]) -> Vec<Neighbour> {
        let nearest = self
            .space
            .read()
            .nearest(sound, limit, |song| but.contains(&song));
        self.named(&nearest)
    }

    pub(in crate::library) fn named(&self, songs: &[(SongId, f32)]) -> Vec<Neighbour> {
        songs
            .iter()
            .map(|&(song, score)| Neighbour {
                song,
                title: self.catalogue.read().title_text(song),
                score,
            })
            .collect()
    }

    /// From 0, unrelated, to 1.
    pub fn likeness(&self, a: &Sound, b: &Sound) -> f32 {
        self.space.read().likeness(a, b)
    }

    pub fn cluster_of(&self, song: SongId) -> Option<ClusterId> {
        self.space.read().cluster_of(song)
    }

    pub fn cluster_for(&self, sound: &Sound) -> Option<ClusterId> {
        self.space.read().cluster_for(sound)
    }

    pub fn place(&self, sound: &Sound) -> MapPlace {
        self.space.read().place(sound)
    }

    pub fn map(&self, most: usize) -> Vec<MapPoint> {
        self.space.read().map(most)
    }

    /// The user's taste for a sound: a small number to add to a likeness when ranking.
    pub fn lean(&self, sound: &Sound) -> f32 {
        self.with_taste(|taste| taste.lean(sound)).unwrap_or(0.0)
    }

    /// How well a sound fits the user's taste, from 0 to 1. `None` while no taste is known.
    pub fn fit(&self, sound: &Sound) -> Option<f32> {
        self.with_taste(|taste| taste.fit(sound))?
    }

    fn with_taste<T>(&self, ask: impl FnOnce(&Taste) -> T) -> Option<T> {
        if self.taste.read().is_none() {
            self.refresh_taste();
        }
        self.taste.read().as_ref().map(ask)
    }

    pub fn listened_to(&self, id: SongId) {
        let ids: Vec<u32> = {
            let mut listened = self.listened.lock();
            listened.retain(|&song| song != id);
            listened.push_front(id);
            listened.truncate(MOST_LISTENED);
            listened.iter().map(|song| song.0).collect()
        };
        let bytes: Vec<u8> = bytemuck::cast_slice(&ids).to_vec();
        self.store
            .waiting()
            .state
            .insert(state::LISTENED, bytes.into());
        self.refresh_taste();
    }

    pub(in crate::library) fn refresh_taste(&self) {
        let likes = self.likes();
        let taste = self.space.read().taste(&likes);
        *self.taste.write() = Some(taste);
    }

    pub fn likes(&self) -> Likes {
        let (liked, disliked, recent) = {
            let catalogue = self.catalogue.read();
            let rated: Vec<_> = catalogue.rated().collect();
            let with = |rating| -> Vec<SongId> {
                let songs = rated.iter().filter(|(_, song)| song.rating == Some(rating));
                songs.map(|&(id, _)| catalogue.resolve(id)).collect()
            };
            let recent = self
                .listened
                .lock()
                .iter()
                .map(|&id| catalogue.resolve(id))
                .collect();
            (with(Rating::Liked), with(Rating::Disliked), recent)
        };
        let space = self.space.read();
        let sounds = |ids: Vec<SongId>| -> Vec<Sound> {
            ids.into_iter()
                .filter_map(|id| space.sound_of(id))
                .collect()
        };
        Likes {
            liked: sounds(liked),
            disliked: sounds(disliked),
            recent: sounds(recent),
        }
    }
}
