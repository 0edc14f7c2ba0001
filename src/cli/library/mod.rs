//! The commands that work on the library, with or without a running engine.

mod analyze;
pub(super) mod batch;
mod history;
mod report;
mod songs;
mod spreadsheet;

use super::output;
use super::session::Session;
use crate::files::{Airtime, Identified, LearnOptions, Learned, SegmentRow, Similar};
use crate::model::{SongId, Voter};
use crate::protocol::request;
use crate::titles::TitleFormat;
use crate::when::parse_time;
use anyhow::Result;
use batch::{Batch, one_row};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learn each file, each file under a folder, or each track of a cue sheet, as one song
    #[command(after_help = "Example:\n  tunewatch learn ~/Music")]
    Learn {
        /// Audio files, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Take a file of over 20 minutes as one song too
        #[arg(long)]
        force: bool,
        /// Register the files as adverts or idents. Their past and future airings get their titles
        #[arg(long)]
        spot: bool,
    },
    /// Cut recordings into music, talk, spots and silence, and learn their songs
    #[command(
        after_help = "Examples:\n  tunewatch scan monday.mp3 --json\n  tunewatch scan monday.mp3 --channel 'Harbour FM' --start '2026-05-04 06:00'"
    )]
    Scan {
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
    },
    /// Print a file's MFCCs, prototypes, votes, tempo curve or self-similarity matrix
    #[command(after_help = "Example:\n  tunewatch analyze song.flac --what mfcc > mfcc.csv")]
    Analyze(analyze::Args),
    /// Name the learned song that an excerpt is from
    #[command(after_help = "Example:\n  tunewatch identify clip.wav")]
    Identify {
        /// Excerpts of a few seconds or more, or folders of them
        #[arg(required = true, value_name = "FILE")]
        paths: Vec<PathBuf>,
    },
    /// List the songs that sound most like a file or a song
    #[command(after_help = "Example:\n  tunewatch similar 42 ./favourite.mp3 --limit 5")]
    Similar {
        /// Audio files, folders of them, or song ids; write ./42 for a file of that name
        #[arg(required = true, value_name = "FILE|SONG")]
        subjects: Vec<PathBuf>,
        /// How many songs to list for each
        #[arg(long, default_value = "10", value_name = "N")]
        limit: NonZeroUsize,
    },
    #[command(flatten)]
    Songs(songs::Command),
    /// List what was on each channel, and the gaps
    #[command(
        after_help = "Example:\n  tunewatch history --channel 'Harbour FM' --since 2d --csv > log.csv"
    )]
    History(history::Args),
    Report(report::Args),
}

pub fn run(command: Command, json: bool, session: &mut Session) -> Result<ExitCode> {
    match command {
        Command::Learn { paths, force, spot } => Batch::of_songs(&paths, json).run(
            |paths| {
                session.call(request::Learn {
                    paths,
                    options: LearnOptions { force, spot },
                })
            },
            one_row(learned_line),
        ),
        Command::Scan {
            paths,
            no_learn,
            channel,
            start,
            titles,
            title_format,
            voter,
        } => {
            let batch = Batch::of_files(&paths, json);
            let lines = |source: &str, rows: Vec<SegmentRow>| {
                let line = |row| (segment_line(source, &row), row);
                rows.into_iter()
                    .map(line)
                    .map(|(line, row)| (row, line))
                    .collect()
            };
            let Some((channel, start)) = channel.zip(start) else {
                let learn = !no_learn;
                return batch.run(
                    |paths| {
                        session.call(request::Scan {
                            paths,
                            learn,
                            voter,
                        })
                    },
                    lines,
                );
            };
            let airtime = airtime(&channel, start, titles.as_deref())?;
            batch.unbroken()?.run(
                |paths| {
                    session.call(request::ScanAsAired {
                        paths,
                        airtime: airtime.clone(),
                        title_format: title_format.clone(),
                        voter,
                    })
                },
                lines,
            )
        }
        Command::Identify { paths } => Batch::of_files(&paths, json).run(
            |paths| session.call(request::Identify(paths)),
            one_row(identified_line),
        ),
        Command::Similar { subjects, limit } => Batch::of_subjects(&subjects, json).run(
            |subjects| {
                session.call(request::Similar {
                    subjects,
                    limit: limit.get(),
                })
            },
            one_row(similar_lines),
        ),
        Command::Analyze(args) => analyze::run(&args, json, session).map(|()| ExitCode::SUCCESS),
        Command::Songs(command) => songs::run(command, json, session).map(|()| ExitCode::SUCCESS),
        Command::Report(args) => report::run(args, json, session).map(|()| ExitCode::SUCCESS),
        Command::History(args) => history::run(args, json, session).map(|()| ExitCode::SUCCESS),
    }
}

fn airtime(
    channel: &str,
    start: jiff::Timestamp,
    titles: Option<&std::path::Path>,
) -> Result<Airtime> {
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

fn learned_line(source: &str, learned: &Learned) -> String {
    let already = if learned.known {
        " (known already)"
    } else {
        ""
    };
    format!("{source}: {}{already}", name(learned.song, &learned.title))
}

fn identified_line(source: &str, found: &Identified) -> String {
    match found.song.zip(found.offset) {
        Some((song, offset)) => format!(
            "{source}: {}, from {}",
            name(song, &found.title),
            clock(offset)
        ),
        None => format!("{source}: no match"),
    }
}

fn similar_lines(source: &str, similar: &Similar) -> String {
    if similar.matches.is_empty() {
        return format!("{source}: no other song is known yet");
    }
    let lines = similar.matches.iter().map(|near| {
        format!(
            "\n  {:3.0}%  {}",
            100.0 * near.score,
            name(near.song, &near.title)
        )
    });
    format!("{source}:{}", lines.collect::<String>())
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

fn name(song: SongId, title: &Option<String>) -> String {
    title.as_ref().map_or_else(
        || format!("song {song}"),
        |title| format!("{title} (song {song})"),
    )
}

/// To the nearest second.
pub(super) fn clock(seconds: f64) -> String {
    crate::text::clock(seconds.round())
}

/// Tells people, but not scripts, why a list is empty.
fn explain_if_empty<T>(rows: &[T], json: bool, why: &str) {
    if rows.is_empty() && !json {
        output::remark(why);
    }
}
