//! When the audio in a rewind buffer aired. The buffer itself counts only audio, and not the gaps.

use super::take::{Period, Take, between, follows_on, later};
use crate::model::Ticks;
use crate::rewind::{Buffer, Packets};
use jiff::Timestamp;
use std::collections::VecDeque;

/// Half an hour of a station that drops out every quarter of a minute.
const MOST_ENTRIES: usize = 128;

/// Each place in a channel at which its audio did not follow on, with its time. Oldest first.
#[derive(Clone, Debug, Default)]
pub struct Timetable(VecDeque<(Ticks, Timestamp)>);

impl Timetable {
    pub fn note(&mut self, at: Ticks, time: Timestamp) {
        let expected = self.0.back().map(|&(from, then)| later(then, at - from));
        if !expected.is_some_and(|expected| follows_on(expected, time)) {
            if self.0.len() == MOST_ENTRIES {
                self.0.pop_front();
            }
            self.0.push_back((at, time));
        }
    }

    /// When the audio at this place aired.
    pub fn time_of(&self, at: Ticks) -> Option<Timestamp> {
        let &(from, time) = self.0.iter().rfind(|(from, _)| *from <= at)?;
        Some(later(time, at - from))
    }

    /// What `buffer` holds of `period`.
    pub(super) fn takes(&self, buffer: &Buffer, period: &Period) -> Vec<Take> {
        let mut takes = Vec::new();
        for (number, &(from, time)) in self.0.iter().enumerate() {
            let next = self
                .0
                .get(number + 1)
                .map_or(Ticks(u64::MAX), |next| next.0);
            let end = next.min(from + between(time, period.end));
            let mut at = from + between(time, period.start);
            while at < end
                && let Some(run) = Packets::open(buffer, at)
            {
                let format = run.format().clone();
                let wanted =
                    run.skip_while(|(start, packet)| *start < at && *start + packet.duration <= at);
                let (starts, packets): (Vec<_>, Vec<_>) =
                    wanted.take_while(|(start, _)| *start < end).unzip();
                let Some(&first) = starts.first() else { break };
                let start = later(time, first - from);
                let take = Take {
                    start,
                    format,
                    packets,
                };
                at = (first + take.length()).max(at + Ticks(1));
                takes.push(take);
            }
        }
        takes
    }
}
