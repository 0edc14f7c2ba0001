//! tunewatch listens to many radio stations at once, learns their songs from the air, and finds
//! the channel that sounds like the one you are hearing.
//!
//! Most people want the program. This crate also lets your own program do the same work:
//!
//! - A [`Library`] learns songs from files, names an excerpt, and says what sounds alike.
//! - A [`Station`] listens to a stream, tells what is on, and teaches its songs to a library.
//!
//! ```no_run
//! let library = tunewatch::Library::temporary()?;
//! let song = library.learn("song.flac")?.song;
//! assert_eq!(library.identify("clip.mp3")?.song, Some(song));
//! # Ok::<(), tunewatch::Error>(())
//! ```
//!
//! To steer a running engine, use the program's commands with `--json`.

// Some of the code serves only the tests, the benchmarks and the training programs.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

mod facade;

pub use facade::{Error, Library, News, Station};
pub use files::{Identified, Learned, SegmentRow};
pub use model::{
    ClusterId, HistoryFilter, Kind, Neighbour, PlayRow, Rating, SongFilter, SongId, SongOrder,
    SongRow, Span, VoteShare,
};

/// The whole program, for `main.rs`.
#[doc(hidden)]
pub use cli::main;

/// With the feature `internals` the modules are public, and promise nothing. The private form
/// below is written out because rustfmt finds no file through a macro.
macro_rules! internals {
    ($($module:ident)*) => {$(
        #[cfg(feature = "internals")]
        #[doc(hidden)]
        pub mod $module;
    )*};
}

internals! {
    analysis backup channel cli codec config copies demo discover engine files identity library
    likes meter metrics model playback protocol recorder remote reports rewind sound source summary
    synth text titles tui when
}

#[cfg(not(feature = "internals"))]
mod analysis;
#[cfg(not(feature = "internals"))]
mod backup;
#[cfg(not(feature = "internals"))]
mod channel;
#[cfg(not(feature = "internals"))]
mod cli;
#[cfg(not(feature = "internals"))]
mod codec;
#[cfg(not(feature = "internals"))]
mod config;
#[cfg(not(feature = "internals"))]
mod copies;
#[cfg(not(feature = "internals"))]
mod demo;
#[cfg(not(feature = "internals"))]
mod discover;
#[cfg(not(feature = "internals"))]
mod engine;
#[cfg(not(feature = "internals"))]
mod files;
#[cfg(not(feature = "internals"))]
mod identity;
#[cfg(not(feature = "internals"))]
mod library;
#[cfg(not(feature = "internals"))]
mod likes;
#[cfg(not(feature = "internals"))]
mod meter;
#[cfg(not(feature = "internals"))]
mod metrics;
#[cfg(not(feature = "internals"))]
mod model;
#[cfg(not(feature = "internals"))]
mod playback;
#[cfg(not(feature = "internals"))]
mod protocol;
#[cfg(not(feature = "internals"))]
mod recorder;
#[cfg(not(feature = "internals"))]
mod remote;
#[cfg(not(feature = "internals"))]
mod reports;
#[cfg(not(feature = "internals"))]
mod rewind;
#[cfg(not(feature = "internals"))]
mod sound;
#[cfg(not(feature = "internals"))]
mod source;
#[cfg(not(feature = "internals"))]
mod summary;
#[cfg(not(feature = "internals"))]
mod synth;
#[cfg(not(feature = "internals"))]
mod text;
#[cfg(not(feature = "internals"))]
mod titles;
#[cfg(not(feature = "internals"))]
mod tui;
#[cfg(not(feature = "internals"))]
mod when;
