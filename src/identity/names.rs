//! What the span between two cuts would be, and how well that fits the facts.

use super::cuts::Cut;
use super::decide::{Identity, Verdict};
use super::facts::{Edges, Frames, Says};
use super::weights::*;
use super::window::{Original, Window};
use crate::analysis::frames::seconds_of;
use crate::model::{Kind, SongId};

/// A row of a source, laid over this tape.
struct Claim {
    original: Original,
    /// What matched, and where the whole row would lie.
    matched: Frames,
    extent: Frames,
    score: f32,
}

/// The claims of one song within a span.
struct Support<'a> {
    /// The one that matched longest.
    best: &'a Claim,
    matched: Vec<Frames>,
    frames: u64,
    score: f32,
}

pub struct Namer<'a> {
    window: &'a Window,
    claims: Vec<Claim>,
    /// What the station marked as adverts.
    marked: Vec<Frames>,
}

impl<'a> Namer<'a> {
    pub fn new(window: &'a Window) -> Self {
        let mut claims = Vec::new();
        for echo in &window.echoes {
            for &original in &echo.originals {
                let extent = echo.heard.extent_of(original.frames);
                // Of two adverts that differ only in their ending, the right one is found late.
                let mut heard = echo.heard.frames;
                if original.kind == Kind::Spot && heard.length() >= SHORTEST_REFRAIN {
                    let others = window.echoes.iter().map(|other| other.heard.frames);
                    let shared = others.filter(|other| {
                        other.surrounds(heard.start, 0) && 2 * other.overlap(heard) > heard.length()
                    });
                    heard.start = shared.map(|other| other.start).min().unwrap_or(heard.start);
                }
                claims.push(Claim {
                    original,
                    matched: extent.within(heard),
                    extent,
                    score: echo.heard.score,
                });
            }
        }
        claims.retain(|claim| claim.matched.length() > 0);
        let ends = window
            .titles
            .iter()
            .skip(1)
            .map(|next| next.frame)
            .chain([u64::MAX]);
        let adverts = window
            .titles
            .iter()
            .zip(ends)
            .filter(|(title, _)| title.says == Says::Advert);
        Self {
            window,
            claims,
            marked: adverts
                .map(|(title, end)| Frames::new(title.frame, end))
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
        let supports = self.supports(frames);
        let sounding = |kind| {
            let pieces = window.pieces.iter().filter(move |piece| piece.kind == kind);
            covered(pieces.map(|piece| piece.frames), frames)
        };
        let by_ear = [Kind::Silence, Kind::Music, Kind::Talk, Kind::Gap]
            .into_iter()
            .max_by_key(|&kind| sounding(kind));
        let known = supports.iter().find(|support| support.names(frames, firm));
        let is_marked = 2 * covered(self.marked.iter().copied(), frames) > length;
        let is_titled = from.says == Some(Says::Song) && (to.says.is_some() || !firm.end);
        let held = window
            .holds
            .iter()
            .find(|hold| 2 * hold.frames.overlap(frames) > length);
        let recurs = firm == Edges::FIRM
            && from.is_entered
            && to.is_left
            && length <= LONGEST_SPOT
            && 10 * covered(window.replays.iter().map(|replay| replay.frames), frames)
                >= 7 * length;

        let (kind, identity) = match (held, known) {
            (Some(hold), _) => (Kind::Music, Identity::Held(hold.song)),
            (_, Some(known))
                if !is_marked
                    || known.frames > LONGEST_SPOT
                    || known.best.original.kind == Kind::Spot =>
            {
                let original = &known.best.original;
                (
                    original.kind,
                    original.id.map_or(Identity::Nameless, Identity::Known),
                )
            }
            _ if recurs && (is_marked || !(is_titled && by_ear == Some(Kind::Music))) => {
                (Kind::Spot, Identity::New)
            }
            _ if by_ear == Some(Kind::Silence) => (Kind::Silence, Identity::Nameless),
            _ if by_ear == Some(Kind::Gap) => (Kind::Gap, Identity::Nameless),
            _ if is_marked => (Kind::Spot, Identity::Nameless),
            _ if by_ear != Some(Kind::Music) => (Kind::Talk, Identity::Nameless),
            // A quotation of a song is neither a play of it nor another song.
            _ if length < SHORTEST_SONG
                || supports.iter().any(|support| {
                    2 * support.frames > length && support.best.original.kind == Kind::Music
                }) =>
            {
                (Kind::Music, Identity::Nameless)
            }
            _ => (Kind::Music, Identity::New),
        };

        let known =
            known.filter(|known| known.best.original.id.map(Identity::Known) == Some(identity));
        let is_same = |other: &&Support| match (identity, known) {
            (Identity::Held(_), _) => other.is_the_file(frames, firm),
            (_, Some(known)) => other.is_part_of(known) || other.is_twin_spot(known, frames, firm),
            _ => false,
        };
        let same: Vec<&Support> = supports.iter().filter(is_same).collect();
        let merit = match (kind, identity) {
            (_, Identity::Held(_)) => 0.0,
            (Kind::Spot, Identity::New) => spot_merit(length),
            _ => {
                let own: Vec<Frames> = same
                    .iter()
                    .copied()
                    .chain(known)
                    .flat_map(|support| support.matched.iter().copied())
                    .collect();
                let is_whole = known.is_some_and(|known| {
                    !firm.end || 10 * known.frames >= 8 * known.best.original.song_length
                });
                let contradicted = self.contradicted(frames, kind, known.is_some(), &own);
                let spot = known.filter(|_| kind == Kind::Spot && firm.end);
                spot.map_or(0.0, |spot| spot_merit(spot.frames))
                    + CONTRADICTED_SECOND * seconds_of(contradicted) as f32
                    + length_merit(kind, length, firm, is_titled || is_whole)
            }
        };
        let verdict = Verdict {
            frames,
            firm,
            kind,
            identity,
            joins: same
                .iter()
                .filter_map(|support| support.best.original.id)
                .collect(),
        };
        (verdict, merit)
    }

    /// The songs and spots that match within `frames`, the best supported first.
    fn supports(&self, frames: Frames) -> Vec<Support<'_>> {
        let mut supports: Vec<Support> = Vec::new();
        for claim in self
            .claims
            .iter()
            .filter(|claim| claim.original.song.is_some())
        {
            let matched = claim.matched.within(frames);
            if matched.length() == 0 {
                continue;
            }
            let song: Option<SongId> = claim.original.song;
            match supports
                .iter_mut()
                .find(|support| support.best.original.song == song)
            {
                Some(support) => {
                    support.matched.push(matched);
                    if matched.length() > support.best.matched.overlap(frames) {
                        (support.best, support.score) = (claim, claim.score);
                    }
                }
                None => supports.push(Support {
                    best: claim,
                    matched: vec![matched],
                    frames: 0,
                    score: claim.score,
                }),
            }
        }
        for support in &mut supports {
            support.frames = covered(support.matched.iter().copied(), frames);
        }
        let weight = |support: &Support| support.frames as f32 * support.score;
        supports.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        supports
    }

    /// The frames that speak against the span being of this kind, other than those in `own`.
    fn contradicted(&self, frames: Frames, kind: Kind, is_known: bool, own: &[Frames]) -> u64 {
        let is_alien = |sounds_like: Kind| match kind {
            Kind::Spot => is_known || sounds_like == Kind::Silence,
            _ => sounds_like != kind,
        };
        let pieces = self
            .window
            .pieces
            .iter()
            .filter(|piece| is_alien(piece.kind));
        let named = self
            .claims
            .iter()
            .filter(|claim| claim.original.song.is_some());
        let marked = self.marked.iter().filter(|_| kind != Kind::Spot);
        let against = pieces
            .map(|piece| piece.frames)
            .chain(named.map(|claim| claim.matched))
            .chain(marked.map(|marked| {
                Frames::new(
                    marked.start + TITLE_REACH,
                    marked.end.saturating_sub(TITLE_REACH),
                )
            }));
        covered(against.chain(own.iter().copied()), frames) - covered(own.iter().copied(), frames)
    }
}

impl Support<'_> {
    /// Whether the span is an airing of this song or spot.
    fn names(&self, frames: Frames, firm: Edges) -> bool {
        let (original, length) = (&self.best.original, frames.length());
        if self.score < LEAST_SCORE || self.frames < SHORTEST_ROW.min(length * 4 / 5) {
            return false;
        }
        if original.kind == Kind::Spot {
            // Adverts share beds and tags, so only the whole of one is that one.
            let extent = self.best.extent;
            let reaches = |edge: u64| {
                self.matched
                    .iter()
                    .any(|matched| matched.widened(SPOT_REACH).range().contains(&edge))
            };
            return 2 * self.frames >= length
                && (!firm.start || reaches(extent.start))
                && (!firm.end || reaches(extent.end));
        }
        // A short song with two firm edges is all there is of it, so it names nothing much longer.
        let song = match original.firm == Edges::FIRM {
            true => original.song_length.max(USUAL_SONG),
            false => original.song_length,
        };
        let is_quoted =
            firm == Edges::FIRM && length <= LONGEST_SPOT && 3 * length < original.song_length;
        2 * self.frames >= length.min(song) && !is_quoted
    }

    /// Whether this is a fragment or a second entry of the song that names the span.
    fn is_part_of(&self, named: &Support) -> bool {
        let (own, other) = (&self.best.original, &named.best.original);
        let is_fragment = own.firm != Edges::FIRM || other.firm != Edges::FIRM;
        let is_twin =
            2 * covered(named.matched.iter().copied(), self.best.matched) >= own.song_length;
        own.song != other.song
            && (own.kind, other.kind) == (Kind::Music, Kind::Music)
            && self.score >= LEAST_SCORE
            && 2 * self.frames >= own.song_length
            && (is_fragment && !own.is_held || is_twin)
    }

    /// Whether this and the spot that names the span are one that was learned twice.
    fn is_twin_spot(&self, named: &Support, frames: Frames, firm: Edges) -> bool {
        let (own, other) = (&self.best.original, &named.best.original);
        own.song != other.song
            && (own.kind, other.kind) == (Kind::Spot, Kind::Spot)
            && !(own.is_held && other.is_held)
            && firm == Edges::FIRM
            && self.names(frames, firm)
            && self.frames.abs_diff(named.frames) <= SPOT_REACH
            && self.score.min(named.score) >= TWIN_SCORE
    }

    /// Whether a file in `frames` is this song. An edit is another file, but the air may have
    /// given only a part.
    fn is_the_file(&self, frames: Frames, firm: Edges) -> bool {
        let original = &self.best.original;
        let holds_it = 10 * self.frames >= 8 * original.song_length;
        let lies_in_it = 10 * self.frames >= 8 * frames.length();
        let is_same = match original.kind {
            Kind::Spot => {
                self.names(frames, firm)
                    && self.best.matched.start <= frames.start + SPOT_REACH
                    && self.best.matched.end + SPOT_REACH >= frames.end
            }
            _ => holds_it && (lies_in_it || !original.is_held),
        };
        is_same && self.score >= LEAST_SCORE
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

/// How many of the frames `within` lie in any of the spans.
fn covered(spans: impl Iterator<Item = Frames>, within: Frames) -> u64 {
    let spans = spans.map(|span| span.within(within));
    let mut spans: Vec<Frames> = spans.filter(|span| span.length() > 0).collect();
    spans.sort_unstable_by_key(|span| span.start);
    let mut reached = 0;
    let new = spans.iter().map(|span| {
        let from = span.start.max(reached);
        reached = reached.max(span.end);
        span.end.saturating_sub(from)
    });
    new.sum()
}
