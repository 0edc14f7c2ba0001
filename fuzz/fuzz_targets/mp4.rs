//! MP4, as a segment of HLS and as a file.

#![no_main]

use std::io::Cursor;
use tunewatch::codec::{ContainerFile, Demuxer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The fuzzer's hook would abort at a panic that tunewatch catches. Any other still counts.
    drop(std::panic::take_hook());
    let mut items = Vec::new();
    Demuxer::default().push_mp4(&[], bytes, &mut items).ok();
    if let Ok(Some(mut file)) = ContainerFile::open(Box::new(Cursor::new(bytes.to_vec()))) {
        file.read(&mut items).ok();
    }
    tunewatch_fuzz::play(&items);
});
