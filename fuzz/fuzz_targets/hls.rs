//! HLS playlists and their titles.

#![no_main]

use tunewatch::source::Title;
use tunewatch::source::hls::Playlist;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Playlist::Media(media)) = Playlist::parse(&String::from_utf8_lossy(bytes)) {
        for title in media
            .segments
            .iter()
            .filter_map(|segment| segment.title.as_deref())
        {
            assert!(!Title::announced(title).text.contains(char::is_control));
        }
    }
});
