//! Audacity's labels and cue sheets.

#![no_main]

use tunewatch::source::labels;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let labels = labels::parse(&String::from_utf8_lossy(bytes), |_| Some(600.0));
    let labels = labels.unwrap_or_default();
    assert!(labels.is_sorted_by(|a, b| a.start <= b.start));
    for label in labels {
        assert!(0.0 <= label.start && label.start <= label.end && label.end.is_finite());
    }
});
