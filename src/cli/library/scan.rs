//! The `scan` command.

use super::batch::{Batch, one_row};
use super::labels::{self, score_lines};
use super::{Session, clock, name, parse_time};
use crate::files::{Airtime, Each, SegmentRow, labelling};
use crate::model::Voter;
use crate::protocol::request;
use crate::titles::TitleFormat;
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Recordings, or folders of them, which are learned from in this order
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Name what is known, and leave the library as it is
    #[arg(long)]
    no_learn: bool,
    /// Enter the recordings in the history as this channel's air, one after another
    #[arg(
        long,
        value_name = "NAME",
        requires = "start",
        conflicts_with = "no_learn"
    )]
    channel: Option<String>,
    /// When the first recording began, such as '2026-05-04 06:00'
    #[arg(long, value_name = "TIME", value_parser = parse_time, requires = "channel")]
    start: Option<jiff::Timestamp>,
    /// What the station sent as titles: an Audacity label file or a cue sheet
    #[arg(long, value_name = "FILE", requires = "channel")]
    titles: Option<PathBuf>,
    /// How the station writes its titles, such as '{title} - {artist}'
    #[arg(long, value_name = "FORMAT", requires = "titles")]
    title_format: Option<TitleFormat>,
    /// In place of the voter in the settings
    #[arg(long)]
    voter: Option<Voter>,
    #[command(flatten)]
    labelling: labels::LabelArgs,
}

pub fn run(args: Args, json: bool, session: &mut Session) -> Result<ExitCode> {
    let (learn, voter) = (!args.no_learn, args.voter);
    let mut batch = Batch::of_files(&args.paths, json);
    let mut aired = None;
    if let Some((channel, start)) = args.channel.zip(args.start) {
        aired = Some(airtime(&channel, start, args.titles.as_deref())?);
        batch = batch.unbroken()?;
    }
    let truth = args.labelling.truth(batch.has_several())?;
    let several = batch.has_several() || args.paths.iter().any(|path| path.is_dir());
    let output = args.labelling.output(several)?;

    let mut scan = |files: Vec<OsString>| -> Result<Each<Vec<SegmentRow>>> {
        let paths = files.clone();
        let scans = match aired.clone() {
            Some(airtime) => session.call(request::ScanAsAired {
                paths,
                airtime,
                title_format: args.title_format.clone(),
                voter,
            })?,
            None => session.call(request::Scan {
                paths,
                learn,
                voter,
            })?,
        };
        let labelled = |(file, rows): (OsString, Result<Vec<SegmentRow>, String>)| {
            if let (Some(output), Ok(rows)) = (&output, &rows) {
                output
                    .write(Path::new(&file), rows)
                    .map_err(|error| error.to_string())?;
            }
            rows
        };
        Ok(files.into_iter().zip(scans).map(labelled).collect())
    };
    let Some(truth) = truth else {
        return batch.run(scan, segment_lines);
    };
    let scored = |files| {
        let scans = scan(files)?.into_iter();
        Ok(scans
            .map(|rows| Ok(labelling::score(&rows?, &truth)))
            .collect())
    };
    batch.run(scored, one_row(score_lines))
}

fn airtime(channel: &str, start: jiff::Timestamp, titles: Option<&Path>) -> Result<Airtime> {
    let channel = crate::text::clean(channel);
    anyhow::ensure!(!channel.is_empty(), "the channel's name is empty");
    anyhow::ensure!(
        start <= jiff::Timestamp::now(),
        "{start} has not come yet. Give the time at which the recording began"
    );
    let labels = titles
        .map(crate::source::labels::read)
        .transpose()?
        .unwrap_or_default();
    let mut titles = Vec::new();
    for (place, label) in labels.iter().enumerate() {
        titles.push((label.start, label.text.clone()));
        // A label that ends well before the next one starts leaves no title in force.
        let next = labels.get(place + 1).map_or(f64::MAX, |next| next.start);
        if label.end > label.start && label.end + 1.0 < next {
            titles.push((label.end, String::new()));
        }
    }
    Ok(Airtime {
        channel,
        start,
        titles,
    })
}

fn segment_lines(source: &str, rows: Vec<SegmentRow>) -> Vec<(SegmentRow, String)> {
    let with_line = |row| {
        let line = segment_line(source, &row);
        (row, line)
    };
    rows.into_iter().map(with_line).collect()
}

fn segment_line(source: &str, row: &SegmentRow) -> String {
    let song = row
        .song
        .map(|song| name(song, &row.title))
        .unwrap_or_default();
    let other = row
        .votes
        .first()
        .and_then(|vote| Some((vote.song?, vote)))
        .filter(|&(song, _)| Some(song) != row.song);
    let like = other.map(|(song, vote)| {
        format!(
            "  {:.0}% like {}",
            100.0 * vote.share,
            name(song, &vote.title)
        )
    });
    let line = format!(
        "{source}  {:>7} {:>7}  {:7}  {song}{}",
        clock(row.start),
        clock(row.end),
        row.kind,
        like.unwrap_or_default()
    );
    line.trim_end().to_owned()
}
