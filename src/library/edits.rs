//! What the user tells the library.

use super::song::{FIRST_POOL_ID, Song, Title, TitleSource};
use super::store::state;
use super::{Library, LibraryError};
use crate::analysis::frames::seconds_of;
use crate::analysis::likeness::Sound;
use crate::model::{Rating, SongId};

/// About an afternoon of listening leans the ranking.
const MOST_LISTENED: usize = 50;

impl Library {
    pub fn rename(&self, id: SongId, title: &str) -> Result<(), LibraryError> {
        let text = crate::text::clean(title);
        if text.is_empty() {
            return Err(LibraryError::EmptyTitle);
        }
        self.edit(id, |song| {
            song.title = Some(Title {
                text,
                source: TitleSource::User,
            })
        })
    }

    pub fn rate(&self, id: SongId, rating: Option<Rating>) -> Result<(), LibraryError> {
        self.edit(id, |song| song.rating = rating)?;
        {
            let mut catalogue = self.shared.catalogue.write();
            for alias in catalogue.aliases(catalogue.resolve(id)).to_vec() {
                catalogue.edit(alias).map(|song| song.rating.take());
            }
        }
        self.refresh_taste();
        Ok(())
    }

    /// Keeps a song that the user saved or summarised, whatever the cap.
    pub fn protect(&self, id: SongId) {
        self.edit(id, |song| song.protected = true).ok();
    }

    /// Undoes every merge into this song, for good. Returns all the songs that it was made of.
    pub fn split(&self, id: SongId) -> Result<Vec<SongId>, LibraryError> {
        let _turn = self.take_turn();
        let root = self.listed(id)?;
        let mut songs = self.shared.catalogue.write().split(root);
        if songs.is_empty() {
            return Err(LibraryError::NotMerged(id));
        }
        songs.insert(0, root);
        for &id in &songs {
            self.edit(id, |song| {
                song.seconds = song
                    .take
                    .map_or(song.seconds, |take| seconds_of(take.frames))
            })?;
            self.refresh_sound(id);
        }
        Ok(songs)
    }

    /// Forgets a song. Its plays stay in the history.
    pub fn forget(&self, id: SongId) -> Result<(), LibraryError> {
        let _turn = self.take_turn();
        self.remove(self.listed(id)?);
        self.refresh_taste();
        Ok(())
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
        self.refresh_taste();
    }

    pub(super) fn refresh_taste(&self) {
        let (liked, disliked, recent) = {
            let catalogue = self.shared.catalogue.read();
            let mut rated: Vec<_> = catalogue.rated().collect();
            rated.sort_by_key(|(_, song)| std::cmp::Reverse(song.last_heard));
            let with = |rating| -> Vec<SongId> {
                let songs = rated.iter().filter(|(_, song)| song.rating == Some(rating));
                songs.map(|&(id, _)| catalogue.resolve(id)).collect()
            };
            let recent = self
                .shared
                .listened
                .lock()
                .iter()
                .map(|&id| catalogue.resolve(id))
                .collect();
            (with(Rating::Liked), with(Rating::Disliked), recent)
        };
        let space = self.shared.space.read();
        let sounds = |ids: Vec<SongId>| -> Vec<Sound> {
            ids.into_iter()
                .filter_map(|id| space.sound_of(id))
                .collect()
        };
        *self.shared.taste.write() =
            space.taste(&sounds(liked), &sounds(disliked), &sounds(recent));
    }

    /// The living id of a song that the user can see.
    pub(super) fn listed(&self, id: SongId) -> Result<SongId, LibraryError> {
        let known = self.known(id).filter(|_| id < FIRST_POOL_ID);
        known
            .map(|known| known.song)
            .ok_or(LibraryError::NoSuchSong(id))
    }

    fn edit(&self, id: SongId, change: impl FnOnce(&mut Song)) -> Result<(), LibraryError> {
        let root = self.listed(id)?;
        self.shared
            .catalogue
            .write()
            .edit(root)
            .map(change)
            .ok_or(LibraryError::NoSuchSong(id))
    }
}
