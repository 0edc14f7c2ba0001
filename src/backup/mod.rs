//! Backups, and putting one back.
//!
//! A backup is one SQLite file: a copy of the library, with the settings, the stations, the themes
//! and the kept summaries attached in a table of their own. Hooks are a cache, and stay out. The
//! stations keep their passwords, since they would not play without, so only its owner may read
//! a backup.

mod restore;

pub use restore::{Restored, restore};

use crate::config::{ConfigError, Home};
use crate::library::{Draft, Library, LibraryError};
use crate::model::Marks;
use crate::rewind::Summaries;
use std::path::{Path, PathBuf};
use std::{fs, io};

const SETTINGS: &str = "settings.toml";
const STATIONS: &str = "stations.toml";
const THEMES: &str = "themes";
const SUMMARIES: &str = "summaries";

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("cannot use {}: {cause}. Check its permissions and the free space", path.display())]
    File { path: PathBuf, cause: io::ErrorKind },
    #[error("{} is no backup that can be restored: {cause}. Nothing was changed", path.display())]
    Unusable { path: PathBuf, cause: String },
}

impl BackupError {
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |error| Self::File {
            path,
            cause: error.kind(),
        }
    }
}

/// Writes a backup to the new file `to`, and says so in a sentence.
///
/// The process that has the library `open` gives it, so that unsaved changes are copied too.
/// Otherwise the home is only read: it may be on a full disk, or read-only.
pub fn write(home: &Home, open: Option<&Library>, to: &Path) -> Result<String, BackupError> {
    if to.symlink_metadata().is_ok() {
        return Err(LibraryError::Exists(to.to_owned()).into());
    }
    let draft = match open {
        Some(library) => library.draft(to)?,
        None if home.library().symlink_metadata().is_err() => Library::temporary()?.draft(to)?,
        None => Draft::of_library(&home.library(), to)?,
    };
    let mut files = configuration(home);
    files.extend(summaries(home, draft.marks()?));
    draft.attach(files.into_iter().map(read))?;
    draft.keep_as_new()?;
    Ok(format!(
        "Copied the library, its summaries, the stations and the settings to {}. Keep it private: \
         it holds any password in a station's address.",
        to.display()
    ))
}

/// A file of a home, and its name in a backup.
type Named = (String, PathBuf);

fn read((name, path): Named) -> Result<(String, Vec<u8>), BackupError> {
    Ok((name, fs::read(&path).map_err(BackupError::at(&path))?))
}

fn configuration(home: &Home) -> Vec<Named> {
    let themes = fs::read_dir(home.themes()).into_iter().flatten().flatten();
    let themes = themes.filter_map(|theme| {
        let name = theme.file_name().into_string().ok()?;
        is_plain_name(&name).then(|| (format!("{THEMES}/{name}"), theme.path()))
    });
    let mut files = vec![
        (SETTINGS.to_owned(), home.settings()),
        (STATIONS.to_owned(), home.stations()),
    ];
    files.extend(themes);
    files.retain(|(_, path)| path.is_file());
    files
}

fn summaries(home: &Home, marks: Marks) -> impl Iterator<Item = Named> {
    let files = Summaries::open(&home.audio(), marks).files().into_iter();
    files.map(|(name, path)| (format!("{SUMMARIES}/{name}"), path))
}

/// Where a file of that name belongs. A backup may come from anywhere, so it names no other place.
fn place_of(home: &Home, name: &str) -> Option<PathBuf> {
    match name.split_once('/') {
        None if name == SETTINGS => Some(home.settings()),
        None if name == STATIONS => Some(home.stations()),
        Some((THEMES, file)) if is_plain_name(file) => Some(home.themes().join(file)),
        Some((SUMMARIES, file)) if is_plain_name(file) => {
            Some(Summaries::folder(&home.audio()).join(file))
        }
        _ => None,
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\0'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_cannot_name_a_place_outside_the_home() {
        let home = Home::at(Path::new("/home"));
        for name in [
            "../x",
            "/x",
            "themes/../x",
            "themes//x",
            "summaries/..",
            "library.db",
        ] {
            assert_eq!(place_of(&home, name), None, "{name}");
        }
        assert!(place_of(&home, "themes/mine.toml").is_some());
    }
}
