//! What stations send as titles, the habits learned from them, and typed formats and times.

#![no_main]

use tunewatch::model::{Kind, SongId};
use tunewatch::titles::{self, Airing, Habits, Sent};
use tunewatch::when;

/// Enough songs for a habit to be learned.
const MOST_LINES: usize = 40;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let format = text.lines().next().and_then(|line| line.parse().ok());
    let mut habits = Habits::new("Harbour FM", format);
    for (song, line) in (1..).zip(text.lines().take(MOST_LINES)) {
        let unpacked = titles::unpack(line);
        assert!(!unpacked.text.contains(char::is_control));
        let texts = [Sent {
            text: unpacked.text,
            advert: unpacked.advert,
            at: 0.0,
            seconds: 200.0,
        }];
        habits.learn(&Airing {
            kind: Kind::Music,
            song: Some(SongId(song)),
            seconds: 200.0,
            texts: &texts,
        });
        if let Some(name) = habits.read(&texts[0].text).name() {
            assert!(!name.to_string().contains(char::is_control));
        }
        when::parse_time(line).ok();
        when::parse_duration(line).ok();
    }
});
