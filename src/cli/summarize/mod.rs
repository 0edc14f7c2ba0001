//! The `summarize` command.

mod destination;

use super::library::batch::{Batch, one_row};
use super::output;
use crate::files::{Subject, shown};
use crate::model::SongId;
use crate::protocol::SongAudio;
use crate::summary::{Method, Options, Part, SHORTEST_PART_SECONDS, cut_file, summarize_file};
use crate::text::clock;
use anyhow::Result;
use destination::{Destination, Draft};
use rayon::prelude::*;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A summary is held in memory until it is written.
const LONGEST_SECONDS: f64 = 1200.0;
const EXAMPLES: &str = "\
Examples:
  tunewatch summarize song.flac -o short.wav
  tunewatch summarize ~/Music/Album -o summaries --length 20
  tunewatch summarize 42 --json";

/// Cut files or library songs down to their best parts
#[derive(clap::Args)]
#[command(visible_alias = "summarise", after_help = EXAMPLES)]
pub struct Args {
    /// Audio files, folders of them, or song ids
    #[arg(required = true, value_name = "FILE|SONG")]
    sources: Vec<PathBuf>,
    /// A WAV file, or a folder for several. Without it the parts are only listed
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace OUT if that file exists
    #[arg(long, requires = "output")]
    force: bool,
    /// How the parts are chosen
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The most that a summary may last, from 8 to 1200 [default: about 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_length)]
    length: Option<f64>,
}

fn parse_length(text: &str) -> Result<f64, String> {
    let seconds = text.trim().trim_end_matches('s').parse().ok();
    seconds
        .filter(|seconds| (SHORTEST_PART_SECONDS..=LONGEST_SECONDS).contains(seconds))
        .ok_or_else(|| format!("give seconds, from {SHORTEST_PART_SECONDS} to {LONGEST_SECONDS}"))
}

#[derive(Serialize)]
struct Row {
    method: Method,
    /// Of the whole piece.
    seconds: f64,
    bpm: Option<f64>,
    parts: Vec<Part>,
    output: Option<String>,
}

/// `song_audio` says what there is of a library song, and is called only for those.
pub fn run(
    args: Args,
    json: bool,
    song_audio: &mut dyn FnMut(SongId, Options) -> Result<SongAudio>,
) -> Result<ExitCode> {
    let options = Options {
        method: args.method,
        seconds: args.length,
    };
    let batch = Batch::of_subjects(&args.sources, json);
    let several = batch.has_several() || args.sources.iter().any(|argument| argument.is_dir());
    let destination = match args
        .output
        .map(|out| Destination::new(out, several, args.force))
        .transpose()
    {
        Ok(destination) => destination,
        Err(misuse) => {
            output::remark(misuse);
            return Ok(ExitCode::from(2));
        }
    };
    let summarise_group = |group: Vec<Subject>| {
        let fetch = |subject| match subject {
            Subject::File(path) => Ok((PathBuf::from(&path), SongAudio::File(path.into()))),
            Subject::Song(id) => Ok((format!("song-{id}").into(), song_audio(id, options)?)),
        };
        let fetched: Vec<Result<(PathBuf, SongAudio)>> = group.into_iter().map(fetch).collect();
        let drafts = fetched.into_par_iter().map(|fetched| {
            let (name, audio) = fetched?;
            summarise(&name, audio, options, destination.as_ref())
        });
        // In order, so that sources of one name get the same numbers on any machine.
        let rows = drafts.collect::<Vec<_>>().into_iter().map(|drafted| {
            let (row, draft) = drafted?;
            let path = draft.map(Draft::keep).transpose()?;
            let output = path.map(|path| path.to_string_lossy().into_owned());
            anyhow::Ok(Row { output, ..row })
        });
        Ok(rows
            .map(|row| row.map_err(|error| format!("{error:#}")))
            .collect())
    };
    batch.run(summarise_group, one_row(describe))
}

fn summarise<'a>(
    name: &Path,
    audio: SongAudio,
    options: Options,
    to: Option<&'a Destination>,
) -> Result<(Row, Option<Draft<'a>>)> {
    let (summary, draft) = match audio {
        SongAudio::Summarised { summary, wav } => {
            to.map(|to| to.spare(None)).transpose()?;
            (summary, to.map(|to| to.draft(name, &wav)))
        }
        SongAudio::File(path) => {
            to.map(|to| to.spare(Some(&path))).transpose()?;
            let summary = summarize_file(&path, options)?;
            let draft = to.map(|to| to.draft(name, &cut_file(&path, &summary.parts)?.wav()));
            (summary, draft)
        }
    };
    let row = Row {
        method: summary.method,
        seconds: summary.seconds,
        bpm: summary.bpm,
        parts: summary.parts,
        output: None,
    };
    Ok((row, draft.transpose()?))
}

fn describe(source: &str, row: &Row) -> String {
    let kept: f64 = row.parts.iter().map(|part| part.span().seconds()).sum();
    let mut text = format!("{source}: {kept:.0} s of {}", clock(row.seconds));
    match (row.bpm, row.method) {
        (Some(bpm), _) => text += &format!(", {bpm:.0} BPM"),
        (None, Method::Cluster) => {}
        (None, _) => text += ", no steady beat",
    }
    for part in &row.parts {
        let mark = if part.hook { "  hook" } else { "" };
        text += &format!("\n  {} to {}{mark}", clock(part.start), clock(part.end));
    }
    if let Some(path) = &row.output {
        text += &format!("\n  saved as {}", shown(Path::new(path)));
    }
    text
}
