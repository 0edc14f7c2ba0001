//! The history as a table, JSON or CSV.

use super::{Session, clock, explain_if_empty};
use crate::cli::output;
use crate::model::{HistoryFilter, Kind, PlayRow, SongId};
use crate::protocol::request;
use crate::text::spreadsheet_safe;
use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::io::{self, Write};

/// Rows in one answer, so that years of history need not fit in memory.
const PAGE_ROWS: usize = 50_000;

#[derive(clap::Args)]
pub struct Args {
    /// Only plays whose title or announcement holds all these words
    words: Vec<String>,
    /// Only this channel, by its present name
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Only rows of this kind
    #[arg(long)]
    kind: Option<Kind>,
    /// Only the plays of this song
    #[arg(long, value_name = "ID")]
    song: Option<u32>,
    /// From then on: 12h, 2026-05-01, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Up to then, written like --since
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<Timestamp>,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

/// A time ago such as `12h` or `2d`, a local date with or without a time, or an RFC 3339 time.
pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    let local = || {
        text.parse::<jiff::civil::DateTime>()?
            .to_zoned_datetime(TimeZone::system())
    };
    let ago = || jiff::ZonedDateTime::now().checked_sub(text.parse::<jiff::Span>()?.abs());
    let time = text
        .parse()
        .or_else(|_| local().or_else(|_| ago()).map(|time| time.timestamp()));
    time.map_err(|_| {
        "write it like 90m, 12h, 2d, 2026-05-01, '2026-05-01 18:00' or 2026-05-01T18:00:00Z"
            .to_owned()
    })
}

pub fn run(
    Args {
        words,
        channel,
        kind,
        song,
        since,
        until,
        csv,
    }: Args,
    json: bool,
    session: &mut Session,
) -> Result<()> {
    let mut filter = HistoryFilter {
        channel,
        kind,
        song: song.map(SongId),
        since,
        until,
        text: words.join(" "),
        limit: Some(PAGE_ROWS),
        ..HistoryFilter::default()
    };
    let why_empty = if filter.channel.is_some() {
        "no plays match. `tunewatch stations` lists the channels' names"
    } else {
        "no plays match. The history grows while `tunewatch` or `tunewatch serve` runs"
    };
    loop {
        let rows = session.call(request::Plays(filter.clone()))?;
        let is_first = filter.first_start.is_none();
        if is_first {
            explain_if_empty(&rows, json || csv, why_empty);
        }
        if csv {
            io::stdout().write_all(&as_csv(&rows, is_first)?)?;
        } else {
            print(&rows, json)?;
        }
        if rows.len() < PAGE_ROWS {
            return Ok(());
        }
        turn_page(&mut filter, &rows);
    }
}

/// Goes on from the last start in `rows`, since an offset alone would read all earlier pages again.
fn turn_page(filter: &mut HistoryFilter, rows: &[PlayRow]) {
    let last = rows.last().map(|row| row.start);
    if std::mem::replace(&mut filter.first_start, last) != last {
        filter.offset = 0;
    }
    filter.offset += rows.iter().filter(|row| Some(row.start) == last).count();
}

fn print(rows: &[PlayRow], json: bool) -> io::Result<()> {
    let zone = TimeZone::system();
    output::table(
        rows,
        json,
        ["START", "LENGTH", "CHANNEL", "KIND", "SONG", "TITLE"],
        |row| {
            let announced = row.announced.as_ref().map(|text| format!("\"{text}\""));
            [
                row.start
                    .to_zoned_datetime(zone.clone())
                    .strftime("%F %T")
                    .to_string(),
                clock(row.seconds),
                row.channel.clone(),
                row.kind.to_string(),
                row.song.map(|song| song.to_string()).unwrap_or_default(),
                row.title.clone().or(announced).unwrap_or_default(),
            ]
        },
    )
}

fn as_csv(rows: &[PlayRow], with_heading: bool) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    if with_heading {
        writer.write_record([
            "channel",
            "start",
            "seconds",
            "kind",
            "song",
            "title",
            "announced",
        ])?;
    }
    for row in rows {
        let [title, announced] =
            [&row.title, &row.announced].map(|text| text.as_deref().map(spreadsheet_safe));
        writer.serialize((
            spreadsheet_safe(&row.channel),
            row.start,
            row.seconds,
            row.kind,
            row.song,
            title,
            announced,
        ))?;
    }
    Ok(writer.into_inner()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::Library;
    use crate::model::{Kind, SongId};

    #[test]
    fn times_are_read_as_people_write_them() {
        assert_eq!(
            parse_time("1970-01-01T02:00:00+01:00").unwrap().as_second(),
            3600
        );
        let noon = parse_time("2026-05-01 12:00").unwrap();
        assert_eq!(
            noon.duration_since(parse_time("2026-05-01").unwrap())
                .as_hours(),
            12
        );
        assert_eq!(
            parse_time("90m")
                .unwrap()
                .duration_until(Timestamp::now())
                .as_mins(),
            90
        );
        assert!(parse_time("yesterday").is_err());
    }

    #[test]
    fn pages_neither_repeat_nor_skip_plays_that_start_together() {
        let library = Library::temporary().unwrap();
        for (number, second) in [1, 2, 2, 2, 2, 2, 3, 4, 4].into_iter().enumerate() {
            library.begin_gap(
                library.channel(&number.to_string()),
                Timestamp::from_second(second).unwrap(),
            );
        }
        let mut filter = HistoryFilter {
            limit: Some(2),
            ..HistoryFilter::default()
        };
        let mut channels = String::new();
        for _ in 0..5 {
            let rows = library.plays(&filter).unwrap();
            channels.extend(rows.iter().map(|row| row.channel.as_str()));
            turn_page(&mut filter, &rows);
        }
        assert_eq!(channels, "012345678");
    }

    #[test]
    fn a_title_cannot_become_a_formula() {
        let row = PlayRow {
            play: 1,
            channel: "@home".into(),
            start: Timestamp::UNIX_EPOCH,
            seconds: 2.5,
            kind: Kind::Music,
            song: Some(SongId(7)),
            title: Some("=SUM(1,2)".into()),
            announced: None,
            cluster: None,
        };
        let csv = String::from_utf8(as_csv(&[row], false).unwrap()).unwrap();
        assert_eq!(
            csv,
            "'@home,1970-01-01T00:00:00Z,2.5,music,7,\"'=SUM(1,2)\",\n"
        );
    }
}
