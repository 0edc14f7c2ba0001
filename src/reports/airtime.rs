//! How long each kind was on: by the hour, and over a whole period.

use super::{HOUR_MS, HourRow, Line, Period, Seconds, UptimeRow};
use crate::model::Kind;
use jiff::Timestamp;

/// Whole milliseconds for each kind, so that sums are exact.
#[derive(Clone, Copy, Default)]
struct Millis([i64; Kind::ALL.len()]);

impl Millis {
    fn add(&mut self, kind: Kind, span: &Period) {
        self.0[kind as usize] += span.end - span.start;
    }

    fn seconds(self) -> Seconds {
        let of = |kind: Kind| self.0[kind as usize] as f64 / 1000.0;
        Seconds {
            music: of(Kind::Music),
            talk: of(Kind::Talk),
            spot: of(Kind::Spot),
            silence: of(Kind::Silence),
            gap: of(Kind::Gap),
        }
    }
}

pub struct Hours {
    period: Period,
    utc_offset_ms: i64,
    /// For each channel, its hours in order, each with its start.
    hours: Vec<Vec<(i64, Millis)>>,
}

impl Hours {
    /// The offset from UTC matters where the local hour begins at half past.
    pub fn new(period: Period, utc_offset_seconds: i32, channels: usize) -> Self {
        Self {
            period,
            utc_offset_ms: 1000 * i64::from(utc_offset_seconds),
            hours: vec![Vec::new(); channels],
        }
    }

    pub fn add(&mut self, line: &Line) {
        let hours = &mut self.hours[line.channel];
        let mut left = line.within(&self.period);
        while !left.is_empty() {
            let hour = left.start - (left.start + self.utc_offset_ms).rem_euclid(HOUR_MS);
            // It is the last one or a new one, unless the clock was once set back.
            let place = hours
                .iter()
                .rposition(|known| known.0 < hour)
                .map_or(0, |before| before + 1);
            if hours.get(place).is_none_or(|known| known.0 != hour) {
                hours.insert(place, (hour, Millis::default()));
            }
            let end = left.end.min(hour + HOUR_MS);
            hours[place].1.add(line.kind, &(left.start..end));
            left.start = end;
        }
    }

    pub fn rows(self, channels: &[String]) -> Vec<HourRow> {
        let mut rows = Vec::new();
        for (channel, hours) in channels.iter().zip(self.hours) {
            rows.extend(hours.into_iter().map(|(hour, millis)| HourRow {
                channel: channel.clone(),
                hour: Timestamp::from_millisecond(hour).unwrap_or_default(),
                seconds: millis.seconds(),
            }));
        }
        rows
    }
}

pub struct Uptime {
    period: Period,
    channels: Vec<ChannelTime>,
}

#[derive(Clone, Default)]
struct ChannelTime {
    millis: Millis,
    gaps: u32,
    last_gap: Option<Period>,
    longest_gap: i64,
}

impl Uptime {
    pub fn new(period: Period, channels: usize) -> Self {
        Self {
            period,
            channels: vec![ChannelTime::default(); channels],
        }
    }

    pub fn add(&mut self, line: &Line) {
        let (own, mut span) = (&mut self.channels[line.channel], line.within(&self.period));
        if span.is_empty() {
            return;
        }
        own.millis.add(line.kind, &span);
        if line.kind == Kind::Gap {
            match &own.last_gap {
                Some(last) if last.end == span.start => span.start = last.start,
                _ => own.gaps += 1,
            }
            own.longest_gap = own.longest_gap.max(span.end - span.start);
            own.last_gap = Some(span);
        }
    }

    /// A channel with no history in the period has no row.
    pub fn rows(self, channels: &[String]) -> Vec<UptimeRow> {
        let row = |(channel, own): (&String, ChannelTime)| {
            let seconds = own.millis.seconds();
            (seconds.total() > 0.0).then(|| UptimeRow {
                channel: channel.clone(),
                uptime: 1.0 - seconds.gap / seconds.total(),
                gaps: own.gaps,
                longest_gap: own.longest_gap as f64 / 1000.0,
                seconds,
            })
        };
        channels.iter().zip(self.channels).filter_map(row).collect()
    }
}
