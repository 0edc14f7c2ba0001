//! The best run of pieces through a list of possible cuts, by dynamic programming.
//!
//! All scores are log odds: a piece earns its blocks' evidence for its kind and pays for being
//! unusually short, and a cut earns its own evidence.

use super::Piece;
use crate::analysis::frames::seconds_of;
use crate::analysis::kernels::ln;
use crate::model::Kind;

pub const KINDS: [Kind; 3] = [Kind::Music, Kind::Talk, Kind::Silence];
/// A score for each of [`KINDS`].
pub type Scores = [f32; 3];

/// Outweighs any evidence, yet leaves a path where certain cuts force a short piece.
const BARRED: f32 = 1e3;
/// Songs shorter than this pay `SHORT_SONG_COST` for each factor of e. It is soft: they exist.
const USUAL_SONG_SECONDS: f32 = 100.0;
const SHORT_SONG_COST: f32 = 2.5;
/// A piece whose true start or end is unknown may be longer than it looks.
const CROPPED_SONG_COST: f32 = 0.7;
/// Longer music is more often two songs than one. The cost stops growing, since symphonies exist.
const LONG_SONG_SECONDS: f32 = 240.0;
const LONG_SONG_COST: f32 = 3.0;
/// A shorter one is a sting or a pause in talk.
const SHORTEST_MUSIC_SECONDS: f32 = 5.0;
/// A shorter one is a word in a song.
const SHORTEST_TALK_SECONDS: f32 = 3.5;
/// A shorter one is a rest, or the gap between two tracks.
const SHORTEST_SILENCE_SECONDS: f32 = 6.0;
/// How long each kind must have lasted to show while it is still on.
const SHOWS_AFTER_SECONDS: Scores = [1.6, 1.6, 3.0];

/// A place where a piece may start or end.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    pub frame: u64,
    /// The evidence for each kind, summed from the first candidate to here.
    pub sums: Scores,
    /// The scores for cutting here: between songs, between music and talk, and beside silence.
    pub between_songs: f32,
    pub beside_talk: f32,
    pub beside_silence: f32,
    pub edge: Edge,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Edge {
    /// The path may cut here.
    #[default]
    Possible,
    /// The path must cut here, or the stream starts or ends here.
    Certain,
    /// The present: the last piece goes on.
    Open,
}

impl Candidate {
    fn score(&self, from: Kind, to: Kind) -> f32 {
        match (from, to) {
            _ if self.edge != Edge::Possible => 0.0,
            (Kind::Music, Kind::Music) => self.between_songs,
            _ if from == to => -BARRED,
            (Kind::Silence, _) | (_, Kind::Silence) => self.beside_silence,
            _ => self.beside_talk,
        }
    }
}

/// The best way to start a piece of one kind at one candidate.
#[derive(Clone, Copy, Default)]
struct Step {
    score: f32,
    /// The candidate at which the piece before it starts, and that piece's kind.
    from: (usize, usize),
}

/// Keeps its table, so that a search allocates nothing.
#[derive(Default)]
pub struct Search(Vec<[Step; 3]>);

impl Search {
    /// Fills `pieces` from the first of `candidates` to the last, which must be two different ones.
    /// `earlier` is the kind of the piece before them.
    pub fn run(
        &mut self,
        candidates: &[Candidate],
        earlier: Option<Kind>,
        pieces: &mut Vec<Piece>,
    ) {
        let table = &mut self.0;
        table.clear();
        table.push(KINDS.map(|kind| Step {
            score: match earlier {
                Some(earlier) if earlier == kind && kind != Kind::Music => {
                    candidates[0].score(earlier, kind)
                }
                _ => 0.0,
            },
            from: (0, 0),
        }));
        let mut last_certain = 0;
        for (end, to) in candidates.iter().enumerate().skip(1) {
            let ending: [Step; 3] = std::array::from_fn(|kind| {
                best((last_certain..end).map(|start| {
                    let from = &candidates[start];
                    let evidence = to.sums[kind] - from.sums[kind];
                    Step {
                        score: table[start][kind].score + evidence - length_cost(kind, from, to),
                        from: (start, kind),
                    }
                }))
            });
            table.push(KINDS.map(|next| {
                best(ending.into_iter().map(|step| Step {
                    score: step.score + to.score(KINDS[step.from.1], next),
                    ..step
                }))
            }));
            if to.edge == Edge::Certain {
                last_certain = end;
            }
        }

        pieces.clear();
        let (mut end, mut next) = (candidates.len() - 1, 0);
        while end > 0 {
            let (start, kind) = table[end][next].from;
            pieces.push(Piece {
                start_frame: candidates[start].frame,
                end_frame: candidates[end].frame,
                kind: KINDS[kind],
            });
            (end, next) = (start, kind);
        }
        pieces.reverse();
    }
}

fn best(steps: impl Iterator<Item = Step>) -> Step {
    let better = |a: Step, b: Step| if b.score > a.score { b } else { a };
    steps.reduce(better).unwrap_or_default()
}

fn length_cost(kind: usize, from: &Candidate, to: &Candidate) -> f32 {
    let seconds = seconds_of(to.frame - from.frame) as f32;
    if KINDS[kind] == Kind::Music && seconds > LONG_SONG_SECONDS {
        return LONG_SONG_COST * ln(seconds / LONG_SONG_SECONDS).min(1.0);
    }
    if from.edge != Edge::Possible && to.edge != Edge::Possible {
        return 0.0;
    }
    let shortest = match KINDS[kind] {
        _ if to.edge == Edge::Open => SHOWS_AFTER_SECONDS[kind],
        Kind::Music => SHORTEST_MUSIC_SECONDS,
        Kind::Talk => SHORTEST_TALK_SECONDS,
        _ => SHORTEST_SILENCE_SECONDS,
    };
    if seconds < shortest {
        BARRED
    } else if KINDS[kind] != Kind::Music || seconds >= USUAL_SONG_SECONDS {
        0.0
    } else if from.edge == to.edge {
        SHORT_SONG_COST * ln(USUAL_SONG_SECONDS / seconds)
    } else {
        CROPPED_SONG_COST * ln(USUAL_SONG_SECONDS / seconds)
    }
}
