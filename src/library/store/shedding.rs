//! What is dropped from the waiting changes, so that a disk that stays full cannot fill the memory.

use super::batch::{Batch, MOST_EVENTS};
use crate::library::catalogue::Change;
use crate::library::index::RecordingId;
use crate::model::SongId;
use std::collections::BTreeMap;

// About 35 MB of recordings, 10 MB of profiles, 30 MB of pages and 20 MB of rows.
const MOST_RECORDINGS: usize = 3000;
const MOST_PROFILES: usize = 5000;
const MOST_PAGES: usize = 10_000;
const MOST_ROWS: usize = 100_000;

/// Talk that only waited to recur is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lost {
    recordings: usize,
    other_changes: usize,
}

impl Lost {
    pub fn add(&mut self, more: Self) {
        self.recordings += more.recordings;
        self.other_changes += more.other_changes;
    }

    pub fn described(self) -> Option<String> {
        let Self {
            recordings,
            other_changes,
        } = self;
        (self != Self::default())
            .then(|| format!("{recordings} recordings of songs, and {other_changes} other changes"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Talk,
    Song,
    /// The user named, rated, taught, corrected or saved it.
    Users,
}

/// Drops the oldest of what is worth least.
pub fn shed(batch: &mut Batch) -> Lost {
    // Every song that is new since the last write is in the batch.
    let of_song = |song: SongId| match batch.songs.get(&song) {
        Some(Change::Write(song)) if song.is_the_users() => Worth::Users,
        _ => Worth::Song,
    };
    let of_recording = |id: RecordingId| {
        let songs = batch.recordings.get(&id).into_iter().flatten();
        let songs = songs.flat_map(|recording| &recording.songs);
        songs
            .map(|&song| of_song(song))
            .max()
            .unwrap_or(Worth::Talk)
    };
    let recordings = keep_best(&mut batch.unsaved.codes, MOST_RECORDINGS, of_recording);
    let others = [
        keep_best(&mut batch.unsaved.profiles, MOST_PROFILES, of_song),
        keep_newest(&mut batch.unsaved.pages, MOST_PAGES),
        keep_newest(&mut batch.unsaved.codes, MOST_ROWS),
        keep_newest(&mut batch.unsaved.profiles, MOST_ROWS),
        keep_newest(&mut batch.recordings, MOST_ROWS),
        keep_newest(&mut batch.songs, MOST_ROWS),
        keep_newest(&mut batch.plays, MOST_ROWS),
    ];
    // The disk would keep no more of these either.
    let surplus = batch.events.len().saturating_sub(MOST_EVENTS);
    batch.events.drain(..surplus);
    Lost {
        recordings,
        other_changes: others.iter().sum(),
    }
}

/// Deletions take no room, and stay. Returns how many were dropped that are not talk.
fn keep_best<K: Ord + Copy, V>(
    rows: &mut BTreeMap<K, Option<V>>,
    most: usize,
    worth: impl Fn(K) -> Worth,
) -> usize {
    let held = rows.iter().filter(|(_, row)| row.is_some());
    let mut surplus: Vec<_> = held.map(|(&key, _)| (worth(key), key)).collect();
    surplus.sort_unstable();
    surplus.truncate(surplus.len().saturating_sub(most));
    for (_, key) in &surplus {
        rows.remove(key);
    }
    surplus.iter().filter(|row| row.0 > Worth::Talk).count()
}

/// Returns how many were dropped.
fn keep_newest<K: Ord, V>(rows: &mut BTreeMap<K, V>, most: usize) -> usize {
    let surplus = rows.len().saturating_sub(most);
    for _ in 0..surplus {
        rows.pop_first();
    }
    surplus
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::{Frames, Place, TapeId};
    use crate::library::recordings::Recording;
    use crate::library::song::Song;
    use crate::model::{Kind, Rating};
    use std::sync::Arc;

    #[test]
    fn a_full_disk_costs_talk_first_and_a_liked_song_last_and_counts_the_songs() {
        let (deleted, liked, talk) = (0, 1, 100);
        let mut batch = Batch::default();
        let song = Song {
            rating: Some(Rating::Liked),
            ..Song::new(Kind::Music)
        };
        batch.songs.insert(SongId(liked), Change::Write(song));
        batch.unsaved.codes.insert(RecordingId(deleted), None);
        for id in 1..=MOST_RECORDINGS as u32 + 3 {
            let place = Place {
                tape: TapeId(1),
                frames: Frames::default(),
            };
            let songs = (id != talk).then_some(SongId(id)).into_iter().collect();
            let id = RecordingId(id);
            batch
                .recordings
                .insert(id, Some(Recording { place, songs }));
            batch.unsaved.codes.insert(id, Some(Arc::default()));
        }
        assert_eq!(shed(&mut batch).recordings, 2);
        let is_kept = |id| batch.unsaved.codes.contains_key(&RecordingId(id));
        assert_eq!(
            [deleted, liked, 2, 3, 4, talk].map(is_kept),
            [true, true, false, false, true, false]
        );
    }
}
