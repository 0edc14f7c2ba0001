//! Do neighbours, jumps and clusters agree with a folder's collections?

use crate::corpus::{self, Chain, RATE, Track};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use tunewatch::analysis::frames::{Framer, MFCCS};
use tunewatch::analysis::kernels::{add_scaled, squared_distance};
use tunewatch::analysis::likeness::{Listener, Moments, Sound};
use tunewatch::library::space::Space;
use tunewatch::model::SongId;
use tunewatch::source::file::AudioFile;

const CLIP_SECONDS: f64 = 30.0;
const CONDITIONS: [&str; 4] = ["30 s", "10 s", "30 s, aired", "10 s, aired"];
const NEIGHBOURS: usize = 5;
/// The channels that a jump chooses from.
const CHANNELS: usize = 20;
const JUMPS_FROM_EACH: usize = 50;

/// Neighbours, jumps and clusters against a folder's collections
#[derive(clap::Args)]
pub struct Args {
    /// Music, with a sub-folder for each collection, such as an album or a genre
    folder: PathBuf,
    /// Picks other excerpts and channels
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// The paper's description of a song, without coefficient 0, which is loudness.
type MeanMfccs = [f32; MFCCS - 1];

struct Heard {
    sound: Sound,
    mfccs: MeanMfccs,
}

struct Clip {
    collection: String,
    /// In the order of `CONDITIONS`. The first is what the library holds.
    heard: [Heard; CONDITIONS.len()],
}

pub fn run(args: Args) -> Result<()> {
    let mut random = Rng::with_seed(args.seed);
    let mut tracks = corpus::tracks(&args.folder)?;
    random.shuffle(&mut tracks);
    let tracks: Vec<_> = tracks.iter().map(|track| (track, random.f64())).collect();
    let clips = tracks.par_iter().filter_map(|&(track, place)| {
        let left_out =
            |error: &anyhow::Error| eprintln!("Left out {}: {error:#}", track.path.display());
        clip(track, 0.3 + 0.4 * place).inspect_err(left_out).ok()
    });
    let clips: Vec<Clip> = clips.collect();
    let collections = tally(clips.iter().map(|clip| &clip.collection)).len();
    ensure!(
        clips.len() > CHANNELS && collections > 1,
        "this needs more than {CHANNELS} tracks in at least two sub-folders"
    );
    println!("{} clips in {collections} collections", clips.len());

    let mut space = Space::default();
    let songs: Vec<_> = (0..)
        .map(SongId)
        .zip(clips.iter().map(|clip| clip.heard[0].sound))
        .collect();
    for &(song, sound) in &songs {
        space.insert(song, sound);
    }
    report_neighbours(&clips, &songs, &space.save());
    report_jumps(&clips, &mut random);
    report_clusters(&clips, &space, collections, &mut random);
    Ok(())
}

fn clip(track: &Track, place: f64) -> Result<Clip> {
    let seconds = AudioFile::open(&track.path)?.into_seconds()?;
    let plain = track.decode((seconds - CLIP_SECONDS).max(0.0) * place, CLIP_SECONDS)?;
    let aired = Chain::Aired(1.0).apply(&plain)?;
    let start = |samples: &[f32]| hear(&samples[..samples.len().min(10 * RATE as usize)]);
    Ok(Clip {
        collection: track.collection.clone(),
        heard: [hear(&plain)?, start(&plain)?, hear(&aired)?, start(&aired)?],
    })
}

fn hear(samples: &[f32]) -> Result<Heard> {
    let (mut listener, mut moments) = (Listener::default(), Moments::default());
    let mut mfccs = Vec::new();
    Framer::default().push(samples, RATE, |frame| {
        if let Some(block) = listener.push(frame) {
            moments += &block;
        }
        mfccs.push(std::array::from_fn(|order| frame.mfcc[order + 1]));
    });
    Ok(Heard {
        sound: moments.sound().context("it is too short or silent")?,
        mfccs: centroid(mfccs.iter()),
    })
}

/// Each query is left out of the library that it searches.
fn report_neighbours(clips: &[Clip], songs: &[(SongId, Sound)], state: &[u8]) {
    println!("\nPrecision at {NEIGHBOURS}  tunewatch  mean MFCCs");
    for (condition, name) in CONDITIONS.into_iter().enumerate() {
        let precisions = clips.par_iter().enumerate().map(|(at, clip)| {
            let query = &clip.heard[condition];
            let mut others: Vec<usize> = (0..clips.len()).filter(|&other| other != at).collect();
            let space = Space::restore(others.iter().map(|&other| songs[other]), state);
            let found = space.nearest(&query.sound, NEIGHBOURS, |_| false);
            let ours: Vec<usize> = found.iter().map(|(song, _)| song.0 as usize).collect();
            let distance =
                |other: usize| squared_distance(&query.mfccs, &clips[other].heard[0].mfccs);
            others.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            [&ours[..], &others[..NEIGHBOURS]].map(|found| share_alike(clips, at, found))
        });
        let [ours, paper] = centroid(precisions.collect::<Vec<_>>().iter());
        println!("{name:14} {ours:10.3} {paper:11.3}");
    }
}

/// With an empty library, as on the first day. All channels are heard in the same way.
fn report_jumps(clips: &[Clip], random: &mut Rng) {
    println!("\nJumps among {CHANNELS} channels that stay in the collection");
    println!("                tunewatch  mean MFCCs  random  best possible");
    let space = Space::default();
    for (condition, name) in CONDITIONS.into_iter().enumerate() {
        let mut landings = Vec::new();
        for (at, clip) in clips.iter().enumerate() {
            let mine = &clip.heard[condition];
            let heard = |other: usize| &clips[other].heard[condition];
            for _ in 0..JUMPS_FROM_EACH {
                let channels =
                    random.choose_multiple((0..clips.len()).filter(|&other| other != at), CHANNELS);
                let landing = |rank: &dyn Fn(usize) -> f32| {
                    let best = channels
                        .iter()
                        .max_by(|&&a, &&b| rank(a).total_cmp(&rank(b)));
                    share_alike(clips, at, best.copied().as_slice())
                };
                landings.push([
                    landing(&|other| space.likeness(&mine.sound, &heard(other).sound)),
                    landing(&|other| -squared_distance(&mine.mfccs, &heard(other).mfccs)),
                    share_alike(clips, at, &channels),
                    landing(&|other| share_alike(clips, at, &[other])),
                ]);
            }
        }
        let [ours, paper, random, best] = centroid(landings.iter());
        println!("{name:14} {ours:10.3} {paper:11.3} {random:7.3} {best:14.3}");
    }
}

fn report_clusters(clips: &[Clip], space: &Space, collections: usize, random: &mut Rng) {
    let truth: Vec<&String> = clips.iter().map(|clip| &clip.collection).collect();
    let ours: Vec<_> = clips
        .iter()
        .map(|clip| space.cluster_for(&clip.heard[0].sound))
        .collect();
    let mfccs: Vec<MeanMfccs> = clips.iter().map(|clip| clip.heard[0].mfccs).collect();
    let runs = (0..20).map(|_| k_means(&mfccs, collections, random));
    let (_, baseline) = runs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();

    let clusters = space.clusters();
    println!("\nClusters               count  adjusted Rand  mutual information");
    for (name, count, [rand, information]) in [
        ("tunewatch", clusters.len(), agreement(&truth, &ours)),
        (
            "k-means on mean MFCCs",
            collections,
            agreement(&truth, &baseline),
        ),
    ] {
        println!("{name:22} {count:5} {rand:14.3} {information:19.3}");
    }
    println!();
    for cluster in clusters {
        let counts = tally(cluster.songs.iter().map(|(song, _)| truth[song.0 as usize]));
        if let Some((count, name)) = counts.iter().map(|(name, count)| (count, name)).max() {
            let size = cluster.songs.len();
            println!(
                "{:32} {count:3} of {size:3} from {name}",
                cluster.description
            );
        }
    }
}

fn share_alike(clips: &[Clip], clip: usize, others: &[usize]) -> f32 {
    let alike = others
        .iter()
        .filter(|&&other| clips[other].collection == clips[clip].collection);
    alike.count() as f32 / others.len() as f32
}

fn centroid<'a, const N: usize>(points: impl Iterator<Item = &'a [f32; N]>) -> [f32; N] {
    let (mut sum, mut count) = ([0.0; N], 0.0_f32);
    for point in points {
        add_scaled(&mut sum, point, 1.0);
        count += 1.0;
    }
    sum.map(|sum| sum / count.max(1.0))
}

/// Lloyd's algorithm from random songs. Gives the summed squared distance and the labels.
fn k_means(points: &[MeanMfccs], count: usize, random: &mut Rng) -> (f32, Vec<usize>) {
    let mut centres = random.choose_multiple(points.iter().copied(), count);
    let mut nearest: Vec<(f32, usize)> = Vec::new();
    for _ in 0..50 {
        let distances = |point: &MeanMfccs| {
            let distances = centres.iter().map(|centre| squared_distance(centre, point));
            distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        nearest = points.iter().filter_map(distances).collect();
        for (label, centre) in centres.iter_mut().enumerate() {
            let members = points
                .iter()
                .zip(&nearest)
                .filter(|(_, nearest)| nearest.1 == label);
            *centre = centroid(members.map(|(point, _)| point));
        }
    }
    let (distances, labels): (Vec<f32>, _) = nearest.into_iter().unzip();
    (distances.iter().sum(), labels)
}

fn tally<T: Hash + Eq>(labels: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    labels.for_each(|label| *counts.entry(label).or_default() += 1);
    counts
}

/// The adjusted Rand index, and the mutual information over the mean of the two entropies.
fn agreement<A: Hash + Eq, B: Hash + Eq>(a: &[A], b: &[B]) -> [f64; 2] {
    let sizes: [Vec<usize>; 3] = [
        tally(a.iter()).into_values().collect(),
        tally(b.iter()).into_values().collect(),
        tally(a.iter().zip(b)).into_values().collect(),
    ];
    let total = a.len() as f64;
    let sums = |term: &dyn Fn(f64) -> f64| {
        sizes
            .each_ref()
            .map(|sizes| sizes.iter().map(|&size| term(size as f64)).sum::<f64>())
    };
    let [in_a, in_b, in_both] = sums(&|size| size * (size - 1.0) / (total * (total - 1.0)));
    let rand = (in_both - in_a * in_b) / ((in_a + in_b) / 2.0 - in_a * in_b);
    let [of_a, of_b, of_both] = sums(&|size| size / total * (total / size).ln());
    [rand, 2.0 * (of_a + of_b - of_both) / (of_a + of_b)]
}
