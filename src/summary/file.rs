//! Summaries of files, in two passes, so that a file is never held in memory: one to choose the
//! parts, and one that decodes only them.

use super::{Clip, Cutter, Extractor, Features, Options, Part, Summary, SummaryError, summarize};
use crate::source::file::{AudioFile, FileError};
use crate::text;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum FileSummaryError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{}: {cause}", text::clean(&path.to_string_lossy()))]
    Summary { path: PathBuf, cause: SummaryError },
}

impl Features {
    pub fn of_file(path: &Path) -> Result<Self, FileError> {
        extract(path, Extractor::default())
    }
}

fn extract(path: &Path, mut extractor: Extractor) -> Result<Features, FileError> {
    let mut file = AudioFile::open(path)?;
    while let Some(audio) = file.next_mono()? {
        extractor.push(audio.samples, audio.sample_rate);
    }
    Ok(extractor.finish())
}

pub fn summarize_file(path: &Path, options: Options) -> Result<Summary, FileSummaryError> {
    let features = extract(path, Extractor::for_method(options.method))?;
    summarize(&features, options).map_err(|cause| FileSummaryError::Summary {
        path: path.to_owned(),
        cause,
    })
}

pub fn cut_file(path: &Path, parts: &[Part]) -> Result<Clip, FileSummaryError> {
    let (mut file, mut cutter) = (AudioFile::open(path)?, Cutter::new(parts));
    while let Some(wanted) = cutter.wanted() {
        file.skip_to(wanted);
        cutter.skip_to(file.position());
        let Some(audio) = file.next_audio()? else {
            break;
        };
        cutter.push(audio.samples, audio.sample_rate, audio.channels);
    }
    Ok(cutter.finish())
}
