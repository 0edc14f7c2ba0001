//! How well playback matches loudness: each track is tuned into mid-song, at full level and 12 dB
//! down, and ffmpeg's EBU R 128 meter reads what comes out.

use crate::corpus::{self, RATE};
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use tunewatch::model::Ticks;
use tunewatch::playback::{Cue, Player, Start};
use tunewatch::rewind::{Limits, Pool, Samples};
use tunewatch::sound::{OUTPUT_RATE, OutputChoice};

/// The buffer holds this much of the track, and playing starts in the middle of it.
const HELD_SECONDS: f64 = 40.0;
const TRACK_OFFSET_SECONDS: f64 = 20.0;
const TWELVE_DB_DOWN: f32 = 0.251;
/// Players run by the clock, so several run at once.
const TRACKS_AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of music
    music: PathBuf,
    /// How many tracks to play
    #[arg(long, default_value_t = 32)]
    tracks: usize,
    /// The seconds after the switch that are measured
    #[arg(long, default_value_t = 10)]
    seconds: usize,
}

struct Reading {
    lufs: f64,
    peak_db: f64,
}

pub fn run(args: Args) -> Result<()> {
    let tracks = corpus::tracks(&args.music)?;
    let step = (tracks.len() / args.tracks.max(1)).max(1);
    let chosen: Vec<_> = tracks.iter().step_by(step).take(args.tracks).collect();
    let mut readings = Vec::new();
    for group in chosen.chunks(TRACKS_AT_ONCE) {
        let mut songs = Vec::new();
        for track in group {
            songs.push(track.decode(TRACK_OFFSET_SECONDS, HELD_SECONDS)?);
        }
        songs.retain(|song| song.len() as f64 > (HELD_SECONDS - 1.0) * f64::from(RATE));
        std::thread::scope(|scope| {
            let start = |song| {
                [1.0, TWELVE_DB_DOWN]
                    .map(|gain| scope.spawn(move || listen(song, gain, args.seconds)))
            };
            let players: Vec<_> = songs.iter().map(Vec::as_slice).map(start).collect();
            for pair in players {
                let [loud, quiet] = pair.map(|player| player.join().expect("a player panicked"));
                readings.push((loud?, quiet?));
            }
            anyhow::Ok(())
        })?;
    }
    ensure!(
        readings.len() > 1,
        "it needs two tracks of a minute or more"
    );

    let (mut same, mut other) = (Vec::new(), Vec::new());
    for (from, (loud, _)) in readings.iter().enumerate() {
        for (to, (_, quiet)) in readings.iter().enumerate() {
            let steps = if from == to { &mut same } else { &mut other };
            steps.push((loud.lufs - quiet.lufs).abs());
        }
    }
    println!("{} tracks, the first {} s", readings.len(), args.seconds);
    report("the same track, 12 dB down", same);
    report("another track, 12 dB down", other);
    let peaks = readings.iter().map(|(a, b)| a.peak_db.max(b.peak_db));
    println!(
        "highest true peak: {:.1} dBFS",
        peaks.fold(f64::MIN, f64::max)
    );
    Ok(())
}

fn report(name: &str, mut steps: Vec<f64>) {
    steps.sort_by(f64::total_cmp);
    let within = 100 * steps.partition_point(|&step| step <= 2.0) / steps.len();
    let (median, worst) = (steps[steps.len() / 2], steps[steps.len() - 1]);
    println!("{name}: median {median:.1} LU apart, worst {worst:.1}, {within}% within 2 LU");
}

fn listen(song: &[f32], gain: f32, seconds: usize) -> Result<Reading> {
    let buffer = Pool::new(Limits::default()).station();
    let samples = Samples {
        samples: song.iter().map(|sample| sample * gain).collect(),
        sample_rate: RATE,
        channels: 1,
    };
    buffer.push_samples(Ticks::ZERO, &samples);
    buffer.mark_gap();
    let player = Player::new(OutputChoice::None);
    let mut tap = player.listen();
    let start = Start::At(Ticks::of_seconds(HELD_SECONDS / 2.0));
    player.play(Cue { buffer, start });
    let mut wav = Vec::new();
    while wav.len() < seconds * OUTPUT_RATE as usize * 4 {
        wav.extend(tap.blocking_next().context("the player stopped")?);
    }
    measure(&wav)
}

fn measure(wav: &[u8]) -> Result<Reading> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(wav)?;
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.arg("-i").arg(file.path());
    let output = ffmpeg
        .args(["-af", "ebur128=peak=true", "-f", "null", "-"])
        .output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    let last = |label| {
        let (_, after) = report.rsplit_once(label)?;
        after.split_whitespace().next()?.parse().ok()
    };
    let (lufs, peak_db) = last(" I: ")
        .zip(last(" Peak: "))
        .context("ffmpeg measured nothing")?;
    Ok(Reading { lufs, peak_db })
}
