//! tunewatch listens to many radio stations at once, learns their songs from the air, and finds
//! the channel that sounds like the one you are hearing.

pub mod analysis;
pub mod backup;
pub mod channel;
pub mod cli;
pub mod codec;
pub mod config;
pub mod copies;
pub mod demo;
pub mod discover;
pub mod engine;
pub mod files;
pub mod identity;
pub mod library;
pub mod likes;
pub mod meter;
mod metrics;
pub mod model;
pub mod playback;
pub mod protocol;
pub mod recorder;
pub mod remote;
pub mod reports;
pub mod rewind;
pub mod sound;
pub mod source;
pub mod summary;
pub mod synth;
pub mod text;
pub mod titles;
pub mod tui;
pub mod when;
