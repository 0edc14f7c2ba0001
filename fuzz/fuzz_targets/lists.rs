//! M3U, PLS, XML, JSON, tables and typed lists. Whatever can be imported must survive an export.

#![no_main]

use tunewatch::source::lists::{self, ListFormat, Listed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(list) = lists::parse(bytes) else {
        return;
    };
    for format in [ListFormat::M3u, ListFormat::Xspf, ListFormat::Opml] {
        let again = lists::parse(lists::write(&list.stations, format, true).as_bytes()).unwrap();
        let name = |station: &Listed| station.name.clone();
        assert!(
            again
                .stations
                .iter()
                .map(name)
                .eq(list.stations.iter().map(name))
        );
    }
});
