//! The folders and files of the recordings. All of it waits for the disk.
//!
//! ```text
//! Harbour FM/2026-05-01_14.00.00+0200.mp3
//! Harbour FM/.index/2026-05-01_14.00.00+0200.mp3.txt
//! Harbour FM/.index/channel.json
//! ```
//!
//! A folder belongs to the channel that its `channel.json` names, whatever the folder is called.
//! That file also says how long to keep the audio, so it still expires once the station is gone.

use super::take::shifted;
use crate::rewind::safe_stem;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

const INDEX_FOLDER: &str = ".index";
const LABEL: &str = "channel.json";
const INDEX_ENDING: &str = ".txt";
/// Local time for people, and its offset so that the hour that a change of clocks repeats has two names.
const NAME_FORMAT: &str = "%Y-%m-%d_%H.%M.%S%z";
pub(super) const HOUR: SignedDuration = SignedDuration::from_hours(1);

/// The folder that holds all recordings. It is made when the first channel is recorded.
#[derive(Clone, Debug)]
pub struct Archive {
    root: PathBuf,
}

/// What is on disk of one channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Holding {
    pub since: Option<Timestamp>,
    pub bytes: u64,
}

impl Archive {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The names of the channels that have recordings.
    pub fn channels(&self) -> Vec<String> {
        let folders = self.folders().into_iter();
        folders.map(|folder| folder.label.channel).collect()
    }

    pub fn holding(&self, channel: &str) -> Holding {
        let hours = self.hours_of(channel);
        Holding {
            since: hours.first().map(|hour| hour.start),
            bytes: hours.iter().map(HourFile::bytes).sum(),
        }
    }

    /// Hands a channel's recordings on to its new name. Those of a removed station that had this
    /// name must not mix with them, and are called "NAME (removed)" from now on.
    pub fn rename(&self, channel: &str, to: &str) -> io::Result<()> {
        for mut folder in self.folders() {
            if folder.is_of(channel) {
                folder.label.channel = to.to_owned();
            } else if folder.is_of(to) {
                folder.label.channel += " (removed)";
            } else {
                continue;
            }
            folder.write_label()?;
        }
        Ok(())
    }

    /// The channel's folder, which is made if need be.
    pub(super) fn open(&self, channel: &str, keep: SignedDuration) -> io::Result<Folder> {
        let label = Label {
            channel: channel.to_owned(),
            keep,
        };
        let folders = self.folders();
        let path = match folders.iter().find(|folder| folder.is_of(channel)) {
            Some(folder) if folder.label == label => return Ok(folder.clone()),
            Some(folder) => folder.path.clone(),
            None => {
                let stem = safe_stem(channel);
                let mut path = self.root.join(&stem);
                let mut number = 1;
                while path.join(INDEX_FOLDER).join(LABEL).exists() {
                    number += 1;
                    path = self.root.join(format!("{stem} ({number})"));
                }
                path
            }
        };
        // The sound card may have heard a call.
        let mut private = DirBuilder::new();
        (private.recursive(true).mode(0o700)).create(path.join(INDEX_FOLDER))?;
        let folder = Folder { path, label };
        folder.write_label()?;
        Ok(folder)
    }

    pub(super) fn folders(&self) -> Vec<Folder> {
        let folder = |path: PathBuf| {
            let label = fs::read(path.join(INDEX_FOLDER).join(LABEL)).ok()?;
            let label = serde_json::from_slice(&label).ok()?;
            Some(Folder { path, label })
        };
        paths_in(&self.root).filter_map(folder).collect()
    }

    /// Oldest first.
    pub(super) fn hours_of(&self, channel: &str) -> Vec<HourFile> {
        let folders = self.folders();
        let own = folders.iter().filter(|folder| folder.is_of(channel));
        let mut hours: Vec<_> = own.flat_map(Folder::hours).collect();
        hours.sort();
        hours
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Label {
    channel: String,
    keep: SignedDuration,
}

/// One channel's folder.
#[derive(Clone)]
pub(super) struct Folder {
    path: PathBuf,
    label: Label,
}

impl Folder {
    fn is_of(&self, channel: &str) -> bool {
        self.label.channel.to_lowercase() == channel.to_lowercase()
    }

    fn write_label(&self) -> io::Result<()> {
        let folder = self.path.join(INDEX_FOLDER);
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(&serde_json::to_vec(&self.label)?)?;
        draft.as_file().sync_data()?;
        draft.persist(folder.join(LABEL))?;
        Ok(())
    }

    pub fn hours(&self) -> impl Iterator<Item = HourFile> {
        paths_in(&self.path.join(INDEX_FOLDER)).filter_map(|index| {
            let name = index.file_name()?.to_str()?.strip_suffix(INDEX_ENDING)?;
            let (time, _) =
                jiff::fmt::strtime::BrokenDownTime::parse_prefix(NAME_FORMAT, name).ok()?;
            Some(HourFile {
                start: time.to_timestamp().ok()?,
                audio: self.path.join(name),
                index,
            })
        })
    }

    /// Whether all that a file can hold is older than the channel's audio is kept.
    pub fn has_expired(&self, hour: &HourFile, now: Timestamp) -> bool {
        now.duration_since(shifted(hour.start, HOUR)) > self.label.keep
    }

    /// Makes an empty file and its index, and opens both. It never replaces a file.
    pub fn create(&self, start: Timestamp, ending: &str) -> io::Result<(HourFile, File, File)> {
        let local = start.to_zoned_datetime(TimeZone::system());
        let stamp = local.strftime(NAME_FORMAT).to_string();
        let mut name = format!("{stamp}.{ending}");
        let mut number = 1;
        let audio = loop {
            match File::create_new(self.path.join(&name)) {
                Err(taken) if taken.kind() == ErrorKind::AlreadyExists => number += 1,
                created => break created?,
            }
            name = format!("{stamp}_{number}.{ending}");
        };
        let indexes = self.path.join(INDEX_FOLDER);
        let hour = HourFile {
            start,
            audio: self.path.join(&name),
            index: indexes.join(name + INDEX_ENDING),
        };
        let index = File::create(&hour.index).inspect_err(|_| drop(hour.delete()))?;
        // Without this a power cut could take the new names, and with them the whole hour. Some
        // file systems cannot do it, and record all the same.
        for folder in [&self.path, &indexes] {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok((hour, audio, index))
    }
}

/// An audio file that the recorder made. It holds at most an hour.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HourFile {
    pub start: Timestamp,
    pub audio: PathBuf,
    pub index: PathBuf,
}

impl HourFile {
    pub fn bytes(&self) -> u64 {
        fs::metadata(&self.audio).map_or(0, |file| file.len())
    }

    /// The index goes last, so that a file is never left without the proof that it is ours.
    pub fn delete(&self) -> io::Result<()> {
        for path in [&self.audio, &self.index] {
            match fs::remove_file(path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

/// A folder that cannot be read holds nothing.
fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
