//! Follow mode: when to leave the playing channel, and for where.
//!
//! Playback runs behind the analysis, so a break is on the timeline before it is heard. The
//! decision waits until the last moment, when the cut has had the longest time to settle.

use super::jump::{self, Candidate, Visit};
use crate::model::{Kind, Rating, SongId, Ticks};
use std::collections::VecDeque;
use std::ops::Range;

/// How far behind live playback runs while following. A spot takes longest to tell.
pub(super) const DELAY_SECONDS: f64 = 12.0;
/// A break this near the playhead is acted on.
pub(super) const HORIZON: Ticks = Ticks::of_seconds(2.0);
/// Cuts are good to about a second, and the last second of a song is missed less than talk is minded.
pub(super) const MARGIN: Ticks = Ticks::of_seconds(1.0);
/// A station's name or a pause between songs is shorter, and not worth a move.
const SHORTEST_BREAK: Ticks = Ticks::of_seconds(5.0);
/// Music that has run for less may yet turn out to be a jingle or a bed for talk.
pub(super) const SETTLED_SECONDS: f64 = 10.0;
/// The least that is heard of a channel before leaving it again.
const DWELL: Ticks = Ticks::of_seconds(3.0);
const REMEMBERED_SONGS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    Break(Kind),
    Disliked,
    Offline,
    /// The user's own station has a song again.
    HomeIsBack,
}

/// Part of the playing channel's timeline, with what is wrong with it.
pub(super) struct Piece {
    pub range: Range<Ticks>,
    pub song: Option<SongId>,
    pub unwanted: Option<Reason>,
}

#[derive(Default)]
pub(super) struct Follow {
    /// Nothing is left before this place, so that no two moves come in quick succession.
    stay_until: Ticks,
    /// Where the user went on purpose. A break there is heard out.
    chosen: Option<Ticks>,
    recent: VecDeque<SongId>,
}

impl Follow {
    pub fn arrived(&mut self, at: Ticks) {
        (self.stay_until, self.chosen) = (at + DWELL, None);
    }

    pub fn chose(&mut self, at: Ticks) {
        (self.stay_until, self.chosen) = (at, Some(at));
    }

    /// Drops every reason to stay, as when the user turns the mode on or dislikes the song.
    pub fn release(&mut self) {
        (self.stay_until, self.chosen) = (Ticks::ZERO, None);
    }

    pub fn hearing(&mut self, song: SongId) {
        self.recent.retain(|&other| other != song);
        self.recent.push_front(song);
        self.recent.truncate(REMEMBERED_SONGS);
    }

    /// Whether it is one of the last two, so that going to it would be a repeat.
    pub fn has_just_heard(&self, song: SongId) -> bool {
        self.recent.iter().take(2).any(|&heard| heard == song)
    }

    /// Where to leave, if that is now or very soon. `end` is where a channel that is not live runs out.
    pub fn exit(
        &self,
        playhead: Ticks,
        timeline: &[Piece],
        end: Option<Ticks>,
    ) -> Option<(Ticks, Reason)> {
        let runs = timeline.chunk_by(|a, b| a.unwanted.is_some() == b.unwanted.is_some());
        let mut breaks = runs.filter_map(|run| {
            let range = run.first()?.range.start..run.last()?.range.end;
            let reason = run
                .iter()
                .max_by_key(|part| part.range.end - part.range.start)?
                .unwanted?;
            // Talk that is still going on may be long. Silence can be waited out unheard.
            let open =
                range.end == timeline.last()?.range.end && reason != Reason::Break(Kind::Silence);
            let long = range.end - range.start.max(playhead) >= SHORTEST_BREAK;
            let chosen = self.chosen.is_some_and(|at| range.contains(&at));
            ((open || long) && !chosen)
                .then_some(((range.start - MARGIN).max(self.stay_until), reason))
        });
        let exit = breaks
            .next()
            .filter(|(at, _)| *at <= playhead + HORIZON && end.is_none_or(|end| *at < end));
        exit.or(end
            .filter(|&end| end <= playhead + HORIZON)
            .map(|end| (end, Reason::Offline)))
    }

    /// The best match that is settled on music, and whether its song is new to the listener.
    pub fn destination(
        &self,
        candidates: &[Candidate],
        leaving: Visit,
    ) -> Option<(Candidate, bool)> {
        let settled = || {
            candidates
                .iter()
                .copied()
                .filter(|candidate| candidate.seconds_on >= SETTLED_SECONDS)
        };
        let is_new = |candidate: &Candidate| {
            candidate
                .song
                .is_none_or(|song| !self.recent.contains(&song))
        };
        let found = jump::best(settled().filter(is_new), &[leaving])
            .or_else(|| jump::best(settled(), &[leaving]))?;
        Some((found, is_new(&found)))
    }
}

/// Why a listener would not want to hear something. Their rating outranks any guess at its kind.
pub(super) fn objection(kind: Kind, rating: Option<Rating>) -> Option<Reason> {
    match (kind, rating) {
        (_, Some(Rating::Liked)) | (Kind::Music, None) => None,
        (Kind::Music, Some(Rating::Disliked)) => Some(Reason::Disliked),
        (other, _) => Some(Reason::Break(other)),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::super::jump::tests::candidate;
    use super::*;
    use Kind::{Music, Silence, Spot, Talk};

    pub fn at(seconds: f64) -> Ticks {
        Ticks::of_seconds(seconds)
    }

    /// Each part with the second at which it ends.
    pub fn timeline(parts: &[(Kind, f64)]) -> Vec<Piece> {
        let mut start = Ticks::ZERO;
        let piece = |&(kind, end): &(Kind, f64)| Piece {
            range: std::mem::replace(&mut start, at(end))..at(end),
            song: None,
            unwanted: objection(kind, None),
        };
        parts.iter().map(piece).collect()
    }

    fn exit(follow: &Follow, playhead: f64, parts: &[(Kind, f64)]) -> Option<f64> {
        follow
            .exit(at(playhead), &timeline(parts), None)
            .map(|(at, _)| at.seconds())
    }

    #[test]
    fn it_leaves_just_before_a_break_and_decides_no_sooner() {
        let parts = [(Music, 100.0), (Talk, 103.0), (Spot, 106.0), (Music, 200.0)];
        assert_eq!(exit(&Follow::default(), 90.0, &parts), None);
        assert_eq!(exit(&Follow::default(), 98.0, &parts), Some(99.0));
    }

    #[test]
    fn it_sits_through_a_short_break_and_the_tail_of_a_long_one() {
        let follow = Follow::default();
        assert_eq!(
            exit(
                &follow,
                99.0,
                &[(Music, 100.0), (Talk, 103.0), (Music, 110.0)]
            ),
            None
        );
        assert_eq!(
            exit(&follow, 99.0, &[(Music, 100.0), (Silence, 103.0)]),
            None
        );
        assert_eq!(
            exit(
                &follow,
                128.0,
                &[(Music, 100.0), (Talk, 130.0), (Music, 140.0)]
            ),
            None
        );
        assert_eq!(
            exit(&follow, 99.0, &[(Music, 100.0), (Talk, 103.0)]),
            Some(99.0)
        );
    }

    #[test]
    fn it_dwells_after_a_move_and_respects_a_rewind_into_talk() {
        let (mut follow, parts) = (
            Follow::default(),
            [(Talk, 60.0), (Music, 100.0), (Talk, 130.0)],
        );
        follow.arrived(at(20.0));
        assert_eq!(
            (exit(&follow, 20.0, &parts), exit(&follow, 22.0, &parts)),
            (None, Some(23.0))
        );
        follow.chose(at(20.0));
        assert_eq!(
            (exit(&follow, 30.0, &parts), exit(&follow, 98.0, &parts)),
            (None, Some(99.0))
        );
    }

    #[test]
    fn what_the_user_likes_is_never_left_whatever_it_is_taken_for() {
        assert_eq!(objection(Spot, Some(Rating::Liked)), None);
        assert_eq!(objection(Spot, None), Some(Reason::Break(Spot)));
    }

    #[test]
    fn an_offline_channel_is_played_to_its_end_first() {
        let exit = |playhead| {
            Follow::default().exit(at(playhead), &timeline(&[(Music, 50.0)]), Some(at(50.0)))
        };
        assert_eq!(
            (exit(40.0), exit(49.0)),
            (None, Some((at(50.0), Reason::Offline)))
        );
    }

    #[test]
    fn it_goes_to_settled_music_that_was_not_just_heard() {
        let mut follow = Follow::default();
        follow.hearing(SongId(2));
        let young = Candidate {
            seconds_on: 4.0,
            ..candidate(1, 0.9)
        };
        let go = |candidates: &[Candidate]| {
            follow
                .destination(candidates, candidate(9, 1.0).visit())
                .map(|(to, new)| (to.channel.0, new))
        };
        assert_eq!(
            go(&[young, candidate(2, 0.8), candidate(3, 0.1)]),
            Some((3, true))
        );
        assert_eq!(go(&[young, candidate(2, 0.8)]), Some((2, false)));
        assert_eq!(go(&[young]), None);
    }
}
