//! Looking at a library's file without changing it.

use super::marks;
use super::schema;
use crate::library::LibraryError;
use crate::model::Marks;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A library up to this size is checked page by page when it opens; a larger one only as it is
/// read, since it must be ready within a second. `doctor` checks any size.
const CHECKED_AT_START_BYTES: u64 = 32 << 20;
const HEADER_BYTES: usize = 100;
/// The byte of SQLite's header that is 2 once the file has been used with a write-ahead log.
const LOG_MODE_AT: usize = 18;

/// Which file a path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn at(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self(file.dev(), file.ino()))
    }
}

/// The library at `path`, its write-ahead log and that log's index.
pub fn files_of(path: &Path) -> [PathBuf; 3] {
    // SQLite follows a link, and keeps the others beside the file itself.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    ["", "-wal", "-shm"].map(|ending| {
        let mut name = path.clone().into_os_string();
        name.push(ending);
        name.into()
    })
}

/// Whether the library at `path` is of an older format, which opening it to write upgrades.
pub fn is_outdated(path: &Path) -> bool {
    let format = |db| schema::format(&db).ok();
    let found = Reading::of(path).and_then(|reading| reading.connect());
    (found.ok().and_then(format)).is_some_and(|found| found < schema::MIGRATIONS.len())
}

/// The marks of the library at `path`, of whatever format it is.
pub fn marks_of(path: &Path) -> Result<Marks, LibraryError> {
    marks::read(&Reading::of(path)?.connect()?).map_err(LibraryError::at(path))
}

/// `path` as SQLite takes it, with `options`.
pub fn uri(path: &Path, options: &str) -> String {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let url = url::Url::from_file_path(absolute);
    format!("{}?{options}", url.map(String::from).unwrap_or_default())
}

/// A library's file that is there, and is long enough to be one.
pub struct Reading<'a> {
    path: &'a Path,
    pub bytes: u64,
    /// A draft or a backup has never had a log, so any log beside it is another library's.
    pub has_own_log: bool,
}

impl<'a> Reading<'a> {
    pub fn of(path: &'a Path) -> Result<Self, LibraryError> {
        let mut header = [0; HEADER_BYTES];
        let read = File::open(path).and_then(|mut file| {
            file.read_exact(&mut header)?;
            file.metadata()
        });
        match read {
            Ok(file) => Ok(Self {
                path,
                bytes: file.len(),
                has_own_log: header[LOG_MODE_AT] == 2,
            }),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(LibraryError::damaged(path, "it is empty, or cut short"))
            }
            Err(error) => Err(LibraryError::Storage {
                path: path.to_owned(),
                cause: error.kind().to_string(),
            }),
        }
    }

    /// A connection that holds up no writer, and works on a full or read-only disk too.
    pub fn connect(&self) -> Result<Connection, LibraryError> {
        if self.has_own_log {
            match self.connect_with("", false) {
                // Readers share an index of the log, in a file that cannot be made here.
                Err(error) if is_for_want_of_files(&error) => {}
                shared => return shared.map_err(LibraryError::at(self.path)),
            }
        }
        self.connect_alone()
    }

    /// For a file that nobody is writing. It leaves no other file beside it.
    pub fn connect_alone(&self) -> Result<Connection, LibraryError> {
        let [_, log, _] = files_of(self.path);
        let connected = if self.has_own_log && log.metadata().is_ok_and(|log| log.len() > 0) {
            self.connect_with("vfs=unix-none", true)
        } else {
            self.connect_with("immutable=1", false)
        };
        connected.map_err(LibraryError::at(self.path))
    }

    fn connect_with(&self, options: &str, index_in_memory: bool) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let db = Connection::open_with_flags(uri(self.path, options), flags)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        if index_in_memory {
            db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        }
        schema::format(&db)?;
        Ok(db)
    }

    /// A connection to a file that has passed the checks of a start, and the file's format.
    pub fn vetted(&self) -> Result<(Connection, usize), LibraryError> {
        let db = self.connect()?;
        let format = vet(self.path, &db, self.bytes <= CHECKED_AT_START_BYTES)?;
        Ok((db, format))
    }
}

pub fn is_for_want_of_files(error: &rusqlite::Error) -> bool {
    use rusqlite::ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
    matches!(
        error.sqlite_error_code(),
        Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure)
    )
}

/// Refuses what is no library, a newer one or, if `thorough`, one with any damaged page.
/// Gives the library's format.
pub fn vet(path: &Path, db: &Connection, thorough: bool) -> Result<usize, LibraryError> {
    let failed = LibraryError::at(path);
    let number = |sql| db.query_row(sql, [], |row| row.get::<_, i32>(0));
    let is_blank = number("SELECT count(*) FROM sqlite_schema").map_err(&failed)? == 0;
    if is_blank {
        return Err(LibraryError::damaged(path, "it holds no tables"));
    }
    if number("PRAGMA application_id").map_err(&failed)? != schema::APPLICATION_ID {
        let cause = "it is another program's database";
        return Err(LibraryError::damaged(path, cause));
    }
    let found = schema::format(db).map_err(&failed)?;
    let known = schema::MIGRATIONS.len();
    if found > known {
        let path = path.to_owned();
        return Err(LibraryError::Newer { path, found, known });
    }
    if thorough {
        let verdict = db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        let verdict = verdict.map_err(&failed)?;
        if verdict != "ok" {
            return Err(LibraryError::damaged(path, &verdict));
        }
    }
    Ok(found)
}
