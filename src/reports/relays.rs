//! Tells the plays of a relay from plays of their own.
//!
//! Two stations often play one hit at the same time, and now and then two. Three songs in the same
//! order, at the same time and the same distances, are one programme. A spot is part of it if it
//! follows two such songs, so a relay's local adverts still count.

use super::{BLOCK_MS, Line};
use crate::model::{Kind, SongId};

/// A stream may be this far behind its original.
const LONGEST_DELAY_MS: i64 = 180_000;
/// The cuts of two copies differ by a few seconds.
const CUT_ERROR_MS: i64 = 10_000;
/// The three plays begin within this time, so no play depends on any further away.
pub(super) const REACH_MS: i64 = 40 * 60_000;

#[derive(Clone, Copy)]
pub(super) struct Play {
    pub start: i64,
    pub song: SongId,
    pub kind: Kind,
    channel: u32,
}

/// Holds each play back until those around it are known, and passes on the first copy of each.
pub(super) struct Originals {
    waiting: Vec<Play>,
    block_end: i64,
    /// The plays before this time are passed on, and wait only as evidence for later ones.
    passed_until: i64,
    channels: usize,
}

/// A play and the two songs before it, as places in the list of plays.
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
            channels,
        }
    }

    pub fn add(&mut self, line: &Line, pass: impl FnMut(&Play)) {
        let Some(song) = line.play() else { return };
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
        let mut latest_songs = vec![[None; 2]; self.channels];
        let mut runs = Vec::with_capacity(self.waiting.len());
        for (place, play) in (0..).zip(&self.waiting) {
            let latest = &mut latest_songs[play.channel as usize];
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
            if play.kind == Kind::Music {
                *latest = [latest[1], Some(place)];
            }
        }
        runs
    }
}

fn first_copy(copied: &[usize], mut place: usize) -> usize {
    while copied[place] != place {
        place = copied[place];
    }
    place
}
