//! A private copy of a library, on its way to becoming the library or a backup.
//!
//! A library is never created, upgraded or restored in place. That is done on a draft, which takes
//! the library's name once it is whole and on the disk. So a crash leaves the old library or the
//! new one, and a file that is empty was never ours.

use super::file::{Reading, files_of, uri, vet};
use super::marks;
use super::schema;
use crate::library::LibraryError;
use crate::model::Marks;
use rusqlite::{Connection, ErrorCode, params};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// A save writes each page that it touches whole, and most touch a few bytes of a dozen pages.
const PAGE_BYTES: i32 = 1024;

/// It lies beside its target under a hidden name, readable by its owner alone. Dropping it
/// deletes it.
pub struct Draft {
    pub(super) db: Connection,
    file: TempPath,
    target: PathBuf,
}

impl Draft {
    /// A copy of the library at `source`, which may be in use, on a full or a read-only disk.
    pub fn of_library(source: &Path, target: &Path) -> Result<Self, LibraryError> {
        let db = Reading::of(source)?.connect()?;
        vet(source, &db, false)?;
        Self::copy(&db, source, target)
    }

    /// A copy of a backup, every page of which has been checked.
    pub fn of_backup(source: &Path, target: &Path) -> Result<Self, LibraryError> {
        let db = Reading::of(source)?.connect_alone()?;
        vet(source, &db, true)?;
        let draft = Self::copy(&db, source, target)?;
        // SQLite keeps the page size of a file that it may not lock, so an old one takes two copies.
        match draft
            .db
            .pragma_query_value(None, "page_size", |row| row.get(0))
        {
            Ok(PAGE_BYTES) => Ok(draft),
            _ => Self::copy(&draft.db, source, target),
        }
    }

    /// One consistent state of `db`, which may go on being written.
    pub(super) fn copy(
        db: &Connection,
        source: &Path,
        target: &Path,
    ) -> Result<Self, LibraryError> {
        let [target, ..] = files_of(target);
        let file = temporary_file(&target)?;
        // This only sets the size of the copy's pages.
        db.pragma_update(None, "page_size", PAGE_BYTES)
            .map_err(LibraryError::at(source))?;
        // Unless told, SQLite writes the copy as `db` is kept, which may be in memory.
        db.execute("VACUUM INTO ?", [uri(&file, "vfs=unix")])
            .map_err(|error| match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseCorrupt) => LibraryError::at(source)(error),
                _ => LibraryError::unwritten(&target, error),
            })?;
        let draft = Self::open(file, target)?;
        vet(source, &draft.db, false)?;
        Ok(draft)
    }

    pub(super) fn empty(target: &Path) -> Result<Self, LibraryError> {
        Self::open(temporary_file(target)?, target.to_owned())
    }

    fn open(file: TempPath, target: PathBuf) -> Result<Self, LibraryError> {
        let failed = |error| LibraryError::unwritten(&target, error);
        let db = Connection::open(uri(&file, "")).map_err(failed)?;
        // A draft that fails is thrown away, so it needs no journal. What an upgrade or a restore
        // deletes from it may be a password.
        let settings = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
                        PRAGMA secure_delete = ON";
        db.pragma_update(None, "page_size", PAGE_BYTES)
            .map_err(failed)?;
        db.execute_batch(settings).map_err(failed)?;
        Ok(Self { db, file, target })
    }

    /// Brings it to the present format.
    pub fn upgrade(&mut self) -> Result<(), LibraryError> {
        upgrade(&mut self.db).map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => self.failure(error),
            _ => LibraryError::at(&self.target)(error),
        })
    }

    pub fn marks(&self) -> Result<Marks, LibraryError> {
        marks::read(&self.db).map_err(LibraryError::at(&self.target))
    }

    /// Puts other files in it, in place of any that it had. Each is read as its turn comes.
    pub fn attach<E: From<LibraryError>>(
        &self,
        files: impl Iterator<Item = Result<(String, Vec<u8>), E>>,
    ) -> Result<(), E> {
        let table = "DROP TABLE IF EXISTS attached;
                     CREATE TABLE attached (name TEXT NOT NULL, bytes BLOB NOT NULL)";
        let failed = |error| self.failure(error);
        self.db.execute_batch(table).map_err(failed)?;
        for file in files {
            let (name, bytes) = file?;
            let sql = "INSERT INTO attached VALUES (?,?)";
            self.db.execute(sql, params![name, bytes]).map_err(failed)?;
        }
        Ok(())
    }

    /// Takes the attached files out of it, one by one.
    pub fn detach<E: From<LibraryError>>(
        &self,
        mut each: impl FnMut(&str, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let failed = |error| self.failure(error);
        if !self.db.table_exists(None, "attached").map_err(failed)? {
            return Ok(());
        }
        {
            let mut query = self.db.prepare("SELECT * FROM attached").map_err(failed)?;
            let files = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)));
            for file in files.map_err(failed)? {
                let (name, bytes): (String, Vec<u8>) = file.map_err(failed)?;
                each(&name, &bytes)?;
            }
        }
        Ok(self
            .db
            .execute_batch("DROP TABLE attached")
            .map_err(failed)?)
    }

    /// Gives it its name, which nothing else may have.
    pub fn keep_as_new(self) -> Result<(), LibraryError> {
        self.keep(|file, target| Ok(file.persist_noclobber(target)?))
    }

    /// Puts it in the place of the library at its target.
    pub fn replace(self) -> Result<(), LibraryError> {
        let target = self.target.clone();
        self.keep(|file, target| Ok(file.persist(target)?))?;
        // After a crash just here, the next start sees that the log is not this file's.
        remove_log(&target)
    }

    fn keep(self, name: fn(TempPath, &Path) -> io::Result<()>) -> Result<(), LibraryError> {
        let Self { db, file, target } = self;
        drop(db);
        let kept = File::open(&file)
            .and_then(|written| written.sync_all())
            .and_then(|()| name(file, &target));
        match kept {
            Ok(()) => {
                // Some file systems cannot do this, and the file is whole either way.
                let _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
                Ok(())
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(LibraryError::Exists(target))
            }
            Err(error) => Err(LibraryError::unwritten(&target, error.kind())),
        }
    }

    pub(super) fn failure(&self, error: rusqlite::Error) -> LibraryError {
        LibraryError::unwritten(&self.target, error)
    }
}

pub(super) fn upgrade(db: &mut Connection) -> rusqlite::Result<()> {
    let format = schema::format(db)?;
    let marks = match format {
        0 => Marks::default(),
        _ => marks::read(db)?,
    };
    schema::migrate(db, schema::MIGRATIONS)?;
    if format == 1 {
        super::old_secrets::remove(db)?;
    }
    marks::write(db, &marks)
}

pub(super) fn remove_log(library: &Path) -> Result<(), LibraryError> {
    let [_, log @ ..] = files_of(library);
    log.iter().try_for_each(|path| match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(LibraryError::unwritten(path, error.kind()))
        }
        _ => Ok(()),
    })
}

/// Deletes the drafts for `target` that a crash left.
pub(super) fn sweep(target: &Path) {
    let prefix = prefix(target);
    for entry in fs::read_dir(folder_of(target))
        .into_iter()
        .flatten()
        .flatten()
    {
        let name = entry.file_name();
        if name
            .as_encoded_bytes()
            .starts_with(prefix.as_encoded_bytes())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub(super) fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

fn prefix(target: &Path) -> OsString {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    format!(".{name:.40}.draft-").into()
}

fn temporary_file(target: &Path) -> Result<TempPath, LibraryError> {
    let file = tempfile::Builder::new()
        .prefix(&prefix(target))
        .tempfile_in(folder_of(target));
    // The whole error would name the draft, which the user never sees.
    file.map(tempfile::NamedTempFile::into_temp_path)
        .map_err(|error| LibraryError::unwritten(target, error.kind()))
}
