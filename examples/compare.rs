//! How alike do two files sound, and is the second an excerpt of the first?
//!
//!     cargo run --release --example compare -- one.mp3 other.flac

use anyhow::{Result, bail};
use std::path::PathBuf;
use tunewatch::files;
use tunewatch::library::Library;

fn main() -> Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [first, second] = paths.as_slice() else {
        bail!("usage: compare FILE FILE")
    };
    let library = Library::temporary()?;

    let likeness = library.likeness(&files::sound_of(first)?, &files::sound_of(second)?);
    println!("They sound {:.0}% alike.", 100.0 * likeness);

    files::learn(&library, &paths[..1], Default::default()).remove(0)?;
    match files::identify(&library, second)?.offset {
        Some(offset) => {
            println!("They are one recording: the second starts {offset:.1} s into the first.")
        }
        None => println!("They are different recordings."),
    }
    Ok(())
}
