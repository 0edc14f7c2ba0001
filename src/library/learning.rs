//! What channels and files teach the library.

use super::Library;
use super::catalogue::Catalogue;
use super::index::{RecordingId, stored_keys};
use super::song::{Acoustics, Take, Title, TitleSource};
use super::store::Recording;
use super::votes::{Poll, Vote};
use crate::analysis::frames::seconds_of;
use crate::analysis::likeness::Sound;
use crate::analysis::timbre::{Prototype, Timbre};
use crate::model::{Kind, SongId, Voter};
use jiff::Timestamp;
use parking_lot::MutexGuard;
use std::path::PathBuf;
use std::sync::Arc;

/// What a channel needs to know of a recording that it has matched.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    /// The song that the recording resolves to.
    pub song: SongId,
    pub kind: Kind,
    pub take: Option<Take>,
    /// How many recordings the song has, under all its ids.
    pub recordings: usize,
    /// The frames in the longest recording of the song.
    pub longest: u64,
    pub airings: u32,
    pub titled: bool,
    /// Learned from a file, or named, rated or saved by the user: the air takes nothing from it.
    pub settled: bool,
    pub from_file: bool,
}

impl Library {
    /// Hold this while deciding on a change and making it, so that two channels that finish one
    /// song together take turns.
    pub fn take_turn(&self) -> MutexGuard<'_, ()> {
        self.shared.changing.lock()
    }

    /// A new id. Talk gets one in the unlisted pool.
    pub fn add(&self, kind: Kind) -> SongId {
        self.shared.catalogue.write().add(kind)
    }

    pub fn known(&self, id: SongId) -> Option<Known> {
        let catalogue = self.shared.catalogue.read();
        let (own, root) = (catalogue.get(id)?, catalogue.resolve(id));
        let takes = || catalogue.family(id).filter_map(|(_, song)| song.take);
        Some(Known {
            song: root,
            kind: catalogue.get(root)?.kind,
            take: own.take,
            recordings: takes().count(),
            longest: takes().map(|take| take.frames).max().unwrap_or(0),
            airings: catalogue.family(id).map(|(_, song)| song.airings).sum(),
            titled: catalogue.title(id).is_some(),
            settled: catalogue.family(id).any(|(_, song)| song.is_the_users()),
            from_file: own.path.is_some(),
        })
    }

    /// Whether any audio was stored for this song, under any of its ids.
    pub fn is_recorded(&self, id: SongId) -> bool {
        self.shared.catalogue.read().principal(id).is_some()
    }

    /// Stores a song's audio features in place of any that it had.
    pub fn record(&self, id: SongId, acoustics: Acoustics) {
        let Acoustics {
            take,
            codes,
            timbre,
            sound,
            hook,
        } = acoustics;
        let (kind, was_recorded) = {
            let mut catalogue = self.shared.catalogue.write();
            let Some(song) = catalogue.edit(id) else {
                return;
            };
            song.seconds = seconds_of(take.frames);
            song.hook = hook;
            (song.kind, song.take.replace(take).is_some())
        };
        let recording = Arc::new(Recording {
            sound: sound.map(|sound| sound.to_bytes()),
            timbre: timbre.to_bytes(),
            keys: stored_keys(&codes),
            codes,
        });
        self.shared
            .store
            .waiting()
            .recordings
            .insert(id, Some(recording.clone()));
        {
            let mut index = self.shared.index.write();
            if was_recorded {
                index.remove(RecordingId(id.0));
            }
            index.add(RecordingId(id.0), 0, &recording.codes);
        }
        if kind == Kind::Music {
            self.shared.ballots.write().set(id, &timbre);
            self.refresh_sound(id);
            // A song that was rated or heard while it was new had no sound to lean on until now.
            let was_listened_to = self.shared.listened.lock().contains(&id);
            if was_listened_to || self.shared.catalogue.read().rating(id).is_some() {
                self.refresh_taste();
            }
        }
        if !was_recorded {
            self.keep_to_cap(id);
        }
    }

    /// What `record` stored under this very id.
    pub fn acoustics(&self, id: SongId) -> Option<Acoustics> {
        let (take, hook) = self
            .shared
            .catalogue
            .read()
            .get(id)
            .and_then(|song| Some((song.take?, song.hook)))?;
        let recording = self.shared.store.recording(id)?;
        Some(Acoustics {
            take,
            hook,
            codes: recording.codes.clone(),
            timbre: Timbre::from_bytes(&recording.timbre).unwrap_or_default(),
            sound: recording.sound.as_deref().and_then(Sound::from_bytes),
        })
    }

    /// Counts an airing.
    pub fn heard(&self, id: SongId, started: Timestamp) {
        let mut catalogue = self.shared.catalogue.write();
        let root = catalogue.resolve(id);
        if let Some(song) = catalogue.edit(root) {
            song.airings += 1;
            song.last_heard = song.last_heard.max(Some(started));
        }
    }

    /// A song that is stored in pieces lasts at least `seconds`, which may be more than any of them.
    pub fn lengthen(&self, id: SongId, seconds: f64) {
        let mut catalogue = self.shared.catalogue.write();
        let root = catalogue.resolve(id);
        let pieces = catalogue
            .family(id)
            .filter(|(_, song)| song.take.is_some())
            .count();
        if let Some(song) = catalogue.edit(root).filter(|_| pieces > 1) {
            song.seconds = song.seconds.max(seconds);
        }
    }

    /// Lets other channels vote for a song whose first airing is still on.
    pub fn preview(&self, id: SongId, seconds: f64, timbre: &Timbre) {
        {
            let mut catalogue = self.shared.catalogue.write();
            let Some(song) = catalogue
                .edit_unsaved(id)
                .filter(|song| song.take.is_none())
            else {
                return;
            };
            song.seconds = seconds;
            song.last_heard.get_or_insert_with(Timestamp::now);
        }
        self.shared.ballots.write().set(id, timbre);
    }

    pub fn vote(
        &self,
        poll: &mut Poll,
        voter: Voter,
        prototype: &Prototype,
        position: usize,
        exclude: Option<SongId>,
    ) -> Option<Vote> {
        poll.vote(
            &self.shared.ballots.read(),
            voter,
            prototype,
            position,
            exclude,
        )
    }

    /// Two songs turned out to be one. `split` undoes it, and is never overruled.
    pub fn merge(&self, a: SongId, b: SongId) {
        let merged = self.shared.catalogue.write().merge(a, b);
        if let Some((older, younger)) = merged {
            self.shared.space.write().remove(younger);
            self.refresh_sound(older);
        }
    }

    pub fn withdraw_preview(&self, id: SongId) {
        if self.known(id).is_some_and(|known| known.take.is_none()) {
            self.shared.ballots.write().remove(id);
        }
    }

    /// Takes back a preview, and the id too if nothing else came of it.
    pub fn discard(&self, id: SongId) {
        self.withdraw_preview(id);
        if self.known(id).is_some_and(|known| !known.settled) && !self.is_recorded(id) {
            self.remove(id);
        }
    }

    /// A short piece that came round again is no song.
    pub fn mark_spot(&self, id: SongId) {
        let family: Vec<SongId> = self
            .shared
            .catalogue
            .read()
            .family(id)
            .map(|(id, _)| id)
            .collect();
        for id in family {
            if let Some(song) = self.shared.catalogue.write().edit(id) {
                song.kind = Kind::Spot;
            }
            self.shared.ballots.write().remove(id);
            self.shared.space.write().remove(id);
        }
    }

    pub fn set_path(&self, id: SongId, path: PathBuf) {
        if let Some(song) = self.shared.catalogue.write().edit(id) {
            song.path = Some(path);
        }
    }

    /// Names a song, unless it has a name from as good a source. Returns whether it did.
    pub fn offer_title(&self, id: SongId, text: &str, source: TitleSource) -> bool {
        let is_named = |catalogue: &Catalogue| {
            catalogue
                .title(id)
                .is_some_and(|title| title.source >= source)
        };
        // Channels offer their title every second, which must not cost a write lock.
        if is_named(&self.shared.catalogue.read()) {
            return false;
        }
        let mut catalogue = self.shared.catalogue.write();
        if is_named(&catalogue) {
            return false;
        }
        let song = catalogue.edit(id);
        song.map(|song| {
            song.title = Some(Title {
                text: text.to_owned(),
                source,
            })
        })
        .is_some()
    }

    /// Takes back a title that a station gave, if the song still has it.
    pub fn withdraw_title(&self, id: SongId, text: &str) {
        if let Some(song) = self.shared.catalogue.write().edit(id) {
            song.title
                .take_if(|title| title.source == TitleSource::Station && title.text == text);
        }
    }

    /// Drops a song with its aliases. The history keeps their ids and titles.
    pub fn remove(&self, id: SongId) {
        let family = self.shared.catalogue.write().remove(id);
        for id in family {
            self.shared.index.write().remove(RecordingId(id.0));
            self.shared.ballots.write().remove(id);
            self.shared.space.write().remove(id);
            self.shared.store.waiting().recordings.insert(id, None);
        }
    }

    /// Puts a song in the space under its living id, with the sound of its longest recording.
    pub(super) fn refresh_sound(&self, id: SongId) {
        let (root, principal) = {
            let catalogue = self.shared.catalogue.read();
            let root = catalogue.resolve(id);
            let is_music = catalogue
                .get(root)
                .is_some_and(|song| song.kind == Kind::Music);
            (root, catalogue.principal(id).filter(|_| is_music))
        };
        let recording = principal.and_then(|id| self.shared.store.recording(id));
        match recording.and_then(|recording| Sound::from_bytes(recording.sound.as_deref()?)) {
            Some(sound) => self.shared.space.write().insert(root, sound),
            None => self.shared.space.write().remove(root),
        }
    }
}
