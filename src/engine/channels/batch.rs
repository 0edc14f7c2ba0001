//! What has arrived on one channel and waits for a worker, with the time at which each part came.

use crate::codec::{Format, Packet};
use crate::model::Ticks;
use crate::rewind::Samples;
use crate::source::Title;
use jiff::{SignedDuration, Timestamp};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A stream is not read while this much of it waits. It covers the burst that opens a connection.
pub(super) const MOST_WAITING: Ticks = Ticks::of_seconds(30.0);
/// The same for a stream of titles or empty packets.
const MOST_WAITING_ITEMS: usize = 8192;
/// Packets that come within this time of each other are taken as one arrival.
const TOGETHER: SignedDuration = SignedDuration::from_secs(1);

pub(in crate::engine) enum Arrival {
    Format(Arc<Format>),
    Packets(Vec<Packet>),
    Samples(Samples),
    Title(Title),
    Gap,
}

impl Arrival {
    fn duration(&self) -> Ticks {
        match self {
            Self::Packets(packets) => packets
                .iter()
                .fold(Ticks::ZERO, |sum, packet| sum + packet.duration),
            Self::Samples(audio) => audio.duration(),
            Self::Format(_) | Self::Title(_) | Self::Gap => Ticks::ZERO,
        }
    }
}

/// What has arrived since a worker last came by.
#[derive(Default)]
pub(super) struct Batch {
    /// Each with the time at which it came.
    arrivals: Vec<(Arrival, Timestamp)>,
    audio: Ticks,
    items: usize,
    first_came: Option<Instant>,
}

impl Batch {
    pub fn push(&mut self, arrival: Arrival, came: Timestamp) {
        self.first_came.get_or_insert_with(Instant::now);
        self.audio += arrival.duration();
        self.items += match &arrival {
            Arrival::Packets(packets) => packets.len(),
            _ => 1,
        };
        match (self.arrivals.last_mut(), arrival) {
            (Some((Arrival::Packets(earlier), then)), Arrival::Packets(packets))
                if came.duration_since(*then).abs() < TOGETHER =>
            {
                earlier.extend(packets);
                *then = came;
            }
            (Some((Arrival::Gap, _)), Arrival::Gap) => {}
            (_, arrival) => self.arrivals.push((arrival, came)),
        }
    }

    /// Each arrival with the time at which its start was on air, at the latest.
    ///
    /// Audio was on air before it came, and before the audio that continues it. So a burst reaches
    /// back, while what came before a gap or a suspend keeps its own time.
    pub fn with_air_times(mut self) -> Vec<(Arrival, Timestamp)> {
        let mut next_start = Timestamp::MAX;
        for (arrival, time) in self.arrivals.iter_mut().rev() {
            if matches!(arrival, Arrival::Gap) {
                next_start = Timestamp::MAX;
                continue;
            }
            let length = SignedDuration::from_secs_f64(arrival.duration().seconds());
            next_start = next_start.min(*time) - length;
            *time = next_start;
        }
        self.arrivals
    }

    /// For how long its oldest arrival has waited.
    pub fn age(&self) -> Duration {
        self.first_came
            .map_or(Duration::ZERO, |came| came.elapsed())
    }

    pub fn is_empty(&self) -> bool {
        self.arrivals.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.audio >= MOST_WAITING || self.items >= MOST_WAITING_ITEMS
    }
}

#[cfg(test)]
mod tests {
    use super::super::feed::tests::{RATE, packets};
    use super::*;

    #[test]
    fn a_burst_reaches_back_and_a_suspend_moves_nothing_that_came_before_it() {
        let seconds = |count: usize| packets(&vec![0.0; count * RATE as usize]);
        let mut batch = Batch::default();
        let arrivals = [
            (seconds(1), 100),
            (seconds(10), 170),
            (Arrival::Gap, 170),
            (seconds(2), 171),
            (Arrival::Title(Title::announced("")), 171),
            (seconds(20), 171),
        ];
        for (arrival, second) in arrivals {
            batch.push(arrival, Timestamp::from_second(second).unwrap());
        }
        let times: Vec<_> = batch
            .with_air_times()
            .iter()
            .map(|(_, time)| time.as_second())
            .collect();
        assert_eq!(times, [99, 160, 170, 149, 151, 151]);
    }
}
