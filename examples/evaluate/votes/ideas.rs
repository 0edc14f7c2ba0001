//! The paper's other ideas for votes, each as a plain search through all songs.

use super::{AIRED, Song, mean, percent};
use tunewatch::analysis::frames::seconds_of;
use tunewatch::analysis::kernels::squared_distance;
use tunewatch::analysis::timbre::{FRAMES_PER_PROTOTYPE, Prototype, Scales, Target, Timbre};

/// Paths keep, and votes are cast for, one prototype in this many: one every 3 s.
const THINNING: usize = 6;
/// How many thinned prototypes a longer path has.
const PATH: usize = 4;
/// The same memory of 5 s as the `adaptive` voter's, at this rate of votes.
const FORGETTING: f32 = 0.47;

/// The distance from each moment of what is heard to one song.
type Measure = fn(heard: &[Prototype], song: &[Prototype]) -> Vec<f32>;

const IDEAS: [(&str, Measure); 7] = [
    ("nearest section, plain MFCCs", |heard, song| {
        sections(heard, song, Scales::Plain)
    }),
    ("nearest section", |heard, song| {
        sections(heard, song, Scales::Standard)
    }),
    ("nearest section, accumulated", accumulated),
    ("Hausdorff, from a path to the sections", hausdorff),
    ("nearest prototype", |heard, song| {
        paths(heard, song, 1, 0.0)
    }),
    ("nearest prototype, with derivatives", |heard, song| {
        paths(heard, song, 1, 1.0)
    }),
    ("nearest path", |heard, song| paths(heard, song, PATH, 0.0)),
];

pub(super) fn compare(songs: &[Song]) {
    println!("\nAll songs in one library, after EQ and compressor.\n");
    println!("| Idea | Replay right | Unheard: same collection | Unheard: changes a minute |");
    println!("|---|---|---|---|");
    let votes_a_minute = 60.0 / seconds_of(FRAMES_PER_PROTOTYPE * THINNING as u64);
    for (name, measure) in IDEAS {
        let trials: Vec<[f64; 3]> = songs
            .iter()
            .map(|song| trial(song, songs, measure))
            .collect();
        let [right, kin, changes] = [0, 1, 2].map(|at| mean(trials.iter().map(|trial| trial[at])));
        let changes = changes / 100.0 * votes_a_minute;
        println!("| {name} | {right:.1}% | {kin:.1}% | {changes:.1} |");
    }
}

/// Percentages: votes for the song; and without it, votes for its collection and changes of vote.
fn trial(song: &Song, library: &[Song], measure: Measure) -> [f64; 3] {
    let heard = thinned(&song.replays[AIRED].joined_at_random);
    let distances = library
        .iter()
        .map(|other| (other, measure(&heard, &other.learned)));
    let distances: Vec<_> = distances.collect();
    let votes = |with_itself: bool| -> Vec<&Song> {
        let vote = |moment: usize| {
            let others = distances
                .iter()
                .filter(|other| with_itself || other.0.id != song.id);
            Some(others.min_by(|a, b| a.1[moment].total_cmp(&b.1[moment]))?.0)
        };
        (0..heard.len()).filter_map(vote).collect()
    };
    let (replayed, unheard) = (votes(true), votes(false));
    [
        mean(replayed.iter().map(|vote| percent(vote.id == song.id))),
        mean(
            unheard
                .iter()
                .map(|vote| percent(vote.collection == song.collection)),
        ),
        mean(
            unheard
                .windows(2)
                .map(|votes| percent(votes[0].id != votes[1].id)),
        ),
    ]
}

fn thinned(prototypes: &[Prototype]) -> Vec<Prototype> {
    prototypes.iter().copied().step_by(THINNING).collect()
}

fn sections(heard: &[Prototype], song: &[Prototype], scales: Scales) -> Vec<f32> {
    let timbre = Timbre::of(song);
    let nearest = |prototype| {
        let target = Target::new(prototype, scales);
        let each = timbre
            .sections()
            .iter()
            .map(|point| target.squared_distance(point));
        each.fold(f32::MAX, f32::min).sqrt()
    };
    heard.iter().map(nearest).collect()
}

fn accumulated(heard: &[Prototype], song: &[Prototype]) -> Vec<f32> {
    let mut scores = sections(heard, song, Scales::Standard);
    for moment in 1..scores.len() {
        scores[moment] = scores[moment - 1] + FORGETTING * (scores[moment] - scores[moment - 1]);
    }
    scores
}

fn hausdorff(heard: &[Prototype], song: &[Prototype]) -> Vec<f32> {
    let distances = sections(heard, song, Scales::Standard);
    let path = |moment: usize| distances[..=moment].iter().rev().take(PATH).copied();
    (0..heard.len())
        .map(|moment| path(moment).fold(0.0, f32::max))
        .collect()
}

/// The paper's T at the best offset, over `length` points that carry their weighted derivative.
fn paths(heard: &[Prototype], song: &[Prototype], length: usize, derivative: f32) -> Vec<f32> {
    let (heard, song) = (
        features(heard, derivative),
        features(&thinned(song), derivative),
    );
    let nearest = |moment: usize| {
        let path = &heard[(moment + 1).saturating_sub(length)..=moment];
        let along = |stored: &[Vec<f32>]| -> f32 {
            let pairs = path.iter().zip(stored);
            pairs.map(|(a, b)| squared_distance(a, b).sqrt()).sum()
        };
        song.windows(path.len()).map(along).fold(f32::MAX, f32::min)
    };
    (0..heard.len()).map(nearest).collect()
}

fn features(path: &[Prototype], derivative: f32) -> Vec<Vec<f32>> {
    let factors = Scales::Standard.factors();
    let at = |moment: usize| {
        let (now, before) = (path[moment].0, path[moment.saturating_sub(1)].0);
        let both = |k: usize| [now[k], derivative * (now[k] - before[k])].map(|v| v * factors[k]);
        (0..now.len()).flat_map(both).collect()
    };
    (0..path.len()).map(at).collect()
}
