//! How unevenly a channel's audio arrives. Icecast trickles; HLS sends a segment and falls silent.

use std::time::{Duration, Instant};

/// A connection's opening burst is over by then, and says nothing of what follows.
const OPENING: Duration = Duration::from_secs(2);
/// Assumed until the first lull has been seen: the longest HLS segments in common use.
const ASSUMED_LULL: Duration = Duration::from_secs(10);
/// A longer silence was an outage.
const LONGEST_LULL: Duration = Duration::from_secs(15);
/// A lull counts for one to two of these.
const MEMORY: Duration = Duration::from_secs(30);

pub struct Cadence {
    first_arrival: Instant,
    last_arrival: Instant,
    period_start: Instant,
    /// The longest lull of this period, and of the one before.
    lulls: [Duration; 2],
}

impl Cadence {
    pub fn new(now: Instant) -> Self {
        Self {
            first_arrival: now,
            last_arrival: now,
            period_start: now,
            lulls: [Duration::ZERO; 2],
        }
    }

    pub fn arrived(&mut self, now: Instant) {
        if now - self.period_start > MEMORY {
            self.lulls = [Duration::ZERO, self.lulls[0]];
            self.period_start = now;
        }
        self.lulls[0] = self.lulls[0].max(LONGEST_LULL.min(now - self.last_arrival));
        self.last_arrival = now;
    }

    /// How long the audio that is here may have to last before more comes.
    pub fn longest_wait(&self, now: Instant) -> Duration {
        let lull = if self.last_arrival - self.first_arrival < OPENING {
            ASSUMED_LULL
        } else {
            self.lulls[0].max(self.lulls[1])
        };
        lull.saturating_sub(now - self.last_arrival)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait_after(arrivals_ms: impl IntoIterator<Item = u64>, now_ms: u64) -> u128 {
        let start = Instant::now();
        let mut cadence = Cadence::new(start);
        for ms in arrivals_ms {
            cadence.arrived(start + Duration::from_millis(ms));
        }
        let now = start + Duration::from_millis(now_ms);
        cadence.longest_wait(now).as_millis()
    }

    #[test]
    fn segments_must_last_until_the_next_is_due() {
        assert_eq!(wait_after([6000, 12_000, 18_000], 19_000), 5000);
    }

    #[test]
    fn an_opening_burst_is_taken_for_segments() {
        assert_eq!(wait_after([100, 200], 1200), 9000);
    }

    #[test]
    fn a_trickle_forgets_an_old_stall() {
        assert_eq!(wait_after((8000..=80_000).step_by(100), 80_000), 100);
    }
}
