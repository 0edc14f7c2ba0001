//! The history as a table, JSON or CSV.

use super::{Session, clock, explain_if_empty, spreadsheet};
use crate::cli::output;
use crate::model::{HistoryFilter, Kind, PlayRow, SongId};
use crate::protocol::request;
use crate::reports::Scope;
use crate::when::{self, When};
use anyhow::Result;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use std::io::{self, Write};

/// Rows in one answer, so that years of history need not fit in memory.
const PAGE_ROWS: usize = 50_000;

#[derive(clap::Args)]
pub struct Args {
    /// Only plays whose title or announcement holds all these words
    words: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// Only rows of this kind
    #[arg(long)]
    kind: Option<Kind>,
    /// Only the plays of this song
    #[arg(long, value_name = "ID")]
    song: Option<u32>,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

/// The channels and the time that `history` or a report is about.
#[derive(clap::Args)]
pub struct Selection {
    /// Only this channel, by its present name. Give it again for more
    #[arg(long = "channel", value_name = "NAME")]
    channels: Vec<String>,
    /// From then on, such as 14:05, yesterday, monday, 12h or 2026-05-01
    #[arg(long, value_name = "TIME")]
    since: Option<When>,
    /// Up to then, written like --since
    #[arg(long, value_name = "TIME")]
    until: Option<When>,
}

impl Selection {
    pub fn scope(self) -> Result<Scope> {
        let (since, until) = when::period(self.since, self.until, &ZonedDateTime::now())?;
        Ok(Scope {
            channels: self.channels,
            since,
            until,
        })
    }
}

pub fn run(
    Args {
        words,
        selection,
        kind,
        song,
        csv,
    }: Args,
    json: bool,
    session: &mut Session,
) -> Result<()> {
    let Scope {
        channels,
        since,
        until,
    } = selection.scope()?;
    let mut filter = HistoryFilter {
        channels,
        kind,
        song: song.map(SongId),
        since,
        until,
        text: words.join(" "),
        limit: Some(PAGE_ROWS),
        ..HistoryFilter::default()
    };
    let why_empty = if !filter.channels.is_empty() {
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
    let fields = [
        "channel",
        "start",
        "seconds",
        "kind",
        "song",
        "title",
        "announced",
        "artist",
        "play",
    ];
    spreadsheet::csv(rows, &fields, with_heading)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::{Library, queries};
    use jiff::Timestamp;

    #[test]
    fn pages_neither_repeat_nor_skip_plays_that_start_together() {
        let library = Library::temporary().unwrap();
        for (number, second) in [1, 2, 2, 2, 2, 2, 3, 4, 4].into_iter().enumerate() {
            library.history.begin_gap(
                library.history.channel(&number.to_string()),
                Timestamp::from_second(second).unwrap(),
            );
        }
        let mut filter = HistoryFilter {
            limit: Some(2),
            ..HistoryFilter::default()
        };
        let mut channels = String::new();
        for _ in 0..5 {
            let rows = queries::plays(&library, &filter).unwrap();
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
            artist: None,
            announced: None,
            cluster: None,
        };
        let csv = String::from_utf8(as_csv(&[row], false).unwrap()).unwrap();
        assert_eq!(
            csv,
            "'@home,1970-01-01T00:00:00Z,2.5,music,7,\"'=SUM(1,2)\",,,1\n"
        );
    }
}
