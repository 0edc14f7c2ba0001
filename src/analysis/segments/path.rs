//! The best run of parts through a list of possible cuts, by dynamic programming.
//!
//! All scores are log odds: a part earns its blocks' evidence for its role and pays for an unusual
//! length, and a cut earns its own evidence.

use super::lengths;
use crate::model::Kind;

/// Outweighs any evidence, yet leaves a path where certain cuts force a short piece.
pub const BARRED: f32 = 1e3;

/// Several short pieces of music in a row are more likely a medley than a break.
const SECOND_JINGLE_COST: f32 = 2.0;

/// What a part of the path is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Song,
    Talk,
    Silence,
    /// Music that is too short for a song and belongs to neither neighbour: an ident, or an advert
    /// that is sung. It counts as talk.
    Jingle,
}

const ROLES: [Role; 4] = [Role::Song, Role::Talk, Role::Silence, Role::Jingle];

/// The evidence for each role.
pub type Scores = [f32; ROLES.len()];

impl Role {
    pub fn kind(self) -> Kind {
        match self {
            Self::Song => Kind::Music,
            Self::Talk | Self::Jingle => Kind::Talk,
            Self::Silence => Kind::Silence,
        }
    }
}

/// The path between two of its cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub start_frame: u64,
    pub end_frame: u64,
    pub role: Role,
}

/// A place where a piece may start or end.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    pub frame: u64,
    /// The evidence for each role, summed from the first candidate to here.
    pub sums: Scores,
    /// The scores for cutting here: between songs, between a song and a jingle, between music and
    /// talk, and beside silence.
    pub between_songs: f32,
    pub beside_jingle: f32,
    pub beside_talk: f32,
    pub beside_silence: f32,
    pub edge: Edge,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Edge {
    /// The path may cut here.
    #[default]
    Possible,
    /// The path must cut here.
    Certain,
    /// The stream starts or ends here in silence, as a track does.
    Quiet,
    /// The stream starts or ends here in the midst of its sound.
    Cropped,
    /// The present: the last piece goes on.
    Open,
}

impl Edge {
    /// Whether nothing was heard on its other side.
    pub fn is_outer(self) -> bool {
        matches!(self, Self::Quiet | Self::Cropped | Self::Open)
    }
}

impl Candidate {
    /// A place with no scores of its own.
    pub fn at(frame: u64, edge: Edge) -> Self {
        Self {
            frame,
            edge,
            ..Self::default()
        }
    }

    fn score(&self, from: Role, to: Role) -> f32 {
        match (from, to) {
            _ if self.edge != Edge::Possible => 0.0,
            (Role::Song, Role::Song) => self.between_songs,
            (Role::Song, Role::Jingle) | (Role::Jingle, Role::Song) => self.beside_jingle,
            (Role::Jingle, Role::Jingle) => self.beside_jingle - SECOND_JINGLE_COST,
            // What dead air interrupts is the rest of a song.
            (Role::Silence, Role::Jingle) | (Role::Jingle, Role::Silence) => -BARRED,
            _ if from == to => -BARRED,
            (Role::Silence, _) | (_, Role::Silence) => self.beside_silence,
            _ => self.beside_talk,
        }
    }
}

/// The best way to start a part in one role at one candidate.
#[derive(Clone, Copy, Default)]
struct Step {
    score: f32,
    /// The candidate at which the part before it starts, and that part's role.
    from: (usize, usize),
}

/// Keeps its table, so that a search allocates nothing.
#[derive(Default)]
pub struct Search(Vec<[Step; ROLES.len()]>);

impl Search {
    /// Fills `parts` from the first of `candidates` to the last, which must be two different ones.
    /// `earlier` is the role of the part before them.
    pub fn run(&mut self, candidates: &[Candidate], earlier: Option<Role>, parts: &mut Vec<Part>) {
        let table = &mut self.0;
        table.clear();
        table.push(ROLES.map(|role| Step {
            score: match earlier {
                Some(earlier) => candidates[0].score(earlier, role),
                _ => 0.0,
            },
            from: (0, 0),
        }));
        let (last, mut last_certain) = (&candidates[candidates.len() - 1], 0);
        for (end, to) in candidates.iter().enumerate().skip(1) {
            let ending: [Step; ROLES.len()] = ROLES.map(|role| {
                best((last_certain..end).map(|start| {
                    let from = &candidates[start];
                    let evidence = to.sums[role as usize] - from.sums[role as usize];
                    Step {
                        score: table[start][role as usize].score + evidence
                            - lengths::cost(role, from, to, last),
                        from: (start, role as usize),
                    }
                }))
            });
            table.push(ROLES.map(|next| {
                best(ending.into_iter().map(|step| Step {
                    score: step.score + to.score(ROLES[step.from.1], next),
                    ..step
                }))
            }));
            if to.edge == Edge::Certain {
                last_certain = end;
            }
        }

        parts.clear();
        let (mut end, mut next) = (candidates.len() - 1, 0);
        while end > 0 {
            let (start, role) = table[end][next].from;
            parts.push(Part {
                start_frame: candidates[start].frame,
                end_frame: candidates[end].frame,
                role: ROLES[role],
            });
            (end, next) = (start, role);
        }
        parts.reverse();
    }
}

fn best(steps: impl Iterator<Item = Step>) -> Step {
    let better = |a: Step, b: Step| if b.score > a.score { b } else { a };
    steps.reduce(better).unwrap_or_default()
}
