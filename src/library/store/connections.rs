//! Connecting to a library, and getting it back onto the disk when it is not there.
//!
//! The monitor must run on a full disk. If the file cannot be shared with readers there, it is
//! opened for this process alone. If it cannot even be created or upgraded, a copy in memory
//! stands in for it. That copy is written out as soon as it can be, and so is a library whose
//! file was deleted while it was open.

use super::draft::{self, Draft};
use super::file::{FileId, Reading, files_of, is_for_want_of_files, uri};
use super::schema;
use crate::library::LibraryError;
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

/// A copy in memory may take this share of the machine's, and grow by this much.
const MEMORY_SHARE: u64 = 4;
const MORE_BYTES_IN_MEMORY: i64 = 64 << 20;

/// Writing, reading codes and answering questions each have their own, so none waits for another.
pub struct Connections {
    pub codes: Connection,
    pub questions: Connection,
    pub writer: Connection,
    pub place: Place,
}

/// Where the connections lead.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// To these files, which were the library and its log when they were opened.
    Disk([Option<FileId>; 2]),
    /// To a copy that is to replace this file, or to be the first.
    StandIn(Option<FileId>),
    /// To something that this process may not write.
    ReadOnly,
}

impl Connections {
    /// Starts or upgrades the library if need be. The caller holds the home's lock.
    pub fn to_write(path: &Path) -> Result<Self, LibraryError> {
        let [path, ..] = &files_of(path);
        draft::sweep(path);
        let (old, draft) = if is_absent(path) {
            (None, Draft::empty(path))
        } else {
            let file = Reading::of(path)?;
            let (db, format) = file.vetted()?;
            if format == schema::MIGRATIONS.len() {
                drop(db);
                if !file.has_own_log {
                    draft::remove_log(path)?;
                }
                return Self::on_disk(path);
            }
            let draft = Draft::copy(&db, path, path);
            (Some((db, file.bytes)), draft)
        };
        let replaced = draft.and_then(|mut draft| {
            draft.upgrade()?;
            draft.replace()
        });
        match replaced {
            Ok(()) => Self::on_disk(path),
            Err(error @ LibraryError::Unwritten { .. }) if draft::folder_of(path).is_dir() => {
                Self::in_memory(old, Place::StandIn(FileId::at(path))).ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    /// Needs no lock, and changes nothing. A library that is missing reads as an empty one.
    pub fn to_read(path: &Path) -> Result<Self, LibraryError> {
        let mut old = None;
        if !is_absent(path) {
            let file = Reading::of(path)?;
            let (db, format) = file.vetted()?;
            if format == schema::MIGRATIONS.len() {
                return Ok(Self {
                    codes: file.connect()?,
                    questions: db,
                    writer: Connection::open_in_memory().map_err(LibraryError::at(path))?,
                    place: Place::ReadOnly,
                });
            }
            old = Some((db, file.bytes));
        }
        Self::in_memory(old, Place::ReadOnly).ok_or_else(|| LibraryError::Storage {
            path: path.to_owned(),
            cause: "it has to be upgraded before it can be read".into(),
        })
    }

    /// Connections that lead nowhere, to put in the place of those that must close.
    pub fn closed() -> rusqlite::Result<Self> {
        Self::three(Connection::open_in_memory, Place::ReadOnly)
    }

    fn three(
        connect: impl Fn() -> rusqlite::Result<Connection>,
        place: Place,
    ) -> rusqlite::Result<Self> {
        Ok(Self {
            writer: connect()?,
            codes: connect()?,
            questions: connect()?,
            place,
        })
    }

    fn on_disk(path: &Path) -> Result<Self, LibraryError> {
        let connect = |options| {
            let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
            let db = Connection::open_with_flags(uri(path, options), flags)?;
            // NORMAL survives a crash whole, and a power cut but for the last batches.
            // A page that changes often is folded into the file only once for each 6 MB of log.
            let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                            PRAGMA journal_size_limit = 8388608; PRAGMA wal_autocheckpoint = 6000";
            db.execute_batch(settings)?;
            schema::format(&db)?;
            Ok(db)
        };
        let or_else = |tried: rusqlite::Result<Self>, next: &dyn Fn() -> _| match tried {
            Err(error) if is_for_want_of_files(&error) => next(),
            other => other,
        };
        let shared = Self::three(|| connect(""), Place::ReadOnly);
        // This way the log's index is kept in memory, and needs no room on the disk.
        let alone = || Self::three(|| connect("vfs=unix-excl"), Place::ReadOnly);
        match or_else(shared, &alone) {
            Ok(connections) => Ok(Self {
                place: Place::of_files(path),
                ..connections
            }),
            // A file that has never had a log has to be written to before it can get one.
            Err(error) if is_for_want_of_files(&error) => {
                let file = Reading::of(path)?;
                let old = Some((file.connect()?, file.bytes));
                Self::in_memory(old, Place::StandIn(FileId::at(path)))
                    .ok_or_else(|| LibraryError::at(path)(error))
            }
            Err(error) => Err(LibraryError::at(path)(error)),
        }
    }

    /// An upgraded copy of a library of so many bytes, or an empty library.
    fn in_memory(old: Option<(Connection, u64)>, place: Place) -> Option<Self> {
        let name = format!("file:/{:x}?vfs=memdb", fastrand::u64(..));
        let mut copy = Self::three(|| Connection::open(&name), place).ok()?;
        if let Some((db, bytes)) = old {
            if bytes > crate::rewind::machine_memory() / MEMORY_SHARE {
                return None;
            }
            db.execute("VACUUM INTO ?", [&name]).ok()?;
        }
        draft::upgrade(&mut copy.writer).ok()?;
        let most_pages = number(&copy.writer, "page_count")
            + MORE_BYTES_IN_MEMORY / number(&copy.writer, "page_size").max(1);
        let bounded = copy
            .writer
            .pragma_update(None, "max_page_count", most_pages);
        bounded.ok().map(|()| copy)
    }
}

impl Place {
    fn of_files(path: &Path) -> Self {
        let [library, log, _] = files_of(path);
        Self::Disk([FileId::at(&library), FileId::at(&log)])
    }

    /// Whether what is written here will be found at `path` after a crash.
    pub fn is_at(self, path: &Path) -> bool {
        self == Self::of_files(path)
    }

    /// Writes all of `db` to `path`. Gives the connections to use from now on, and what the user
    /// should know of it.
    pub fn write_out(
        &mut self,
        db: &Connection,
        path: &Path,
    ) -> Result<(Connections, Option<String>), LibraryError> {
        let unwritten = |error: std::io::Error| LibraryError::unwritten(path, error.kind());
        let folder = draft::folder_of(path);
        let made = DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder);
        made.map_err(unwritten)?;
        // Trying regardless would fill the disk anew every few seconds.
        let free = rustix::fs::statvfs(&folder).map(|disk| disk.f_bavail * disk.f_frsize);
        let bytes = number(db, "page_count") * number(db, "page_size");
        if free.is_ok_and(|free| free < bytes as u64 + (1 << 20)) {
            return Err(unwritten(std::io::ErrorKind::StorageFull.into()));
        }
        let draft = Draft::copy(db, path, path)?;
        let (ours, mut notice) = match *self {
            Self::StandIn(file) => (file, None),
            Self::Disk([file, _]) => {
                let notice = format!(
                    "{} was deleted or replaced while in use. It has been written again, and \
                     nothing is lost",
                    path.display()
                );
                (file, Some(notice))
            }
            Self::ReadOnly => return Err(LibraryError::ReadOnly),
        };
        if FileId::at(path).is_some_and(|found| Some(found) != ours) {
            let time = Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
            let aside = path.with_extension(format!("found-{time}.db"));
            fs::rename(path, &aside).map_err(unwritten)?;
            notice = Some(format!(
                "{} was replaced while in use. The library is back, and the other file is now {}; \
                 `tunewatch restore` puts a backup in place",
                path.display(),
                aside.display()
            ));
        }
        draft.replace()?;
        *self = Self::StandIn(FileId::at(path));
        Ok((Connections::on_disk(path)?, notice))
    }
}

/// A link that leads nowhere, as to a disk that is not mounted, is not absent.
fn is_absent(path: &Path) -> bool {
    (path.symlink_metadata()).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}

fn number(db: &Connection, pragma: &str) -> i64 {
    let value = db.pragma_query_value(None, pragma, |row| row.get(0));
    value.unwrap_or(0)
}
