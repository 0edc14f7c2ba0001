//! Whole files: their tags, and every container and codec that symphonia reads.

#![no_main]

use tunewatch::source::file::AudioFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The fuzzer's hook would abort at a panic that tunewatch catches. Any other still counts.
    drop(std::panic::take_hook());
    if let Ok(mut file) = AudioFile::from_bytes("file", bytes.to_vec()) {
        assert!(!file.title().contains(char::is_control));
        if let Ok(Some(audio)) = file.next_audio() {
            assert!(audio.samples.iter().all(|sample| sample.is_finite()));
        }
    }
});
