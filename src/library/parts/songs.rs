//! The songs and spots as users see them, and what users say of them.

use super::Sounds;
use crate::library::LibraryError;
use crate::library::catalogue::Catalogue;
use crate::library::song::Song;
use crate::model::{Page, Rating, SongFilter, SongId, SongOrder, SongRow, SongSet};
use crate::text::Words;
use parking_lot::RwLock;
use std::cmp::Reverse;
use std::sync::Arc;

/// Unrelated music fits about 15%, and music of a liked style about 50%.
const SUGGESTED_FIT: f32 = 0.5;

pub struct Songs {
    catalogue: Arc<RwLock<Catalogue>>,
    sounds: Arc<Sounds>,
}

impl Songs {
    pub(in crate::library) fn new(catalogue: Arc<RwLock<Catalogue>>, sounds: Arc<Sounds>) -> Self {
        Self { catalogue, sounds }
    }

    pub fn count(&self) -> usize {
        self.catalogue.read().shown_count()
    }

    pub fn resolve(&self, id: SongId) -> SongId {
        self.catalogue.read().resolve(id)
    }

    /// The living id of a song, unless it has been dropped.
    pub fn living(&self, id: SongId) -> Option<SongId> {
        self.listed(id).ok()
    }

    /// The living id of a song.
    pub(in crate::library) fn listed(&self, id: SongId) -> Result<SongId, LibraryError> {
        let catalogue = self.catalogue.read();
        let root = catalogue.get(id).map(|_| catalogue.resolve(id));
        root.ok_or(LibraryError::NoSuchSong(id))
    }

    pub fn title(&self, id: SongId) -> Option<String> {
        self.catalogue.read().title_text(id)
    }

    /// The song that `id` resolves to, be it stored or still on its first airing.
    pub fn get(&self, id: SongId) -> Option<SongRow> {
        let mut row = row(&self.catalogue.read(), id)?;
        row.cluster = self.sounds.cluster_of(row.song);
        Some(row)
    }

    pub fn list(&self, filter: &SongFilter) -> Page<SongRow> {
        let words = Words::new(&filter.text);
        let mut ids: Vec<SongId> = {
            let catalogue = self.catalogue.read();
            let ids = catalogue
                .listed()
                .map(|(id, _)| id)
                .filter(|&id| catalogue.is_shown(id));
            let title = |id| catalogue.title(id).map(|title| title.text.as_str());
            ids.filter(|&id| words.is_empty() || words.are_in(title(id)))
                .collect()
        };
        if filter.cluster.is_some() {
            let space = self.sounds.space.read();
            ids.retain(|&id| space.cluster_of(id) == filter.cluster);
        }
        ids.retain(|&id| self.is_in(filter.only, id));
        self.sort(&mut ids, filter.order);
        let window = ids
            .iter()
            .skip(filter.offset)
            .take(filter.limit.unwrap_or(usize::MAX));
        Page {
            rows: window.filter_map(|&id| self.get(id)).collect(),
            offset: filter.offset,
            total: ids.len(),
        }
    }

    fn is_in(&self, set: SongSet, id: SongId) -> bool {
        let catalogue = || self.catalogue.read();
        match set {
            SongSet::All => true,
            SongSet::Liked => catalogue().rating(id) == Some(Rating::Liked),
            SongSet::Suggested => {
                let row = row(&catalogue(), id);
                let is_new =
                    |row: SongRow| row.plays > 0 && row.rating.is_none() && row.path.is_none();
                row.is_some_and(is_new)
                    && self.sounds.of(id).and_then(|sound| self.sounds.fit(&sound))
                        >= Some(SUGGESTED_FIT)
            }
        }
    }

    /// Each key takes the lock anew, so that sorting a large library never holds up a channel.
    fn sort(&self, ids: &mut [SongId], order: SongOrder) {
        let catalogue = || self.catalogue.read();
        match order {
            SongOrder::Id => {}
            SongOrder::Recent => {
                ids.sort_by_cached_key(|&id| Reverse((last_heard(&catalogue(), id), id)))
            }
            SongOrder::Plays => ids.sort_by_cached_key(|&id| Reverse(plays_of(&catalogue(), id))),
            SongOrder::Title => ids.sort_by_cached_key(|&id| {
                let title = catalogue().title(id).map(|title| title.text.to_lowercase());
                (title.is_none(), title)
            }),
            SongOrder::Taste => ids.sort_by_cached_key(|&id| {
                let said = match catalogue().rating(id) {
                    Some(Rating::Liked) => 1,
                    None => 0,
                    Some(Rating::Disliked) => -1,
                };
                let lean = self
                    .sounds
                    .of(id)
                    .map_or(-1.0, |sound| self.sounds.lean(&sound));
                Reverse((said, (lean * 1e6) as i32))
            }),
        }
    }

    pub fn rate(&self, id: SongId, rating: Option<Rating>) -> Result<(), LibraryError> {
        self.rate_all([self.listed(id)?], rating);
        Ok(())
    }

    /// Works out the taste just once. Songs that are gone are passed over.
    pub fn rate_all(&self, ids: impl IntoIterator<Item = SongId>, rating: Option<Rating>) {
        for id in ids {
            self.edit(id, |song| song.rating = rating).ok();
            let mut catalogue = self.catalogue.write();
            for alias in catalogue.aliases(catalogue.resolve(id)).to_vec() {
                catalogue.edit(alias).map(|song| song.rating.take());
            }
        }
        self.sounds.refresh_taste();
    }

    /// Keeps a song that the user saved or summarised, whatever the cap.
    pub fn protect(&self, id: SongId) {
        self.edit(id, |song| song.protected = true).ok();
    }

    fn edit(&self, id: SongId, change: impl FnOnce(&mut Song)) -> Result<(), LibraryError> {
        let root = self.listed(id)?;
        self.catalogue
            .write()
            .edit(root)
            .map(change)
            .ok_or(LibraryError::NoSuchSong(id))
    }
}

fn row(catalogue: &Catalogue, id: SongId) -> Option<SongRow> {
    let root = catalogue.resolve(id);
    let song = catalogue.get(root)?;
    let family = || catalogue.telling(root).map(|(_, song)| song);
    let principal = catalogue
        .principal(root)
        .and_then(|id| catalogue.get(id))
        .unwrap_or(song);
    Some(SongRow {
        song: root,
        aliases: catalogue.aliases(root).to_vec(),
        kind: catalogue.kind(root)?,
        title: catalogue.title_text(root),
        seconds: catalogue.seconds(root),
        plays: plays_of(catalogue, root),
        cluster: None,
        hook: principal.hook,
        rating: catalogue.rating(root),
        last_heard: last_heard(catalogue, root),
        path: family().find_map(|song| song.path.clone()),
    })
}

fn last_heard(catalogue: &Catalogue, id: SongId) -> Option<jiff::Timestamp> {
    catalogue
        .telling(id)
        .filter_map(|(_, song)| song.last_heard)
        .max()
}

fn plays_of(catalogue: &Catalogue, id: SongId) -> u32 {
    catalogue.telling(id).map(|(_, song)| song.plays).sum()
}
