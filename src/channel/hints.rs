//! What a replay says about cuts.
//!
//! A replay has other neighbours than the first airing had. So where it follows the first airing
//! across a cut, that cut was false; where it leaves the first airing, a cut was missed; and a
//! short piece that comes back alone is a spot. A rerun, which has the same neighbours, shows none
//! of this.

use super::Frames;
use super::matches::{Hit, Stored};
use super::stretch::{EDGE, SETTLE, Stretch, may_be_parts, stretches, were_neighbours};
use crate::analysis::frames::frames_in;
use crate::analysis::segments::Hint;
use crate::library::TapeId;
use crate::model::Kind;

/// A part this long could be a song by itself, so a cut beside it is not overruled.
pub(super) const WHOLE_SONG: u64 = frames_in(100.0);
/// A match this long is no shared sample.
const SURE_MATCH: u64 = frames_in(10.0);
const SPOT_FRAMES: Frames = frames_in(4.0)..frames_in(65.0);
/// A piece of music that is longer stays a song, however often it recurs.
const LONGEST_JINGLE: u64 = frames_in(45.0);

#[derive(Default)]
pub(super) struct Findings {
    pub hints: Vec<Hint>,
    /// Short pieces that have come back alone for the first time.
    pub new_spots: Vec<Frames>,
}

/// Reads the matches of `tape` up to frame `now`, which is its last if it has `ended`.
pub(super) fn read(hits: &[Hit], tape: TapeId, now: u64, ended: bool) -> Findings {
    let mut all = stretches(hits, tape);
    all.retain(|stretch| stretch.length() >= SPOT_FRAMES.start.min(stretch.stored.take.frames / 2));
    let joints: Vec<Joint> = (1..all.len())
        .map(|second| Joint::between(&all[..second], &all[second]))
        .collect();
    let Findings {
        mut hints,
        mut new_spots,
    } = Findings::default();
    let mut song_from = 0;
    for (place, stretch) in all.iter().enumerate() {
        let before = place
            .checked_sub(1)
            .map_or(Joint::Unknown, |place| joints[place]);
        let after = joints.get(place).copied().unwrap_or(Joint::Unknown);
        let Frames { start, end } = stretch.frames;
        let is_over = !stretch.is_open() && (ended || place < joints.len() || now > end + SETTLE);
        let is_alone = !is_scanned_again(&all, place)
            && ![before, after]
                .iter()
                .any(|joint| matches!(joint, Joint::OneSong | Joint::AsBefore));
        let was_heard_whole = start > EDGE && end + EDGE < now;

        if stretch.stored.known.kind == Kind::Spot {
            // An advert that shares only its tag with this one is not cut to this one's length.
            let start = stretch.start_within(SETTLE).unwrap_or(start);
            hints.extend([Hint::Cut(start), Hint::Same(start..end)]);
            hints.extend(
                (!stretch.is_open()).then(|| Hint::Cut(stretch.end_within(SETTLE).unwrap_or(end))),
            );
        } else if is_over && is_alone && was_heard_whole && may_be_a_spot(stretch) {
            let spot = stretch.start().unwrap_or(start)..stretch.end().unwrap_or(end);
            hints.extend([
                Hint::Cut(spot.start),
                Hint::Same(spot.clone()),
                Hint::Cut(spot.end),
            ]);
            new_spots.push(spot);
        } else if stretch.is_music() {
            if before != Joint::OneSong {
                song_from = start;
            }
            hints.push(Hint::Same(song_from.min(start)..end));
            let firm = stretch.stored.take.firm;
            hints.extend(
                edge(stretch, before, start, stretch.start(), firm.start).filter(|_| start > EDGE),
            );
            hints.extend(
                edge(stretch, after, end, stretch.end(), firm.end)
                    .filter(|_| is_over && end + EDGE < now),
            );
        }
    }
    Findings { hints, new_spots }
}

/// A spot may fall at the same time in two recordings, but hardly beside known audio as well.
fn is_scanned_again(all: &[Stretch], place: usize) -> bool {
    let around = &all[place.saturating_sub(1)..all.len().min(place + 2)];
    all[place].is_in_its_old_place() && around.windows(2).any(|pair| pair[0].adjoins(&pair[1]))
}

/// The hint for one end of a song's match: at `matched`, which may be the recording's own `edge`.
fn edge(
    stretch: &Stretch,
    joint: Joint,
    matched: u64,
    edge: Option<u64>,
    is_firm: bool,
) -> Option<Hint> {
    match (joint, edge) {
        (Joint::OneSong | Joint::AsBefore, _) => None,
        // The first airing was joined or lost there, which says nothing about the song.
        (_, Some(_)) if !is_firm => None,
        (Joint::Apart, Some(edge)) => Some(Hint::Cut(edge)),
        (_, Some(edge)) if stretch.stored.known.from_file => Some(Hint::Cut(edge)),
        // Only likely, since the first airing may have been cut short.
        (_, Some(edge)) => Some(Hint::Likely(edge)),
        (_, None) => (stretch.length() >= SURE_MATCH).then_some(Hint::Likely(matched)),
    }
}

fn may_be_a_spot(stretch: &Stretch) -> bool {
    let Stored { known, take, .. } = stretch.stored;
    let is_jingle = known.longest <= LONGEST_JINGLE
        && take.firm.start
        && take.firm.end
        && !(known.titled || known.settled)
        && 10 * stretch.length() >= 7 * take.frames;
    SPOT_FRAMES.contains(&stretch.length()) && (known.kind == Kind::Talk || is_jingle)
}

/// How one stretch leads to the next.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// Parts of one song that was stored in two.
    OneSong,
    /// Just as in the first airing, next to a song: a rerun, which shows nothing about the cut.
    AsBefore,
    /// Two different songs, or one that is played twice.
    Apart,
    Unknown,
}

impl Joint {
    fn between(earlier: &[Stretch], second: &Stretch) -> Self {
        let Some((first, earlier)) = earlier
            .split_last()
            .filter(|(first, _)| first.adjoins(second))
        else {
            return Self::Unknown;
        };
        let are_music = first.is_music() && second.is_music();
        let (one, other) = (first.stored, second.stored);
        let are_strangers =
            one.known.song != other.known.song && !were_neighbours(&one.take, &other.take);
        // A song that is stored in parts has edges inside it too.
        let is_played_twice = one.id == other.id && one.known.recordings == 1;
        if are_music && is_one_song(earlier.last(), first, second) {
            Self::OneSong
        } else if first.runs_into(second) && (first.is_music() || second.is_music()) {
            Self::AsBefore
        } else if are_music
            && first.length().min(second.length()) >= SURE_MATCH
            && (are_strangers || is_played_twice)
        {
            Self::Apart
        } else {
            Self::Unknown
        }
    }
}

fn is_one_song(before: Option<&Stretch>, first: &Stretch, second: &Stretch) -> bool {
    let (one, other) = (first.stored, second.stored);
    if one.known.song == other.known.song {
        // Two airings in a row meet at the song's own edges.
        let ends = one.take.firm.end && first.end().is_some();
        let starts = other.take.firm.start && second.start().is_some();
        return first.runs_into(second) || !(ends && starts);
    }
    if !may_be_parts(&one, &other) || (one.known.titled && other.known.titled) {
        return false;
    }
    // A song that repeats itself leaps between its parts; two songs never do.
    let leaps = first.end().is_none() && second.start().is_none() && !first.runs_into(second);
    let is_short = |part: &Stretch| match part.is_open() {
        true => part.stored.take.frames < WHOLE_SONG,
        false => part.length() < WHOLE_SONG,
    };
    let is_rerun = first.frames.start <= EDGE
        || first.is_in_its_old_place()
        || before
            .is_some_and(|before| before.runs_into(first) && !is_short(before) && !is_short(first));
    leaps || (first.runs_into(second) && !is_rerun && (is_short(first) || is_short(second)))
}
