//! Everything between an address or a file and its samples, on fixtures that ffmpeg encodes.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/http.rs"]
mod http;
#[path = "../support/icecast.rs"]
mod icecast;

mod codecs;
mod directory;
mod fixtures;
mod hls;
mod lists;
mod outages;
mod refusals;
mod splits;
mod transports;
