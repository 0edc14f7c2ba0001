//! A recording through the live pipeline, at full speed.

use super::{FilesError, each_frame};
use crate::analysis::frames::Frame;
use crate::channel::{ChannelEvent, Pipeline, PipelineOptions};
use crate::library::Library;
use crate::model::{Kind, SongId, Ticks, VoteShare, Voter};
use crate::source::file::{AudioFile, FileError};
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

/// Cuts each file into segments. Files are decoded in parallel and learned from in order.
pub fn scan(
    library: &Library,
    paths: &[PathBuf],
    voter: Voter,
    learn: bool,
) -> Vec<Result<Vec<SegmentRow>, FilesError>> {
    let scanner = || {
        Scanner::new(
            library,
            PipelineOptions {
                voter,
                learn,
                history: None,
            },
        )
    };
    let readers = rayon::current_num_threads()
        .min(paths.len())
        .min(MOST_READERS);
    if readers <= 1 {
        let scan_one = |path: &PathBuf| {
            let mut scanner = scanner();
            let length = read(path, |frame| scanner.push(frame))?;
            Ok(scanner.finish(length))
        };
        return paths.iter().map(scan_one).collect();
    }
    thread::scope(|scope| {
        let mut started = paths.iter().map(|path| {
            let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
            (batches, scope.spawn(move || read_ahead(path, &sender)))
        });
        let mut reading: VecDeque<_> = started.by_ref().take(readers).collect();
        let mut results = Vec::new();
        while let Some((batches, reader)) = reading.pop_front() {
            let mut scanner = scanner();
            batches
                .iter()
                .for_each(|batch| batch.iter().for_each(|frame| scanner.push(frame)));
            reading.extend(started.next());
            let length = reader
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            results.push(
                length
                    .map(|length| scanner.finish(length))
                    .map_err(FilesError::from),
            );
        }
        results
    })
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

struct Scanner<'a> {
    library: &'a Library,
    pipeline: Pipeline,
    rows: Vec<SegmentRow>,
}

impl<'a> Scanner<'a> {
    fn new(library: &'a Library, options: PipelineOptions) -> Self {
        Self {
            library,
            pipeline: Pipeline::new(library.clone(), options),
            rows: Vec::new(),
        }
    }

    fn push(&mut self, frame: &Frame) {
        self.pipeline.push_frame(frame);
        self.collect();
    }

    fn collect(&mut self) {
        while let Some(event) = self.pipeline.pop_event() {
            if let ChannelEvent::Closed { segment, votes, .. } = event {
                let (start, end) = (segment.start.seconds(), segment.end.seconds());
                self.rows.push(SegmentRow {
                    start,
                    end,
                    kind: segment.kind,
                    song: segment.song,
                    title: None,
                    votes,
                });
            }
        }
    }

    /// The rows, with all that the rest of the file has shown about their songs.
    fn finish(mut self, length: Ticks) -> Vec<SegmentRow> {
        self.pipeline.finish();
        self.collect();
        let library = self.library;
        let mut rows = self.rows;
        for row in &mut rows {
            if let Some(song) = row.song.and_then(|song| library.song(song)) {
                (row.kind, row.song, row.title) = (song.kind, Some(song.song), song.title);
            }
            for vote in &mut row.votes {
                vote.song = vote.song.map(|song| library.resolve(song));
            }
        }
        // A later airing may have shown that a cut was false.
        rows.dedup_by(|later, earlier| {
            let song = later
                .song
                .filter(|&song| later.kind == Kind::Music && Some(song) == earlier.song);
            let is_one = song
                .and_then(|song| library.song(song))
                .is_some_and(|song| song.fits_one_play(later.end - earlier.start));
            if is_one {
                earlier.end = later.end;
            }
            is_one
        });
        rows.last_mut()
            .into_iter()
            .for_each(|last| last.end = length.seconds());
        for row in &mut rows {
            [row.start, row.end] =
                [row.start, row.end].map(|seconds| (seconds * 1000.0).round() / 1000.0);
        }
        rows
    }
}
