//! Measures tunewatch's accuracy on any folder of music. It needs ffmpeg.
//!
//!     cargo run --release --example evaluate -- --help

mod broadcast;
mod corpus;
mod faults;
mod likeness;
mod loudness;
mod recognition;
mod summary;
mod summary_hmm;
mod synthetic;
mod votes;

use clap::Parser;

/// Measures tunewatch's accuracy on a folder of music
#[derive(Parser)]
enum Evaluation {
    /// How alike playback makes the loudness of stations
    Loudness(loudness::Args),
    Recognition(recognition::Args),
    Broadcast(broadcast::Args),
    Votes(votes::Args),
    Faults(faults::Args),
    Likeness(likeness::Args),
    Summary(summary::Args),
}

fn main() -> anyhow::Result<()> {
    match Evaluation::parse() {
        Evaluation::Loudness(args) => loudness::run(args),
        Evaluation::Recognition(args) => recognition::run(args),
        Evaluation::Broadcast(args) => broadcast::run(args),
        Evaluation::Votes(args) => votes::run(args),
        Evaluation::Faults(args) => faults::run(args),
        Evaluation::Likeness(args) => likeness::run(args),
        Evaluation::Summary(args) => summary::run(args),
    }
}
