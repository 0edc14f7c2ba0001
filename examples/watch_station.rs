//! Prints what a station plays, as the library sees it, with no engine and no files.
//!
//!     cargo run --release --example watch_station -- URL

use anyhow::{Context, Result};
use tunewatch::channel::{ChannelEvent, Pipeline, PipelineOptions};
use tunewatch::codec::{Decoder, Purpose};
use tunewatch::library::Library;
use tunewatch::model::Voter;
use tunewatch::source::{Address, Network, Station, StationEvent, Traffic};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let address = Address::parse(
        &std::env::args()
            .nth(1)
            .context("usage: watch_station URL")?,
    )?;
    let mut station = Station::new(Network::new()?, address, None, Traffic::default());
    let options = PipelineOptions {
        voter: Voter::Adaptive,
        learn: true,
        history: None,
    };
    let mut pipeline = Pipeline::new(Library::temporary()?, options);
    let (mut decoder, mut mono) = (None, Vec::new());
    loop {
        match station.next().await {
            StationEvent::Connecting => println!("connecting"),
            StationEvent::Connected(_) => println!("live"),
            StationEvent::Offline(cause) => println!("offline: {cause}"),
            StationEvent::Gap => pipeline.interrupt(),
            StationEvent::Format(format) => {
                decoder = Some(Decoder::new(&format, Purpose::Analysis)?)
            }
            StationEvent::Title(title) => pipeline.announce(&title.text, title.advert),
            StationEvent::Packets(packets) => {
                let Some(decoder) = &mut decoder else {
                    continue;
                };
                for packet in packets {
                    mono.clear();
                    decoder.decode(&packet, &mut mono);
                    pipeline.push(&mono, decoder.audio(&mono).sample_rate);
                }
            }
        }
        while let Some(event) = pipeline.pop_event() {
            match event {
                ChannelEvent::SongStarted { song, title } => {
                    println!(
                        "song {song} is on: {}",
                        title.as_deref().unwrap_or("no title")
                    );
                }
                ChannelEvent::Closed { segment, .. } => {
                    let (start, end) = (segment.start.seconds(), segment.end.seconds());
                    println!("{} from {start:.0} s to {end:.0} s", segment.kind);
                }
            }
        }
    }
}
