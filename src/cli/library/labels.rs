//! What `scan --labels` and `scan --score` add to a scan.

use crate::files::labelling::{self, CUT_TOLERANCE_SECONDS, Score};
use crate::files::{SegmentRow, shown};
use crate::source::labels::{self, Label};
use anyhow::{Result, anyhow, ensure};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct LabelArgs {
    /// Also write the segments as labels for Audacity or Sonic Visualiser: to a new file, or for
    /// several recordings into a folder
    #[arg(long, value_name = "OUT")]
    labels: Option<PathBuf>,
    /// In place of the segments, print how well they agree with this label file or cue sheet
    #[arg(long, value_name = "FILE")]
    score: Option<PathBuf>,
}

/// Where label files go. None is ever replaced, since a user may have corrected it for hours.
pub enum LabelOutput {
    File(PathBuf),
    Folder(PathBuf),
}

impl LabelArgs {
    /// Fails before the scan, which may take minutes and changes the library.
    pub fn output(&self, several: bool) -> Result<Option<LabelOutput>> {
        let Some(out) = self.labels.clone() else {
            return Ok(None);
        };
        if several || out.is_dir() || out.as_os_str().as_encoded_bytes().ends_with(b"/") {
            std::fs::create_dir_all(&out).map_err(|error| failure(&out, &error))?;
            return Ok(Some(LabelOutput::Folder(out)));
        }
        ensure!(
            out.symlink_metadata().is_err(),
            "{} already exists; give --labels another name",
            shown(&out)
        );
        let folder = Path::new(".").join(out.parent().unwrap_or(&out));
        tempfile::tempfile_in(folder).map_err(|error| failure(&out, &error))?;
        Ok(Some(LabelOutput::File(out)))
    }

    pub fn truth(&self, several: bool) -> Result<Option<Vec<Label>>> {
        let Some(path) = &self.score else {
            return Ok(None);
        };
        ensure!(
            !several,
            "a label file is of one recording; name only that with --score"
        );
        let labels = labels::read(path)?;
        ensure!(!labels.is_empty(), "{} holds no label", shown(path));
        Ok(Some(labels))
    }
}

impl LabelOutput {
    /// In a folder, a name that is taken gets a number.
    pub fn write(&self, recording: &Path, rows: &[SegmentRow]) -> Result<()> {
        let path = match self {
            Self::File(path) => path.clone(),
            Self::Folder(folder) => {
                let stem = recording.file_stem().unwrap_or_default().to_string_lossy();
                let (mut path, mut number) = (folder.join(format!("{stem}.labels.txt")), 1);
                while path.symlink_metadata().is_ok() {
                    number += 1;
                    path = folder.join(format!("{stem}.labels-{number}.txt"));
                }
                path
            }
        };
        let file = OpenOptions::new().write(true).create_new(true).open(&path);
        let written =
            file.and_then(|mut file| file.write_all(labelling::label_file(rows).as_bytes()));
        written.map_err(|error| failure(&path, &error))
    }
}

fn failure(path: &Path, error: &std::io::Error) -> anyhow::Error {
    let (path, cause) = (shown(path), error.kind());
    anyhow!("cannot write to {path}: {cause}; give --labels a place that you can write to")
}

pub fn score_lines(source: &str, score: &Score) -> String {
    if score.kinds.is_empty() {
        return format!("{source}: no label lies within it");
    }
    let mut text = format!(
        "{source}\n  cuts     {} labelled, {} found, {} right within {CUT_TOLERANCE_SECONDS} s",
        score.true_cuts, score.found_cuts, score.right_cuts
    );
    if let Some(f_measure) = score.f_measure {
        text += &format!("; F-measure {f_measure:.3}");
    }
    for own in &score.kinds {
        let (right, time) = (100.0 * own.right, super::clock(own.seconds));
        text += &format!("\n  {:8} {right:.1}% of {time} right", own.kind);
    }
    text
}
