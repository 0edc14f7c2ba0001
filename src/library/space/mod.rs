//! The library's songs as points in the space of sounds: likeness, clusters, the map and taste.
//!
//! All that adapts to the library is worked out from a sample of bounded size, and again only
//! after the library has changed by a few percent. Nothing is stored for a song but its sound.

mod clusters;
mod describe;
mod direction;
mod layout;
mod map;
mod measure;
mod point;
mod taste;
#[cfg(test)]
mod tests;

pub use taste::{Likes, Taste};

use crate::analysis::kernels::dot;
use crate::analysis::likeness::{DIMENSIONS, Sound};
use crate::model::{ClusterId, MapPlace, MapPoint, SongId};
use describe::{Character, describe};
use direction::{Origin, Vector};
use layout::Layout;
use measure::{Measure, Scale};
use multiversion::multiversion;
use parking_lot::Mutex;
use point::{Middle, Point, Styled};
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// About a hundred songs for each cluster that there can be.
const SAMPLE: usize = 2048;
/// The library regroups when one song in this many has changed.
const REGROUP_EVERY: usize = 32;
/// A search scores this many more songs in full than were asked for.
const SHORTLIST: usize = 64;
/// Steps that bring a new map to rest.
const FIRST_MAP_STEPS: usize = 16;
/// More than 500 channels have at once, in 1 MB.
const SETTLED_KEPT: usize = 800;

#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    pub id: ClusterId,
    /// Plain words, such as "fast, bright, dense".
    pub description: String,
    /// Most typical first, each with its likeness to the cluster's centre.
    pub songs: Vec<(SongId, f32)>,
}

#[derive(Default)]
pub struct Space {
    songs: Vec<(SongId, Styled)>,
    places: HashMap<SongId, usize>,
    layout: Layout,
    measure: Measure,
    /// Every snapshot compares the same channels' sounds, and settling one is a search.
    settled_lately: Mutex<HashMap<[i8; DIMENSIONS], Point>>,
    changes_since_regrouping: usize,
    revision: u64,
}

impl Space {
    /// `state` is the last [`save`](Self::save). If it is empty or damaged, clusters form anew.
    pub fn restore(songs: impl IntoIterator<Item = (SongId, Sound)>, state: &[u8]) -> Self {
        let (mut space, songs) = (Self::default(), songs.into_iter());
        space.songs.reserve_exact(songs.size_hint().0);
        space.places.reserve(songs.size_hint().0);
        for (song, sound) in songs {
            space.put(song, sound);
        }
        space.layout = Layout::from_bytes(state).unwrap_or_default();
        space.measure = Measure::new(&space.sample_songs());
        space.note_changes(space.songs.len().abs_diff(space.layout.songs as usize));
        space
    }

    pub fn save(&self) -> Vec<u8> {
        self.layout.to_bytes()
    }

    /// Changes whenever [`save`](Self::save) does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Adds a song, or replaces its sound.
    pub fn insert(&mut self, song: SongId, sound: Sound) {
        self.put(song, sound);
        self.note_changes(1);
    }

    pub fn remove(&mut self, song: SongId) {
        if let Some(place) = self.places.remove(&song) {
            self.songs.swap_remove(place);
            if let Some(&(moved, _)) = self.songs.get(place) {
                self.places.insert(moved, place);
            }
            self.note_changes(1);
        }
    }

    pub fn sound_of(&self, song: SongId) -> Option<Sound> {
        self.places
            .get(&song)
            .map(|&place| self.songs[place].1.sound)
    }

    /// From 0, unrelated, to 1, the same sound.
    pub fn likeness(&self, a: &Sound, b: &Sound) -> f32 {
        let [a, b] = [a, b].map(|sound| {
            let mut known = self.settled_lately.lock();
            if known.len() == SETTLED_KEPT {
                known.clear();
            }
            *known
                .entry(sound.vector)
                .or_insert_with(|| self.measure.settle(&sound.into()))
        });
        self.measure.score(&a, &b)
    }

    /// The songs with the highest [`likeness`](Self::likeness), best first.
    pub fn nearest(
        &self,
        sound: &Sound,
        limit: usize,
        skip: impl Fn(SongId) -> bool,
    ) -> Vec<(SongId, f32)> {
        let wanted = self.measure.settle(&sound.into());
        let mut rough = cosines(&self.songs, &self.measure.middle, &wanted);
        let length = limit.saturating_add(SHORTLIST);
        let mut found = Vec::new();
        // `skip` may be slow, so it is asked only about songs that would make the shortlist.
        let mut rest = &mut rough[..];
        while found.len() < length && !rest.is_empty() {
            let count = length.max(self.songs.len() - rest.len()).min(rest.len());
            rest.select_nth_unstable_by(count - 1, best_first);
            let (best, worse) = rest.split_at_mut(count);
            let kept = best.iter().filter(|(song, _)| !skip(*song));
            found.extend(kept.filter_map(|&(song, _)| {
                let settled = self.measure.settle(&self.songs[*self.places.get(&song)?].1);
                Some((song, self.measure.score(&wanted, &settled)))
            }));
            rest = worse;
        }
        found.sort_by(best_first);
        found.truncate(limit);
        found
    }

    pub fn cluster_of(&self, song: SongId) -> Option<ClusterId> {
        self.cluster_for(&self.sound_of(song)?)
    }

    /// Nothing only while the library is empty.
    pub fn cluster_for(&self, sound: &Sound) -> Option<ClusterId> {
        let (place, _) = nearest_centre(&self.layout, sound)?;
        Some(self.layout.clusters.centres[place].id)
    }

    /// Largest first. None is empty.
    pub fn clusters(&self) -> Vec<Cluster> {
        let centres = self.layout.clusters.centres.iter();
        let mut groups: Vec<_> = centres
            .map(|centre| (centre.id, Character::default(), Vec::new()))
            .collect();
        for (song, Styled { sound, .. }) in &self.songs {
            if let Some((place, cosine)) = nearest_centre(&self.layout, sound) {
                let (_, character, songs) = &mut groups[place];
                character.add(sound);
                songs.push((*song, Scale::OF_VECTORS.score(cosine)));
            }
        }
        groups.retain(|(_, _, songs)| !songs.is_empty());
        // The centres are oldest first, so a new cluster never takes an older one's words.
        let characters: Vec<Character> =
            groups.iter().map(|&(_, character, _)| character).collect();
        let described = groups.into_iter().zip(describe(&characters));
        let mut clusters: Vec<Cluster> = described
            .map(|((id, _, mut songs), description)| {
                songs.sort_unstable_by(best_first);
                Cluster {
                    id,
                    description,
                    songs,
                }
            })
            .collect();
        clusters.sort_by_key(|cluster| Reverse(cluster.songs.len()));
        clusters
    }

    pub fn place(&self, sound: &Sound) -> MapPlace {
        self.layout.axes.place(&self.layout.origin.towards(sound))
    }

    /// At most `most` songs, and mostly the same ones as the library grows.
    pub fn map(&self, most: usize) -> Vec<MapPoint> {
        let point = |(song, Styled { sound, .. }): &(SongId, Styled)| MapPoint {
            song: *song,
            cluster: self.cluster_for(sound),
            place: self.place(sound),
        };
        self.sample(most).map(point).collect()
    }

    pub fn taste(&self, likes: &Likes) -> Taste {
        // What the likes have in common is the taste itself, so they stay out of the middle.
        let own: HashSet<&Sound> = likes.liked.iter().collect();
        let mut others = self.sample_songs();
        others.retain(|song| !own.contains(&song.sound));
        Taste::new(Middle::of(&others), likes)
    }

    fn put(&mut self, song: SongId, sound: Sound) {
        let place = *self.places.entry(song).or_insert(self.songs.len());
        match self.songs.get_mut(place) {
            Some(known) => known.1 = (&sound).into(),
            None => self.songs.push((song, (&sound).into())),
        }
    }

    /// The songs whose scrambled ids are lowest: a random sample that few insertions change.
    fn sample(&self, most: usize) -> impl Iterator<Item = &(SongId, Styled)> {
        let scramble = |song: SongId| {
            u64::from(song.0)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .swap_bytes()
                .wrapping_mul(0xbf58_476d_1ce4_e5b9)
        };
        let places = self.songs.iter().enumerate();
        let mut keys: Vec<(u64, usize)> = places
            .map(|(place, (song, _))| (scramble(*song), place))
            .collect();
        if most < keys.len() {
            keys.select_nth_unstable(most);
            keys.truncate(most);
        }
        keys.sort_unstable();
        keys.into_iter().map(|(_, place)| &self.songs[place])
    }

    fn sample_songs(&self) -> Vec<&Styled> {
        self.sample(SAMPLE).map(|(_, song)| song).collect()
    }

    fn note_changes(&mut self, count: usize) {
        self.changes_since_regrouping += count;
        let unclustered = self.layout.clusters.centres.is_empty() && !self.songs.is_empty();
        if unclustered || self.changes_since_regrouping > self.songs.len() / REGROUP_EVERY {
            self.regroup(if unclustered { FIRST_MAP_STEPS } else { 1 });
        }
    }

    fn regroup(&mut self, map_steps: usize) {
        let songs = self.sample_songs();
        let sounds: Vec<&Sound> = songs.iter().map(|song| &song.sound).collect();
        let origin = Origin::of(&sounds);
        let sample: Vec<Vector> = sounds.iter().map(|sound| origin.towards(sound)).collect();
        self.measure = Measure::new(&songs);
        self.layout.origin = origin;
        self.layout.songs = self.songs.len() as u32;
        self.layout.clusters.regroup(&sample);
        for _ in 0..map_steps {
            self.layout.axes.follow(&sample);
        }
        self.settled_lately.get_mut().clear();
        self.changes_since_regrouping = 0;
        self.revision += 1;
    }
}

fn best_first(a: &(SongId, f32), b: &(SongId, f32)) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

#[multiversion(targets("x86_64+avx2"))]
fn cosines(songs: &[(SongId, Styled)], middle: &Middle, point: &Point) -> Vec<(SongId, f32)> {
    let mut cosines = Vec::with_capacity(songs.len());
    for (song, sound) in songs {
        cosines.push((*song, dot(&middle.point(sound), point)));
    }
    cosines
}

/// The centre's place in the list, and its cosine with the sound.
#[multiversion(targets("x86_64+avx2"))]
fn nearest_centre(layout: &Layout, sound: &Sound) -> Option<(usize, f32)> {
    let direction = layout.origin.towards(sound);
    let place = layout.clusters.nearest(&direction)?;
    Some((
        place,
        dot(&layout.clusters.centres[place].direction, &direction),
    ))
}
