//! The engine with its feeds filled by hand, so that minutes of programme pass in a moment.

use super::feed::Feed;
use super::feed::tests::{RATE, packets, panic_in_decoder};
use super::*;
use std::sync::Arc;
use tempfile::TempDir;

struct Rig {
    engine: Engine,
    folder: TempDir,
}

impl Rig {
    /// Its links never run, as long as the test awaits nothing.
    fn connecting(names: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let station = |name| format!("[[station]]\nname = '{name}'\nurl = 'http://127.0.0.1:1/'\n");
        std::fs::write(
            home.stations(),
            names.iter().map(station).collect::<String>(),
        )
        .unwrap();
        let engine = Engine::start(&home, Settings::default(), Options::default()).unwrap();
        Self { engine, folder }
    }

    fn feed(&self, channel: usize) -> Arc<Feed> {
        self.engine.roster.channels[channel].feed.clone().unwrap()
    }
}

#[tokio::test]
async fn a_decoder_that_always_panics_is_tried_ever_more_rarely_until_it_works() {
    let (mut rig, began) = (Rig::connecting(&["broken"]), Instant::now());
    let mut panics_in = |seconds: std::ops::Range<u64>| {
        let mut panics = Vec::new();
        for second in seconds {
            if rig.engine.roster.channels[0].link.is_some() && !(200..400).contains(&second) {
                panic_in_decoder(&rig.feed(0));
                panics.push(second);
            }
            rig.engine.roster.tend(began + Duration::from_secs(second));
        }
        panics
    };
    assert_eq!(panics_in(0..200), [0, 3, 8, 17, 34, 67, 128, 189]);
    assert_eq!(panics_in(200..410), [400, 403, 408]);
}
