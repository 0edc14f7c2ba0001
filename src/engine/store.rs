//! What is on disk, and the requests that need nothing else. The command line answers these by
//! itself when no engine runs.

use super::airing::song_title;
use crate::config::{Home, Settings, Stations};
use crate::library::{Library, LibraryOptions};
use crate::model::{Rating, SongId, Voter};
use crate::protocol::{Command, Event, Query, Reply, Request};
use crate::rewind::Shelf;
use crate::{files, text};
use anyhow::{Result, bail};
use jiff::Timestamp;

const SONGS_PER_CLUSTER: usize = 8;
const LATEST_ALERTS: usize = 200;

#[derive(Clone)]
pub struct Store {
    pub library: Library,
    pub(super) shelf: Shelf,
    pub(super) voter: Voter,
    home: Home,
}

impl Store {
    /// The caller holds the home's lock.
    pub fn open(home: &Home, settings: &Settings) -> Result<Self> {
        let options = settings
            .library
            .max_songs
            .map_or_else(LibraryOptions::default, |most| LibraryOptions {
                max_songs: most.get(),
            });
        Ok(Self {
            library: Library::open(&home.library(), options)?,
            shelf: Shelf::open(&home.audio(), Shelf::HOOK_BYTES),
            voter: settings.library.voter,
            home: home.clone(),
        })
    }

    /// May block for as long as the work takes.
    pub fn answer(&self, request: Request) -> Result<Reply> {
        match request {
            Request::Command(command) => self.carry_out(command),
            Request::Query(query) => self.look_up(query),
        }
    }

    fn carry_out(&self, command: Command) -> Result<Reply> {
        let library = &self.library;
        Ok(Reply::Done(match command {
            Command::Files(request) => {
                let forgotten = if let files::Request::Forget(song) = &request {
                    self.ids_of(*song)
                } else {
                    Vec::new()
                };
                let answer = files::answer(library, self.voter, request)?;
                forgotten
                    .into_iter()
                    .for_each(|song| self.shelf.forget(song));
                return Ok(Reply::Files(answer));
            }
            Command::SummarizeSong(song, options) => {
                return Ok(Reply::SongAudio(self.song_audio(song, None, options)?));
            }
            Command::RenameChannel { channel, to } => {
                format!("Renamed to {}.", self.rename_channel(&channel, &to)?)
            }
            Command::RenameSong(song, title) => {
                library.rename(song, &text::clean(&title))?;
                format!("Renamed to {}.", song_title(library, song))
            }
            Command::SplitSong(song) => {
                let songs: Vec<_> = library.split(song)?.iter().map(SongId::to_string).collect();
                format!("Split: now songs {}.", songs.join(", "))
            }
            Command::ForgetSong(song) => {
                let title = song_title(library, song);
                self.carry_out(Command::Files(files::Request::Forget(song)))?;
                format!("Forgot {title}. Its plays stay in the history.")
            }
            Command::Backup(path) => {
                library.backup(&path)?;
                let lack = library.save_error().map(|cause| {
                    format!(" It lacks the latest changes, which cannot be saved: {cause}.")
                });
                format!(
                    "Copied the library to {}.{}",
                    path.display(),
                    lack.unwrap_or_default()
                )
            }
            Command::Flush => {
                library.flush()?;
                String::new()
            }
            _ => bail!("that needs a running engine"),
        }))
    }

    fn look_up(&self, query: Query) -> Result<Reply> {
        let library = &self.library;
        Ok(match query {
            Query::Songs(filter) => Reply::Songs(library.songs(&filter)),
            Query::Song(song) => Reply::Song(library.song_detail(song)?),
            Query::History(filter) => Reply::History(library.history(&filter)?),
            Query::Clusters => Reply::Clusters(library.clusters(Some(SONGS_PER_CLUSTER))?),
            Query::Map(most) => Reply::Map(library.map(most)),
            Query::Alerts => {
                let alerts = self.events(None)?.filter(|event| event.alert.is_some());
                Reply::Alerts(alerts.rev().take(LATEST_ALERTS).collect())
            }
            Query::AlertsSince(time) => Reply::Alerts(self.events(Some(time))?.collect()),
            Query::Health => {
                library.check()?;
                library.flush()?;
                Reply::Done(format!(
                    "sound, with {} songs, in {}",
                    library.song_count(),
                    self.home.library().display()
                ))
            }
            Query::Status | Query::Problems | Query::Directory { .. } => {
                bail!("that needs a running engine")
            }
        })
    }

    /// In the stations file and in the history. Gives the new name as it was written.
    pub(super) fn rename_channel(&self, name: &str, to: &str) -> Result<String> {
        let (old, new) = Stations::edit(&self.home, |stations| stations.rename(name, to))?;
        self.library.rename_channel(&old, &new);
        Ok(new)
    }

    pub(super) fn rating(&self, song: Option<SongId>) -> Option<Rating> {
        self.library.song(song?)?.rating
    }

    /// Audio may have been kept under an id that has since been merged into another.
    pub(super) fn ids_of(&self, song: SongId) -> Vec<SongId> {
        self.library
            .song(song)
            .map(|row| [vec![row.song], row.aliases].concat())
            .unwrap_or_default()
    }

    pub(super) fn keep_event(&self, event: &Event) {
        if let Ok(json) = serde_json::to_string(event) {
            self.library.log_event(event.time, json);
        }
    }

    fn events(&self, since: Option<Timestamp>) -> Result<impl DoubleEndedIterator<Item = Event>> {
        let stored = self.library.events_since(since)?;
        Ok(stored
            .into_iter()
            .filter_map(|json| serde_json::from_str(&json).ok()))
    }
}
