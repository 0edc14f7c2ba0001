//! Where a jump goes, and the way back.

use crate::model::{SongId, Ticks};
use crate::protocol::ChannelId;
use std::time::{Duration, Instant};

/// A jump within this time of the last means "not that one": it goes to the next best match for
/// the same song. A later one starts from the song that is playing then.
const SECOND_THOUGHTS: Duration = Duration::from_secs(20);
const WAYS_BACK: usize = 32;

/// A channel that is on music which the user does not dislike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Candidate {
    pub channel: ChannelId,
    pub song: Option<SongId>,
    /// The channel whose programme it repeats, else itself.
    pub programme: ChannelId,
    /// `None` while either song is too young to compare.
    pub likeness: Option<f32>,
    /// The user's taste.
    pub lean: f32,
    pub seconds_on: f64,
}

/// A song, and where it was heard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Visit {
    pub channel: ChannelId,
    pub song: Option<SongId>,
    pub programme: ChannelId,
}

impl Candidate {
    pub fn visit(&self) -> Visit {
        Visit {
            channel: self.channel,
            song: self.song,
            programme: self.programme,
        }
    }

    fn repeats(&self, visit: &Visit) -> bool {
        self.channel == visit.channel
            || match (self.song, visit.song) {
                (Some(ours), Some(theirs)) => ours == theirs,
                _ => self.programme == visit.programme,
            }
    }
}

/// The best candidate that repeats none of `visits`. Of equals, the first.
pub(super) fn best(
    candidates: impl IntoIterator<Item = Candidate>,
    visits: &[Visit],
) -> Option<Candidate> {
    let merit = |candidate: &Candidate| candidate.likeness.unwrap_or(-1.0) + candidate.lean;
    let fresh = candidates
        .into_iter()
        .filter(|candidate| !visits.iter().any(|visit| candidate.repeats(visit)));
    fresh.min_by(|a, b| merit(b).total_cmp(&merit(a)))
}

/// A run of jumps in search of a match for one song, whose sound is an `S`.
#[derive(Clone)]
pub(super) struct Search<S> {
    pub sound: Option<S>,
    pub visits: Vec<Visit>,
}

/// Where a jump left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Departure {
    pub channel: ChannelId,
    /// `None` if the channel was not being played, as with the sound card.
    pub at: Option<Ticks>,
}

pub(super) struct Jumps<S> {
    latest: Option<(Instant, Search<S>)>,
    departures: Vec<Departure>,
}

impl<S: Clone> Jumps<S> {
    pub fn new() -> Self {
        Self {
            latest: None,
            departures: Vec::new(),
        }
    }

    /// The search that a jump would go on with now.
    pub fn ongoing(&self, now: Instant) -> Option<Search<S>> {
        self.latest
            .as_ref()
            .filter(|(at, _)| now - *at < SECOND_THOUGHTS)
            .map(|(_, search)| search.clone())
    }

    pub fn landed(&mut self, mut search: Search<S>, on: &Candidate, now: Instant) {
        search.visits.push(on.visit());
        self.latest = Some((now, search));
    }

    pub fn end_search(&mut self) {
        self.latest = None;
    }

    pub fn leave(&mut self, departure: Departure) {
        self.departures.push(departure);
        self.departures
            .drain(..self.departures.len().saturating_sub(WAYS_BACK));
    }

    pub fn back(&mut self) -> Option<Departure> {
        self.end_search();
        self.departures.pop()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn candidate(number: u32, likeness: f32) -> Candidate {
        Candidate {
            channel: ChannelId(number),
            song: Some(SongId(number)),
            programme: ChannelId(number),
            likeness: Some(likeness),
            lean: 0.0,
            seconds_on: 60.0,
        }
    }

    fn winner(candidates: &[Candidate], visits: &[Visit]) -> Option<u32> {
        best(candidates.iter().copied(), visits).map(|best| best.channel.0)
    }

    #[test]
    fn jump_skips_the_same_song_and_a_relay_that_has_no_id_yet() {
        let own = candidate(1, 1.0);
        let same_song = Candidate {
            song: own.song,
            ..candidate(2, 1.0)
        };
        let relay = Candidate {
            song: None,
            programme: own.channel,
            ..candidate(3, 1.0)
        };
        assert_eq!(
            winner(&[own, same_song, relay, candidate(4, 0.2)], &[own.visit()]),
            Some(4)
        );
        assert_eq!(winner(&[own, same_song, relay], &[own.visit()]), None);
    }

    #[test]
    fn taste_decides_a_close_call_and_an_unknown_sound_comes_last() {
        let liked = Candidate {
            lean: 0.1,
            ..candidate(2, 0.55)
        };
        assert_eq!(winner(&[candidate(1, 0.6), liked], &[]), Some(2));
        assert_eq!(winner(&[candidate(1, 0.9), liked], &[]), Some(1));
        let young = Candidate {
            likeness: None,
            ..liked
        };
        assert_eq!(winner(&[young, candidate(1, 0.0)], &[]), Some(1));
    }

    #[test]
    fn quick_jumps_walk_down_the_ranking_and_a_late_one_starts_afresh() {
        let candidates = [candidate(1, 0.3), candidate(2, 0.9), candidate(3, 0.6)];
        let (mut jumps, now) = (Jumps::<()>::new(), Instant::now());
        let mut jump = || {
            let search = jumps.ongoing(now).unwrap_or(Search {
                sound: None,
                visits: Vec::new(),
            });
            let to = best(candidates, &search.visits)?;
            jumps.landed(search, &to, now);
            Some(to.channel.0)
        };
        assert_eq!(
            [jump(), jump(), jump(), jump()],
            [Some(2), Some(3), Some(1), None]
        );
        assert!(jumps.ongoing(now + SECOND_THOUGHTS).is_none());
    }

    #[test]
    fn back_retraces_a_bounded_path() {
        let mut jumps = Jumps::<()>::new();
        (0..100).for_each(|number| {
            jumps.leave(Departure {
                channel: ChannelId(number),
                at: None,
            })
        });
        let path: Vec<_> = std::iter::from_fn(|| jumps.back())
            .map(|left| left.channel.0)
            .collect();
        assert_eq!((path[0], path[1], path.len()), (99, 98, WAYS_BACK));
    }
}
