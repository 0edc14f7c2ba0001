//! What a live channel would make of a file, in more detail than `scan` gives: each vote, and the
//! sound of each segment. The library is left as it is.

use super::{FilesError, Subject, each_frame, sound_of};
use crate::analysis::frames::{FRAME_TICKS, Frame};
use crate::analysis::likeness::{BLOCK_FRAMES, Listener, Moments, Sound, TRAIT_UNIT, Trait};
use crate::channel::{ChannelEvent, Pipeline, PipelineOptions};
use crate::library::{Library, LibraryError};
use crate::model::{ClusterId, Kind, MapPlace, SongId, Span, Ticks, Voter};
use crate::source::file::AudioFile;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VoteRow {
    /// Where the prototype's window ends, in seconds.
    pub time: f64,
    /// Absent where a channel casts no vote: outside music, and in a song's first seconds.
    pub song: Option<SongId>,
    pub title: Option<String>,
    /// Whether that song is near enough to count in the bars.
    pub close: bool,
}

/// A song, a file or a segment, with its sound and where that lies in the library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoundRow {
    /// Of a segment, in its file.
    pub span: Option<Span>,
    pub kind: Kind,
    pub song: Option<SongId>,
    pub title: Option<String>,
    /// Only music of some seconds has one, and with it traits, a cluster and a place.
    pub vector: Option<Vec<i8>>,
    /// In standard deviations.
    pub traits: Option<[f32; Trait::ALL.len()]>,
    pub cluster: Option<ClusterId>,
    pub place: Option<MapPlace>,
}

impl SoundRow {
    fn new(library: &Library, kind: Kind, song: Option<SongId>, sound: Option<Sound>) -> Self {
        Self {
            span: None,
            kind,
            song,
            title: song.and_then(|song| library.songs.title(song)),
            vector: sound.map(|sound| sound.vector.to_vec()),
            traits: sound.map(|sound| sound.traits.map(|own| f32::from(own) / TRAIT_UNIT)),
            cluster: sound.and_then(|sound| library.sounds.cluster_for(&sound)),
            place: sound.map(|sound| library.sounds.place(&sound)),
        }
    }
}

/// A row for each prototype, twice a second.
pub fn votes(library: &Library, path: &Path, voter: Voter) -> Result<Vec<VoteRow>, FilesError> {
    let mut rows = Vec::new();
    play(library, path, voter, |pipeline, _| {
        if let Some(vote) = pipeline.take_vote() {
            let song = vote.as_ref().map(|vote| library.songs.resolve(vote.song));
            rows.push(VoteRow {
                time: pipeline.now().seconds(),
                song,
                title: song.and_then(|song| library.songs.title(song)),
                close: vote.is_some_and(|vote| vote.close),
            });
        }
    })?;
    Ok(rows)
}

/// Each segment with the sound of this very airing, even where the library knows its song.
pub fn segment_sounds(library: &Library, path: &Path) -> Result<Vec<SoundRow>, FilesError> {
    const HALF_A_BLOCK: Ticks = Ticks(FRAME_TICKS.0 * BLOCK_FRAMES as u64 / 2);
    let (mut listener, mut rows) = (Listener::default(), Vec::new());
    // The blocks of the segments that are not final yet, each with its middle.
    let mut blocks: VecDeque<(Ticks, Moments)> = VecDeque::new();
    play(library, path, Voter::default(), |pipeline, frame| {
        let block = frame.and_then(|frame| listener.push(frame));
        blocks.extend(block.map(|block| (pipeline.now() - HALF_A_BLOCK, block)));
        while let Some(event) = pipeline.pop_event() {
            let ChannelEvent::Closed { segment, .. } = event else {
                continue;
            };
            let mut sum = Moments::default();
            while let Some((_, block)) = blocks.pop_front_if(|(middle, _)| *middle < segment.end) {
                sum += &block;
            }
            let sound = sum.sound().filter(|_| segment.kind == Kind::Music);
            let [start, end] =
                [segment.start, segment.end].map(|at| (at.seconds() * 1e3).round() / 1e3);
            rows.push(SoundRow {
                span: Some(Span { start, end }),
                ..SoundRow::new(library, segment.kind, segment.song, sound)
            });
        }
    })?;
    Ok(rows)
}

/// The stored sound of a song, or that of a whole file.
pub fn whole_sound(library: &Library, subject: &Subject) -> Result<SoundRow, FilesError> {
    match subject {
        Subject::File(path) => {
            let sound = sound_of(Path::new(path))?;
            Ok(SoundRow::new(library, Kind::Music, None, Some(sound)))
        }
        Subject::Song(id) => {
            let row = library
                .songs
                .get(*id)
                .ok_or(LibraryError::NoSuchSong(*id))?;
            Ok(SoundRow {
                cluster: row.cluster,
                ..SoundRow::new(
                    library,
                    row.kind,
                    Some(row.song),
                    library.sounds.of(row.song),
                )
            })
        }
    }
}

/// Calls `after` when the pipeline has taken each frame, and with none when it has finished.
fn play(
    library: &Library,
    path: &Path,
    voter: Voter,
    mut after: impl FnMut(&mut Pipeline, Option<&Frame>),
) -> Result<(), FilesError> {
    let options = PipelineOptions {
        voter,
        learn: false,
        history: None,
    };
    let mut pipeline = Pipeline::new(library.clone(), options);
    each_frame(&mut AudioFile::open(path)?, |frame| {
        pipeline.push_frame(frame);
        after(&mut pipeline, Some(frame));
        ControlFlow::Continue(())
    })?;
    pipeline.finish();
    after(&mut pipeline, None);
    Ok(())
}
