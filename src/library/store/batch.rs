//! Changes that wait to be written, and their one transaction.

use super::columns::{Millis, write_song};
use crate::analysis::recognition::Code;
use crate::library::catalogue::Change;
use crate::library::play::{Play, PlayId};
use crate::library::song::FIRST_POOL_ID;
use crate::model::SongId;
use jiff::Timestamp;
use rusqlite::types::Value;
use rusqlite::{Connection, params};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// Stored alerts past this many are dropped, oldest first.
const MOST_EVENTS: usize = 10_000;
// What may pile up in memory while the disk is full: about 35 MB and 20 MB.
const MOST_WAITING_RECORDINGS: usize = 1000;
const MOST_WAITING_ROWS: usize = 100_000;

/// A song's acoustic data, ready for its columns.
pub struct Recording {
    pub sound: Option<Vec<u8>>,
    pub timbre: Vec<u8>,
    pub keys: Vec<u8>,
    pub codes: Vec<Code>,
}

/// Later changes to a row replace earlier ones, and `None` deletes it.
#[derive(Default)]
pub struct Batch {
    pub songs: BTreeMap<SongId, Change>,
    pub recordings: BTreeMap<SongId, Option<Arc<Recording>>>,
    /// Old and new names of channels, for the plays that are written already.
    renames: Vec<(String, String)>,
    pub plays: BTreeMap<PlayId, Option<Play>>,
    pub events: VecDeque<(Timestamp, String)>,
    pub state: BTreeMap<&'static str, Value>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.songs.is_empty()
            && self.recordings.is_empty()
            && self.renames.is_empty()
            && self.plays.is_empty()
            && self.events.is_empty()
            && self.state.is_empty()
    }

    /// Moves a channel's plays, written or waiting, to a new name.
    pub fn rename_channel(&mut self, old: &str, new: &str) {
        for play in self.plays.values_mut().flatten() {
            play.rename_channel(old, new);
        }
        self.renames.push((old.to_owned(), new.to_owned()));
    }

    /// Takes on the changes that came after these.
    pub fn append(&mut self, mut later: Self) {
        self.songs.append(&mut later.songs);
        self.recordings.append(&mut later.recordings);
        for (old, new) in &later.renames {
            self.rename_channel(old, new);
        }
        self.plays.append(&mut later.plays);
        self.events.append(&mut later.events);
        self.state.append(&mut later.state);
    }

    /// Lets the oldest changes go, so that a disk that stays full cannot fill the memory too.
    pub fn shed(&mut self) {
        fn keep_newest<K: Ord, V>(rows: &mut BTreeMap<K, V>, most: usize) {
            while rows.len() > most {
                rows.pop_first();
            }
        }
        keep_newest(&mut self.songs, MOST_WAITING_ROWS);
        keep_newest(&mut self.recordings, MOST_WAITING_ROWS);
        // Deletions take no room, and pooled talk goes before any song.
        let held = self.recordings.iter().filter(|(_, held)| held.is_some());
        let mut held: Vec<SongId> = held.map(|(&id, _)| id).collect();
        held.sort_by_key(|&id| id < FIRST_POOL_ID);
        for id in held.iter().rev().skip(MOST_WAITING_RECORDINGS) {
            self.recordings.remove(id);
        }
        keep_newest(&mut self.plays, MOST_WAITING_ROWS);
        self.events
            .drain(..self.events.len().saturating_sub(MOST_EVENTS));
    }

    pub fn write(&self, connection: &mut Connection) -> rusqlite::Result<()> {
        let db = connection.transaction()?;
        let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| {
            db.prepare_cached(sql)?.execute(values).map(drop)
        };
        for (id, change) in &self.songs {
            match change {
                Change::Write(song) => write_song(&db, *id, song, false)?,
                Change::Retire(song) => write_song(&db, *id, song, true)?,
                Change::Delete => run("DELETE FROM songs WHERE id = ?", params![id])?,
            }
        }
        for (id, recording) in &self.recordings {
            if let Some(recording) = recording {
                let Recording {
                    sound,
                    timbre,
                    keys,
                    codes,
                } = &**recording;
                let codes: &[u8] = bytemuck::cast_slice(codes);
                run(
                    "REPLACE INTO profiles VALUES (?,?,?,?)",
                    params![id, sound, timbre, keys],
                )?;
                run("REPLACE INTO codes VALUES (?,?)", params![id, codes])?;
            } else {
                run("DELETE FROM profiles WHERE song = ?", params![id])?;
                run("DELETE FROM codes WHERE song = ?", params![id])?;
            }
        }
        for (old, new) in &self.renames {
            run(
                "UPDATE plays SET channel = ? WHERE channel = ?",
                params![new, old],
            )?;
        }
        for (id, play) in &self.plays {
            match play {
                Some(play) => run(
                    "REPLACE INTO plays VALUES (?,?,?,?,?,?,?,?)",
                    params![
                        id.0,
                        play.channel,
                        Millis(play.start),
                        play.end.map(Millis),
                        play.kind,
                        play.song,
                        play.announced,
                        play.resumes
                    ],
                )?,
                None => run("DELETE FROM plays WHERE id = ?", params![id.0])?,
            }
        }
        for (time, json) in &self.events {
            run(
                "INSERT INTO events (time, json) VALUES (?,?)",
                params![Millis(*time), json],
            )?;
            run(
                "DELETE FROM events WHERE id <= last_insert_rowid() - ?",
                params![MOST_EVENTS as i64],
            )?;
        }
        for (name, value) in &self.state {
            run("REPLACE INTO state VALUES (?,?)", params![name, value])?;
        }
        db.commit()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_reaches_the_plays_of_a_batch_that_failed() {
        let gap = |channel: &str| Some(Play::gap(channel.into(), Timestamp::UNIX_EPOCH));
        let (mut failed, mut later) = (Batch::default(), Batch::default());
        failed.plays.insert(PlayId(1), gap("old"));
        later.rename_channel("old", "new");
        later.plays.insert(PlayId(2), gap("old"));
        failed.append(later);
        assert_eq!(
            Vec::from_iter(failed.plays.into_values()),
            [gap("new"), gap("old")]
        );
        assert_eq!(failed.renames, [("old".into(), "new".into())]);
    }

    #[test]
    fn a_full_disk_costs_pooled_talk_before_songs_or_deletions() {
        let recording = Arc::new(Recording {
            sound: None,
            timbre: Vec::new(),
            keys: Vec::new(),
            codes: Vec::new(),
        });
        let talk = (0..MOST_WAITING_RECORDINGS as u32).map(|n| SongId(FIRST_POOL_ID.0 + n));
        let (deleted, song) = (SongId(1), SongId(2));
        let mut batch = Batch::default();
        batch.recordings.insert(deleted, None);
        for id in talk.chain([song]) {
            batch.recordings.insert(id, Some(recording.clone()));
        }
        batch.shed();
        assert_eq!(batch.recordings.len(), MOST_WAITING_RECORDINGS + 1);
        assert!(batch.recordings.contains_key(&deleted));
        assert!(batch.recordings.contains_key(&song));
        assert!(!batch.recordings.contains_key(&FIRST_POOL_ID));
    }
}
