//! SHOUTcast's response head, its blocks of metadata, and the titles in them.

#![no_main]

use std::num::NonZeroUsize;
use tunewatch::source::icy::{Head, Piece, Splitter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let head = Head::parse(&bytes[..Head::length(bytes).unwrap_or(bytes.len())]);
    assert!(!head.reason.contains(char::is_control));
    let mut splitter = Splitter::new(NonZeroUsize::new(1), None);
    for mut chunk in bytes.chunks(37) {
        while let Some(piece) = splitter.next(&mut chunk) {
            if let Piece::Title(title) = piece {
                assert!(!title.text.contains(char::is_control));
            }
        }
    }
});
