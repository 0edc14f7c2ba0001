//! What the user tells the library.

use super::song::Song;
use super::space::Likes;
use super::store::state;
use super::{Library, LibraryError, Shared};
use crate::analysis::likeness::Sound;
use crate::model::{Rating, SongId};

/// About an afternoon of listening leans the ranking.
const MOST_LISTENED: usize = 50;

impl Library {
    pub fn rate(&self, id: SongId, rating: Option<Rating>) -> Result<(), LibraryError> {
        self.rate_all([self.shared.listed(id)?], rating);
        Ok(())
    }

    /// Works out the taste just once. Songs that are gone are passed over.
    pub fn rate_all(&self, ids: impl IntoIterator<Item = SongId>, rating: Option<Rating>) {
        for id in ids {
            self.edit(id, |song| song.rating = rating).ok();
            let mut catalogue = self.shared.catalogue.write();
            for alias in catalogue.aliases(catalogue.resolve(id)).to_vec() {
                catalogue.edit(alias).map(|song| song.rating.take());
            }
        }
        self.shared.refresh_taste();
    }

    pub fn likes(&self) -> Likes {
        self.shared.likes()
    }

    /// Keeps a song that the user saved or summarised, whatever the cap.
    pub fn protect(&self, id: SongId) {
        self.edit(id, |song| song.protected = true).ok();
    }

    pub fn listened_to(&self, id: SongId) {
        let ids: Vec<u32> = {
            let mut listened = self.shared.listened.lock();
            listened.retain(|&song| song != id);
            listened.push_front(id);
            listened.truncate(MOST_LISTENED);
            listened.iter().map(|song| song.0).collect()
        };
        let bytes: Vec<u8> = bytemuck::cast_slice(&ids).to_vec();
        self.shared
            .store
            .waiting()
            .state
            .insert(state::LISTENED, bytes.into());
        self.shared.refresh_taste();
    }

    fn edit(&self, id: SongId, change: impl FnOnce(&mut Song)) -> Result<(), LibraryError> {
        let root = self.shared.listed(id)?;
        self.shared
            .catalogue
            .write()
            .edit(root)
            .map(change)
            .ok_or(LibraryError::NoSuchSong(id))
    }
}

impl Shared {
    pub(super) fn refresh_taste(&self) {
        let likes = self.likes();
        let taste = self.space.read().taste(&likes);
        *self.taste.write() = Some(taste);
    }

    fn likes(&self) -> Likes {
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

    /// The living id of a song.
    pub(super) fn listed(&self, id: SongId) -> Result<SongId, LibraryError> {
        let catalogue = self.catalogue.read();
        let root = catalogue.get(id).map(|_| catalogue.resolve(id));
        root.ok_or(LibraryError::NoSuchSong(id))
    }
}
