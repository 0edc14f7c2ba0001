//! How long to wait before connecting again.

use crate::model::Ticks;
use std::time::Duration;
use tokio::time::Instant;

const FIRST_WAIT: Duration = Duration::from_millis(250);
/// Retries stay this close through a short outage, so that audio is back within 5 s of its end.
const EAGER_WAIT: Duration = Duration::from_secs(3);
/// In a long outage the wait is this part of the time that it has lasted.
const OUTAGE_PER_WAIT: u32 = 20;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// What may be downloaded in vain before that slows the retries: a minute of eager ones, for a
/// server that sends its last half minute each time.
const FREE_BYTES: u64 = 16 << 20;
/// Past that, a station that gives nothing costs no more than one that plays at 128 kbit/s.
const VAIN_BYTES_PER_SECOND: u64 = 16_000;

/// A connection that brought this much new audio worked, however soon it closed.
const WORKING_AUDIO: Ticks = Ticks::of_seconds(1.0);

/// Each `bytes` is the count of all that the station has downloaded.
pub struct Retries {
    /// When the failures began, and how many there have been.
    outage: Option<(Instant, u32)>,
    /// The time and the bytes at the last new audio.
    last_heard: (Instant, u64),
    /// New audio since the last failure.
    audio: Ticks,
}

impl Retries {
    pub fn new(now: Instant, bytes: u64) -> Self {
        Self {
            outage: None,
            last_heard: (now, bytes),
            audio: Ticks::ZERO,
        }
    }

    /// Notes new audio of this length. An outage is time without any.
    pub fn heard(&mut self, now: Instant, bytes: u64, length: Ticks) {
        self.last_heard = (now, bytes);
        self.audio += length;
        if self.audio >= WORKING_AUDIO {
            self.outage = None;
        }
    }

    /// Gives the wait before the next attempt.
    pub fn failed(&mut self, now: Instant, bytes: u64) -> Duration {
        self.audio = Ticks::ZERO;
        let (since, failures) = self.outage.get_or_insert((now, 0));
        // At random, so that the stations of one server do not all return at once.
        let wait = backoff(*failures, now - *since).mul_f64(1.0 - 0.5 * fastrand::f64());
        *failures = failures.saturating_add(1);
        let (heard_at, useful_bytes) = self.last_heard;
        let in_vain = (bytes - useful_bytes).saturating_sub(FREE_BYTES);
        let paid_off = heard_at + Duration::from_secs(in_vain / VAIN_BYTES_PER_SECOND);
        wait.max(paid_off - now)
    }
}

/// The wait after this many earlier failures in an outage of this length.
fn backoff(failures: u32, outage: Duration) -> Duration {
    let longest = (outage / OUTAGE_PER_WAIT).clamp(EAGER_WAIT, LONGEST_WAIT);
    FIRST_WAIT
        .saturating_mul(2u32.saturating_pow(failures))
        .min(longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_are_eager_at_first_and_sparing_in_a_long_outage() {
        let wait = |failures, seconds| backoff(failures, Duration::from_secs(seconds));
        assert_eq!([wait(0, 0), wait(1, 0)], [FIRST_WAIT, 2 * FIRST_WAIT]);
        assert_eq!(wait(20, 60), EAGER_WAIT);
        assert_eq!(wait(u32::MAX, 86_400), LONGEST_WAIT);
    }

    #[test]
    fn a_day_of_large_downloads_in_vain_costs_what_a_station_does() {
        let start = Instant::now();
        let (mut retries, mut now, mut bytes) = (Retries::new(start, 0), start, 0);
        while now - start < Duration::from_secs(86_400) {
            bytes += 8_000_000;
            now += retries.failed(now, bytes);
        }
        assert_eq!(bytes / 100_000_000, 14);
        retries.heard(now, bytes, WORKING_AUDIO);
        assert!(retries.failed(now, bytes) <= FIRST_WAIT);
    }

    #[test]
    fn short_connections_are_an_outage_only_if_they_bring_next_to_nothing() {
        let last_wait = |seconds| {
            let mut now = Instant::now();
            let (mut retries, mut wait) = (Retries::new(now, 0), Duration::ZERO);
            for _ in 0..100 {
                now += wait + Duration::from_secs_f64(seconds);
                retries.heard(now, 0, Ticks::of_seconds(seconds));
                wait = retries.failed(now, 0);
            }
            wait
        };
        assert!(last_wait(8.0) <= FIRST_WAIT && last_wait(2.0) <= FIRST_WAIT);
        assert!(last_wait(0.1) >= EAGER_WAIT / 2);
    }
}
