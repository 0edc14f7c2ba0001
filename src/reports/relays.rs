//! Tells the plays of a relay from plays of their own.
//!
//! Two stations often play one hit at the same time, and now and then two. Three landmarks in the
//! same order, at the same time and the same distances, are one programme. A landmark is a song,
//! or a spot that follows talk, since a talk station has nothing else. Any other spot is part of
//! the programme if it follows two such landmarks, so a relay's local adverts still count.

use super::{BLOCK_MS, Line};
use crate::model::{Kind, SongId};
use std::hash::BuildHasher;

/// A stream may be this far behind its original.
const LONGEST_DELAY_MS: i64 = 180_000;
/// The cuts of two copies differ by a few seconds.
const CUT_ERROR_MS: i64 = 10_000;
/// The three plays begin within this time, so no play depends on any further away.
pub(super) const REACH_MS: i64 = 70 * 60_000;
/// A spot that comes this long after the last play follows talk.
const SHORTEST_TALK_MS: i64 = 15_000;

#[derive(Clone, Copy)]
pub(super) struct Play {
    pub start: i64,
    pub song: SongId,
    pub kind: Kind,
    channel: u32,
    is_landmark: bool,
}

/// Holds each play back until those around it are known, and passes on the first copy of each.
pub(super) struct Originals {
    waiting: Vec<Play>,
    block_end: i64,
    /// The plays before this time are passed on, and wait only as evidence for later ones.
    passed_until: i64,
    /// When each channel's last play ended.
    last_ends: Vec<i64>,
}

/// A play and the two landmarks before it, as places in the list of plays.
struct Run {
    songs: [SongId; 3],
    start: i64,
    length: i64,
    plays: [u32; 3],
}

impl Originals {
    pub fn new(channels: usize) -> Self {
        Self {
            waiting: Vec::new(),
            block_end: i64::MIN,
            passed_until: i64::MIN,
            last_ends: vec![i64::MIN; channels],
        }
    }

    pub fn add(&mut self, line: &Line, pass: impl FnMut(&Play)) {
        let Some(song) = line.play() else { return };
        let last_end = std::mem::replace(&mut self.last_ends[line.channel], line.end);
        if line.start >= self.block_end {
            let block_start = line.start - line.start.rem_euclid(BLOCK_MS);
            self.pass_until(block_start - REACH_MS, pass);
            self.block_end = block_start + BLOCK_MS;
        }
        self.waiting.push(Play {
            start: line.start,
            song,
            kind: line.kind,
            channel: line.channel as u32,
            is_landmark: line.kind == Kind::Music || last_end + SHORTEST_TALK_MS <= line.start,
        });
    }

    pub fn finish(&mut self, pass: impl FnMut(&Play)) {
        self.pass_until(i64::MAX, pass);
    }

    fn pass_until(&mut self, end: i64, mut pass: impl FnMut(&Play)) {
        let copied = self.copied();
        for (place, play) in self.waiting.iter().enumerate() {
            if copied[place] == place && (self.passed_until..end).contains(&play.start) {
                pass(play);
            }
        }
        self.passed_until = end;
        self.waiting.retain(|play| play.start >= end - REACH_MS);
    }

    /// For each waiting play, the place of an earlier copy of it, or else its own.
    fn copied(&self) -> Vec<usize> {
        let mut copied: Vec<usize> = (0..self.waiting.len()).collect();
        let mut runs = self.runs();
        drop_most_unique(&mut runs);
        runs.sort_unstable_by_key(|run| (run.songs, run.start));
        let channel = |run: &Run| self.waiting[run.plays[0] as usize].channel;
        for (at, run) in runs.iter().enumerate() {
            let earlier = runs[..at].iter().rev();
            let twin = earlier
                .take_while(|other| {
                    other.songs == run.songs && run.start - other.start <= LONGEST_DELAY_MS
                })
                .find(|other| {
                    channel(other) != channel(run)
                        && (other.length - run.length).abs() <= CUT_ERROR_MS
                });
            let Some(twin) = twin else { continue };
            for pair in run.plays.into_iter().zip(twin.plays) {
                let [a, b] = [pair.0, pair.1].map(|place| first_copy(&copied, place as usize));
                let a_is_first = (self.waiting[a].start, a) < (self.waiting[b].start, b);
                let (first, second) = if a_is_first { (a, b) } else { (b, a) };
                copied[second] = first;
            }
        }
        copied
    }

    fn runs(&self) -> Vec<Run> {
        let mut landmarks = vec![[None; 2]; self.last_ends.len()];
        let mut runs = Vec::with_capacity(self.waiting.len());
        for (place, play) in (0..).zip(&self.waiting) {
            let latest = &mut landmarks[play.channel as usize];
            if let [Some(first), Some(second)] = *latest {
                let plays = [first, second, place];
                let start = self.waiting[first as usize].start;
                let length = play.start - start;
                if length + LONGEST_DELAY_MS <= REACH_MS {
                    let songs = plays.map(|place: u32| self.waiting[place as usize].song);
                    runs.push(Run {
                        songs,
                        start,
                        length,
                        plays,
                    });
                }
            }
            if play.is_landmark {
                *latest = [latest[1], Some(place)];
            }
        }
        runs
    }
}

/// Nearly every run is the only one of its songs. Counting their hashes finds most of those, in a
/// small part of the time that sorting them would take.
fn drop_most_unique(runs: &mut Vec<Run>) {
    let mut counts = vec![0u8; (16 * runs.len()).next_power_of_two()];
    let (hasher, mask) = (foldhash::fast::FixedState::default(), counts.len() - 1);
    let slot = |run: &Run| hasher.hash_one(run.songs) as usize & mask;
    for run in runs.iter() {
        let count = &mut counts[slot(run)];
        *count = count.saturating_add(1);
    }
    runs.retain(|run| counts[slot(run)] > 1);
}

fn first_copy(copied: &[usize], mut place: usize) -> usize {
    while copied[place] != place {
        place = copied[place];
    }
    place
}
