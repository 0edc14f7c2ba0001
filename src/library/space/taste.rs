//! What the user is likely to like, from ratings and from what they listened to lately.
//!
//! A user may like both metal and piano, so a sound is compared with the few likes that are nearest
//! to it, never with the mean of all. To keep that quick, thousands of likes are first gathered
//! into a few dozen groups, and a small taste keeps a group of its own beside a large one.

use super::measure::Scale;
use super::point::{Middle, Point, Styled};
use crate::analysis::kernels::{add_scaled, dot};
use crate::analysis::likeness::Sound;
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

/// Taste decides between channels that are about as alike; it never outvotes a clear match.
const MOST_LEAN: f32 = 0.15;
const MOST_GROUPS: usize = 96;
/// About two albums: a taste of that size counts in full, however many other likes there are.
const MOST_NEAREST: usize = 24;
const MOST_RECENT: usize = 24;
/// Listening says less than a like: the user may have left the room.
const RECENT_SHARE: f32 = 0.3;
/// Each song back in the listening counts this much of the one after it.
const RECENT_DECAY: f32 = 0.85;

/// What is known of the user's taste.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Likes {
    pub liked: Vec<Sound>,
    pub disliked: Vec<Sound>,
    /// What was listened to, newest first.
    pub recent: Vec<Sound>,
}

impl Likes {
    /// The taste of someone who likes just these.
    pub fn only(liked: Vec<Sound>) -> Self {
        Self {
            liked,
            ..Self::default()
        }
    }

    /// Whether anything could be said to fit.
    pub fn are_known(&self) -> bool {
        !(self.liked.is_empty() && self.recent.is_empty())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Taste {
    middle: Middle,
    liked: Groups,
    disliked: Groups,
    recent: Vec<Point>,
}

impl Taste {
    /// For choosing among `music`. What all of that has in common counts for nothing.
    pub fn among<'a>(music: impl Iterator<Item = &'a Sound>, likes: &Likes) -> Self {
        let music: Vec<Styled> = music.map(Styled::from).collect();
        Self::new(Middle::of(&Vec::from_iter(&music)), likes)
    }

    pub(super) fn new(middle: Middle, likes: &Likes) -> Self {
        let points = |sounds: &[Sound]| -> Vec<Point> {
            let point = |sound: &Sound| middle.point(&sound.into());
            sounds.iter().map(point).collect()
        };
        Self {
            middle,
            liked: Groups::of(&points(&likes.liked)),
            disliked: Groups::of(&points(&likes.disliked)),
            recent: points(&likes.recent[..likes.recent.len().min(MOST_RECENT)]),
        }
    }

    /// From 0 to 1: how like the liked songs a sound is, less what it is more like the disliked
    /// ones. Until something is liked, the songs that were listened to stand in.
    pub fn fit(&self, sound: &Sound) -> Option<f32> {
        let point = self.middle.point(&sound.into());
        let liked = self.liked.score(&point).or_else(|| self.lately(&point))?;
        let disliked = self.disliked.score(&point).unwrap_or(0.0);
        Some((liked - (disliked - liked).max(0.0)).max(0.0))
    }

    /// From -0.15 to 0.15, to add to a likeness or to sort by. Zero if nothing is known.
    pub fn lean(&self, sound: &Sound) -> f32 {
        let point = self.middle.point(&sound.into());
        let [liked, disliked] = [&self.liked, &self.disliked].map(|rated| rated.score(&point));
        let lately = RECENT_SHARE * self.lately(&point).unwrap_or(0.0);
        MOST_LEAN * ((1.0 - RECENT_SHARE) * liked.unwrap_or(0.0) + lately - disliked.unwrap_or(0.0))
    }

    fn lately(&self, point: &Point) -> Option<f32> {
        let (mut sum, mut weights, mut weight) = (0.0, 0.0, 1.0);
        for song in &self.recent {
            sum += weight * Scale::PLAIN.score(dot(song, point));
            weights += weight;
            weight *= RECENT_DECAY;
        }
        (weights > 0.0).then(|| sum / weights)
    }
}

/// Songs that were rated alike.
#[derive(Clone, Debug, Default)]
struct Groups {
    /// Each group's mean point, whose product with a point is its songs' mean cosine, and its size.
    means: Vec<(Point, usize)>,
    /// How many of the nearest songs count.
    nearest: usize,
}

impl Groups {
    fn of(songs: &[Point]) -> Self {
        let groups = gather(songs);
        let mut means = vec![([0.0; _], 0); songs.len().min(MOST_GROUPS)];
        groups.iter().for_each(|&group| means[group].1 += 1);
        for (song, &group) in songs.iter().zip(&groups) {
            let (mean, size) = &mut means[group];
            add_scaled(mean, song, 1.0 / *size as f32);
        }
        means.retain(|&(_, size)| size > 0);
        // Two likes may be two tastes, so never more than half count.
        let root = (songs.len() as f32).sqrt().ceil() as usize;
        let nearest = root.min(songs.len().div_ceil(2)).min(MOST_NEAREST);
        Self { means, nearest }
    }

    /// By the mean cosine of the nearest songs, of which the very nearest counts most.
    fn score(&self, point: &Point) -> Option<f32> {
        let mut cosines = cosines(&self.means, point);
        cosines.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let songs = (cosines.iter()).flat_map(|&(cosine, size)| std::iter::repeat_n(cosine, size));
        let weights = (1..=self.nearest).rev().map(|weight| weight as f32);
        let sum: f32 = weights
            .clone()
            .zip(songs)
            .map(|(w, cosine)| w * cosine)
            .sum();
        (self.nearest > 0).then(|| Scale::PLAIN.score(sum / weights.sum::<f32>()))
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn cosines(means: &[(Point, usize)], point: &Point) -> Vec<(f32, usize)> {
    let mut cosines = Vec::with_capacity(means.len());
    for (mean, size) in means {
        cosines.push((dot(mean, point), *size));
    }
    cosines
}

/// Each song's group. A new group forms around the song that is furthest from all groups so far.
#[multiversion(targets("x86_64+avx2"))]
fn gather(songs: &[Point]) -> Vec<usize> {
    let (mut groups, mut closeness) = (vec![0; songs.len()], vec![f32::MIN; songs.len()]);
    for group in 0..songs.len().min(MOST_GROUPS) {
        let furthest = (0..songs.len()).min_by(|&a, &b| closeness[a].total_cmp(&closeness[b]));
        let founder = &songs[furthest.unwrap_or(0)];
        for (at, song) in songs.iter().enumerate() {
            let cosine = dot(song, founder);
            if cosine > closeness[at] {
                (groups[at], closeness[at]) = (group, cosine);
            }
        }
    }
    groups
}
