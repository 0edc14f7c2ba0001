//! Fits the projection behind "sounds like" on a folder of music, with no labels. It needs ffmpeg.
//!
//! `scripts/refit-likeness` fetches the music of the shipped projection and runs this.

#[path = "../support/effects.rs"]
mod effects;
mod fit;
mod pieces;
mod station;
mod traits;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use std::path::PathBuf;
use tunewatch::source::file::audio_files;

/// With fewer, most of the vector's dimensions would be noise.
const FEWEST_SONGS: usize = 50;

/// Fits the projection behind "sounds like" on a folder of music
#[derive(Parser)]
struct Args {
    /// Music of many kinds; tracks under a minute are left out
    folder: PathBuf,
    /// Where to write the projection
    output: PathBuf,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files = audio_files(&args.folder)
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;
    let songs = files.par_iter().enumerate().filter_map(|(number, path)| {
        let excerpt = pieces::Excerpt::read(path);
        let excerpt = excerpt
            .inspect_err(|error| eprintln!("Left out: {error:#}"))
            .ok()??;
        excerpt.cut(number).transpose()
    });
    let songs = songs.collect::<Result<Vec<_>>>()?;
    ensure!(
        songs.len() >= FEWEST_SONGS,
        "{} songs are too few: give at least {FEWEST_SONGS}",
        songs.len()
    );
    std::fs::write(&args.output, fit::fit(&songs)?.to_bytes())
        .with_context(|| format!("cannot write {}", args.output.display()))?;
    println!("Fitted {} on {} songs.", args.output.display(), songs.len());
    Ok(())
}
