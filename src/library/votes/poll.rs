//! One channel's votes.

use super::Ballots;
use super::ballots::Search;
use crate::analysis::timbre::{Point, Prototype, Scales, Target, Timbre};
use crate::model::{SongId, Voter};
use multiversion::multiversion;

/// Songs that stay on the shortlist from vote to vote, and songs that may join it each time.
const KEPT: usize = 12;
const NEWCOMERS: usize = 4;
/// Of the newcomers to a full shortlist, only the nearest may cost a read from the disk.
const READS: usize = 1;
/// Each vote moves a song's score this share of the way to its distance: a memory of about 5 s.
const FORGETTING: f32 = 0.1;
/// In squared standard deviations. Two moments of music are 46 apart on average, and nineteen in
/// twenty lie within this of a section of their own song.
const CLOSE: f32 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vote {
    pub song: SongId,
    /// False if even this song is far off, and the vote should count as "nothing close".
    pub close: bool,
}

#[derive(Default)]
pub struct Poll {
    with_loudness: bool,
    /// Best first.
    shortlist: Vec<Listed>,
    round: usize,
}

struct Listed {
    song: SongId,
    /// A song that has just joined has none yet.
    score: Option<f32>,
    /// Its timbre, if the ballots do not have it in memory.
    read: Option<Timbre>,
}

impl Listed {
    fn timbre<'a>(&'a self, ballots: &'a Ballots) -> Option<&'a Timbre> {
        let read = || self.read.as_ref().filter(|_| ballots.contains(self.song));
        ballots.timbre(self.song).or_else(read)
    }
}

impl Poll {
    /// A poll in which every voter measures as the paper does: plain MFCCs, with coefficient 0.
    pub fn with_loudness() -> Self {
        Self {
            with_loudness: true,
            ..Self::default()
        }
    }

    /// `position` counts the prototypes of the song that is on, and 0 forgets the one before.
    /// `exclude` is the song that this channel is itself recording.
    pub fn vote(
        &mut self,
        ballots: &Ballots,
        voter: Voter,
        prototype: &Prototype,
        position: usize,
        exclude: Option<SongId>,
    ) -> Option<Vote> {
        if position == 0 {
            self.shortlist.clear();
        }
        let scales = match voter {
            _ if self.with_loudness => Scales::Paper,
            Voter::Aligned | Voter::Meta => Scales::Plain,
            Voter::Adaptive => Scales::Standard,
        };
        let target = Target::new(prototype, scales);
        self.top_up(ballots, prototype, &target, exclude);
        // A newcomer was not the best before, so one lucky moment must not make it so.
        let leader = self.shortlist.first().and_then(|entry| entry.score);
        self.shortlist.retain_mut(|entry| {
            let timbre = entry
                .timbre(ballots)
                .filter(|_| Some(entry.song) != exclude);
            let distance = timbre.and_then(|timbre| match voter {
                Voter::Aligned => Some(target.squared_distance(&timbre.at(position)?)),
                Voter::Meta => Some(target.squared_distance(timbre.mean()?)),
                Voter::Adaptive => {
                    let distance = to_nearest_section(&target, timbre)?.sqrt();
                    let before = entry.score.unwrap_or(distance.max(leader.unwrap_or(0.0)));
                    Some(before + FORGETTING * (distance - before))
                }
            });
            entry.score = distance;
            distance.is_some()
        });
        let score = |entry: &Listed| entry.score.unwrap_or(f32::MAX);
        self.shortlist
            .sort_by(|a, b| score(a).total_cmp(&score(b)).then(a.song.cmp(&b.song)));
        self.shortlist.truncate(KEPT);
        let best = self.shortlist.first()?;
        let standard = Target::new(prototype, Scales::Standard);
        let close = to_nearest_section(&standard, best.timbre(ballots)?)? <= CLOSE;
        Some(Vote {
            song: best.song,
            close,
        })
    }

    fn top_up(
        &mut self,
        ballots: &Ballots,
        prototype: &Prototype,
        target: &Target,
        exclude: Option<SongId>,
    ) {
        let known = |song| Some(song) == exclude || self.shortlist.iter().any(|on| on.song == song);
        let room = KEPT + NEWCOMERS - self.shortlist.len();
        let newcomers: Vec<SongId> = if ballots.songs().len() <= KEPT + NEWCOMERS {
            ballots.songs().filter(|&song| !known(song)).collect()
        } else {
            let search = Search {
                place: Point::of(prototype),
                target,
                round: self.round,
                known: &known,
            };
            ballots.near(search, room).collect()
        };
        self.round = self.round.wrapping_add(1);
        let mut reads = READS + KEPT.saturating_sub(self.shortlist.len());
        for song in newcomers {
            let read = match ballots.timbre(song) {
                Some(_) => None,
                None if reads == 0 => continue,
                None => {
                    reads -= 1;
                    ballots.read(song)
                }
            };
            self.shortlist.push(Listed {
                song,
                score: None,
                read,
            });
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn to_nearest_section(target: &Target, timbre: &Timbre) -> Option<f32> {
    let mut nearest = f32::INFINITY;
    for section in timbre.sections() {
        nearest = nearest.min(target.squared_distance(section));
    }
    nearest.is_finite().then_some(nearest)
}
