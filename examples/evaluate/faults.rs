//! False alarms on real music, and how soon injected dead air and loops are found.

use crate::corpus::{self, Chain, RATE, Track, samples};
use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use std::f64::consts::TAU;
use std::path::PathBuf;
use tunewatch::analysis::frames::{Framer, seconds_of};
use tunewatch::analysis::recognition::{Coder, FaultWatch};

/// The default of the alert.
const DEAD_AIR_SECONDS: f64 = 20.0;
/// The music before and after an injected fault.
const LEAD_SECONDS: f64 = 15.0;
const LOOPING_SECONDS: f64 = 160.0;
const LOOP_SECONDS: [f64; 10] = [0.026, 0.13, 0.37, 1.0, 2.3, 3.7, 5.2, 8.1, 12.4, 19.0];

/// Counts alerts on healthy music, then injects dead air and loops
#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    /// Picks other songs to inject the faults in
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Skip the healthy music
    #[arg(long)]
    injected_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Alert {
    DeadAir,
    Loop,
}

#[derive(Default)]
struct Watched {
    seconds: f64,
    longest_silence: f64,
    /// Each change of the alert, and its second.
    changes: Vec<(f64, Option<Alert>)>,
}

pub fn run(args: Args) -> Result<()> {
    let mut tracks = corpus::tracks(&args.folder)?;
    ensure!(!tracks.is_empty(), "the folder holds no music");
    if !args.injected_only {
        healthy(&tracks)?;
    }
    let mut random = Rng::with_seed(args.seed);
    random.shuffle(&mut tracks);
    let mut songs = tracks.iter().cycle().map(|track| track.decode(30.0, 40.0));
    println!("| Fault | Raised after | Cleared after |\n|---|---|---|");
    for ((name, fault), song) in dead_air(&mut random).into_iter().zip(&mut songs) {
        inject(name, &song?, &fault, Chain::Plain, Alert::DeadAir)?;
    }
    for (seconds, song) in LOOP_SECONDS.into_iter().zip(songs) {
        let song = song?;
        let piece = song
            .iter()
            .skip(samples(LEAD_SECONDS))
            .take(samples(seconds));
        let length = samples(LOOPING_SECONDS);
        let fault: Vec<f32> = piece.copied().cycle().take(length).collect();
        let name = format!("a loop of {seconds} s");
        inject(&name, &song, &fault, Chain::Aired(1.0), Alert::Loop)?;
    }
    Ok(())
}

fn healthy(tracks: &[Track]) -> Result<()> {
    let watched = tracks.par_iter();
    let watched = watched.map(|track| Ok(watch(&track.decode(0.0, 1e6)?)));
    let watched = watched.collect::<Result<Vec<_>>>()?;
    let (mut hours, mut longest, mut alerts) = (0.0, 0f64, 0);
    for (track, watched) in tracks.iter().zip(watched) {
        hours += watched.seconds / 3600.0;
        longest = longest.max(watched.longest_silence);
        for (second, alert) in watched.changes {
            if let Some(alert) = alert {
                alerts += 1;
                println!("{alert:?} at {second:.0} s of {}", track.path.display());
            }
        }
    }
    println!("{alerts} alerts in {hours:.1} hours; the longest silence was {longest:.0} s\n");
    Ok(())
}

fn dead_air(random: &mut Rng) -> [(&'static str, Vec<f32>); 5] {
    let mut make = |sample: fn(f64, f64) -> f64| -> Vec<f32> {
        let at = |n: usize| sample(n as f64 / f64::from(RATE), random.f64() * 2.0 - 1.0) as f32;
        (0..samples(70.0)).map(at).collect()
    };
    [
        ("digital silence", make(|_, _| 0.0)),
        ("hiss at -48 dB", make(|_, noise| 0.007 * noise)),
        (
            "hum at -48 dB",
            make(|time, _| 0.0056 * (TAU * 50.0 * time).sin()),
        ),
        ("a constant offset", make(|_, noise| 0.02 + 1e-4 * noise)),
        (
            "a click every 2 s",
            make(|time, noise| if time % 2.0 < 0.01 { 0.3 * noise } else { 0.0 }),
        ),
    ]
}

fn inject(name: &str, song: &[f32], fault: &[f32], chain: Chain, wanted: Alert) -> Result<()> {
    let lead = samples(LEAD_SECONDS).min(song.len());
    let music = &song[..lead];
    let changes = watch(&chain.apply(&[music, fault, music].concat())?).changes;
    let [start, end] = [lead, lead + fault.len()].map(|at| at as f64 / f64::from(RATE));
    match changes[..] {
        [(raised, Some(alert)), (cleared, None)] if alert == wanted && cleared >= end => {
            println!(
                "| {name} | {:.0} s | {:.0} s |",
                raised - start,
                cleared - end
            );
        }
        _ => println!("| {name} | FAILED: {changes:.0?} | |"),
    }
    Ok(())
}

fn watch(mono: &[f32]) -> Watched {
    let (mut coder, mut faults) = (Coder::default(), FaultWatch::default());
    let (mut watched, mut frames, mut current) = (Watched::default(), 0, None);
    Framer::default().push(mono, RATE, |frame| {
        faults.push(frame, coder.push(frame).as_ref());
        frames += 1;
        watched.seconds = seconds_of(frames);
        watched.longest_silence = watched.longest_silence.max(faults.silent_seconds());
        let dead_air = (faults.silent_seconds() >= DEAD_AIR_SECONDS).then_some(Alert::DeadAir);
        let alert = faults.looping().then_some(Alert::Loop).or(dead_air);
        if std::mem::replace(&mut current, alert) != alert {
            watched.changes.push((watched.seconds, alert));
        }
    });
    watched
}
