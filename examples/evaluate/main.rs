//! Measures tunewatch's accuracy on any folder of music. It needs ffmpeg.
//!
//!     cargo run --release --example evaluate -- --help

mod corpus;
mod summary;
mod summary_hmm;

use clap::Parser;

/// Measures tunewatch's accuracy on a folder of music
#[derive(Parser)]
enum Evaluation {
    Summary(summary::Args),
}

fn main() -> anyhow::Result<()> {
    match Evaluation::parse() {
        Evaluation::Summary(args) => summary::run(args),
    }
}
