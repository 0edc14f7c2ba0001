//! M3U, PLS, ASX, XSPF and CSV. Whatever can be imported must survive an export.

#![no_main]

use tunewatch::source::lists::{self, ListFormat, Listed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(list) = lists::parse(bytes) else {
        return;
    };
    let name = |station: &Listed| station.name.clone();
    let again =
        lists::parse(lists::write(&list.stations, ListFormat::Xspf, true).as_bytes()).unwrap();
    assert!(
        again
            .stations
            .iter()
            .map(name)
            .eq(list.stations.iter().map(name))
    );
});
