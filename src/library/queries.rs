//! Questions about songs, their sound and their clusters.

use super::catalogue::Catalogue;
use super::space::Taste;
use super::store::plays;
use super::{Library, LibraryError};
use crate::analysis::likeness::Sound;
use crate::model::{
    ChannelPlays, ClusterId, ClusterRow, MapPlace, MapPoint, Neighbour, Page, Rating, SongDetail,
    SongFilter, SongId, SongOrder, SongRow, SongSet,
};
use crate::text::Words;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

/// As many as a side panel shows.
const SHORT_LIST: usize = 8;
/// Unrelated music fits about 15%, and music of a liked style about 50%.
const SUGGESTED_FIT: f32 = 0.5;

impl Library {
    pub fn song_count(&self) -> usize {
        self.shared.catalogue.read().shown_count()
    }

    pub fn resolve(&self, id: SongId) -> SongId {
        self.shared.catalogue.read().resolve(id)
    }

    pub fn title(&self, id: SongId) -> Option<String> {
        self.shared.catalogue.read().title_text(id)
    }

    /// The song that `id` resolves to, be it stored or still on its first airing.
    pub fn song(&self, id: SongId) -> Option<SongRow> {
        let mut row = row(&self.shared.catalogue.read(), id)?;
        row.cluster = self.cluster_of(row.song);
        Some(row)
    }

    pub fn songs(&self, filter: &SongFilter) -> Page<SongRow> {
        let words = Words::new(&filter.text);
        let mut ids: Vec<SongId> = {
            let catalogue = self.shared.catalogue.read();
            let ids = catalogue
                .listed()
                .map(|(id, _)| id)
                .filter(|&id| catalogue.is_shown(id));
            let title = |id| catalogue.title(id).map(|title| title.text.as_str());
            ids.filter(|&id| words.is_empty() || words.are_in(title(id)))
                .collect()
        };
        if filter.cluster.is_some() {
            let space = self.shared.space.read();
            ids.retain(|&id| space.cluster_of(id) == filter.cluster);
        }
        ids.retain(|&id| self.is_in(filter.only, id));
        self.sort(&mut ids, filter.order);
        let window = ids
            .iter()
            .skip(filter.offset)
            .take(filter.limit.unwrap_or(usize::MAX));
        Page {
            rows: window.filter_map(|&id| self.song(id)).collect(),
            offset: filter.offset,
            total: ids.len(),
        }
    }

    fn is_in(&self, set: SongSet, id: SongId) -> bool {
        let catalogue = || self.shared.catalogue.read();
        match set {
            SongSet::All => true,
            SongSet::Liked => catalogue().rating(id) == Some(Rating::Liked),
            SongSet::Suggested => {
                let row = row(&catalogue(), id);
                let is_new =
                    |row: SongRow| row.plays > 0 && row.rating.is_none() && row.path.is_none();
                row.is_some_and(is_new)
                    && self.sound_of(id).and_then(|sound| self.fit(&sound)) >= Some(SUGGESTED_FIT)
            }
        }
    }

    /// Each key takes the lock anew, so that sorting a large library never holds up a channel.
    fn sort(&self, ids: &mut [SongId], order: SongOrder) {
        let catalogue = || self.shared.catalogue.read();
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
                let lean = self.sound_of(id).map_or(-1.0, |sound| self.lean(&sound));
                Reverse((said, (lean * 1e6) as i32))
            }),
        }
    }

    pub fn song_detail(&self, id: SongId) -> Result<SongDetail, LibraryError> {
        let row = self.song(id).ok_or(LibraryError::NoSuchSong(id))?;
        self.flush().ok();
        let mut counts = BTreeMap::new();
        for &id in row.aliases.iter().chain([&row.song]) {
            self.shared.store.ask(|db| {
                plays::count_plays(db, Some(id), |_, channel, plays| {
                    tally(&mut counts, channel, plays)
                })
            })?;
        }
        let copies = Vec::from_iter(super::copies_of(self, row.song));
        let similar = self
            .sound_of(id)
            .map(|sound| self.nearest(&sound, SHORT_LIST, &copies));
        Ok(SongDetail {
            channels: most_plays_first(counts),
            similar: similar.unwrap_or_default(),
            row,
        })
    }

    /// The clusters, largest first, each with at most `songs_each` of its songs.
    pub fn clusters(&self, songs_each: Option<usize>) -> Result<Vec<ClusterRow>, LibraryError> {
        let clusters = self.shared.space.read().clusters();
        let cluster_of: HashMap<SongId, ClusterId> = clusters
            .iter()
            .flat_map(|cluster| cluster.songs.iter().map(|&(song, _)| (song, cluster.id)))
            .collect();
        let mut counts: HashMap<ClusterId, BTreeMap<String, u32>> = HashMap::new();
        self.shared.store.ask(|db| {
            plays::count_plays(db, None, |song, channel, plays| {
                if let Some(cluster) = cluster_of.get(&self.resolve(song)) {
                    tally(counts.entry(*cluster).or_default(), channel, plays);
                }
            })
        })?;
        let rows = clusters.into_iter().map(|cluster| {
            let mut channels = most_plays_first(counts.remove(&cluster.id).unwrap_or_default());
            channels.truncate(SHORT_LIST);
            let songs = cluster.songs.iter().take(songs_each.unwrap_or(usize::MAX));
            ClusterRow {
                cluster: cluster.id,
                description: cluster.description,
                size: cluster.songs.len(),
                songs: songs.map(|&(song, _)| song).collect(),
                typical: self.named(&cluster.songs[..cluster.songs.len().min(SHORT_LIST)]),
                channels,
            }
        });
        Ok(rows.collect())
    }

    /// The songs that sound most like `sound`, best first.
    pub fn nearest(&self, sound: &Sound, limit: usize, but: &[SongId]) -> Vec<Neighbour> {
        let nearest = self
            .shared
            .space
            .read()
            .nearest(sound, limit, |song| but.contains(&song));
        self.named(&nearest)
    }

    /// A song with exactly this sound, which only the very same audio gives.
    pub fn with_sound(&self, sound: &Sound) -> Option<SongId> {
        let space = self.shared.space.read();
        let mut nearest = space
            .nearest(sound, SHORT_LIST, |_| false)
            .into_iter()
            .map(|(song, _)| song);
        nearest.find(|&song| space.sound_of(song).as_ref() == Some(sound))
    }

    fn named(&self, songs: &[(SongId, f32)]) -> Vec<Neighbour> {
        songs
            .iter()
            .map(|&(song, score)| Neighbour {
                song,
                title: self.title(song),
                score,
            })
            .collect()
    }

    pub fn sound_of(&self, id: SongId) -> Option<Sound> {
        let root = self.resolve(id);
        self.shared.space.read().sound_of(root)
    }

    /// From 0, unrelated, to 1.
    pub fn likeness(&self, a: &Sound, b: &Sound) -> f32 {
        self.shared.space.read().likeness(a, b)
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
        if self.shared.taste.read().is_none() {
            self.shared.refresh_taste();
        }
        self.shared.taste.read().as_ref().map(ask)
    }

    pub fn cluster_of(&self, song: SongId) -> Option<ClusterId> {
        self.shared.space.read().cluster_of(song)
    }

    pub fn cluster_for(&self, sound: &Sound) -> Option<ClusterId> {
        self.shared.space.read().cluster_for(sound)
    }

    pub fn place(&self, sound: &Sound) -> MapPlace {
        self.shared.space.read().place(sound)
    }

    pub fn map(&self, most: usize) -> Vec<MapPoint> {
        self.shared.space.read().map(most)
    }
}

fn row(catalogue: &Catalogue, id: SongId) -> Option<SongRow> {
    let root = catalogue.resolve(id);
    let song = catalogue.get(root)?;
    let family = || catalogue.family(root).map(|(_, song)| song);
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
        .family(id)
        .filter_map(|(_, song)| song.last_heard)
        .max()
}

fn plays_of(catalogue: &Catalogue, id: SongId) -> u32 {
    catalogue.family(id).map(|(_, song)| song.plays).sum()
}

fn tally(counts: &mut BTreeMap<String, u32>, channel: &str, plays: u32) {
    match counts.get_mut(channel) {
        Some(count) => *count += plays,
        None => drop(counts.insert(channel.to_owned(), plays)),
    }
}

fn most_plays_first(counts: BTreeMap<String, u32>) -> Vec<ChannelPlays> {
    let mut rows: Vec<_> = counts
        .into_iter()
        .map(|(channel, plays)| ChannelPlays { channel, plays })
        .collect();
    rows.sort_by_key(|row| Reverse(row.plays));
    rows
}
