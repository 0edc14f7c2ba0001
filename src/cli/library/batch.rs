//! One job over many files: in groups, with a progress bar, and past any that fail.

use crate::cli::output;
use crate::files::{Each, shown};
use crate::source::file::audio_files;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

// A group keeps every core busy, and is done within seconds.
const FILES_A_CORE: usize = 12;
const BYTES_A_CORE: u64 = 100 << 20;

pub struct Batch<T> {
    /// Each source as the user wrote it, with what to ask for or why that cannot be.
    items: Vec<(PathBuf, Result<T, String>)>,
    json: bool,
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

impl Batch<OsString> {
    pub fn of_files(arguments: &[PathBuf], json: bool) -> Self {
        let items = arguments.iter().flat_map(|argument| {
            audio_files(argument).into_iter().map(|found| match found {
                Ok(path) => (path.clone(), absolute(&path)),
                Err(error) => (argument.clone(), Err(error.to_string())),
            })
        });
        Self::of(items, json)
    }
}

impl<T: Clone> Batch<T> {
    pub fn of(items: impl Iterator<Item = (PathBuf, Result<T, String>)>, json: bool) -> Self {
        Self {
            items: items.collect(),
            json,
        }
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
        let (mut status, mut rest) = (ExitCode::SUCCESS, self.items.as_slice());
        while !rest.is_empty() {
            let group;
            (group, rest) = rest.split_at(group_size(rest));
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
                    match item.clone().and_then(|_| {
                        results
                            .next()
                            .unwrap_or_else(|| Err("no answer came".into()))
                    }) {
                        Ok(result) => {
                            rows(&shown(path), result)
                                .into_iter()
                                .try_for_each(|(row, line)| match self.json {
                                    true => output::json_line(&Sourced {
                                        source: &path.to_string_lossy(),
                                        row,
                                    }),
                                    false => output::line(line),
                                })?
                        }
                        Err(error) => {
                            output::remark(error);
                            status = ExitCode::FAILURE;
                        }
                    }
                }
                Ok(())
            })?;
            progress.inc(group.len() as u64);
        }
        Ok(status)
    }
}

fn group_size<T>(items: &[(PathBuf, T)]) -> usize {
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
