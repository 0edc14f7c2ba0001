//! A file's votes one by one, as the timbre paper plots them.

use super::{FilesError, each_frame};
use crate::analysis::frames::seconds_of;
use crate::analysis::timbre::PrototypeWindow;
use crate::library::Library;
use crate::library::votes::Poll;
use crate::model::{SongId, Voter};
use crate::source::file::AudioFile;
use serde::{Deserialize, Serialize};
use std::ops::ControlFlow;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VoteRow {
    /// Where the prototype's window ends, in seconds.
    pub time: f64,
    /// The nearest song; absent only in an empty library.
    pub song: Option<SongId>,
    pub title: Option<String>,
    /// Whether that song is near enough to count in the bars.
    pub close: bool,
}

pub fn votes(library: &Library, path: &Path, voter: Voter) -> Result<Vec<VoteRow>, FilesError> {
    let (mut window, mut poll, mut frames, mut rows) =
        (PrototypeWindow::default(), Poll::default(), 0, Vec::new());
    each_frame(&mut AudioFile::open(path)?, |frame| {
        frames += 1;
        if let Some(prototype) = window.push(frame) {
            let vote = library.vote(&mut poll, voter, &prototype, rows.len(), None);
            let song = vote.as_ref().map(|vote| library.resolve(vote.song));
            let title = song.and_then(|song| library.title(song));
            rows.push(VoteRow {
                time: seconds_of(frames),
                song,
                title,
                close: vote.is_some_and(|vote| vote.close),
            });
        }
        ControlFlow::Continue(())
    })?;
    Ok(rows)
}
