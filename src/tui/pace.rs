//! When to draw: at once for the user, and within a budget of bytes for everything else.

use std::time::{Duration, Instant};

/// Bytes a second for each cell of the screen: 7.7 kB/s at 80x24.
const BUDGET_PER_CELL: f64 = 4.0;
/// 1 kB/s at 80x24, which a 9600 baud line carries.
const LOW_BUDGET_PER_CELL: f64 = 0.5;
/// The engine's answer to a key comes within this, and is shown as promptly as the key.
const ANSWER_TIME: Duration = Duration::from_millis(150);

pub struct Pace {
    bytes_per_cell_second: f64,
    prompt_until: Instant,
    paid_at: Instant,
}

impl Pace {
    pub fn new(low_bandwidth: bool, now: Instant) -> Self {
        Self {
            bytes_per_cell_second: if low_bandwidth {
                LOW_BUDGET_PER_CELL
            } else {
                BUDGET_PER_CELL
            },
            // The first snapshot is waited for like an answer, and may take longer.
            prompt_until: now + 4 * ANSWER_TIME,
            paid_at: now,
        }
    }

    pub fn user_acted(&mut self, now: Instant) {
        self.prompt_until = now + ANSWER_TIME;
        self.paid_at = now;
    }

    /// How long the next frame must wait.
    pub fn wait(&self, now: Instant) -> Duration {
        self.paid_at.saturating_duration_since(now)
    }

    pub fn drew(&mut self, bytes: usize, cells: u32, now: Instant) {
        if now > self.prompt_until {
            let budget = self.bytes_per_cell_second * f64::from(cells.max(1));
            self.paid_at = now + Duration::from_secs_f64(bytes as f64 / budget);
        }
    }
}
