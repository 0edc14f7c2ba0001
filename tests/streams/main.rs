//! Everything between an address or a file and its samples, on fixtures that ffmpeg encodes.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/http.rs"]
mod http;
#[path = "../support/icecast.rs"]
mod icecast;

mod codecs;
mod directory;
mod discover;
mod fixtures;
mod hls;
mod lists;
mod outages;
mod refusals;
mod secrets;
mod servers;
mod splits;
mod transports;

/// The fuzzer made this file from a fragmented MP4 of a tone.
#[test]
fn an_mp4_whose_samples_lie_past_any_file_is_refused() {
    let bytes = include_bytes!("fixtures/far-offset.m4a").to_vec();
    assert!(tunewatch::source::file::AudioFile::from_bytes("far.m4a", bytes).is_err());
}
