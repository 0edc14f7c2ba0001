//! Keeps a station from being downloaded faster than it plays, over all its connections.

use crate::codec::Packet;
use crate::model::Ticks;
use std::time::Duration;
use tokio::time::Instant;

/// How far audio that waits to be fetched may run ahead: about the burst of a live server.
const ON_DEMAND_LEAD: Duration = Duration::from_secs(6);
/// Far more than any live server sends at once. Only a file of no stated length gets here.
const LIVE_LEAD: Duration = Duration::from_secs(600);
/// A live station's clock may run this much faster than ours without ever being held back.
const FASTEST_LIVE_CLOCK: f64 = 1.01;
/// Audio that is held back comes in pieces of this length, as a live server's does.
const PIECE: Duration = Duration::from_millis(250);

/// Who decides how fast a connection's audio comes.
#[derive(Clone, Copy)]
pub enum Supply {
    /// The server, or so it seems: a file of no stated length looks the same.
    Live,
    /// We do. Unpaced, playback would starve between HLS segments, and a recording would be
    /// downloaded over and over at full speed.
    OnDemand,
    /// We have drifted back from the live edge, and take all that there is.
    Overdue,
}

#[derive(Default)]
pub struct Pace {
    /// When the audio that was given out so far would end, had it been played as it came.
    until: Option<Instant>,
}

impl Pace {
    /// How many of these packets to give out next, and how long to wait before that.
    pub fn admit(&mut self, packets: &[Packet], supply: Supply, now: Instant) -> (usize, Duration) {
        let (lead, speed) = match supply {
            Supply::Live => (LIVE_LEAD, FASTEST_LIVE_CLOCK),
            Supply::OnDemand => (ON_DEMAND_LEAD, 1.0),
            Supply::Overdue => return (packets.len(), Duration::ZERO),
        };
        let ahead = (self.until.unwrap_or(now) - now).min(lead);
        let room = Ticks::of_seconds((lead - ahead).max(PIECE).as_secs_f64());
        let mut length = Ticks::ZERO;
        let last = packets.iter().position(|packet| {
            length += packet.duration;
            length >= room
        });
        let ahead = ahead + Duration::from_secs_f64(length.seconds() / speed);
        self.until = Some(now + ahead);
        let count = last.map_or(packets.len(), |last| last + 1);
        (count, ahead.saturating_sub(lead))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second() -> [Packet; 1] {
        [Packet {
            bytes: "a".into(),
            duration: Ticks::of_seconds(1.0),
        }]
    }

    /// The seconds that it takes to give out this much audio, all of it at hand.
    fn time_for(pace: &mut Pace, now: &mut Instant, seconds: u32, supply: Supply) -> u64 {
        let start = *now;
        for _ in 0..seconds {
            *now += pace.admit(&second(), supply, *now).1;
        }
        (*now - start).as_secs()
    }

    #[test]
    fn past_the_longest_burst_a_server_is_held_to_the_clock() {
        let (mut pace, mut now) = (Pace::default(), Instant::now());
        assert_eq!(time_for(&mut pace, &mut now, 600, Supply::Live), 0);
        assert_eq!(time_for(&mut pace, &mut now, 3600, Supply::Live), 3558);
        assert_eq!(time_for(&mut pace, &mut now, 60, Supply::OnDemand), 60);
        assert_eq!(time_for(&mut pace, &mut now, 60, Supply::Overdue), 0);
    }

    #[test]
    fn a_live_station_with_a_fast_clock_is_never_held_back() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        for sent in 0..200_000 {
            let now = start + Duration::from_secs_f64(f64::from(sent) / 1.005);
            assert!(pace.admit(&second(), Supply::Live, now).1.is_zero());
        }
    }
}
