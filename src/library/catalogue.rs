//! The songs in memory, with their aliases, and which of them are not saved yet.

use super::song::{FIRST_POOL_ID, Song, Title};
use crate::model::{Kind, Rating, SongId};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Each airing that is recognised late leaves an alias with no audio, and a song may air for years.
const MOST_BARE_ALIASES: usize = 32;

/// What the store must do about a song.
pub(super) enum Change {
    Write(Song),
    /// Keep the row, for the titles in the history, but never load it again.
    Retire(Song),
    Delete,
}

#[derive(Default)]
pub(super) struct Catalogue {
    songs: BTreeMap<SongId, Song>,
    aliases: HashMap<SongId, Vec<SongId>>,
    /// Songs that are neither aliases nor in the pool.
    listed: usize,
    /// The new ids whose first airing may still be on.
    unrecorded: BTreeSet<SongId>,
    last_id: u32,
    changed: BTreeSet<SongId>,
    removed: BTreeMap<SongId, Change>,
}

impl Catalogue {
    pub fn new(songs: Vec<(SongId, Song)>, last_id: u32) -> Self {
        let mut catalogue = Self {
            last_id,
            ..Self::default()
        };
        for (id, song) in &songs {
            match song.merged_into {
                Some(root) => catalogue.aliases.entry(root).or_default().push(*id),
                None => catalogue.listed += usize::from(*id < FIRST_POOL_ID),
            }
        }
        catalogue.songs = songs.into_iter().collect();
        catalogue
    }

    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    pub fn listed_count(&self) -> usize {
        self.listed
    }

    /// An id that an airing got before it was recognised waits, unplayed, to become an alias.
    pub fn is_shown(&self, id: SongId) -> bool {
        self.family(id)
            .any(|(_, song)| song.take.is_some() || song.plays > 0 || song.is_the_users())
    }

    pub fn shown_count(&self) -> usize {
        let hidden = self.unrecorded.iter().filter(|&&id| !self.is_shown(id));
        self.listed - hidden.count()
    }

    pub fn listed(&self) -> impl Iterator<Item = (SongId, &Song)> {
        let songs = self
            .songs
            .range(..FIRST_POOL_ID)
            .map(|(id, song)| (*id, song));
        songs.filter(|(_, song)| song.merged_into.is_none())
    }

    pub fn rated(&self) -> impl Iterator<Item = (SongId, &Song)> {
        self.songs
            .iter()
            .map(|(id, song)| (*id, song))
            .filter(|(_, song)| song.rating.is_some())
    }

    /// Oldest first.
    pub fn pool(&self) -> impl DoubleEndedIterator<Item = (SongId, &Song)> {
        self.songs
            .range(FIRST_POOL_ID..)
            .map(|(id, song)| (*id, song))
    }

    pub fn add(&mut self, kind: Kind) -> SongId {
        let id = if kind == Kind::Talk {
            self.pool()
                .next_back()
                .map_or(FIRST_POOL_ID, |(last, _)| SongId(last.0 + 1))
        } else {
            self.listed += 1;
            self.last_id += 1;
            self.unrecorded.insert(SongId(self.last_id));
            SongId(self.last_id)
        };
        self.songs.insert(id, Song::new(kind));
        self.changed.insert(id);
        id
    }

    /// The entry under this very id, which may be an alias.
    pub fn get(&self, id: SongId) -> Option<&Song> {
        self.songs.get(&id)
    }

    pub fn edit(&mut self, id: SongId) -> Option<&mut Song> {
        let song = self.songs.get_mut(&id)?;
        self.changed.insert(id);
        Some(song)
    }

    /// For what changes every few seconds and is not worth a write.
    pub fn edit_unsaved(&mut self, id: SongId) -> Option<&mut Song> {
        self.songs.get_mut(&id)
    }

    pub fn resolve(&self, id: SongId) -> SongId {
        self.get(id).and_then(|song| song.merged_into).unwrap_or(id)
    }

    pub fn aliases(&self, root: SongId) -> &[SongId] {
        self.aliases.get(&root).map_or(&[], Vec::as_slice)
    }

    /// The song that `id` resolves to, then its aliases.
    pub fn family(&self, id: SongId) -> impl Iterator<Item = (SongId, &Song)> {
        let root = self.resolve(id);
        let ids = std::iter::once(root).chain(self.aliases(root).iter().copied());
        ids.filter_map(|id| Some((id, self.get(id)?)))
    }

    /// The best title in the family, and of equals the oldest.
    pub fn title(&self, id: SongId) -> Option<&Title> {
        let titles = self.family(id).filter_map(|(_, song)| song.title.as_ref());
        titles.min_by_key(|title| std::cmp::Reverse(title.source))
    }

    pub fn title_text(&self, id: SongId) -> Option<String> {
        self.title(id).map(|title| title.text.clone())
    }

    pub fn rating(&self, id: SongId) -> Option<Rating> {
        self.family(id).find_map(|(_, song)| song.rating)
    }

    /// The member of the family with the longest recording: it stands for the song's sound.
    pub fn principal(&self, id: SongId) -> Option<SongId> {
        let takes = self
            .family(id)
            .filter_map(|(id, song)| Some((id, song.take?.frames)));
        takes
            .min_by_key(|&(_, frames)| std::cmp::Reverse(frames))
            .map(|(id, _)| id)
    }

    /// Makes the younger song an alias of the older, unless the user split either.
    /// Returns the id that lives and the one that does not.
    pub fn merge(&mut self, a: SongId, b: SongId) -> Option<(SongId, SongId)> {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let (older, younger) = (a.min(b), a.max(b));
        let (kept, merged) = (self.get(older)?, self.get(younger)?);
        let both_recorded = kept.take.is_some() && merged.take.is_some();
        if a == b || merged.kept_apart || (kept.kept_apart && both_recorded) {
            return None;
        }
        let mut moved = self.aliases.remove(&younger).unwrap_or_default();
        moved.push(younger);
        for &id in &moved {
            self.edit(id)?.merged_into = Some(older);
        }
        let aliases = self.aliases.entry(older).or_default();
        aliases.extend(moved);
        aliases.sort_unstable();
        self.listed -= 1;
        self.unrecorded.remove(&younger);
        self.retire_bare_aliases(older, younger);
        Some((older, younger))
    }

    /// Folds the oldest aliases that have no audio into their song. The history still resolves them.
    fn retire_bare_aliases(&mut self, root: SongId, spared: SongId) {
        let bare: Vec<SongId> = self
            .family(root)
            .filter(|&(id, _)| id != root && id != spared)
            .filter(|(_, song)| song.take.is_none() && !song.is_the_users())
            .map(|(id, _)| id)
            .collect();
        for &id in bare.iter().rev().skip(MOST_BARE_ALIASES - 1).rev() {
            let Some(alias) = self.songs.remove(&id) else {
                continue;
            };
            self.aliases
                .entry(root)
                .or_default()
                .retain(|&other| other != id);
            if let Some(song) = self.edit(root) {
                song.plays += alias.plays;
                song.airings += alias.airings;
                song.title = song.title.take().or_else(|| alias.title.clone());
            }
            self.removed.insert(id, Change::Retire(alias));
        }
    }

    /// Undoes every merge into `root`, and returns the former aliases.
    pub fn split(&mut self, root: SongId) -> Vec<SongId> {
        let aliases = self.aliases.remove(&root).unwrap_or_default();
        self.listed += aliases.len();
        for &id in aliases.iter().chain([&root]) {
            if let Some(song) = self.edit(id).filter(|_| !aliases.is_empty()) {
                song.merged_into = None;
                song.kept_apart = true;
            }
        }
        aliases
    }

    /// Takes a song and its aliases out, and returns their ids. Any with plays leave a row behind.
    pub fn remove(&mut self, id: SongId) -> Vec<SongId> {
        let family: Vec<SongId> = self.family(id).map(|(id, _)| id).collect();
        let was_played = self.family(id).any(|(_, song)| song.plays > 0);
        if let Some(root) = family.first() {
            self.aliases.remove(root);
            self.unrecorded.remove(root);
            self.listed -= usize::from(*root < FIRST_POOL_ID);
        }
        for id in &family {
            let song = self.songs.remove(id).filter(|_| was_played);
            self.removed
                .insert(*id, song.map_or(Change::Delete, Change::Retire));
        }
        family
    }

    pub fn take_changes(&mut self) -> BTreeMap<SongId, Change> {
        let mut unrecorded = std::mem::take(&mut self.unrecorded);
        unrecorded.retain(|&id| self.principal(id).is_none());
        self.unrecorded = unrecorded;
        let mut changes = std::mem::take(&mut self.removed);
        for id in std::mem::take(&mut self.changed) {
            if let Some(song) = self.get(id) {
                changes.insert(id, Change::Write(song.clone()));
            }
        }
        changes
    }
}
