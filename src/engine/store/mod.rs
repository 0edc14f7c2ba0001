//! What is on disk, and the requests that need nothing else.
//!
//! A running engine has the store answer these on a job's thread. With no engine, the command line
//! opens the store and asks it directly. [`Store::answer`] has one line for each request, and the
//! files beside this one have the work.

mod files;
mod likes;
mod songs;
mod upkeep;

use super::keeping::KeptAudio;
use crate::config::{Home, Settings};
use crate::library::queries;
use crate::library::{Library, LibraryOptions, Reports};
use crate::model::Voter;
use crate::protocol::request::Stored;
use crate::protocol::{Call, Event, Reply};
use crate::reports::Scope;
use crate::rewind::HookLimits;
use anyhow::Result;

#[derive(Clone)]
pub struct Store {
    pub library: Library,
    pub(super) audio: KeptAudio,
    pub(super) voter: Voter,
    home: Home,
}

impl Store {
    /// The caller holds the home's lock.
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        let options = LibraryOptions {
            max_songs: settings.library.max_songs.map(usize::from),
        };
        Ok(Self::of(
            Library::open(&home.library(), options)?,
            home,
            settings,
        ))
    }

    /// Takes no lock, and answers the requests that [only read](Self::only_reads).
    pub fn open_to_read(home: &Home, settings: &Settings) -> Result<Self> {
        Ok(Self::of(
            Library::open_to_read(&home.library())?,
            home,
            settings,
        ))
    }

    fn of(library: Library, home: &Home, settings: &Settings) -> Self {
        let limits = HookLimits {
            bytes: u64::from(settings.hooks.megabytes) * 1_000_000,
            bytes_a_day: u64::from(settings.hooks.megabytes_a_day) * 1_000_000,
            ..HookLimits::default()
        };
        Self {
            audio: KeptAudio::new(library.clone(), &home.audio(), limits),
            library,
            voter: settings.library.voter,
            home: home.clone(),
        }
    }

    /// Any other request takes the lock, which is always safe.
    pub fn only_reads(request: &Stored) -> bool {
        use Stored::*;
        match request {
            Songs(_) | Song(_) | Why(_) | Clusters(_) | Map(_) => true,
            History(_) | Plays(_) | Alerts(_) | AlertsSince(_) => true,
            Identify(_) | Similar(_) | Votes(_) | SummarizeSong(_) => true,
            Chart(_) | Hours(_) | Uptime(_) | Overlap(_) => true,
            Taste(_) | ChannelFits(_) => true,
            Sounds(_) | SegmentSounds(_) | SongFile(_) => true,
            Backup(_) | Health(_) => true,
            Scan(scan) => !scan.learn,
            _ => false,
        }
    }

    /// Blocks for as long as the work takes. What it changed is on disk when it returns.
    pub fn answer(&self, request: Stored) -> Result<Reply> {
        let library = &self.library;
        let reports = |scope: &Scope| Reports::new(library, scope);
        match request {
            Stored::Songs(it) => it.answer(|it| Ok(library.songs.list(&it.0))),
            Stored::Song(it) => it.answer(|it| Ok(queries::song_detail(library, it.0)?)),
            Stored::Clusters(it) => it.answer(|it| Ok(queries::clusters(library, it.0)?)),
            Stored::Map(it) => it.answer(|it| Ok(library.sounds.map(it.0))),

            Stored::RenameSong(it) => it.answer(|it| songs::rename(library, it.song, &it.title)),
            Stored::SplitSong(it) => it.answer(|it| songs::split(library, it.song, it.part)),
            Stored::CutSong(it) => it.answer(|it| songs::cut(library, it.song, it.seconds)),
            Stored::MergeSongs(it) => it.answer(|it| songs::merge(library, it.0)),
            Stored::MarkSong(it) => it.answer(|it| songs::mark(library, it.song, it.kind)),
            Stored::Undo(it) => it.answer(|_| songs::undo(library)),
            Stored::Why(it) => it.answer(|it| Ok(crate::library::why(library, it.0)?)),
            Stored::ForgetSong(it) => it.answer(|it| songs::forget(self, it.0)),

            Stored::RateAll(it) => it.answer(|it| likes::rate(library, it)),
            Stored::LikeFolder(it) => it.answer(|it| likes::like_folder(library, it.0.as_ref())),
            Stored::Taste(it) => it.answer(|it| likes::taste(library, it.0)),
            Stored::ChannelFits(it) => it.answer(|_| likes::channel_fits(self)),

            Stored::History(it) => it.answer(|it| Ok(queries::history(library, &it.0)?)),
            Stored::Plays(it) => it.answer(|it| Ok(queries::plays(library, &it.0)?)),
            Stored::Chart(it) => {
                it.answer(|it| Ok(reports(&it.scope)?.chart(it.ranked, it.limit)?))
            }
            Stored::Hours(it) => {
                it.answer(|it| Ok(reports(&it.scope)?.hours(it.utc_offset_seconds)?))
            }
            Stored::Uptime(it) => it.answer(|it| Ok(reports(&it.0)?.uptime()?)),
            Stored::Overlap(it) => it.answer(|it| Ok(reports(&it.scope)?.overlap(&it.channel)?)),
            Stored::Alerts(it) => it.answer(|_| upkeep::latest_alerts(library)),
            Stored::AlertsSince(it) => it.answer(|it| upkeep::events(library, Some(it.0))),

            Stored::Learn(it) => it.answer(|it| files::learn(library, it)),
            Stored::Scan(it) => it.answer(|it| files::scan(self, it)),
            Stored::ScanAsAired(it) => it.answer(|it| files::scan_as_aired(self, it)),
            Stored::Identify(it) => it.answer(|it| Ok(files::identify(library, it))),
            Stored::Similar(it) => it.answer(|it| Ok(files::similar(library, it))),
            Stored::Votes(it) => it.answer(|it| files::votes(self, it)),
            Stored::Sounds(it) => it.answer(|it| Ok(files::sounds(library, it))),
            Stored::SegmentSounds(it) => it.answer(|it| files::segment_sounds(library, it)),
            Stored::SongFile(it) => it.answer(|it| files::song_file(library, it)),
            Stored::SummarizeSong(it) => {
                it.answer(|it| self.audio.song_audio(it.song, None, it.options))
            }

            Stored::RenameChannel(it) => it.answer(|it| upkeep::rename_channel(self, it)),

            Stored::Backup(it) => it.answer(|it| upkeep::backup(self, &it.0)),
            Stored::Flush(it) => it.answer(|_| Ok(library.flush().map(|()| String::new())?)),
            Stored::Health(it) => it.answer(|_| upkeep::health(self)),
        }
    }

    pub(super) fn home(&self) -> &Home {
        &self.home
    }

    /// It reaches the disk with the library's next batch.
    pub(super) fn keep_event(&self, event: &Event) {
        if let Ok(json) = serde_json::to_string(event) {
            self.library.alerts.add(event.time, json);
        }
    }
}
