//! A recording through the live pipeline, at full speed.

use super::scanner::Scanner;
use super::{FilesError, each_frame};
use crate::analysis::frames::{FRAME_SECONDS, Frame};
use crate::library::Library;
use crate::model::{Kind, SongId, Ticks, VoteShare, Voter};
use crate::source::file::{AudioFile, FileError};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

// A file that waits its turn is decoded up to six minutes ahead, which is 30 MB of frames.
const BATCH_FRAMES: usize = 256;
const BATCHES_AHEAD: usize = 32;
/// Decoding is about three times the rest, so more readers than this would only wait.
const MOST_READERS: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SegmentRow {
    pub start: f64,
    pub end: f64,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub title: Option<String>,
    pub votes: Vec<VoteShare>,
}

/// When and where a recording was on the air.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Airtime {
    pub channel: String,
    pub start: Timestamp,
    /// What the station sent, each with its seconds from the start, in order.
    pub titles: Vec<(f64, String)>,
}

/// Cuts each file into segments. Files are decoded in parallel and learned from in order.
pub fn scan(
    library: &Library,
    paths: &[PathBuf],
    voter: Voter,
    learn: bool,
) -> Vec<Result<Vec<SegmentRow>, FilesError>> {
    let _turn = learn.then(|| library.take_turn());
    let mut results = Vec::new();
    read_in_order(paths, |read| {
        let mut scanner = Scanner::new(library, voter, learn);
        let length = read(&mut |frame| scanner.push(frame));
        let path = paths[results.len()].as_path();
        let file = length
            .as_ref()
            .ok()
            .map(|&length| (path, Ticks::ZERO, length));
        let rows = scanner.finish(file.as_slice());
        results.push(rows.and_then(|rows| Ok(cut_out(&rows, Ticks::ZERO, length?))));
    });
    results
}

/// Enters files that follow each other in a channel's history, as if they had been heard live.
/// Time that the history has already is named, but neither entered nor learned from again.
pub fn scan_as_aired(
    library: &Library,
    paths: &[PathBuf],
    voter: Voter,
    airtime: &Airtime,
) -> Result<Vec<Result<Vec<SegmentRow>, FilesError>>, FilesError> {
    let _turn = library.take_turn();
    let mut scanner = Scanner::as_aired(library, voter, airtime)?;
    let mut spans: Vec<Result<(Ticks, Ticks), FilesError>> = Vec::new();
    read_in_order(paths, |read| {
        let start = scanner.now();
        spans.push(match spans.last() {
            Some(Err(_)) => Err(FilesError::NoTime(paths[spans.len()].clone())),
            _ => read(&mut |frame| scanner.push(frame))
                .map(|length| (start, length))
                .map_err(Into::into),
        });
    });
    let files = paths.iter().zip(spans.iter().flatten());
    let files = files.map(|(path, &(start, length))| (path.as_path(), start, length));
    let rows = scanner.finish(&Vec::from_iter(files))?;
    let of_file = |(start, length)| cut_out(&rows, start, length);
    Ok(spans.into_iter().map(|span| span.map(of_file)).collect())
}

/// The rows of the file that lasts `length` from `start`, in seconds from its own start.
fn cut_out(rows: &[SegmentRow], start: Ticks, length: Ticks) -> Vec<SegmentRow> {
    let own = |seconds: f64| {
        ((seconds - start.seconds()).clamp(0.0, length.seconds()) * 1e3).round() / 1e3
    };
    let moved = rows.iter().map(|row| SegmentRow {
        start: own(row.start),
        end: own(row.end),
        ..row.clone()
    });
    let mut rows: Vec<SegmentRow> = moved
        .filter(|row| row.end - row.start > FRAME_SECONDS / 2.0)
        .collect();
    // The last samples make no whole frame.
    if let Some(last) = rows.last_mut() {
        last.end = own(f64::MAX);
    }
    rows
}

/// Gives a file's frames to its argument, and returns the file's length.
type Read<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&Frame)) -> Result<Ticks, FileError>;

/// Calls `each` for one file after another, while the next ones are decoded on other cores.
fn read_in_order(paths: &[PathBuf], mut each: impl FnMut(Read)) {
    let readers = rayon::current_num_threads()
        .min(paths.len())
        .min(MOST_READERS);
    if readers <= 1 {
        return paths
            .iter()
            .for_each(|path| each(&mut |take| read(path, take)));
    }
    thread::scope(|scope| {
        let mut started = paths.iter().map(|path| {
            let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
            (batches, scope.spawn(move || read_ahead(path, &sender)))
        });
        let mut reading: VecDeque<_> = started.by_ref().take(readers).collect();
        while let Some((batches, reader)) = reading.pop_front() {
            let mut reader = Some(reader);
            each(&mut |take| {
                batches
                    .iter()
                    .for_each(|batch| batch.iter().for_each(&mut *take));
                let length = reader
                    .take()
                    .map_or(Ok(Ok(Ticks::ZERO)), |reader| reader.join());
                length.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            reading.extend(started.next());
        }
    });
}

fn read(path: &Path, mut each: impl FnMut(&Frame)) -> Result<Ticks, FileError> {
    each_frame(&mut AudioFile::open(path)?, |frame| {
        each(frame);
        ControlFlow::Continue(())
    })
}

fn read_ahead(path: &Path, sender: &mpsc::SyncSender<Vec<Frame>>) -> Result<Ticks, FileError> {
    let mut batch = Vec::with_capacity(BATCH_FRAMES);
    let length = read(path, |frame| {
        batch.push(frame.clone());
        if batch.len() == BATCH_FRAMES {
            sender
                .send(std::mem::replace(
                    &mut batch,
                    Vec::with_capacity(BATCH_FRAMES),
                ))
                .ok();
        }
    });
    sender.send(batch).ok();
    length
}
