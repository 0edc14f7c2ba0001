//! Prints what a station plays, as the library sees it, with no engine and no files.
//!
//!     cargo run --release --example watch_station -- URL

use anyhow::{Context, Result};
use tunewatch::{Library, News, Station};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let url = std::env::args()
        .nth(1)
        .context("usage: watch_station URL")?;
    let mut station = Station::open(&url, &Library::temporary()?)?;
    loop {
        match station.next().await {
            News::Live => println!("live"),
            News::Offline(cause) => println!("offline: {cause}"),
            News::Song { song, title } => {
                println!(
                    "song {song} is on: {}",
                    title.as_deref().unwrap_or("no title")
                );
            }
            News::Ended { kind, seconds, .. } => {
                println!("{kind} from {:.0} s to {:.0} s", seconds.start, seconds.end);
            }
            _ => {}
        }
    }
}
