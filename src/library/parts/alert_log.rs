//! The engine's alerts and problems. They share the library's file, and nothing else.

use crate::library::LibraryError;
use crate::library::store::Database;
use jiff::Timestamp;
use std::sync::Arc;

pub struct AlertLog(pub(in crate::library) Arc<Database>);

impl AlertLog {
    /// Stores an event with the next batch. Only the last 10,000 are kept.
    pub fn add(&self, time: Timestamp, json: String) {
        self.0.waiting().events.push_back((time, json));
    }

    /// Oldest first, with those that a full disk has kept from being saved.
    pub fn since(&self, since: Option<Timestamp>) -> Result<Vec<String>, LibraryError> {
        self.0.events_since(since)
    }
}
