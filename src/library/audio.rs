//! What channels ask of the songs' audio: which song a recording holds, and votes.

use super::index::RecordingId;
use super::votes::{Poll, Vote};
use super::{Library, Shared};
use crate::analysis::recognition::Code;
use crate::analysis::timbre::{Prototype, Timbre};
use crate::identity::{Frames, Place};
use crate::model::{SongId, Voter};
use std::sync::Arc;

impl Library {
    /// The song that a stored recording holds at one of its frames, and that frame within the song.
    pub fn song_at(&self, recording: RecordingId, frame: u64) -> Option<(SongId, i64)> {
        let Place { tape, frames } = self.shared.recordings.read().get(recording)?.place;
        let frame = (frames.start + frame).min(frames.end.saturating_sub(1));
        let frames = Frames::new(frame, frame + 1);
        let row = self.rows(Place { tape, frames }).pop()?;
        let song = self.shared.listed(row.song?).ok()?;
        Some((song, frame as i64 - row.frames.start as i64))
    }

    /// The songs and spots that a recording is kept for.
    pub fn songs_in(&self, recording: RecordingId) -> Vec<SongId> {
        let songs = self
            .shared
            .recordings
            .read()
            .get(recording)
            .map(|own| own.songs.clone());
        songs
            .into_iter()
            .flatten()
            .map(|song| self.resolve(song))
            .collect()
    }

    /// Lets other channels vote for a song whose first airing is still on, or no longer.
    pub fn preview(&self, id: SongId, timbre: Option<&Timbre>) {
        // Held to the end, so that the song cannot be dropped in between.
        let catalogue = self.shared.catalogue.read();
        let song = catalogue.get(id);
        match timbre.filter(|_| song.is_some()) {
            _ if song.is_some_and(|song| song.profiled.is_some()) => {}
            Some(timbre) => self.shared.ballots.write().set(id, timbre),
            None => self.shared.ballots.write().remove(id),
        }
    }

    pub fn vote(
        &self,
        poll: &mut Poll,
        voter: Voter,
        prototype: &Prototype,
        position: usize,
        exclude: Option<SongId>,
    ) -> Option<Vote> {
        let ballots = self.shared.ballots.read();
        poll.vote(&ballots, voter, prototype, position, exclude)
    }

    /// The living id of a song, unless it has been dropped.
    pub fn living(&self, id: SongId) -> Option<SongId> {
        self.shared.listed(id).ok()
    }
}

impl Shared {
    pub(super) fn keep_codes(&self, id: RecordingId, codes: Vec<Code>) {
        let codes: Arc<[Code]> = codes.into();
        self.store
            .waiting()
            .unsaved
            .codes
            .insert(id, Some(codes.clone()));
        self.index.write().add(id, 0, &codes);
    }

    pub(super) fn drop_codes(&self, ids: &[RecordingId]) {
        for &id in ids {
            self.index.write().remove(id);
            self.store.waiting().unsaved.codes.insert(id, None);
        }
    }
}
