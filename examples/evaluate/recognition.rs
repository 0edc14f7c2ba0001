//! How often a few seconds of a song are named, and named wrongly, after a station's processing.

use crate::corpus::{self, Chain, RATE, Track, samples};
use crate::synthetic;
use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use std::path::PathBuf;
use std::time::Instant;
use tunewatch::analysis::frames::{FRAME_SECONDS, Framer};
use tunewatch::analysis::recognition::{Code, Coder, Excerpt, Probe};
use tunewatch::library::index::{MemoryRecordings, Recogniser, RecordingId, identify};

const CHAINS: [(&str, Chain, f64); 4] = [
    ("MP3", Chain::Plain, 1.0),
    ("aired", Chain::Aired(1.0), 1.0),
    ("aired 3% fast", Chain::Aired(1.03), 1.03),
    ("aired 3% slow", Chain::Aired(0.97), 0.97),
];
const LEARNED_SECONDS: f64 = 300.0;
/// Pieces of this length are played one after another, and the excerpts are cut from that.
const PIECE_SECONDS: f64 = 8.0;
/// By then the compressor has got over the piece before.
const SETTLING_SECONDS: f64 = 1.5;
/// A piece below this RMS, -50 dB, is a pause.
const LEAST_RMS: f32 = 0.003;

/// Names excerpts of songs. Two thirds of the songs are learned, and the rest must stay unnamed
#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    /// Picks other songs and excerpts
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Excerpts of each song
    #[arg(long, default_value_t = 3)]
    excerpts: usize,
    /// Synthetic songs of four minutes to add to the library
    #[arg(long, default_value_t = 0)]
    synthetic: u32,
}

struct Piece {
    samples: Vec<f32>,
    song: RecordingId,
}

pub fn run(args: Args) -> Result<()> {
    let mut random = Rng::with_seed(args.seed);
    let mut tracks = corpus::tracks(&args.folder)?;
    random.shuffle(&mut tracks);
    let learned = tracks.len() * 2 / 3;
    let prepared = tracks.par_iter().enumerate();
    let prepared = prepared.map(|(number, track)| prepare(track, number as u32, &args));
    let (mut library, mut pieces) = (MemoryRecordings::default(), Vec::new());
    for ((codes, own), number) in prepared.collect::<Result<Vec<_>>>()?.into_iter().zip(0..) {
        if (number as usize) < learned {
            library.add(RecordingId(number), &codes);
        }
        pieces.extend(own);
    }
    for number in (tracks.len() as u32..).take(args.synthetic as usize) {
        library.add(RecordingId(number), &synthetic::codes(number.into(), 240.0));
    }
    random.shuffle(&mut pieces);
    let is_learned = |piece: &&Piece| (piece.song.0 as usize) < learned;
    let known = pieces.iter().filter(is_learned).count();
    ensure!(known > 0, "the folder needs at least two songs");
    let unknown = pieces.len() - known;
    println!("{known} excerpts of learned songs, and {unknown} of others\n");
    println!("| Chain | Trial | Named right | Named wrong | ms a query |\n|---|---|---|---|---|");

    let programme: Vec<f32> = pieces
        .iter()
        .flat_map(|one| &one.samples)
        .copied()
        .collect();
    for (name, chain, speed) in CHAINS {
        let heard = chain.apply(&programme)?;
        let report = |trial: &str, said: &[Option<RecordingId>], time: &str| {
            let answers = || said.iter().zip(&pieces).filter(|(said, _)| said.is_some());
            let right = answers().filter(|(said, piece)| **said == Some(piece.song));
            let right = right.count();
            let (share, wrong) = (
                100.0 * right as f64 / known as f64,
                answers().count() - right,
            );
            println!("| {name} | {trial} | {share:.1}% | {wrong} | {time} |");
        };
        for seconds in [3.0, 5.0] {
            let started = Instant::now();
            let name = |number: usize| {
                let start = samples(number as f64 * PIECE_SECONDS / speed + SETTLING_SECONDS);
                let cut = heard.get(start..start + samples(seconds))?;
                Some(identify(&Excerpt::of(cut, RATE), &library, |_| false)?.recording)
            };
            let said: Vec<_> = (0..pieces.len()).map(name).collect();
            let each = started.elapsed().as_secs_f64() * 1e3 / pieces.len() as f64;
            report(&format!("{seconds} s"), &said, &format!("{each:.1}"));
        }
        report(
            "live, 8 s",
            &live(&heard, speed, pieces.len(), &library),
            "",
        );
    }
    Ok(())
}

fn prepare(track: &Track, number: u32, args: &Args) -> Result<(Vec<Code>, Vec<Piece>)> {
    let song = track.decode(0.0, LEARNED_SECONDS)?;
    let mut random = Rng::with_seed(args.seed << 32 | u64::from(number));
    let length = samples(PIECE_SECONDS);
    let cut = |_| song[random.usize(..=song.len().saturating_sub(length))..].get(..length);
    let is_loud = |cut: &&[f32]| {
        cut.iter().map(|sample| sample * sample).sum::<f32>() > length as f32 * LEAST_RMS.powi(2)
    };
    let cuts = (0..4 * args.excerpts).filter_map(cut).filter(is_loud);
    let pieces = cuts.take(args.excerpts).map(|cut| Piece {
        samples: cut.to_vec(),
        song: RecordingId(number),
    });
    let codes = probes(&song).iter().filter_map(Probe::code).collect();
    Ok((codes, pieces.collect()))
}

/// What a channel that hears all the pieces takes the middle of each for.
fn live(
    heard: &[f32],
    speed: f64,
    pieces: usize,
    library: &MemoryRecordings,
) -> Vec<Option<RecordingId>> {
    let (mut recogniser, mut locks) = (Recogniser::default(), Vec::new());
    for probe in probes(heard) {
        locks.extend(recogniser.push(&probe, library, |_| false));
    }
    locks.extend(recogniser.finish(library));
    let name = |number: usize| {
        let middle = ((number as f64 + 0.5) * PIECE_SECONDS / speed / FRAME_SECONDS) as u64;
        let lock = locks.iter().rfind(|lock| lock.frames.contains(&middle));
        lock.map(|lock| lock.recording)
    };
    (0..pieces).map(name).collect()
}

fn probes(mono: &[f32]) -> Vec<Probe> {
    let (mut coder, mut probes) = (Coder::default(), Vec::new());
    Framer::default().push(mono, RATE, |frame| probes.extend(coder.push(frame)));
    probes
}
