//! The commands that work on the library, with or without a running engine.

mod analyze;
pub(super) mod batch;
mod history;
mod labels;
mod report;
mod scan;
mod songs;
mod spreadsheet;

use super::output;
use super::session::Session;
use crate::files::{Identified, LearnOptions, Learned, Similar};
use crate::model::SongId;
use crate::protocol::request;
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
    Scan(scan::Args),
    /// Print sound vectors, talk, votes, MFCCs, tempo and more, as a table for NumPy or pandas
    #[command(
        after_help = "Examples:\n  tunewatch analyze song.flac --what mfcc > mfcc.csv\n  tunewatch analyze --all --what sound > songs.csv"
    )]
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
        Command::Scan(args) => scan::run(args, json, session),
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
        Command::Analyze(args) => analyze::run(&args, json, session),
        Command::Songs(command) => songs::run(command, json, session).map(|()| ExitCode::SUCCESS),
        Command::Report(args) => report::run(args, json, session).map(|()| ExitCode::SUCCESS),
        Command::History(args) => history::run(args, json, session).map(|()| ExitCode::SUCCESS),
    }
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
    let line = match found.song.zip(found.offset) {
        Some((song, offset)) => format!(
            "{source}: {}, from {}",
            name(song, &found.title),
            clock(offset)
        ),
        None => format!("{source}: no match"),
    };
    match found.truncated {
        true => line + " (only its first minute was read; `tunewatch scan` reads all of it)",
        false => line,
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
