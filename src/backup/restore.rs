//! Putting a backup in place.
//!
//! All that can fail for want of room or by damage is done first, beside the files in use. Then
//! those files are kept in a folder, and the new ones take their names.

use super::{BackupError, SUMMARIES, configuration, place_of, read, summaries};
use crate::config::{Home, HomeLock};
use crate::library::{self, Draft, LibraryError};
use crate::rewind::settle_unmarked;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

pub struct Restored {
    /// Whether the backup had stations, settings or themes. One by version 0.1 has none.
    pub configuration: bool,
    /// The folder with all that was replaced, if there was anything. It can be restored in turn.
    pub kept: Option<PathBuf>,
}

/// Restores a backup, or a folder that is laid out as a home.
pub fn restore(home: &Home, _lock: &HomeLock, from: &Path) -> Result<Restored, BackupError> {
    let _editing = home.lock_for_editing()?;
    let other_home = from.is_dir().then(|| Home::at(from));
    let source = other_home.as_ref().map_or(from.to_owned(), Home::library);
    let unusable = |error| match error {
        LibraryError::Damaged { cause, .. } | LibraryError::Storage { cause, .. } => {
            let path = source.clone();
            BackupError::Unusable { path, cause }
        }
        other => other.into(),
    };
    let mut draft = Draft::of_backup(&source, &home.library()).map_err(unusable)?;
    draft.upgrade().map_err(unusable)?;

    let (mut staged, mut configuration) = (Vec::new(), false);
    let mut take = |name: &str, bytes: &[u8]| {
        let is_summary = name.starts_with(SUMMARIES);
        // A summary of that name is of the same song, and no older.
        if let Some(place) = place_of(home, name).filter(|place| !(is_summary && place.exists())) {
            // A link into a folder of dotfiles stays a link.
            let place = fs::canonicalize(&place).unwrap_or(place);
            staged.push((
                stage(&place, bytes).map_err(BackupError::at(&place))?,
                place,
            ));
            configuration |= !is_summary;
        }
        Ok::<_, BackupError>(())
    };
    draft.detach(&mut take)?;
    if let Some(other) = &other_home {
        let files = super::configuration(other).into_iter();
        for file in files.chain(summaries(other, draft.marks()?)) {
            let (name, bytes) = read(file)?;
            take(&name, &bytes)?;
        }
    }

    let replaced = library::marks_of(&home.library()).unwrap_or_default();
    settle_unmarked(&home.audio(), &replaced).map_err(BackupError::at(&home.audio()))?;
    let kept = keep_what_is_there(home)?;
    draft.replace()?;
    for (file, place) in staged {
        let named = file.persist(&place).map_err(io::Error::from);
        named.map_err(BackupError::at(&place))?;
    }
    Ok(Restored {
        configuration,
        kept,
    })
}

fn stage(place: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let folder = place.parent().unwrap_or(place);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Keeps the library as it is, damaged or not, with its log and the configuration.
fn keep_what_is_there(home: &Home) -> Result<Option<PathBuf>, BackupError> {
    let [library, log, _] = library::files_of(&home.library());
    let files = configuration(home);
    if !library.exists() && files.is_empty() {
        return Ok(None);
    }
    let folder = new_folder(&home.replaced()).map_err(BackupError::at(&home.replaced()))?;
    let kept = Home::at(&folder);
    for (file, place) in [library, log]
        .iter()
        .zip(library::files_of(&kept.library()))
    {
        // A link takes no room, but not every file system has them.
        if file.exists() && fs::hard_link(file, &place).is_err() {
            fs::copy(file, &place).map_err(BackupError::at(&place))?;
        }
    }
    for file in files {
        let (name, bytes) = read(file)?;
        let place = folder.join(name);
        let copied = stage(&place, &bytes).and_then(|copy| Ok(copy.persist(&place)?));
        copied.map_err(BackupError::at(&place))?;
    }
    Ok(Some(folder))
}

/// Named after the time, so that the names sort.
fn new_folder(within: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(within)?;
    let time = jiff::ZonedDateTime::now()
        .strftime("%F-%H%M%S-")
        .to_string();
    let mut builder = tempfile::Builder::new();
    Ok(builder
        .prefix(&time)
        .rand_bytes(3)
        .tempdir_in(within)?
        .keep())
}
