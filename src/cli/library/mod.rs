//! The commands that work on the library, with or without a running engine.

mod analyze;
pub(super) mod batch;
mod history;
mod songs;

pub use history::parse_time;

use super::output;
use crate::files::{Answer, Request, SegmentRow, Subject};
use crate::model::{SongId, Voter};
use anyhow::Result;
use batch::Batch;
use std::path::PathBuf;
use std::process::ExitCode;

/// Carries a request to whichever process holds the library.
pub type Ask<'a> = &'a mut dyn FnMut(Request) -> Result<Answer>;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learn each file, or each file under a folder, as one song
    #[command(after_help = "Example:\n  tunewatch learn ~/Music")]
    Learn {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Take a file of over 20 minutes as one song too
        #[arg(long)]
        force: bool,
    },
    /// Cut recordings into music, talk, spots and silence, and learn their songs
    #[command(after_help = "Example:\n  tunewatch scan monday.mp3 --json")]
    Scan {
        #[arg(required = true, value_name = "FILE")]
        paths: Vec<PathBuf>,
        /// Name what is known, and leave the library as it is
        #[arg(long)]
        no_learn: bool,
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
        #[arg(required = true, value_name = "FILE")]
        paths: Vec<PathBuf>,
    },
    /// List the songs that sound most like a file or a song
    #[command(after_help = "Example:\n  tunewatch similar 42 ./favourite.mp3 --limit 5")]
    Similar {
        /// A number is a song; write ./42 for a file of that name
        #[arg(required = true, value_name = "FILE|SONG")]
        subjects: Vec<PathBuf>,
        #[arg(long, default_value_t = 10, value_name = "N")]
        limit: usize,
    },
    #[command(flatten)]
    Songs(songs::Command),
    /// List what was on each channel, and the gaps
    #[command(
        after_help = "Example:\n  tunewatch history --channel 'Harbour FM' --since 2d --csv > log.csv"
    )]
    History(history::Args),
}

pub fn run(command: Command, json: bool, ask: Ask) -> Result<ExitCode> {
    match command {
        Command::Learn { paths, force } => Batch::of_files(&paths, json).run(
            |paths| match ask(Request::Learn { paths, force })? {
                Answer::Learned(each) => Ok(each),
                _ => unexpected(),
            },
            |source, learned| {
                let already = if learned.known {
                    " (known already)"
                } else {
                    ""
                };
                let line = format!("{source}: {}{already}", name(learned.song, &learned.title));
                vec![(learned, line)]
            },
        ),
        Command::Scan {
            paths,
            no_learn,
            voter,
        } => Batch::of_files(&paths, json).run(
            |paths| match ask(Request::Scan {
                paths,
                learn: !no_learn,
                voter,
            })? {
                Answer::Scanned(each) => Ok(each),
                _ => unexpected(),
            },
            |source, rows| {
                rows.into_iter()
                    .map(|row| (row.clone(), segment_line(source, &row)))
                    .collect()
            },
        ),
        Command::Identify { paths } => Batch::of_files(&paths, json).run(
            |paths| match ask(Request::Identify(paths))? {
                Answer::Identified(each) => Ok(each),
                _ => unexpected(),
            },
            |source, found| {
                let line = match found.song.zip(found.offset) {
                    Some((song, offset)) => format!(
                        "{source}: {}, from {}",
                        name(song, &found.title),
                        clock(offset)
                    ),
                    None => format!("{source}: no match"),
                };
                vec![(found, line)]
            },
        ),
        Command::Similar { subjects, limit } => {
            let subject =
                |argument: &PathBuf| match argument.to_str().and_then(|text| text.parse().ok()) {
                    Some(id) => Ok(Subject::Song(SongId(id))),
                    None => batch::absolute(argument).map(Subject::File),
                };
            Batch::of(
                subjects
                    .iter()
                    .map(|argument| (argument.clone(), subject(argument))),
                json,
            )
            .run(
                |subjects| match ask(Request::Similar { subjects, limit })? {
                    Answer::Similar(each) => Ok(each),
                    _ => unexpected(),
                },
                |source, similar| {
                    let lines = similar.matches.iter().map(|near| {
                        format!(
                            "\n  {:3.0}%  {}",
                            100.0 * near.score,
                            name(near.song, &near.title)
                        )
                    });
                    let none = if similar.matches.is_empty() {
                        " no other song is known yet"
                    } else {
                        ""
                    };
                    let text = format!("{source}:{none}{}", lines.collect::<String>());
                    vec![(similar, text)]
                },
            )
        }
        Command::Analyze(args) => analyze::run(&args, json, ask).map(|()| ExitCode::SUCCESS),
        Command::Songs(command) => songs::run(command, json, ask).map(|()| ExitCode::SUCCESS),
        Command::History(args) => history::run(args, json, ask).map(|()| ExitCode::SUCCESS),
    }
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

fn unexpected<T>() -> Result<T> {
    super::session::unexpected_reply()
}

/// Tells people, but not scripts, why a list is empty.
fn explain_if_empty<T>(rows: &[T], json: bool, why: &str) {
    if rows.is_empty() && !json {
        output::remark(why);
    }
}
