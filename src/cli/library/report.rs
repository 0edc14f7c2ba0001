//! `report`: sums over the history, as a table, JSON or CSV.

use super::history::Selection;
use super::{Session, clock, explain_if_empty, spreadsheet};
use crate::cli::output;
use crate::protocol::request;
use crate::reports::{ChartRow, HourRow, OverlapRow, Ranked, Scope, UptimeRow};
use anyhow::{Result, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use std::io::{self, Write};
use std::num::NonZeroUsize;

const EXAMPLES: &str = "\
Examples:
  tunewatch report songs --since monday --limit 20
  tunewatch report spots --channel 'Harbour FM' --since yesterday --until today
  tunewatch report hours --since 7d --csv > hours.csv";

/// Sum up the history: the most played, each hour's mix, uptime, and shared playlists
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Which report to print
    report: Report,
    #[command(flatten)]
    selection: Selection,
    /// Only the first so many rows
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Report {
    /// The most played songs
    Songs,
    /// The most played artists
    Artists,
    /// The most played adverts and jingles
    Spots,
    /// The music, talk, spots, silence and gaps of each channel and hour
    Hours,
    /// How much of the time each channel was heard, and its gaps
    Uptime,
    /// How much of the first --channel's playlist the others play too
    Overlap,
}

struct Printer {
    json: bool,
    csv: bool,
    limit: usize,
}

pub fn run(args: Args, json: bool, session: &mut Session) -> Result<()> {
    let mut scope = args.selection.scope()?;
    let limit = args.limit.map_or(usize::MAX, NonZeroUsize::get);
    let printer = Printer {
        json,
        csv: args.csv,
        limit,
    };
    let mut chart = |ranked, scope: Scope| {
        let shows_movement = scope.since.is_some();
        printer.chart(
            &session.call(request::Chart {
                scope,
                ranked,
                limit,
            })?,
            ranked,
            shows_movement,
        )
    };
    match args.report {
        Report::Songs => chart(Ranked::Songs, scope),
        Report::Artists => chart(Ranked::Artists, scope),
        Report::Spots => chart(Ranked::Spots, scope),
        Report::Hours => {
            let utc_offset_seconds = TimeZone::system().to_offset(Timestamp::now()).seconds();
            printer.hours(&session.call(request::Hours {
                scope,
                utc_offset_seconds,
            })?)
        }
        Report::Uptime => printer.uptime(&session.call(request::Uptime(scope))?),
        Report::Overlap => {
            let Some(channel) = scope.channels.first().cloned() else {
                bail!(
                    "name the channel to compare the others with, as in `tunewatch report overlap --channel NAME`"
                );
            };
            if scope.channels.len() == 1 {
                scope.channels.clear();
            }
            let rows = session.call(request::Overlap { scope, channel })?;
            if rows.is_empty() && !(json || printer.csv) {
                output::remark(
                    "overlap needs songs on this channel and on another, and that time has none",
                );
                return Ok(());
            }
            printer.overlap(&rows)
        }
    }
}

impl Printer {
    /// CSV has the `fields` of the JSON, and the table has `cells` for people.
    fn print<T: Serialize, const COLUMNS: usize>(
        &self,
        rows: &[T],
        fields: &[&str],
        heading: [&str; COLUMNS],
        cells: impl FnMut(&T) -> [String; COLUMNS],
    ) -> Result<()> {
        let rows = &rows[..rows.len().min(self.limit)];
        let why_empty = "the history has nothing for this report in that time. `tunewatch history` lists what it has";
        explain_if_empty(rows, self.json || self.csv, why_empty);
        if self.csv {
            return Ok(io::stdout().write_all(&spreadsheet::csv(rows, fields, true)?)?);
        }
        Ok(output::table(rows, self.json, heading, cells)?)
    }

    fn chart(&self, rows: &[ChartRow], ranked: Ranked, shows_movement: bool) -> Result<()> {
        let rank = |row: &ChartRow| match shows_movement {
            true => format!("{} ({})", row.rank, row.movement()),
            false => row.rank.to_string(),
        };
        let fields = ["rank", "previous_rank", "plays", "artist", "title", "song"];
        if ranked == Ranked::Artists {
            return self.print(rows, &fields[..4], ["RANK", "PLAYS", "ARTIST"], |row| {
                [
                    rank(row),
                    row.plays.to_string(),
                    row.artist.clone().unwrap_or_default(),
                ]
            });
        }
        self.print(rows, &fields, ["RANK", "PLAYS", "SONG", "TITLE"], |row| {
            [
                rank(row),
                row.plays.to_string(),
                row.song.to_string(),
                row.title.clone().unwrap_or_default(),
            ]
        })
    }

    fn hours(&self, rows: &[HourRow]) -> Result<()> {
        let zone = TimeZone::system();
        let fields = ["channel", "hour", "music", "talk", "spot", "silence", "gap"];
        self.print(
            rows,
            &fields,
            ["CHANNEL", "HOUR", "MUSIC", "TALK", "SPOT", "SILENCE", "GAP"],
            |row| {
                // The zone tells apart the two hours that share a name when the clocks go back.
                let hour = row
                    .hour
                    .to_zoned_datetime(zone.clone())
                    .strftime("%F %R %Z")
                    .to_string();
                let own = row.seconds;
                let [music, talk, spot, silence, gap] =
                    [own.music, own.talk, own.spot, own.silence, own.gap].map(clock);
                [row.channel.clone(), hour, music, talk, spot, silence, gap]
            },
        )
    }

    fn uptime(&self, rows: &[UptimeRow]) -> Result<()> {
        let fields = [
            "channel",
            "uptime",
            "gaps",
            "longest_gap",
            "music",
            "talk",
            "spot",
            "silence",
            "gap",
        ];
        self.print(
            rows,
            &fields,
            [
                "CHANNEL", "UPTIME", "OF", "GAPS", "MISSED", "LONGEST", "SILENCE",
            ],
            |row| {
                [
                    row.channel.clone(),
                    // Rounded down, so that 100% means no gap at all.
                    format!("{:.2}%", (row.uptime * 1e4).floor() / 100.0),
                    clock(row.seconds.total()),
                    row.gaps.to_string(),
                    clock(row.seconds.gap),
                    clock(row.longest_gap),
                    clock(row.seconds.silence),
                ]
            },
        )
    }

    fn overlap(&self, rows: &[OverlapRow]) -> Result<()> {
        let fields = ["channel", "other", "shared_songs", "share", "other_share"];
        self.print(
            rows,
            &fields,
            [
                "CHANNEL",
                "OTHER",
                "SHARED SONGS",
                "OF ITS PLAYS",
                "OF THE OTHER'S",
            ],
            |row| {
                let [share, other_share] =
                    [row.share, row.other_share].map(|share| format!("{:.0}%", 100.0 * share));
                [
                    row.channel.clone(),
                    row.other.clone(),
                    row.shared_songs.to_string(),
                    share,
                    other_share,
                ]
            },
        )
    }
}
