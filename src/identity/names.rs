//! What the span between two cuts would be, and how well that fits the facts.

use super::claims::{self, Claim, Support};
use super::cuts::Cut;
use super::decide::{Identity, Verdict};
use super::facts::{Edges, Frames, Says, covered};
use super::weights::*;
use super::window::Window;
use crate::analysis::frames::seconds_of;
use crate::model::Kind;

pub struct Namer<'a> {
    window: &'a Window,
    claims: Vec<Claim>,
    /// What the station marked as adverts.
    marked: Vec<Frames>,
    /// Whatever these sound like here, they were talk at their first airing, or have aired as one song.
    talk: Vec<Frames>,
    songs: Vec<Frames>,
}

impl<'a> Namer<'a> {
    pub fn new(window: &'a Window, through: &[Frames]) -> Self {
        let (mut marked, mut start) = (Vec::new(), None);
        for title in &window.titles {
            if title.says == Says::Advert {
                start.get_or_insert(title.frame);
            } else if let Some(start) = start.take() {
                marked.push(Frames::new(start, title.frame));
            }
        }
        marked.extend(start.map(|start| Frames::new(start, window.frames.end)));
        marked.retain(|frames| frames.length() <= LONGEST_BREAK);
        let settled = window.echoes.iter().filter(|echo| !echo.is_news);
        let talk = settled.flat_map(|echo| {
            let rows = echo.originals.iter().filter(|row| row.kind == Kind::Talk);
            rows.map(|row| echo.heard.extent_of(row.frames).within(echo.heard.frames))
        });
        Self {
            window,
            claims: claims::claims(window),
            marked,
            talk: talk.collect(),
            songs: through
                .iter()
                .copied()
                .filter(|own| own.length() >= USUAL_SONG)
                .collect(),
        }
    }

    /// The row from one cut to another, and its merit in log odds.
    pub fn name(&self, from: &Cut, to: &Cut) -> (Verdict, f32) {
        let (window, frames) = (self.window, Frames::new(from.frame, to.frame));
        let firm = Edges {
            start: window.firm.start || frames.start > window.frames.start,
            end: window.firm.end || frames.end < window.frames.end,
        };
        let length = frames.length();
        let verdict = |kind, identity, same: &[&Support]| Verdict {
            frames,
            firm,
            kind,
            identity,
            joins: same.iter().filter_map(|own| own.best.original.id).collect(),
        };
        let supports = claims::supports(&self.claims, frames, firm);
        if let Some(hold) = window
            .holds
            .iter()
            .find(|hold| 2 * hold.frames.overlap(frames) > length)
        {
            let same = Vec::from_iter(supports.iter().filter(|own| own.is_the_file()));
            return (verdict(Kind::Music, Identity::Held(hold.song), &same), 0.0);
        }

        let is_marked = 2 * covered(self.marked.iter().copied(), frames) > length;
        let is_titled = from.says == Some(Says::Song) && (to.says.is_some() || !firm.end);
        // A marked break may quote a song, but a whole song is no advert.
        let outranks_marker =
            |own: &&Support| own.best.original.kind == Kind::Spot || own.frames > LONGEST_SPOT;
        let known = supports.iter().find(|own| own.names());
        if let Some(known) = known.filter(|own| !is_marked || outranks_marker(own)) {
            let original = &known.best.original;
            let same = Vec::from_iter(supports.iter().filter(|own| own.is_same_as(known)));
            let own = same
                .iter()
                .chain([&known])
                .flat_map(|own| own.matched.iter().copied());
            let is_whole = !firm.end || 10 * known.frames >= 8 * original.frames.length();
            let merit = match original.kind {
                Kind::Spot if firm.end => spot_merit(known.frames),
                kind => length_merit(kind, length, firm, is_titled || is_whole),
            };
            let identity = original.id.map_or(Identity::Nameless, Identity::Known);
            let against = self.against(frames, original.kind, &Vec::from_iter(own));
            return (verdict(original.kind, identity, &same), merit + against);
        }

        let by_ear = self.by_ear(frames);
        let replayed = covered(window.replays.iter().map(|replay| replay.frames), frames);
        let has_aired_alone = from.is_entered && to.is_left && 10 * replayed >= 7 * length;
        let is_a_short_song = is_titled && by_ear == Kind::Music && !is_marked;
        if has_aired_alone && length <= LONGEST_SPOT && !is_a_short_song {
            return (verdict(Kind::Spot, Identity::New, &[]), spot_merit(length));
        }
        // A quotation of a song is neither a play of it nor another song.
        let is_quoted =
            |own: &&Support| own.best.original.kind == Kind::Music && 2 * own.frames > length;
        let quoted = supports.iter().find(is_quoted);
        let (kind, identity) = match by_ear {
            Kind::Music | Kind::Talk if is_marked => (Kind::Spot, Identity::Nameless),
            Kind::Music if length >= SHORTEST_SONG && quoted.is_none() => {
                (Kind::Music, Identity::New)
            }
            kind => (kind, Identity::Nameless),
        };
        let own = match kind {
            Kind::Music => quoted.map_or(&self.songs, |quoted| &quoted.matched),
            Kind::Talk => &self.talk,
            _ => &Vec::new(),
        };
        let merit = length_merit(kind, length, firm, is_titled) + self.against(frames, kind, own);
        (verdict(kind, identity, &[]), merit)
    }

    /// What most of the span sounds like.
    fn by_ear(&self, frames: Frames) -> Kind {
        if 2 * covered(self.talk.iter().copied(), frames) > frames.length() {
            return Kind::Talk;
        }
        let sounding = |&kind: &Kind| {
            let pieces = self.window.pieces.iter().filter(|piece| piece.kind == kind);
            pieces
                .map(|piece| piece.frames.overlap(frames))
                .sum::<u64>()
        };
        Kind::ALL
            .into_iter()
            .max_by_key(sounding)
            .unwrap_or(Kind::Talk)
    }

    /// What a span of this kind pays for the frames that speak against it, other than those that
    /// are known to be its `own`.
    fn against(&self, frames: Frames, kind: Kind, own: &[Frames]) -> f32 {
        let is_alien = |sounds_like: Kind| match kind {
            Kind::Spot => !own.is_empty() || sounds_like == Kind::Silence,
            _ => sounds_like != kind,
        };
        let pieces = self
            .window
            .pieces
            .iter()
            .filter(|piece| is_alien(piece.kind));
        let marked = self.marked.iter().filter(|_| kind != Kind::Spot);
        let marked = marked
            .map(|own| Frames::new(own.start + TITLE_REACH, own.end.saturating_sub(TITLE_REACH)));
        let matched = self.claims.iter().map(|claim| claim.matched);
        let all = pieces
            .map(|piece| piece.frames)
            .chain(matched)
            .chain(marked)
            .chain(own.iter().copied());
        let against = covered(all, frames) - covered(own.iter().copied(), frames);
        CONTRADICTED_SECOND * seconds_of(against) as f32
    }
}

fn spot_merit(length: u64) -> f32 {
    SPOT + SPOT_SECOND * seconds_of(length) as f32
}

/// How usual a row of this length is. Titled or whole music may be as short as it likes.
fn length_merit(kind: Kind, length: u64, firm: Edges, may_be_short: bool) -> f32 {
    let times = |usual: u64| (length.max(1) as f32 / usual as f32).ln();
    match kind {
        Kind::Music if length > LONG_SONG => LONG * times(LONG_SONG),
        Kind::Music if length >= USUAL_SONG || may_be_short => 0.0,
        Kind::Music if firm == Edges::FIRM => SHORT * -times(USUAL_SONG),
        Kind::Music => CUT_OFF_SHARE * SHORT * -times(USUAL_SONG).max(-2.0),
        Kind::Talk if length < SCRAP && firm == Edges::FIRM => SCRAP_COST,
        _ => 0.0,
    }
}
