//! What the decision is given: the facts of one stretch, and the rows of the audio that it repeats.

use super::facts::*;
use super::weights::*;
use crate::model::{Kind, SongId};

/// All that is known of a stretch whose two ends are fixed.
#[derive(Clone, Debug, Default)]
pub struct Window {
    pub frames: Frames,
    pub firm: Edges,
    pub pieces: Vec<Piece>,
    pub titles: Vec<TitleChange>,
    pub echoes: Vec<Echo>,
    pub replays: Vec<Replay>,
    pub holds: Vec<Hold>,
    /// The songs that were last decided here and around, which tell a replay's neighbours from ours.
    pub songs: Vec<(Frames, SongId)>,
    /// Spans whose end repeats their start, as a song's refrain does.
    pub refrains: Vec<Frames>,
}

/// A match, with the rows that its source has now.
#[derive(Clone, Debug)]
pub struct Echo {
    pub heard: Match,
    pub originals: Vec<Original>,
    /// The source has not been told of this match yet, so its cuts do not allow for it.
    pub is_news: bool,
}

/// A row of a match's source.
#[derive(Clone, Copy, Debug)]
pub struct Original {
    /// On the source's tape.
    pub frames: Frames,
    pub firm: Edges,
    pub kind: Kind,
    /// The id that the row is filed under, and the song that this resolves to.
    pub id: Option<SongId>,
    pub song: Option<SongId>,
    /// The frames in the whole song, of which the row may be a part.
    pub song_length: u64,
    /// The user taught it from a file.
    pub is_file: bool,
}

impl Echo {
    /// Whether `next` goes on with this song, at another repeat or in another recording of
    /// it, rather than playing it again.
    pub(super) fn goes_on_in(&self, next: &Self) -> bool {
        let (end, start) = (self.heard.frames.end, next.heard.frames.start);
        let rows = self
            .original_at(end.saturating_sub(MATCH_REACH))
            .zip(next.original_at(start + MATCH_REACH));
        rows.is_some_and(|(a, b)| {
            let is_restart = a.firm.end
                && b.firm.start
                && self.heard.here(a.frames.end).abs_diff(end) <= SONG_DROPOUT
                && next.heard.here(b.frames.start).abs_diff(start) <= HEARD_REACH
                && a.frames.length() + b.frames.length() > a.song_length * 3 / 2;
            a.song.is_some()
                && a.song == b.song
                && a.kind == Kind::Music
                && !is_restart
                && start <= end + 2 * SONG_DROPOUT
        })
    }

    /// The source's row that is heard at `frame`.
    pub(super) fn original_at(&self, frame: u64) -> Option<&Original> {
        let there = self.heard.there(frame);
        self.originals
            .iter()
            .find(|row| row.frames.range().contains(&there))
    }
}

impl Window {
    pub(super) fn is_cut_off_at(&self, frame: u64) -> bool {
        let is_near = |edge: u64| edge.abs_diff(frame) < MATCH_REACH;
        !self.firm.start && is_near(self.frames.start) || !self.firm.end && is_near(self.frames.end)
    }

    /// Adds a match of `tape`. After a false cut, a song that repeats itself matches its own first
    /// part, which is no replay.
    pub fn add(&mut self, tape: TapeId, echo: Echo) {
        let Match { frames, source, .. } = echo.heard;
        let is_refrain = |row: &Original| {
            let is_from_start =
                echo.heard.here(row.frames.start).abs_diff(frames.start) <= HEARD_REACH;
            let is_near = frames.start < source.frames.start + LONG_SONG
                && frames.length() >= SHORTEST_REFRAIN;
            row.kind == Kind::Music && (row.frames.touches(frames) || is_near && !is_from_start)
        };
        let middle = echo.original_at(frames.start.midpoint(frames.end));
        match source.tape == tape && middle.is_some_and(is_refrain) {
            true => self
                .refrains
                .push(Frames::new(source.frames.start, frames.end)),
            false => self.echoes.push(echo),
        }
    }

    /// Of two adverts that differ only in their ending, the right one is found late. This is its
    /// match from where the other's began.
    pub(super) fn reached_back(&self, heard: &Match) -> Match {
        let (frames, mut whole) = (heard.frames, *heard);
        let others = self.echoes.iter().map(|other| other.heard.frames);
        let shared = others.filter(|other| {
            frames.length() >= SHORTEST_REFRAIN && 2 * other.overlap(frames) > frames.length()
        });
        whole.frames.start = shared.fold(frames.start, |start, other| start.min(other.start));
        whole.source.frames.start = heard.there(whole.frames.start);
        whole
    }

    /// What a match of `tape` tells its source, unless it agrees too little to say anything.
    /// `is_registered` if the window is a file that the user says is one spot.
    pub fn replay_of(&self, heard: &Match, tape: TapeId, is_registered: bool) -> Option<Replay> {
        let own = self
            .echoes
            .iter()
            .find(|echo| echo.heard == *heard && heard.is_sure())?;
        let heard = if is_registered {
            self.reached_back(heard)
        } else {
            *heard
        };
        let Frames { start, end } = heard.frames;
        let is_whole =
            heard.frames.widened(SPOT_REACH).overlap(self.frames) == self.frames.length();
        let (before, after) = heard.frames.sides(MATCH_REACH / 2, 3 * MATCH_REACH);
        let neighbour = |edge: u64, beside: Frames, is_clipped: bool, is_firm: bool| {
            let others = self.echoes.iter().filter_map(|other| {
                let shared = other.heard.frames.within(beside);
                let row = other.original_at(shared.start.midpoint(shared.end))?;
                let goes_on = if edge == start {
                    other.goes_on_in(own)
                } else {
                    own.goes_on_in(other)
                };
                (shared.length() > 0).then_some((shared.length(), goes_on, row.song))
            });
            let is_cut =
                |piece: &Piece| piece.is_cut && piece.frames.start.abs_diff(edge) <= HEARD_REACH;
            let goes_on =
                |piece: &Piece| piece.kind == Kind::Music && piece.frames.surrounds(edge, 0);
            let is_inside = self.frames.surrounds(edge, MATCH_REACH);
            // Another match runs on there, so this one only shared a part of the same thing.
            let runs_on = self.echoes.iter().any(|other| {
                let frames = other.heard.frames;
                frames.surrounds(edge, SPOT_REACH)
                    && 2 * frames.overlap(heard.frames) > frames.length().min(heard.frames.length())
            });
            match others.max() {
                _ if is_clipped || !(is_inside || is_firm) => Neighbour::Unheard,
                _ if runs_on && is_inside => Neighbour::Unclear,
                Some((_, true, _)) => Neighbour::Unclear,
                Some((.., Some(song))) => Neighbour::Song(song),
                None if is_inside
                    && self.pieces.iter().any(goes_on)
                    && !self.pieces.iter().any(is_cut) =>
                {
                    Neighbour::Unclear
                }
                _ => Neighbour::Other,
            }
        };
        (is_whole || !is_registered).then(|| Replay {
            frames: heard.source.frames,
            at: Place {
                tape,
                frames: heard.frames,
            },
            before: neighbour(start, before, heard.clipped.start, self.firm.start),
            after: neighbour(end, after, heard.clipped.end, self.firm.end),
            is_registered,
        })
    }

    /// Whether a brief match runs into new talk with no cut between. It may then be the part that
    /// a new advert shares with an old one.
    fn runs_into_new(&self, frames: Frames) -> bool {
        let (before, after) = frames.sides(SHORTEST_NEW / 3, SHORTEST_NEW);
        let is_new = |side: Frames, edge: u64| {
            let is_song =
                |piece: &Piece| piece.kind == Kind::Music && piece.frames.length() >= USUAL_SONG;
            let goes_on = |piece: &Piece| !is_song(piece) && piece.frames.touches(side);
            let is_cut = |piece: &Piece| {
                piece.is_cut && piece.frames.start.abs_diff(edge) < SHORTEST_NEW / 2
            };
            self.pieces.iter().any(goes_on)
                && !self.pieces.iter().any(is_cut)
                && !self
                    .echoes
                    .iter()
                    .any(|echo| echo.heard.frames.touches(side))
        };
        frames.length() <= LONGEST_SPOT
            && (is_new(before, frames.start) || is_new(after, frames.end))
    }

    /// The stretches of a row whose codes are worth keeping: all but what is kept already. What it
    /// may only share with another song or spot is kept again, so that it can be matched whole.
    pub fn new_audio(&self, row: Frames, song: Option<SongId>) -> Vec<Frames> {
        let is_another = |row: &Original| {
            let is_sure = row.kind == Kind::Spot || row.song_length >= USUAL_SONG;
            row.song.is_some() && row.song != song && is_sure
        };
        let echoes = self.echoes.iter().filter(|echo| echo.heard.is_sure());
        let echoes = echoes
            .filter(|echo| row.length() >= USUAL_SONG || !self.runs_into_new(echo.heard.frames));
        let matched = echoes.flat_map(|echo| {
            let Match { frames, .. } = echo.heard;
            let is_inside = row.widened(HEARD_REACH).overlap(frames) == frames.length();
            let rows = echo
                .originals
                .iter()
                .filter(move |row| !(is_inside && is_another(row)));
            rows.map(move |row| echo.heard.extent_of(row.frames).within(frames))
        });
        let unkept = self
            .pieces
            .iter()
            .filter(|piece| matches!(piece.kind, Kind::Silence | Kind::Gap));
        let mut old: Vec<Frames> = matched.chain(unkept.map(|piece| piece.frames)).collect();
        old.retain(|span| span.touches(row));
        old.sort_unstable_by_key(|span| span.start);
        let mut from = row.start;
        let between = old
            .into_iter()
            .chain([Frames::new(row.end, row.end)])
            .map(|span| {
                let new = Frames::new(from, span.start);
                from = from.max(span.end);
                new
            });
        between.filter(|new| new.length() >= SHORTEST_NEW).collect()
    }
}
