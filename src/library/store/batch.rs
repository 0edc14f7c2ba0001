//! Changes that wait to be written, and their one transaction.

use super::codes;
use super::columns::{Json, Millis, write_song};
use crate::analysis::likeness::Sound;
use crate::analysis::recognition::Code;
use crate::analysis::timbre::Timbre;
use crate::library::catalogue::Change;
use crate::library::channels::{Channel, ChannelKey};
use crate::library::index::{RecordingId, stored_keys};
use crate::library::ledger::{PAGE_FRAMES, Page, PageKey};
use crate::library::play::{Play, PlayId};
use crate::library::recordings::Recording;
use crate::library::scanned::Scanned;
use crate::library::song::Profile;
use crate::model::{Kind, SongId, Span};
use jiff::Timestamp;
use rusqlite::types::Value;
use rusqlite::{Connection, ToSql, params};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// Stored alerts past this many are dropped, oldest first.
pub(super) const MOST_EVENTS: usize = 10_000;
/// A page that holds no first airing is kept for so many days. Its rows then stay as they are.
const DAYS_OF_EVIDENCE: i64 = 30;

/// A song's sound and timbre, ready for their columns.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredProfile {
    pub sound: Option<Vec<u8>>,
    pub timbre: Vec<u8>,
}

impl StoredProfile {
    pub fn of(profile: &Profile) -> Self {
        Self {
            sound: profile.sound.map(|sound| sound.to_bytes()),
            timbre: profile.timbre.to_bytes(),
        }
    }

    pub fn profile(&self, hook: Option<Span>) -> Profile {
        Profile {
            timbre: Timbre::from_bytes(&self.timbre).unwrap_or_default(),
            sound: self.sound.as_deref().and_then(Sound::from_bytes),
            hook,
        }
    }
}

/// What must stay readable until it is written.
#[derive(Clone, Default)]
pub struct Unsaved {
    pub profiles: BTreeMap<SongId, Option<Arc<StoredProfile>>>,
    pub codes: BTreeMap<RecordingId, Option<Arc<[Code]>>>,
    pub pages: BTreeMap<PageKey, Arc<Page>>,
}

/// Later changes to a row replace earlier ones, and `None` deletes it.
#[derive(Default)]
pub struct Batch {
    pub songs: BTreeMap<SongId, Change>,
    pub recordings: BTreeMap<RecordingId, Option<Recording>>,
    pub scanned: BTreeMap<SongId, Scanned>,
    pub unsaved: Unsaved,
    pub channels: BTreeMap<ChannelKey, Channel>,
    /// The new kinds of songs, for their plays that are written already.
    kinds: BTreeMap<SongId, Kind>,
    pub plays: BTreeMap<PlayId, Option<Play>>,
    pub events: VecDeque<(Timestamp, String)>,
    pub state: BTreeMap<&'static str, Value>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.songs.is_empty()
            && self.recordings.is_empty()
            && self.scanned.is_empty()
            && self.unsaved.profiles.is_empty()
            && self.unsaved.codes.is_empty()
            && self.unsaved.pages.is_empty()
            && self.channels.is_empty()
            && self.kinds.is_empty()
            && self.plays.is_empty()
            && self.events.is_empty()
            && self.state.is_empty()
    }

    /// Gives a song's plays, written or waiting, its new kind.
    pub fn set_kind(&mut self, song: SongId, kind: Kind) {
        let plays = self.plays.values_mut().flatten();
        for play in plays.filter(|play| play.song == Some(song)) {
            play.kind = kind;
        }
        self.kinds.insert(song, kind);
    }

    /// Takes on the changes that came after these.
    pub fn append(&mut self, mut later: Self) {
        self.songs.append(&mut later.songs);
        self.recordings.append(&mut later.recordings);
        self.scanned.append(&mut later.scanned);
        self.unsaved.profiles.append(&mut later.unsaved.profiles);
        self.unsaved.codes.append(&mut later.unsaved.codes);
        self.unsaved.pages.append(&mut later.unsaved.pages);
        self.channels.append(&mut later.channels);
        for (song, kind) in later.kinds {
            self.set_kind(song, kind);
        }
        self.plays.append(&mut later.plays);
        self.events.append(&mut later.events);
        self.state.append(&mut later.state);
    }

    pub fn write(&self, connection: &mut Connection) -> rusqlite::Result<()> {
        let db = connection.transaction()?;
        self.write_songs(&db)?;
        self.write_evidence(&db)?;
        self.write_history(&db)?;
        super::blocks::pack(&db, Timestamp::now().as_millisecond())?;
        for (name, value) in &self.state {
            run(&db, "REPLACE INTO state VALUES (?,?)", params![name, value])?;
        }
        db.commit()
    }

    fn write_songs(&self, db: &Connection) -> rusqlite::Result<()> {
        for (id, change) in &self.songs {
            match change {
                Change::Write(song) => write_song(db, *id, song, false)?,
                Change::Retire(song) => write_song(db, *id, song, true)?,
                Change::Delete => run(db, "DELETE FROM songs WHERE id = ?", params![id])?,
            }
            if !matches!(change, Change::Write(_)) {
                run(db, "DELETE FROM scanned WHERE song = ?", params![id])?;
            }
        }
        for (id, scanned) in &self.scanned {
            scanned.write(db, *id)?;
        }
        for (id, profile) in &self.unsaved.profiles {
            match profile {
                Some(own) => run(
                    db,
                    "REPLACE INTO profiles VALUES (?,?,?)",
                    params![id, own.sound, own.timbre],
                )?,
                None => run(db, "DELETE FROM profiles WHERE song = ?", params![id])?,
            }
        }
        Ok(())
    }

    fn write_evidence(&self, db: &Connection) -> rusqlite::Result<()> {
        let today = Timestamp::now().as_second() / 86_400;
        for (id, recording) in &self.recordings {
            let Some(Recording { place, songs }) = recording else {
                // Its pages may now have no reason to stay.
                let sql = "UPDATE pages SET day = ?2
                    WHERE day IS NULL AND tape = (SELECT tape FROM recordings WHERE id = ?1)
                    AND abs(number - (SELECT start FROM recordings WHERE id = ?1) / ?3) <= 3";
                run(db, sql, params![id, today, PAGE_FRAMES as i64])?;
                run(db, "DELETE FROM recordings WHERE id = ?", params![id])?;
                continue;
            };
            let (start, end) = (place.frames.start as i64, place.frames.end as i64);
            run(
                db,
                "REPLACE INTO recordings VALUES (?,?,?,?,?)",
                params![id, place.tape, start, end, Json(songs)],
            )?;
        }
        for (id, codes) in &self.unsaved.codes {
            if let Some(codes) = codes {
                run(
                    db,
                    "REPLACE INTO keys VALUES (?,?)",
                    params![id, stored_keys(codes)],
                )?;
                run(
                    db,
                    "REPLACE INTO codes VALUES (?,?)",
                    params![id, codes::rests(codes)],
                )?;
            } else {
                run(db, "DELETE FROM keys WHERE recording = ?", params![id])?;
                run(db, "DELETE FROM codes WHERE recording = ?", params![id])?;
            }
        }
        for (key, page) in &self.unsaved.pages {
            let sql = "INSERT INTO pages VALUES (?1,?2,?3,?4) ON CONFLICT DO UPDATE SET json = ?4";
            run(
                db,
                sql,
                params![key.tape, key.number as i64, today, Json(&**page)],
            )?;
        }
        if !self.unsaved.pages.is_empty() {
            // A row lasts up to three pages, so those around a recording stay with it.
            let keep = "UPDATE pages SET day = NULL WHERE day < ?1 AND EXISTS (
                SELECT 1 FROM recordings WHERE recordings.tape = pages.tape
                AND start BETWEEN (number - 3) * ?2 AND (number + 4) * ?2)";
            run(
                db,
                keep,
                params![today - DAYS_OF_EVIDENCE, PAGE_FRAMES as i64],
            )?;
            run(
                db,
                "DELETE FROM pages WHERE day < ?",
                params![today - DAYS_OF_EVIDENCE],
            )?;
        }
        Ok(())
    }

    fn write_history(&self, db: &Connection) -> rusqlite::Result<()> {
        for (key, channel) in &self.channels {
            let (habits, last_end) = (Json(&channel.habits), channel.last_end.map(Json));
            let sql = "REPLACE INTO channels VALUES (?,?,?,?)";
            run(db, sql, params![key, channel.name, habits, last_end])?;
        }
        for (song, kind) in &self.kinds {
            let sql = "UPDATE plays SET kind = ?2
                WHERE song IN (SELECT ?1 UNION SELECT id FROM songs WHERE merged_into = ?1 AND retired)";
            run(db, sql, params![song, kind])?;
        }
        for (id, play) in &self.plays {
            match play {
                Some(play) => run(
                    db,
                    "REPLACE INTO plays VALUES (?,?,?,?,?,?,?,?)",
                    params![
                        id,
                        play.channel,
                        Millis(play.start),
                        play.end.map(Millis),
                        play.kind,
                        play.song,
                        play.announced,
                        play.resumes
                    ],
                )?,
                None => run(db, "DELETE FROM plays WHERE id = ?", params![id])?,
            }
        }
        for (time, json) in &self.events {
            run(
                db,
                "INSERT INTO events (time, json) VALUES (?,?)",
                params![Millis(*time), json],
            )?;
            run(
                db,
                "DELETE FROM events WHERE id <= last_insert_rowid() - ?",
                params![MOST_EVENTS as i64],
            )?;
        }
        Ok(())
    }
}

fn run(db: &Connection, sql: &str, values: &[&dyn ToSql]) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(values).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_kind_reaches_the_plays_of_a_batch_that_failed() {
        let play = |kind| {
            let gap = Play::gap(ChannelKey(1), Timestamp::UNIX_EPOCH);
            Some(Play {
                kind,
                song: Some(SongId(1)),
                ..gap
            })
        };
        let (mut failed, mut later) = (Batch::default(), Batch::default());
        failed.plays.insert(PlayId(1), play(Kind::Music));
        later.set_kind(SongId(1), Kind::Spot);
        failed.append(later);
        assert_eq!(failed.plays[&PlayId(1)], play(Kind::Spot));
    }
}
