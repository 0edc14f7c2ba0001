//! Spherical k-means that starts from its last result, and splits or joins a cluster when that
//! pays. A song belongs to the nearest centre, so the centres are all that must be kept.

use super::direction::{Vector, ZERO, plus, unit};
use crate::analysis::kernels::{add_scaled, dot, squared_distance};
use crate::model::ClusterId;
use multiversion::multiversion;

/// As many as fit one screen.
pub(super) const MOST_CLUSTERS: usize = 20;
/// Clusters join at this share of the price of a split, so that none comes and goes.
const JOIN_SHARE: f32 = 0.5;
/// Rounds of k-means after each change. The next regrouping goes on from there.
const ROUNDS: usize = 3;
const SPLIT_ROUNDS: usize = 6;

/// How much squared distance a new cluster must save. It grows more slowly than the library, so
/// that varied music has about 3 clusters at 10 songs, 10 at 150 and 16 at 500.
fn price_of_a_cluster(songs: usize) -> f32 {
    1.0 + 0.075 * (songs as f32).sqrt()
}

#[derive(Clone, Debug)]
pub(super) struct Centre {
    pub id: ClusterId,
    pub direction: Vector,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clusters {
    pub centres: Vec<Centre>,
    /// Ids are never reused.
    pub last_id: u32,
}

impl Clusters {
    #[inline(always)]
    pub fn nearest(&self, direction: &Vector) -> Option<usize> {
        let (mut best, mut place) = (f32::MIN, None);
        for (candidate, centre) in self.centres.iter().enumerate() {
            let cosine = dot(&centre.direction, direction);
            if cosine > best {
                (best, place) = (cosine, Some(candidate));
            }
        }
        place
    }

    pub fn regroup(&mut self, sample: &[Vector]) {
        if self.centres.is_empty() {
            self.found(ZERO);
        }
        let price = price_of_a_cluster(sample.len());
        let mut groups = self.settle(sample);
        for _ in 0..2 * MOST_CLUSTERS {
            let splits = groups
                .iter()
                .enumerate()
                .filter_map(|(place, group)| Some((place, halve(group)?)));
            let splits = splits
                .map(|(place, halves)| (halves[0].cost_of_joining(&halves[1]), place, halves));
            let split = splits
                .filter(|split| split.0 > price)
                .max_by(|a, b| a.0.total_cmp(&b.0));
            // With no room left, a cluster that is worth much more takes the place of a poor one.
            let full = groups.len() >= MOST_CLUSTERS;
            let price = split
                .as_ref()
                .filter(|_| full)
                .map_or(price, |split| split.0);

            let pairs = (0..groups.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let joins = pairs.map(|(a, b)| (groups[a].cost_of_joining(&groups[b]), a, b));
            let join = joins
                .filter(|join| join.0 < JOIN_SHARE * price)
                .min_by(|a, b| a.0.total_cmp(&b.0));

            // Either way, the id stays with the larger part.
            if let Some((_, a, b)) = join {
                let (kept, lost) = if groups[a].size() > groups[b].size() {
                    (a, b)
                } else {
                    (b, a)
                };
                self.centres[kept].direction = unit(plus(groups[a].sum, &groups[b].sum, 1.0));
                self.centres.remove(lost);
            } else if let Some((_, place, [larger, smaller])) = split.filter(|_| !full) {
                self.centres[place].direction = unit(larger.sum);
                self.found(unit(smaller.sum));
            } else {
                break;
            }
            groups = self.settle(sample);
        }
    }

    fn found(&mut self, direction: Vector) {
        self.last_id = self.last_id.wrapping_add(1);
        let id = ClusterId(self.last_id);
        self.centres.push(Centre { id, direction });
    }

    /// Moves each centre to the middle of its songs, and drops those that have none.
    fn settle<'a>(&mut self, sample: &'a [Vector]) -> Vec<Group<'a>> {
        let mut groups = Vec::new();
        for _ in 0..ROUNDS {
            groups = assign(self, sample);
            let mut moved = groups.iter();
            self.centres.retain_mut(|centre| {
                let group = moved.next().filter(|group| group.size() > 0.0);
                group
                    .map(|group| centre.direction = unit(group.sum))
                    .is_some()
            });
            groups.retain(|group| group.size() > 0.0);
        }
        groups
    }
}

#[derive(Clone)]
struct Group<'a> {
    members: Vec<&'a Vector>,
    sum: Vector,
}

impl<'a> Group<'a> {
    const EMPTY: Self = Self {
        members: Vec::new(),
        sum: ZERO,
    };

    #[inline(always)]
    fn add(&mut self, member: &'a Vector) {
        self.members.push(member);
        add_scaled(&mut self.sum, member, 1.0);
    }

    fn size(&self) -> f32 {
        self.members.len() as f32
    }

    fn mean(&self) -> Vector {
        plus(ZERO, &self.sum, 1.0 / self.size().max(1.0))
    }

    /// Ward's criterion: how much the squared distances to the means would grow.
    fn cost_of_joining(&self, other: &Self) -> f32 {
        let weight = self.size() * other.size() / (self.size() + other.size());
        weight * squared_distance(&self.mean(), &other.mean())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn assign<'a>(clusters: &Clusters, sample: &'a [Vector]) -> Vec<Group<'a>> {
    let mut groups = vec![Group::EMPTY; clusters.centres.len()];
    for direction in sample {
        if let Some(place) = clusters.nearest(direction) {
            groups[place].add(direction);
        }
    }
    groups
}

/// Cuts a group across its longest axis, then mends the cut by 2-means. The larger half is first.
#[multiversion(targets("x86_64+avx2"))]
fn halve<'a>(group: &Group<'a>) -> Option<[Group<'a>; 2]> {
    let mut middle = group.mean();
    let mut axis = plus(**group.members.first()?, &middle, -1.0);
    for _ in 0..SPLIT_ROUNDS {
        let (mut longer, offset) = (ZERO, dot(&middle, &axis));
        for &member in &group.members {
            add_scaled(&mut longer, member, dot(member, &axis) - offset);
        }
        axis = unit(longer);
    }
    let mut halves = [Group::EMPTY; 2];
    for _ in 0..ROUNDS {
        halves = [Group::EMPTY; 2];
        let offset = dot(&middle, &axis);
        for &member in &group.members {
            halves[usize::from(dot(member, &axis) > offset)].add(member);
        }
        let [a, b] = halves.each_ref().map(Group::mean);
        (axis, middle) = (plus(b, &a, -1.0), plus(a, &b, 1.0).map(|sum| sum / 2.0));
    }
    halves.sort_by_key(|half| std::cmp::Reverse(half.members.len()));
    (halves[1].members.len() >= 2).then_some(halves)
}
