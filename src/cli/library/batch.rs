//! One job over many files: in groups, with a progress bar, and past any that fail.

use crate::cli::output;
use crate::files::{Each, Subject, shown};
use crate::model::SongId;
use crate::source::file::{self, FileError};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

// A group keeps every core busy, and is done within seconds.
const FILES_A_CORE: usize = 12;
const BYTES_A_CORE: u64 = 100 << 20;

/// A source as the user wrote it, with what to ask for or why that cannot be.
pub type Item<T> = (PathBuf, Result<T, String>);

pub struct Batch<T> {
    items: Vec<Item<T>>,
    json: bool,
    /// All are asked for at once.
    is_unbroken: bool,
}

#[derive(Serialize)]
struct Sourced<'a, T> {
    source: &'a str,
    #[serde(flatten)]
    row: T,
}

/// The engine has another working directory.
pub fn absolute(path: &Path) -> Result<OsString, String> {
    let absolute = std::path::absolute(path).map(PathBuf::into_os_string);
    absolute.map_err(|error| format!("cannot read \"{}\": {error}", shown(path)))
}

/// For [`Batch::run`], where each result is one row.
pub fn one_row<R>(line: fn(&str, &R) -> String) -> impl Fn(&str, R) -> Vec<(R, String)> {
    move |source, row| {
        let line = line(source, &row);
        vec![(row, line)]
    }
}

/// Lists what an argument names: whole files, or songs, for which an album is cut into tracks.
type Find = fn(&Path) -> Vec<Result<PathBuf, FileError>>;

fn files_at(argument: &Path, find: Find) -> impl Iterator<Item = Item<OsString>> {
    find(argument).into_iter().map(|found| match found {
        Ok(path) => (path.clone(), absolute(&path)),
        Err(error) => (argument.to_owned(), Err(error.to_string())),
    })
}

impl Batch<OsString> {
    pub fn of_files(arguments: &[PathBuf], json: bool) -> Self {
        Self::found_by(file::audio_files, arguments, json)
    }

    pub fn of_songs(arguments: &[PathBuf], json: bool) -> Self {
        Self::found_by(file::songs, arguments, json)
    }

    fn found_by(find: Find, arguments: &[PathBuf], json: bool) -> Self {
        let items = arguments
            .iter()
            .flat_map(|argument| files_at(argument, find))
            .collect();
        Self {
            items,
            json,
            is_unbroken: false,
        }
    }
}

impl Batch<Subject> {
    /// A number is a song. A file with such a name is reached as `./42`.
    pub fn of_subjects(arguments: &[PathBuf], json: bool) -> Self {
        let mut items = Vec::new();
        for argument in arguments {
            match argument.to_str().and_then(|text| text.parse().ok()) {
                Some(id) => items.push((argument.clone(), Ok(Subject::Song(SongId(id))))),
                None => items.extend(
                    files_at(argument, file::songs)
                        .map(|(path, file)| (path, file.map(Subject::File))),
                ),
            }
        }
        Self {
            items,
            json,
            is_unbroken: false,
        }
    }
}

impl<T: Clone> Batch<T> {
    /// For files that follow each other, where none can be left out.
    pub fn unbroken(self) -> Result<Self> {
        match self.items.iter().find_map(|(_, item)| item.as_ref().err()) {
            Some(error) => anyhow::bail!("{error}"),
            None => Ok(Self {
                is_unbroken: true,
                ..self
            }),
        }
    }

    /// For a command that prints in its own way.
    pub fn into_items(self) -> Vec<Item<T>> {
        self.items
    }

    pub fn has_several(&self) -> bool {
        self.items.len() > 1
    }

    /// `rows` turns one file's result into rows, each with its line for people.
    pub fn run<R, Row: Serialize>(
        self,
        mut ask: impl FnMut(Vec<T>) -> Result<Each<R>>,
        rows: impl Fn(&str, R) -> Vec<(Row, String)>,
    ) -> Result<ExitCode> {
        let style = ProgressStyle::with_template("{spinner} {wide_bar} {pos}/{len} {elapsed}")?;
        let progress = ProgressBar::new(self.items.len() as u64)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        if !progress.is_hidden() {
            progress.enable_steady_tick(Duration::from_millis(200));
        }
        let (mut failed, mut rest) = (0, self.items.as_slice());
        while !rest.is_empty() {
            let group;
            (group, rest) = rest.split_at(if self.is_unbroken {
                rest.len()
            } else {
                group_size(rest)
            });
            let wanted: Vec<T> = group
                .iter()
                .filter_map(|(_, item)| item.clone().ok())
                .collect();
            let mut results = if wanted.is_empty() {
                Vec::new()
            } else {
                ask(wanted)?
            }
            .into_iter();
            progress.suspend(|| -> Result<()> {
                for (path, item) in group {
                    let answer = |_| {
                        results
                            .next()
                            .unwrap_or_else(|| Err("no answer came".into()))
                    };
                    match item.clone().and_then(answer) {
                        Ok(result) => self.print(path, rows(&shown(path), result))?,
                        Err(error) => {
                            output::remark(error);
                            failed += 1;
                        }
                    }
                }
                Ok(())
            })?;
            progress.inc(group.len() as u64);
        }
        drop(progress);
        Ok(status(failed, self.items.len()))
    }

    fn print(&self, path: &Path, rows: Vec<(impl Serialize, String)>) -> io::Result<()> {
        let source = &path.to_string_lossy();
        rows.into_iter()
            .try_for_each(|(row, line)| match self.json {
                true => output::json_line(&Sourced { source, row }),
                false => output::line(line),
            })
    }
}

/// The exit status of a job over `total` sources. Of several, it says how many failed.
pub fn status(failed: usize, total: usize) -> ExitCode {
    if failed == 0 {
        return ExitCode::SUCCESS;
    }
    if total > 1 {
        output::remark(format!("{failed} of {total} could not be used"));
    }
    ExitCode::FAILURE
}

fn group_size<T>(items: &[Item<T>]) -> usize {
    let cores = rayon::current_num_threads();
    let mut bytes = 0;
    let fitting = items
        .iter()
        .take(cores * FILES_A_CORE)
        .take_while(|(path, _)| {
            bytes += path.metadata().map_or(0, |file| file.len());
            bytes <= cores as u64 * BYTES_A_CORE
        });
    fitting.count().max(cores).min(items.len())
}
