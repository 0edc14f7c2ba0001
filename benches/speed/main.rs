//! Speed and memory of the real binary, with ffmpeg timed in the same run. Linux only.
//!
//!     cargo bench                                   everything, on synthesised music
//!     cargo bench -- codecs --music ~/Music         one part, on your own

#[path = "../../tests/support/binary.rs"]
mod binary;
mod broadcast;
mod codecs;
mod commands;
mod large_library;
mod ledger;
mod measure;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/playout.rs"]
mod playout;
mod programme;
mod reports;
mod screen;
mod stations;
#[path = "../../examples/evaluate/synthetic.rs"]
mod synthetic;
mod weeks;

use anyhow::Result;
use clap::Parser;
use programme::Programme;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// `scan` beside ffmpeg only decoding, for each codec
    Codecs,
    /// Every command on libraries of each size
    Library,
    /// The reports on a history of a million rows
    Reports,
    /// 500 live stations, with the screen open
    Stations,
    /// Time and memory of deciding the history, over days of 20 channels with no audio
    Ledger,
    /// Memory over days of 20 channels
    Weeks,
    /// Twenty live stations and a full library on a machine with 1 GB
    Small,
}

#[derive(Parser)]
struct Args {
    /// All of them unless named
    parts: Vec<Part>,
    /// Real music in place of the synthesiser's
    #[arg(long, value_name = "DIR")]
    music: Option<PathBuf>,
    /// The length of the programme that is scanned and broadcast
    #[arg(long, default_value_t = 30.0)]
    minutes: f64,
    /// The sizes of library
    #[arg(long, value_delimiter = ',', default_value = "50,1000,10000,100000")]
    songs: Vec<usize>,
    /// How long the channels are simulated for
    #[arg(long, default_value_t = 7.0)]
    days: f64,
    /// For how many seconds live stations are watched
    #[arg(long, default_value_t = 60)]
    watch: u64,
    /// A control group that limits memory to 1 GB, for `small`. Without it, settings stand in
    #[arg(long, value_name = "DIR")]
    group: Option<PathBuf>,
    /// cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let programme = Programme::make(args.music.as_deref(), args.minutes * 60.0)?;
    let is_wanted = |part| args.parts.is_empty() || args.parts.contains(&part);
    if is_wanted(Part::Codecs) {
        codecs::run(&programme)?;
    }
    if is_wanted(Part::Reports) {
        reports::run()?;
    }
    let watched = Duration::from_secs(args.watch);
    let mut largest = binary::Tunewatch::new();
    if is_wanted(Part::Library) {
        largest = large_library::run(&programme, &args.songs)?;
    }
    if is_wanted(Part::Stations) {
        stations::run_many(&programme, &largest, watched)?;
    }
    if is_wanted(Part::Ledger) {
        ledger::run(args.days)?;
    }
    if is_wanted(Part::Weeks) {
        weeks::run(&programme, args.days)?;
    }
    // Last, since this process stays in the group.
    if is_wanted(Part::Small) {
        stations::run_small(&programme, args.group.as_deref(), watched)?;
    }
    Ok(())
}
