//! A station's clock and the sound card's never agree. Playing a trifle faster or slower keeps
//! the distance behind live steady, where it would otherwise run out or grow for ever.

use super::BLOCK_SECONDS;

/// The lead is judged by its lowest point in this long, which spans the bursts of HLS.
const WINDOW_SECONDS: f64 = 20.0;
/// Less than this is the network's jitter, and the speed stays exactly 1.
const TOLERANCE_SECONDS: f64 = 0.25;
/// An error is worked off over this long: many windows, so the loop cannot oscillate.
const SETTLING_SECONDS: f64 = 300.0;
/// Three and a half cents, which no one hears, and ten times the error of a poor crystal.
pub const MOST_CORRECTION: f64 = 0.002;

pub struct Drift {
    /// The lead of the first window, which is the one to keep.
    first_lead: Option<f64>,
    lowest_lead: f64,
    elapsed_seconds: f64,
    speed: f64,
}

impl Drift {
    pub fn new() -> Self {
        Self {
            first_lead: None,
            lowest_lead: f64::INFINITY,
            elapsed_seconds: 0.0,
            speed: 1.0,
        }
    }

    /// Takes the seconds of audio ahead of the playhead, once a block, and returns the speed to
    /// play at. A lead that began below `least_lead` is slowly built up to it.
    pub fn push(&mut self, lead: f64, least_lead: f64) -> f64 {
        self.lowest_lead = self.lowest_lead.min(lead);
        self.elapsed_seconds += BLOCK_SECONDS;
        if self.elapsed_seconds >= WINDOW_SECONDS {
            let lead = std::mem::replace(&mut self.lowest_lead, f64::INFINITY);
            let error = lead - self.first_lead.get_or_insert(lead).max(least_lead);
            let excess = error - error.clamp(-TOLERANCE_SECONDS, TOLERANCE_SECONDS);
            self.speed = 1.0 + (excess / SETTLING_SECONDS).clamp(-MOST_CORRECTION, MOST_CORRECTION);
            self.elapsed_seconds = 0.0;
        }
        self.speed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lowest lead in the last minute of three hours, for a station that sends bursts.
    fn final_lead(station_speed: f64, burst_seconds: f64, first_lead: f64) -> f64 {
        let (mut drift, mut played, mut lowest) = (Drift::new(), 0.0, f64::INFINITY);
        for block in 0..(10_800.0 / BLOCK_SECONDS) as u32 {
            let now = f64::from(block) * BLOCK_SECONDS;
            let sent = ((now * station_speed / burst_seconds).floor() + 1.0) * burst_seconds;
            let lead = first_lead + sent - played;
            played += BLOCK_SECONDS * drift.push(lead, 6.0);
            if now > 10_740.0 {
                lowest = lowest.min(lead);
            }
        }
        lowest
    }

    #[test]
    fn the_lead_holds_when_a_clock_is_off_by_a_thousandth() {
        for (speed, burst) in [(1.001, 0.1), (0.999, 0.1), (1.001, 10.0), (0.999, 10.0)] {
            let lead = final_lead(speed, burst, 6.0);
            assert!((lead - 6.0).abs() < 0.7, "{lead} at {speed}, {burst}");
        }
    }

    #[test]
    fn a_short_lead_grows_and_a_rewound_one_stays() {
        assert!(final_lead(1.0, 0.1, 2.0) > 5.5);
        assert!((final_lead(1.0, 0.1, 90.0) - 90.0).abs() < 0.1);
    }
}
