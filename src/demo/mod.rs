//! Stations on loopback, with no network and no files.
