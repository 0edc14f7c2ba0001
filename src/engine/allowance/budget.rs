//! Which stations a day's remaining data can pay for. It knows no clock and no channel.
//!
//! Stations that are played, recorded or watched for faults run while any data is left. The others
//! are only there to be jumped to, which is of use only while the user is present. So their share
//! is spread over the hours that the user is likely to stay, and is not touched before they come.

/// How long a user is taken to stay in a day.
const USUAL_STAY_SECONDS: f64 = 4.0 * 3600.0;
/// Whoever has stayed longer than that is taken to stay this much more.
const LEAST_STAY_SECONDS: f64 = 1800.0;
/// One station can be played for this long after the user was expected to leave.
const OVERTIME_SECONDS: f64 = 2.0 * 3600.0;
/// 128 kbit/s, for a station that has not been heard yet.
pub(super) const USUAL_BYTES_PER_SECOND: f64 = 16_000.0;

/// Why a station should run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    Played,
    /// Recorded, or watched for faults.
    Watched,
    /// It may be jumped to; the higher the figure, the likelier.
    Prospect(f32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub need: Need,
    pub bytes_per_second: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Day {
    pub bytes_left: f64,
    pub seconds_left: f64,
    pub is_attended: bool,
    pub attended_seconds: f64,
}

/// For each claim, whether its station may run now.
pub(super) fn grant(claims: &[Claim], day: Day) -> Vec<bool> {
    let rate_of = |wanted: fn(&Need) -> bool| -> f64 {
        let claims = claims.iter().filter(|claim| wanted(&claim.need));
        claims.map(|claim| claim.bytes_per_second).sum()
    };
    if day.bytes_left <= 0.0 || rate_of(|_| true) * day.seconds_left <= day.bytes_left {
        return vec![day.bytes_left > 0.0; claims.len()];
    }
    let stay = (USUAL_STAY_SECONDS - day.attended_seconds)
        .max(LEAST_STAY_SECONDS)
        .min(day.seconds_left);
    let played = rate_of(|need| *need == Need::Played).max(USUAL_BYTES_PER_SECOND);
    let spare = day.bytes_left
        - played * (stay + OVERTIME_SECONDS).min(day.seconds_left)
        - rate_of(|need| *need == Need::Watched) * day.seconds_left;
    let mut rate_left = if day.is_attended {
        spare / stay
    } else {
        (spare - rate_of(|need| matches!(need, Need::Prospect(_))) * stay) / day.seconds_left
    };

    let (mut granted, mut prospects) = (vec![true; claims.len()], Vec::new());
    for (place, claim) in claims.iter().enumerate() {
        if let Need::Prospect(promise) = claim.need {
            prospects.push((place, promise));
        }
    }
    prospects.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (place, _) in prospects {
        let rate = claims[place].bytes_per_second;
        granted[place] = rate <= rate_left;
        if granted[place] {
            rate_left -= rate;
        }
    }
    granted
}

#[cfg(test)]
mod tests {
    use super::*;
    use Need::{Played, Prospect, Watched};

    fn granted(megabytes: f64, hours: f64, is_attended: bool) -> Vec<bool> {
        let claims = [Prospect(0.2), Played, Prospect(0.9), Watched].map(|need| Claim {
            need,
            bytes_per_second: USUAL_BYTES_PER_SECOND,
        });
        let day = Day {
            bytes_left: megabytes * 1e6,
            seconds_left: hours * 3600.0,
            is_attended,
            attended_seconds: 0.0,
        };
        grant(&claims, day)
    }

    #[test]
    fn the_least_likely_station_rests_first_and_the_needed_ones_last() {
        // An hour of one station is 57.6 MB.
        assert_eq!(granted(240.0, 1.0, true), [true; 4]);
        assert_eq!(granted(180.0, 1.0, true), [false, true, true, true]);
        assert_eq!(granted(1.0, 1.0, true), [false, true, false, true]);
        assert_eq!(granted(0.0, 1.0, true), [false; 4]);
    }

    #[test]
    fn the_evenings_data_is_not_spent_in_the_morning() {
        assert_eq!(granted(2000.0, 18.0, false), [false, true, false, true]);
        assert_eq!(granted(2000.0, 18.0, true), [true; 4]);
        assert_eq!(granted(3000.0, 18.0, false), [false, true, true, true]);
    }
}
