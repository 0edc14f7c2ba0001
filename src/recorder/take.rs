//! Packets with their time of day.

use crate::codec::{self, Format, Packet};
use crate::model::Ticks;
use jiff::{SignedDuration, Timestamp};
use std::ops::Range;
use std::sync::Arc;

/// Audio follows on if it is no further than this from where it was expected. More is a gap, or
/// the drift of a station's clock that has added up.
const SEAM: SignedDuration = SignedDuration::from_millis(250);

pub type Period = Range<Timestamp>;

/// Unbroken audio of one format.
#[derive(Clone, Debug)]
pub struct Take {
    pub start: Timestamp,
    pub format: Arc<Format>,
    pub packets: Vec<Packet>,
}

impl Take {
    pub fn length(&self) -> Ticks {
        Ticks(self.packets.iter().map(|packet| packet.duration.0).sum())
    }

    pub fn end(&self) -> Timestamp {
        later(self.start, self.length())
    }

    /// Keeps the packets that start before `time`, and gives the rest.
    pub(super) fn split_off(&mut self, time: Timestamp) -> Self {
        let (wanted, mut kept) = (between(self.start, time), Ticks::ZERO);
        let mut count = 0;
        while count < self.packets.len() && kept < wanted {
            kept += self.packets[count].duration;
            count += 1;
        }
        Self {
            start: later(self.start, kept),
            format: self.format.clone(),
            packets: self.packets.split_off(count),
        }
    }

    /// What lies in `period`, if anything does.
    pub(super) fn within(mut self, period: &Period) -> Option<Self> {
        let mut inside = self.split_off(period.start);
        inside.split_off(period.end);
        (!inside.packets.is_empty()).then_some(inside)
    }

    /// As FLAC if it is plain samples, and else as it is.
    pub(super) fn compressed(self) -> Self {
        match codec::compress(&self.format, &self.packets) {
            Some((format, packets)) => Self {
                start: self.start,
                format: Arc::new(format),
                packets,
            },
            None => self,
        }
    }
}

pub(super) fn follows_on(end: Timestamp, start: Timestamp) -> bool {
    start.duration_since(end).abs() <= SEAM
}

pub(super) fn later(time: Timestamp, by: Ticks) -> Timestamp {
    shifted(time, SignedDuration::from_secs_f64(by.seconds()))
}

/// Stops at the first and the last time that there is.
pub(super) fn shifted(time: Timestamp, by: SignedDuration) -> Timestamp {
    let limit = if by.is_negative() {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    };
    time.checked_add(by).unwrap_or(limit)
}

/// Zero if `to` is the earlier.
pub(super) fn between(from: Timestamp, to: Timestamp) -> Ticks {
    Ticks::of_seconds(to.duration_since(from).as_secs_f64())
}
