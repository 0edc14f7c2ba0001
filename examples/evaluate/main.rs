//! Measures tunewatch's accuracy on any folder of music. It needs ffmpeg.
//!
//!     cargo run --release --example evaluate -- --help

mod corpus;

use clap::Parser;

/// Measures tunewatch's accuracy on a folder of music
#[derive(Parser)]
enum Evaluation {}

fn main() -> anyhow::Result<()> {
    match Evaluation::parse() {}
}
