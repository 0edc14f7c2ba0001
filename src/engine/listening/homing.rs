//! Where follow mode takes a station up again after a break, and when.
//!
//! The rewind buffer holds what was missed. So the song that fills a break is heard to its end, and
//! the user's station then goes on from the start of its first song after the break. That leaves
//! playback behind live, where the next break is already over and can be skipped in place.

use super::follow::{HORIZON, Piece, SETTLED_SECONDS};
use crate::model::{SongId, Ticks};
use std::ops::Range;

/// Music that ended sooner than this was a jingle or a bed.
const SHORTEST_SONG: Ticks = Ticks::of_seconds(30.0);
/// A filler with no end in sight, such as a mix, is left once the song at home is this old.
const LONGEST_WAIT: Ticks = Ticks::of_seconds(300.0);
/// It is also left when the start of that song is this near to dropping out of the buffer.
const LAST_CHANCE: Ticks = Ticks::of_seconds(10.0);

/// The start of the first song from `after` on that can be played from its start and is not one
/// that was `just_heard`. `playable` runs from the oldest audio to live.
pub(super) fn next_song(
    timeline: &[Piece],
    after: Ticks,
    playable: &Range<Ticks>,
    just_heard: impl Fn(SongId) -> bool,
) -> Option<Ticks> {
    let newest = timeline.last()?.range.end;
    let is_song = |piece: &&Piece| {
        let least = if piece.range.end == newest {
            Ticks::of_seconds(SETTLED_SECONDS)
        } else {
            SHORTEST_SONG
        };
        piece.unwanted.is_none()
            && piece.range.end - piece.range.start >= least
            && !piece.song.is_some_and(&just_heard)
    };
    let mut starts = timeline.iter().filter(is_song).map(|song| song.range.start);
    starts.find(|start| (after.max(playable.start)..=playable.end).contains(start))
}

/// Where to leave the filler for the `song` that waits at home, if that is now or very soon.
pub(super) fn time_to_return(
    playhead: Ticks,
    filler: &[Piece],
    song: Ticks,
    playable: &Range<Ticks>,
) -> Option<Ticks> {
    let is_dropping = playable.start > Ticks::ZERO && song < playable.start + LAST_CHANCE;
    if is_dropping || playable.end - song >= LONGEST_WAIT {
        return Some(playhead);
    }
    let mut cuts = filler.iter().map(|piece| piece.range.start);
    cuts.find(|&cut| cut > playhead && cut <= playhead + HORIZON)
}

#[cfg(test)]
mod tests {
    use super::super::follow::tests::{at, timeline};
    use super::*;
    use crate::model::Kind::{Music, Spot, Talk};

    #[test]
    fn a_station_is_taken_up_at_its_first_whole_song_after_the_break() {
        let mut home = timeline(&[
            (Music, 100.0),
            (Talk, 130.0),
            (Music, 138.0),
            (Spot, 160.0),
            (Music, 300.0),
            (Music, 330.0),
        ]);
        home[4].song = Some(SongId(4));
        let song = |oldest, live, heard| {
            next_song(&home, at(99.0), &(at(oldest)..at(live)), |_| heard).map(Ticks::seconds)
        };
        assert_eq!(song(0.0, 318.0, false), Some(160.0), "not the jingle");
        assert_eq!(song(0.0, 155.0, false), None, "live is still in the break");
        assert_eq!(song(170.0, 318.0, false), Some(300.0), "its start is gone");
        assert_eq!(song(0.0, 318.0, true), Some(300.0), "it was the filler");
    }

    #[test]
    fn the_filler_is_heard_to_its_end_unless_that_takes_too_long() {
        let filler = timeline(&[(Music, 200.0), (Music, 212.0)]);
        let leave = |playhead, oldest, live| {
            time_to_return(at(playhead), &filler, at(160.0), &(at(oldest)..at(live)))
                .map(Ticks::seconds)
        };
        assert_eq!(leave(150.0, 0.0, 200.0), None);
        assert_eq!(leave(199.0, 0.0, 249.0), Some(200.0));
        assert_eq!(leave(150.0, 0.0, 460.0), Some(150.0));
        assert_eq!(leave(150.0, 155.0, 215.0), Some(150.0));
    }
}
