//! The `summarize` command.

use super::library::batch::Batch;
use super::output;
use crate::files::shown;
use crate::model::SongId;
use crate::protocol::SongAudio;
use crate::source::file::audio_files;
use crate::summary::{Method, Options, Part, SHORTEST_PART_SECONDS, cut_file, summarize_file};
use crate::text::clock;
use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;
use serde::Serialize;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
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

#[derive(Clone)]
enum Source {
    File(PathBuf),
    Song(SongId),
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
    let sources: Vec<_> = args
        .sources
        .iter()
        .flat_map(|argument| sources(argument))
        .collect();
    let several = sources.len() > 1 || args.sources.iter().any(|argument| argument.is_dir());
    let destination = match args
        .output
        .map(|out| Destination::new(out, several))
        .transpose()
    {
        Ok(destination) => destination,
        Err(misuse) => {
            output::remark(misuse);
            return Ok(ExitCode::from(2));
        }
    };
    let summarise_group = |group: Vec<Source>| {
        let fetch = |source| match source {
            Source::File(path) => Ok((path.clone(), SongAudio::File(path))),
            Source::Song(id) => Ok((format!("song-{id}").into(), song_audio(id, options)?)),
        };
        let fetched: Vec<Result<(PathBuf, SongAudio)>> = group.into_iter().map(fetch).collect();
        let rows = fetched.into_par_iter().map(|fetched| {
            let (name, audio) = fetched?;
            summarise(&name, audio, options, destination.as_ref())
        });
        Ok(rows
            .map(|row| row.map_err(|error| format!("{error:#}")))
            .collect())
    };
    Batch::of(sources.into_iter(), json).run(summarise_group, |source, row: Row| {
        let line = describe(source, &row);
        vec![(row, line)]
    })
}

/// A number is a song. A file with such a name is reached as `./42`.
fn sources(argument: &Path) -> Vec<(PathBuf, Result<Source, String>)> {
    if let Some(id) = argument.to_str().and_then(|text| text.parse().ok()) {
        return vec![(argument.to_owned(), Ok(Source::Song(SongId(id))))];
    }
    let source = |found: Result<PathBuf, _>| match found {
        Ok(path) => (path.clone(), Ok(Source::File(path))),
        Err(error) => (argument.to_owned(), Err(format!("{error}"))),
    };
    audio_files(argument).into_iter().map(source).collect()
}

fn summarise(
    name: &Path,
    audio: SongAudio,
    options: Options,
    to: Option<&Destination>,
) -> Result<Row> {
    let (summary, written) = match audio {
        SongAudio::Summarised { summary, wav } => (summary, to.map(|to| to.write(name, &wav))),
        SongAudio::File(path) => {
            if let Some(Destination::File(out)) = to {
                ensure!(
                    !is_same_file(&path, out),
                    "{} is the input, which is never overwritten; give -o another name",
                    shown(out)
                );
            }
            let summary = summarize_file(&path, options)?;
            let written = to.map(|to| to.write(name, &cut_file(&path, &summary.parts)?.wav()));
            (summary, written)
        }
    };
    Ok(Row {
        method: summary.method,
        seconds: summary.seconds,
        bpm: summary.bpm,
        parts: summary.parts,
        output: written
            .transpose()?
            .map(|path| path.to_string_lossy().into_owned()),
    })
}

/// Also through links and other spellings of a path.
fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().map(|file| (file.dev(), file.ino())).ok();
    identity(a).is_some() && identity(a) == identity(b)
}

enum Destination {
    /// Replaced if it exists.
    File(PathBuf),
    /// Nothing in it is replaced.
    Folder(PathBuf),
}

impl Destination {
    fn new(out: PathBuf, several: bool) -> Result<Self> {
        let is_wav = out
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
        let is_folder = out.is_dir() || out.as_os_str().as_encoded_bytes().ends_with(b"/");
        if is_folder || !out.exists() && !is_wav && (several || out.extension().is_none()) {
            Ok(Self::Folder(out))
        } else if several {
            bail!(
                "several summaries do not fit in {}; give -o a folder",
                shown(&out)
            )
        } else if !is_wav || out.exists() && !out.is_file() {
            bail!(
                "{} is no WAV file; give -o a name that ends in .wav, or a folder",
                shown(&out)
            )
        } else {
            Ok(Self::File(out))
        }
    }

    fn write(&self, source: &Path, wav: &[u8]) -> Result<PathBuf> {
        let (Self::File(out) | Self::Folder(out)) = self;
        // The whole error would name the draft, which the user never sees.
        self.write_whole(source, wav).map_err(|error| {
            let (out, cause) = (shown(out), error.kind());
            anyhow!("cannot write to {out}: {cause}; give -o a place that you can write to")
        })
    }

    /// The file appears only once it is complete.
    fn write_whole(&self, source: &Path, wav: &[u8]) -> io::Result<PathBuf> {
        let folder = match self {
            Self::File(path) => path.parent().unwrap_or(path),
            Self::Folder(folder) => folder,
        };
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(Path::new(".").join(folder))?;
        draft.write_all(wav)?;
        if let Self::File(path) = self {
            draft.persist(path)?;
            return Ok(path.clone());
        }
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        // File systems allow 255 bytes.
        let stem = &stem[..stem.floor_char_boundary(200)];
        let mut path = folder.join(format!("{stem}.summary.wav"));
        let mut number = 1;
        loop {
            match draft.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    draft = taken.file
                }
                Err(failed) => return Err(failed.error),
            }
            number += 1;
            path = folder.join(format!("{stem}.summary-{number}.wav"));
        }
    }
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
