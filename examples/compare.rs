//! How alike do two files sound, and is the second an excerpt of the first?
//!
//!     cargo run --release --example compare -- one.mp3 other.flac

use anyhow::{Result, bail};
use std::path::PathBuf;
use tunewatch::Library;

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [first, second] = paths.as_slice() else {
        bail!("usage: compare FILE FILE")
    };
    let library = Library::temporary()?;

    let likeness = library.likeness(first, second)?;
    println!("They sound {:.0}% alike.", 100.0 * likeness);

    library.learn(first)?;
    match library.identify(second)?.offset {
        Some(offset) => {
            println!("They are one recording: the second starts {offset:.1} s into the first.")
        }
        None => println!("They are different recordings."),
    }
    Ok(())
}
