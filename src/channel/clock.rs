//! Ties a channel's audio to the time of day.

use crate::model::Ticks;
use jiff::{SignedDuration, Timestamp};

/// Audio that comes this late was not held up on the way: the clock stepped, or the machine slept.
pub(super) const STEP: SignedDuration = SignedDuration::from_secs(45);
/// Follows a station's drift within minutes, and passes over a late packet.
const DRIFT_SHARE: i32 = 500;

#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    /// When tick zero would have been on air.
    zero: Option<Timestamp>,
    /// When the latest audio arrived.
    latest: Option<Timestamp>,
}

impl Clock {
    /// Whether the audio at `at`, arriving at `time`, cannot have followed on from the last.
    pub fn has_stepped(&self, at: Ticks, time: Timestamp) -> bool {
        let is_late = self
            .time_of(at)
            .is_some_and(|due| time.duration_since(due) >= STEP);
        is_late
            || self
                .latest
                .is_some_and(|latest| latest.duration_since(time) >= STEP)
    }

    /// Notes that the audio at `at` arrived at `time`. It can be late, but never early.
    pub fn anchor(&mut self, at: Ticks, time: Timestamp) {
        let Ok(seen) = time.checked_sub(duration(at)) else {
            return;
        };
        let drifted = self.zero.and_then(|zero| {
            let late = seen.duration_since(zero);
            (late.is_positive() && late < STEP).then(|| zero + late / DRIFT_SHARE)
        });
        (self.zero, self.latest) = (drifted.or(Some(seen)), Some(time));
    }

    pub fn time_of(&self, at: Ticks) -> Option<Timestamp> {
        self.zero?.checked_add(duration(at)).ok()
    }
}

fn duration(ticks: Ticks) -> SignedDuration {
    SignedDuration::from_millis((ticks.0 / (Ticks::PER_SECOND / 1000)) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second_of_zero(arrivals: &[(f64, i64)]) -> i64 {
        let mut clock = Clock::default();
        for &(at, second) in arrivals {
            clock.anchor(
                Ticks::of_seconds(at),
                Timestamp::from_second(second).unwrap(),
            );
        }
        clock.time_of(Ticks::ZERO).unwrap().as_second()
    }

    #[test]
    fn a_burst_is_audio_from_before_the_connection() {
        assert_eq!(second_of_zero(&[(0.0, 100), (4.0, 100), (5.0, 101)]), 96);
    }

    #[test]
    fn a_late_packet_is_passed_over_but_a_step_of_the_clock_is_followed() {
        assert_eq!(second_of_zero(&[(0.0, 100), (1.0, 109)]), 100);
        assert_eq!(second_of_zero(&[(0.0, 100), (1.0, 3701)]), 3700);
    }
}
