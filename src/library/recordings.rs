//! The stretches of tape whose codes are kept, so that they are recognised when they air again.
//!
//! Only new audio is kept: a replay points at its first airing. A recording that holds no song or
//! spot is in the *pool*, where it waits some hours for a part of it to come back as a spot.

use super::index::RecordingId;
use crate::analysis::frames::frames_in;
use crate::identity::Place;
use crate::model::SongId;
use std::collections::{BTreeMap, BTreeSet};

/// Adverts come round within hours, even when twenty stations fill the pool.
const POOL_FRAMES: u64 = frames_in(12.0 * 3600.0);

#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// Its first code is centred on the first of these frames.
    pub place: Place,
    /// The songs and spots that it is kept for.
    pub songs: Box<[SongId]>,
}

#[derive(Default)]
pub(super) struct Recordings {
    all: BTreeMap<RecordingId, Recording>,
    /// Oldest first.
    pool: BTreeSet<RecordingId>,
    pool_frames: u64,
    last_id: u32,
    changed: BTreeSet<RecordingId>,
}

impl Recordings {
    pub fn new(stored: Vec<(RecordingId, Recording)>, last_id: u32) -> Self {
        let mut recordings = Self {
            last_id,
            ..Self::default()
        };
        let pooled = stored.iter().filter(|(_, own)| own.songs.is_empty());
        for (id, recording) in pooled {
            recordings.pool.insert(*id);
            recordings.pool_frames += recording.place.frames.length();
        }
        recordings.all = stored.into_iter().collect();
        recordings
    }

    pub fn get(&self, id: RecordingId) -> Option<&Recording> {
        self.all.get(&id)
    }

    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    pub fn add(&mut self, recording: Recording) -> RecordingId {
        self.last_id += 1;
        let id = RecordingId(self.last_id);
        self.put(id, Some(recording));
        id
    }

    pub fn set_songs(&mut self, id: RecordingId, songs: Box<[SongId]>) {
        if let Some(old) = self.get(id).filter(|old| old.songs != songs) {
            let place = old.place;
            self.put(id, Some(Recording { place, songs }));
        }
    }

    pub fn count_of(&self, is_it: impl Fn(SongId) -> bool) -> usize {
        let holds_it = |own: &&Recording| own.songs.iter().any(|&song| is_it(song));
        self.all.values().filter(holds_it).count()
    }

    /// These songs are gone. A recording that was kept for none but them joins the pool, or if
    /// `drops`, is dropped and returned.
    pub fn release(&mut self, songs: &BTreeSet<SongId>, drops: bool) -> Vec<RecordingId> {
        let touched = self.all.iter().filter_map(|(&id, own)| {
            let rest = own
                .songs
                .iter()
                .copied()
                .filter(|song| !songs.contains(song));
            let is_touched = own.songs.iter().any(|song| songs.contains(song));
            is_touched.then(|| (id, rest.collect::<Box<[SongId]>>()))
        });
        let (gone, kept): (Vec<_>, Vec<_>) =
            touched.partition(|(_, rest)| drops && rest.is_empty());
        for (id, rest) in kept {
            self.set_songs(id, rest);
        }
        gone.iter().for_each(|&(id, _)| self.put(id, None));
        gone.into_iter().map(|(id, _)| id).collect()
    }

    /// Drops the oldest of the pool until it fits, and returns them.
    pub fn drain_pool(&mut self) -> Vec<RecordingId> {
        let mut gone = Vec::new();
        while self.pool_frames > POOL_FRAMES
            && let Some(&oldest) = self.pool.first()
        {
            self.put(oldest, None);
            gone.push(oldest);
        }
        gone
    }

    pub fn put(&mut self, id: RecordingId, recording: Option<Recording>) {
        self.changed.insert(id);
        if let Some(old) = self.all.remove(&id)
            && self.pool.remove(&id)
        {
            self.pool_frames -= old.place.frames.length();
        }
        let Some(recording) = recording else { return };
        if recording.songs.is_empty() {
            self.pool.insert(id);
            self.pool_frames += recording.place.frames.length();
        }
        self.all.insert(id, recording);
    }

    pub fn take_changes(&mut self) -> BTreeMap<RecordingId, Option<Recording>> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed.map(|id| (id, self.get(id).cloned())).collect()
    }
}
