//! A channel's votes, and the bars that they add up to.

use crate::library::Library;
use crate::model::{ClusterId, SongId, VoteShare};
use std::collections::VecDeque;
use std::ops::Range;

/// Two minutes, for the plot of votes over time.
const RECENT_VOTES: usize = 240;
const NAMED_BARS: usize = 5;
const CLUSTER_BARS: usize = 2;

/// Each vote with its frame. `None` found nothing close.
#[derive(Default)]
pub(super) struct Tally(VecDeque<(u64, Option<SongId>)>);

impl Tally {
    pub fn push(&mut self, frame: u64, song: Option<SongId>) {
        self.0.push_back((frame, song));
    }

    pub fn forget_before(&mut self, frame: u64) {
        while self.0.len() > RECENT_VOTES && self.0.pop_front_if(|(at, _)| *at < frame).is_some() {}
    }

    pub fn recent(&self, library: &Library) -> Vec<Option<SongId>> {
        let recent = self
            .0
            .iter()
            .skip(self.0.len().saturating_sub(RECENT_VOTES));
        recent
            .map(|(_, song)| song.map(|song| library.songs.resolve(song)))
            .collect()
    }

    /// The shares of the votes in `frames`: the nearest songs, the rest by cluster, and last those
    /// that found nothing close.
    pub fn shares(&self, frames: &Range<u64>, library: &Library) -> Vec<VoteShare> {
        let first = self.0.partition_point(|(at, _)| *at < frames.start);
        let votes = self.0.range(first..).take_while(|(at, _)| *at < frames.end);
        let mut by_id: Vec<(Option<SongId>, usize)> = Vec::new();
        votes.for_each(|&(_, song)| count(&mut by_id, song, 1));

        let (mut songs, mut far) = (Vec::new(), 0);
        for (id, votes) in by_id {
            // A vote for what turned out to be talk goes with the song.
            match id.map(|id| library.songs.living(id)) {
                Some(Some(song)) => count(&mut songs, song, votes),
                Some(None) => {}
                None => far += votes,
            }
        }
        let total = (far + songs.iter().map(|(_, votes)| votes).sum::<usize>()) as f32;
        songs.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));
        let mut clusters: Vec<(ClusterId, usize)> = Vec::new();
        for (song, votes) in songs.split_off(NAMED_BARS.min(songs.len())) {
            if let Some(cluster) = library.sounds.cluster_of(song) {
                count(&mut clusters, cluster, votes);
            }
        }
        clusters.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));

        let bar = |song: Option<SongId>, cluster, votes: usize| VoteShare {
            song,
            title: song.and_then(|song| library.songs.title(song)),
            cluster,
            share: votes as f32 / total,
        };
        let named = songs
            .iter()
            .map(|&(song, votes)| bar(Some(song), library.sounds.cluster_of(song), votes));
        let grouped = clusters
            .iter()
            .take(CLUSTER_BARS)
            .map(|&(cluster, votes)| bar(None, Some(cluster), votes));
        named
            .chain(grouped)
            .chain((far > 0).then(|| bar(None, None, far)))
            .collect()
    }
}

fn count<T: PartialEq>(counts: &mut Vec<(T, usize)>, key: T, votes: usize) {
    match counts.iter_mut().find(|(known, _)| *known == key) {
        Some((_, count)) => *count += votes,
        None => counts.push((key, votes)),
    }
}
