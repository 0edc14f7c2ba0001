//! What today has cost so far. It starts again at local midnight, and outlasts a restart.

use super::budget::Day;
use crate::engine::memory::{Memory, Spending};
use crate::protocol::DataUse;
use jiff::ZonedDateTime;

/// The figure on disk runs up to this share of the limit ahead of the true one. So a crash never
/// gives data back, and a day takes about a hundred writes.
const STEP_SHARE: u64 = 100;
/// Left unspent, for what is on its way when the stations are cut off.
const MOST_MARGIN_BYTES: u64 = 1_000_000;

pub(super) struct Account {
    limit: u64,
    today: Spending,
    /// All that the engine had received at the last count.
    received: u64,
    /// The figure on disk.
    noted_bytes: u64,
    memory: Memory,
}

impl Account {
    pub fn new(limit: u64, memory: &Memory) -> Self {
        Self {
            limit,
            today: memory.get().spending,
            received: 0,
            noted_bytes: 0,
            memory: memory.clone(),
        }
    }

    /// `received` counts from the engine's start, and `attended_seconds` from the last call.
    pub fn count(&mut self, received: u64, attended_seconds: f64, now: &ZonedDateTime) {
        if self.today.day != Some(now.date()) {
            self.today = Spending {
                day: Some(now.date()),
                ..Spending::default()
            };
            self.noted_bytes = 0;
        }
        self.today.bytes += received.saturating_sub(self.received);
        self.today.attended_seconds += attended_seconds;
        self.received = received;
        if self.today.bytes >= self.noted_bytes {
            self.note(self.today.bytes + self.limit / STEP_SHARE);
        }
    }

    /// Notes the true figure, as the engine stops.
    pub fn close(&mut self, received: u64) {
        self.note(self.today.bytes + received.saturating_sub(self.received));
    }

    fn note(&mut self, bytes: u64) {
        self.noted_bytes = bytes;
        let spending = Spending {
            bytes,
            ..self.today
        };
        self.memory.update(|memory| memory.spending = spending);
    }

    pub fn is_spent(&self) -> bool {
        self.bytes_left() == 0
    }

    fn bytes_left(&self) -> u64 {
        let margin = (self.limit / 20).min(MOST_MARGIN_BYTES);
        self.limit.saturating_sub(self.today.bytes + margin)
    }

    pub fn day(&self, is_attended: bool, now: &ZonedDateTime) -> Day {
        let midnight = now.end_of_day().unwrap_or_else(|_| now.clone());
        Day {
            bytes_left: self.bytes_left() as f64,
            seconds_left: now.duration_until(&midnight).as_secs_f64().max(1.0),
            is_attended,
            attended_seconds: self.today.attended_seconds,
        }
    }

    pub fn data_use(&self) -> DataUse {
        DataUse {
            spent: self.today.bytes,
            limit: self.limit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Home;

    #[test]
    fn a_crash_gives_nothing_back_and_midnight_gives_everything() {
        let folder = tempfile::tempdir().unwrap();
        let memory = Memory::open(&Home::at(folder.path()));
        let at = |time: &str| format!("{time}[UTC]").parse::<ZonedDateTime>().unwrap();
        let mut account = Account::new(1000, &memory);
        for received in [0, 500, 505] {
            account.count(received, 0.0, &at("2026-05-01T22:00"));
        }
        let mut after_crash = Account::new(1000, &memory);
        assert_eq!(after_crash.data_use().spent, 510);
        after_crash.count(450, 0.0, &at("2026-05-01T23:59"));
        assert!(after_crash.is_spent());
        after_crash.count(457, 0.0, &at("2026-05-02T00:00"));
        after_crash.close(460);
        assert_eq!(Account::new(1000, &memory).data_use().spent, 10);
    }
}
