//! HLS playlists: their variables, variants, titles and advert breaks.

#![no_main]

use tunewatch::source::hls::{Break, Playlist, Variables, substitute};
use tunewatch::source::{Address, Title, limits};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let address = Address::parse("http://home.test/a?token=1&line=%0A%23EXT-X-ENDLIST").unwrap();
    // The second time, it imports from itself as a media playlist does from its master.
    let master = substitute(&text, &address, &Variables::default());
    let master = master.map(|(_, variables)| variables).unwrap_or_default();
    let Ok((filled, _)) = substitute(&text, &address, &master) else {
        return;
    };
    assert!(filled.len() <= limits::PLAYLIST_BYTES.max(text.len()));
    assert!(filled.lines().count() <= text.lines().count());
    if let Ok(Playlist::Media(media)) = Playlist::parse(&filled) {
        let adverts = Break::default().mark(&media.segments, bytes.len() % 3);
        assert_eq!(adverts.len(), media.segments.len());
        for segment in &media.segments {
            assert!(segment.seconds > 0.0 && segment.break_left.is_none_or(f64::is_finite));
            let title = Title::announced(segment.label.as_deref().unwrap_or_default());
            assert!(!title.text.contains(char::is_control));
        }
    }
});
