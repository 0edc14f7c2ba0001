//! What each fact says about cuts: signs at single frames, and spans that should have none.

use super::facts::{Frames, Neighbour, Says};
use super::weights::*;
use super::window::{Echo, Original, Window};
use crate::model::Kind;

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Heard,
    Title(Says),
    /// An advert's marker came or went.
    Marked,
    /// The user fixed a cut here, or the source of a match has one inside the match.
    Certain,
    /// The source of a match has a song's or spot's edge at the match's edge.
    KnownEdge,
    MatchStart,
    MatchEnd,
    /// A replay starts or ends, beside something other than what lies here. It is `brief` if it is
    /// no longer than a spot.
    Entered {
        brief: bool,
    },
    Left {
        brief: bool,
    },
    /// A replay starts or ends, beside the same song as here.
    Together,
    Registered,
}

#[derive(Default)]
pub struct Signs {
    pub marks: Vec<(u64, Sign)>,
    /// What has aired unbroken, and what cannot be cut at all.
    pub through: Vec<Frames>,
    pub barred: Vec<Frames>,
    /// Matches and replays no longer than a spot, whose edges are more exact than any other sign.
    pub brief: Vec<Frames>,
}

impl Signs {
    pub fn of(window: &Window) -> Self {
        let mut signs = Self {
            through: window.refrains.clone(),
            ..Self::default()
        };
        signs.read_sound_and_titles(window);
        signs.read_echoes(window);
        signs.read_replays(window);
        for hold in &window.holds {
            signs.marks.retain(|&(at, sign)| match sign {
                Sign::Certain => !hold.frames.widened(SHORTEST_ROW).surrounds(at, 0),
                _ => !hold.frames.surrounds(at, MATCH_REACH - 1),
            });
        }
        let held = window
            .holds
            .iter()
            .flat_map(|hold| [hold.frames.start, hold.frames.end]);
        signs.marks.extend(held.map(|at| (at, Sign::Certain)));
        signs
    }

    /// A title runs early or late, so it counts for the nearest cut that was heard.
    fn read_sound_and_titles(&mut self, window: &Window) {
        let heard = window.pieces.iter().filter(|piece| piece.is_cut);
        let heard = heard.map(|piece| piece.frames.start);
        self.marks.extend(heard.clone().map(|at| (at, Sign::Heard)));
        let mut was_advert = false;
        for title in &window.titles {
            let places = heard.clone().chain([window.frames.start]);
            let nearest = places.min_by_key(|at| at.abs_diff(title.frame));
            let near = nearest.filter(|at| at.abs_diff(title.frame) <= TITLE_REACH);
            let (frame, is_advert) = (near.unwrap_or(title.frame), title.says == Says::Advert);
            if std::mem::replace(&mut was_advert, is_advert) != is_advert {
                self.marks
                    .extend([(frame, Sign::Marked), (frame, Sign::Title(title.says))]);
            } else if title.says == Says::Song && near.is_some() {
                self.marks.push((frame, Sign::Title(Says::Song)));
            }
        }
    }

    /// The inside of a match is cut as its source is.
    fn read_echoes(&mut self, window: &Window) {
        for echo in &window.echoes {
            let frames = echo.heard.frames;
            self.barred.push(frames);
            let middle = echo.original_at(frames.start.midpoint(frames.end));
            if middle.is_some_and(|row| row.kind == Kind::Spot) {
                self.brief.push(frames);
            }
            let may_heal = echo.is_news && !is_rerun(echo);
            for pair in echo.originals.windows(2) {
                let frame = echo.heard.here(pair[1].frames.start);
                if frames.surrounds(frame, MATCH_REACH)
                    && !(may_heal && may_be_parts(&pair[0], &pair[1]))
                {
                    self.marks.push((frame, Sign::Certain));
                }
            }
            let others = || {
                window
                    .echoes
                    .iter()
                    .filter(|other| other.heard != echo.heard)
            };
            let earlier = others().filter(|other| other.heard.frames.start < frames.start);
            let resumed = earlier
                .filter(|other| other.goes_on_in(echo))
                .map(|other| other.heard.frames);
            match resumed.max_by_key(|other| other.end) {
                Some(other) => self.barred.push(Frames::new(other.start, frames.end)),
                None => self.mark_edge(echo, true),
            }
            let mut later = others().filter(|other| other.heard.frames.end > frames.end);
            if !later.any(|other| echo.goes_on_in(other)) {
                self.mark_edge(echo, false);
            }
        }
    }

    fn mark_edge(&mut self, echo: &Echo, is_start: bool) {
        let heard = &echo.heard;
        let (frame, is_clipped, sign) = match is_start {
            true => (heard.frames.start, heard.clipped.start, Sign::MatchStart),
            false => (heard.frames.end, heard.clipped.end, Sign::MatchEnd),
        };
        self.marks.extend((!is_clipped).then_some((frame, sign)));
        let named = echo
            .originals
            .iter()
            .filter(|row| row.song.is_some() && row.frames.touches(heard.source.frames));
        let edges = named.filter_map(|row| match is_start {
            true => (row.firm.start || row.kind == Kind::Spot).then_some(row.frames.start),
            false => (row.firm.end || row.kind == Kind::Spot).then_some(row.frames.end),
        });
        // A quiet start or end matches nothing, so the source's edge may lie a little outside.
        let nearest = edges
            .map(|edge| heard.here(edge))
            .min_by_key(|edge| edge.abs_diff(frame));
        let near = nearest.filter(|edge| edge.abs_diff(frame) <= 2 * HEARD_REACH);
        self.marks.extend(near.map(|edge| (edge, Sign::KnownEdge)));
    }

    /// What recurs together is one thing; what recurs with other neighbours is its own thing.
    fn read_replays(&mut self, window: &Window) {
        for replay in &window.replays {
            let Frames { start, end } = replay.frames;
            let brief = replay.frames.length() <= LONGEST_SPOT;
            self.brief.extend(brief.then_some(replay.frames));
            let (before, after) = replay.frames.sides(MATCH_REACH, 3 * MATCH_REACH);
            let edges = [
                (start, replay.before, before, Sign::Entered { brief }),
                (end, replay.after, after, Sign::Left { brief }),
            ];
            let mut same_neighbours = 0;
            for (frame, neighbour, beside, sign) in edges {
                let mut ours = window.songs.iter().filter(|(own, _)| own.touches(beside));
                let is_ours = ours.any(|&(_, song)| neighbour == Neighbour::Song(song));
                same_neighbours += usize::from(is_ours);
                self.marks
                    .extend(replay.is_registered.then_some((frame, Sign::Registered)));
                match neighbour {
                    Neighbour::Unheard | Neighbour::Unclear => {}
                    // Where our tape was cut off, only a known neighbour shows that nothing is missing.
                    Neighbour::Other if window.is_cut_off_at(frame) => {}
                    _ => self
                        .marks
                        .push((frame, if is_ours { Sign::Together } else { sign })),
                }
            }
            // A rerun of the programme has our own neighbours, or none, or two announced songs.
            let is_next_song = |&(at, sign): &(u64, Sign)| {
                sign == Sign::Title(Says::Song) && replay.frames.surrounds(at, LONGEST_SPOT)
            };
            let may_be_rerun = same_neighbours == 2
                || [replay.before, replay.after].contains(&Neighbour::Unheard)
                || self.marks.iter().any(is_next_song);
            self.through
                .extend((!may_be_rerun).then_some(replay.frames));
        }
    }
}

fn is_song(row: &Original) -> bool {
    row.kind == Kind::Music && row.frames.length() >= USUAL_SONG
}

/// Whether a match has run from one song into another, and so repeats a programme.
fn is_rerun(echo: &Echo) -> bool {
    let is_heard = |row: &&Original| row.frames.overlap(echo.heard.source.frames) > MATCH_REACH;
    let songs = echo.originals.iter().filter(|row| is_song(row));
    songs.filter(is_heard).count() > 1
}

/// Whether one of two rows is a song, and the other could be its intro or its tail.
fn may_be_parts(a: &Original, b: &Original) -> bool {
    let is_scrap = |row: &Original| row.kind != Kind::Spot && row.frames.length() <= LONGEST_SPOT;
    !(a.is_file || b.is_file) && (is_song(a) && is_scrap(b) || is_scrap(a) && is_song(b))
}
