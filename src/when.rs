//! Times and lengths of time as people type them, for every command.
//!
//! tunewatch is asked about the past, so `14:05` and `monday` mean the latest one that has come.
//! A day alone means its start. Times are in the local zone unless they name an offset. When the
//! clocks go back, a time that came twice means the first, unless it is typed alone and so means
//! the latest. A time that the clocks skipped means the moment at which they did.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ToSpan, ZonedDateTime};
use std::str::FromStr;

const WEEKDAYS: [(&str, Weekday); 7] = [
    ("monday", Weekday::Monday),
    ("tuesday", Weekday::Tuesday),
    ("wednesday", Weekday::Wednesday),
    ("thursday", Weekday::Thursday),
    ("friday", Weekday::Friday),
    ("saturday", Weekday::Saturday),
    ("sunday", Weekday::Sunday),
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTime {
    #[error(
        "write it like 14:05, yesterday, 'monday 9:30', 90m, 2d, '2026-05-01 18:00' or 2026-05-01T18:00:00Z"
    )]
    Unreadable,
    #[error("there is no such time of day")]
    NoSuchClock,
    #[error("there is no such date; write it as year-month-day")]
    NoSuchDate,
    #[error("that time is too far away")]
    TooFar,
    #[error("--until ({until}) is before --since ({since})")]
    Backwards { since: String, until: String },
    #[error("write a length of time like 20s, 5m, 1h30m, 2d or 3:20")]
    UnreadableLength,
    #[error("a length of time must be more than zero")]
    NoLength,
}

/// A time as it was typed. What it means depends on the present and on the zone.
#[derive(Clone, Copy, Debug)]
pub enum When {
    Exact(Timestamp),
    Ago(Span),
    Local(Day, Time),
}

#[derive(Clone, Copy, Debug)]
pub enum Day {
    Date(Date),
    DaysAgo(i8),
    Weekday(Weekday),
    /// As in "last monday", which is never today.
    LastWeekday(Weekday),
    Any,
}

/// Reads one time, as of now.
pub fn parse_time(text: &str) -> Result<Timestamp, BadTime> {
    text.parse::<When>()?.resolve(&ZonedDateTime::now())
}

/// Reads a length such as `20s`, `1h30m`, `2d` or `3:20`. A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<std::time::Duration, BadTime> {
    let text = text.trim().to_lowercase();
    let seconds = if text.contains(char::is_alphabetic) {
        let span = text.parse::<Span>().ok();
        let length =
            span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        length.map(|length| length.as_secs_f64())
    } else if text.matches(':').count() <= 2 {
        let add = |sum: f64, field: &str| Some(60.0 * sum + field.parse::<f64>().ok()?);
        text.split(':').try_fold(0.0, add)
    } else {
        None
    };
    let seconds = seconds.ok_or(BadTime::UnreadableLength)?;
    if seconds <= 0.0 || text.starts_with('-') {
        return Err(BadTime::NoLength);
    }
    let length = SignedDuration::try_from_secs_f64(seconds).map_err(|_| BadTime::TooFar)?;
    Ok(length.unsigned_abs())
}

/// The ends of a period. An `until` that names no date is the first such time after `since`, so
/// that `--since 'yesterday 14:00' --until 15:00` is one hour.
pub fn period(
    since: Option<When>,
    until: Option<When>,
    now: &ZonedDateTime,
) -> Result<(Option<Timestamp>, Option<Timestamp>), BadTime> {
    let zone = now.time_zone();
    let since = since.map(|since| since.resolve(now)).transpose()?;
    let until = match (since, until) {
        (Some(since), Some(When::Local(day @ (Day::Any | Day::Weekday(_)), time))) => {
            let dates = zone.to_datetime(since).date().series(1.day()).take(9);
            let mut times = dates
                .filter(|date| day.fits(*date))
                .flat_map(|date| moments(date, time, zone));
            Some(times.find(|until| *until > since).ok_or(BadTime::TooFar)?)
        }
        (_, until) => until.map(|until| until.resolve(now)).transpose()?,
    };
    if let (Some(since), Some(until)) = (since, until)
        && until < since
    {
        let [since, until] =
            [since, until].map(|time| zone.to_datetime(time).strftime("%F %T").to_string());
        return Err(BadTime::Backwards { since, until });
    }
    Ok((since, until))
}

impl When {
    pub fn resolve(self, now: &ZonedDateTime) -> Result<Timestamp, BadTime> {
        let (today, zone) = (now.date(), now.time_zone());
        let on = |date: Date, time| moments(date, time, zone).first().copied();
        let recent_days = || today.series((-1).day()).take(9);
        let time = match self {
            Self::Exact(time) => Some(time),
            Self::Ago(span) => now.checked_sub(span).ok().map(|time| time.timestamp()),
            Self::Local(Day::Date(date), time) => on(date, time),
            Self::Local(Day::DaysAgo(days), time) => on(today.saturating_sub(days.days()), time),
            Self::Local(Day::Any, time) => recent_days()
                .flat_map(|date| moments(date, time, zone).into_iter().rev())
                .find(|time| *time <= now.timestamp()),
            Self::Local(day, time) => recent_days()
                .skip(usize::from(matches!(day, Day::LastWeekday(_))))
                .filter(|date| day.fits(*date))
                .filter_map(|date| on(date, time))
                .find(|time| *time <= now.timestamp()),
        };
        time.ok_or(BadTime::TooFar)
    }
}

impl Day {
    fn fits(self, date: Date) -> bool {
        match self {
            Self::Weekday(weekday) | Self::LastWeekday(weekday) => date.weekday() == weekday,
            _ => true,
        }
    }
}

/// When the clocks showed that time: once as a rule, and twice if they went back over it.
fn moments(date: Date, time: Time, zone: &TimeZone) -> Vec<Timestamp> {
    let reading = zone.to_ambiguous_timestamp(date.to_datetime(time));
    let (Ok(earlier), Ok(later)) = (reading.earlier(), reading.later()) else {
        return Vec::new();
    };
    match reading.offset() {
        AmbiguousOffset::Gap { .. } => {
            let change = zone.following(earlier).next();
            vec![change.map_or(later, |change| change.timestamp())]
        }
        AmbiguousOffset::Fold { .. } => vec![earlier, later],
        _ => vec![earlier],
    }
}

impl FromStr for When {
    type Err = BadTime;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if let Ok(time) = text.parse() {
            return Ok(Self::Exact(time));
        }
        if let Ok(local) = text.parse::<DateTime>() {
            return Ok(Self::Local(Day::Date(local.date()), local.time()));
        }
        let text = text.to_lowercase();
        if text == "now" {
            return Ok(Self::Ago(Span::new()));
        }
        // With a colon alone it is a time of day, though "14:05:00" could be read as a length too.
        if text.contains(char::is_alphabetic)
            && let Ok(span) = text.parse::<Span>()
        {
            return Ok(Self::Ago(span.abs()));
        }

        let text = text
            .replace(" am", "am")
            .replace(" pm", "pm")
            .replace(',', " ");
        let is_last = text.split_whitespace().any(|word| word == "last");
        let (mut day, mut time) = (None, None);
        for word in text
            .split_whitespace()
            .filter(|word| !["at", "on", "last"].contains(word))
        {
            let was_given = match read_day(word, is_last)? {
                Some(found) => day.replace(found).is_some(),
                None => time.replace(read_clock(word)?).is_some(),
            };
            if was_given {
                return Err(BadTime::Unreadable);
            }
        }
        if day.is_none() && time.is_none() {
            return Err(BadTime::Unreadable);
        }
        Ok(Self::Local(
            day.unwrap_or(Day::Any),
            time.unwrap_or(Time::midnight()),
        ))
    }
}

fn read_day(word: &str, is_last: bool) -> Result<Option<Day>, BadTime> {
    let weekday = WEEKDAYS
        .iter()
        .find(|(name, _)| word.len() >= 3 && name.starts_with(word));
    let is_dated =
        word.matches(['-', '/', '.']).count() == 2 && !word.contains(char::is_alphabetic);
    Ok(match (word, weekday) {
        ("today", _) => Some(Day::DaysAgo(0)),
        ("yesterday", _) => Some(Day::DaysAgo(1)),
        (_, Some(&(_, weekday))) if is_last => Some(Day::LastWeekday(weekday)),
        (_, Some(&(_, weekday))) => Some(Day::Weekday(weekday)),
        _ if is_dated => Some(Day::Date(word.parse().map_err(|_| BadTime::NoSuchDate)?)),
        _ => None,
    })
}

/// `14:05`, `14:05:30`, `2pm`, `noon`. A bare number could be an hour or a length, and is refused.
fn read_clock(word: &str) -> Result<Time, BadTime> {
    let word = match word {
        "noon" => "12:00",
        "midnight" => "0:00",
        _ => word,
    };
    let (digits, half) = match (word.strip_suffix("am"), word.strip_suffix("pm")) {
        (Some(digits), _) => (digits, Some(0)),
        (_, Some(digits)) => (digits, Some(12)),
        _ => (word, None),
    };
    let fields: Result<Vec<u8>, _> = digits.split(':').map(str::parse).collect();
    let (hour, minute, second) = match fields.as_deref() {
        Ok(&[hour]) if half.is_some() => (hour, 0, 0),
        Ok(&[hour, minute]) => (hour, minute, 0),
        Ok(&[hour, minute, second]) => (hour, minute, second),
        _ => return Err(BadTime::Unreadable),
    };
    let hour = match half {
        Some(half) if (1..=12).contains(&hour) => hour % 12 + half,
        Some(_) => return Err(BadTime::NoSuchClock),
        None => hour,
    };
    Time::new(hour as i8, minute as i8, second as i8, 0).map_err(|_| BadTime::NoSuchClock)
}

/// A time as people read it, in the local zone. [`parse_time`] reads it back.
pub fn local(time: Timestamp) -> String {
    let local = TimeZone::system().to_datetime(time);
    local.strftime("%F %T").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Central Europe, whose clocks change on 29 March and 25 October 2026.
    fn at(now: &str) -> ZonedDateTime {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        now.parse::<Timestamp>().unwrap().to_zoned_datetime(zone)
    }

    fn read(text: &str, now: &str) -> Result<String, BadTime> {
        Ok(text
            .parse::<When>()?
            .resolve(&at(now))?
            .strftime("%m-%d %R")
            .to_string())
    }

    #[test]
    fn a_time_is_the_latest_one_that_has_come() {
        // Monday, 12:00 local time, on the day after the clocks went forward.
        for (text, utc) in [
            ("now", "03-30 10:00"),
            ("9:30", "03-30 07:30"),
            ("14:05", "03-29 12:05"),
            ("14:05:00", "03-29 12:05"),
            ("2:05 PM", "03-29 12:05"),
            ("12am", "03-29 22:00"),
            ("today", "03-29 22:00"),
            ("Yesterday", "03-28 23:00"),
            ("14:05 yesterday", "03-29 12:05"),
            ("yesterday at noon", "03-29 10:00"),
            ("monday", "03-29 22:00"),
            ("mon 14:05", "03-23 13:05"),
            ("last monday", "03-22 23:00"),
            ("saturday 14:05", "03-28 13:05"),
            ("90m", "03-30 08:30"),
            ("2 hours ago", "03-30 08:00"),
            ("2d", "03-28 11:00"),
            ("2026-03-01", "02-28 23:00"),
            ("2026-03-01 9:05", "03-01 08:05"),
            ("2026-03-01T18:00:00+05:00", "03-01 13:00"),
            ("yesterday 2:30", "03-29 01:00"),
        ] {
            assert_eq!(
                read(text, "2026-03-30T10:00Z").as_deref(),
                Ok(utc),
                "{text}"
            );
        }
    }

    #[test]
    fn a_time_that_came_twice_is_the_latest_only_when_typed_alone() {
        assert_eq!(read("2:30", "2026-10-25T01:00Z").unwrap(), "10-25 00:30");
        assert_eq!(read("2:30", "2026-10-25T09:00Z").unwrap(), "10-25 01:30");
        assert_eq!(
            read("today 2:30", "2026-10-25T09:00Z").unwrap(),
            "10-25 00:30"
        );
    }

    #[test]
    fn a_bad_time_names_its_fault() {
        for (text, fault) in [
            ("", BadTime::Unreadable),
            ("14", BadTime::Unreadable),
            ("soon", BadTime::Unreadable),
            ("today yesterday", BadTime::Unreadable),
            ("25:00", BadTime::NoSuchClock),
            ("200:00", BadTime::NoSuchClock),
            ("13pm", BadTime::NoSuchClock),
            ("2026-02-30", BadTime::NoSuchDate),
            ("1/5/2026", BadTime::NoSuchDate),
            ("19000y", BadTime::TooFar),
        ] {
            assert_eq!(read(text, "2026-03-30T10:00Z"), Err(fault), "{text}");
        }
    }

    #[test]
    fn the_end_of_a_period_follows_its_start() {
        let hours = |since: &str, until: &str| {
            let ends = period(
                since.parse().ok(),
                until.parse().ok(),
                &at("2026-03-30T10:00Z"),
            )?;
            Ok::<_, BadTime>(ends.1.unwrap().duration_since(ends.0.unwrap()).as_hours())
        };
        assert_eq!(hours("11:00", "13:00"), Ok(2));
        assert_eq!(hours("friday 22:00", "6:00"), Ok(8));
        assert_eq!(hours("monday", "friday"), Ok(96));
        assert_eq!(hours("yesterday", "today"), Ok(23));
        assert!(matches!(
            hours("today", "yesterday"),
            Err(BadTime::Backwards { .. })
        ));
    }

    #[test]
    fn lengths_are_read_with_or_without_units() {
        for (text, seconds) in [
            ("20s", 20.0),
            ("20", 20.0),
            ("1.5", 1.5),
            ("3:20", 200.0),
            ("1h30m", 5400.0),
            ("2d", 172_800.0),
            ("1 Week", 604_800.0),
        ] {
            assert_eq!(
                parse_duration(text).unwrap().as_secs_f64(),
                seconds,
                "{text}"
            );
        }
        for text in [
            "", "0s", "-5", "-5m", "long", "inf", "1e9", "1:2:3:4", "2mo",
        ] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
