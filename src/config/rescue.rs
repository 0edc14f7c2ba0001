//! The copy of the stations file that an engine leaves when the file is deleted or emptied under it.
//!
//! The copy stands in for the file until that has content again. So neither a restart nor an
//! `add-station` after the accident loses a station.

use super::Home;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

pub struct Rescue {
    original: PathBuf,
    pub path: PathBuf,
}

impl Rescue {
    pub fn of(home: &Home) -> Self {
        let original = home.stations();
        Self {
            path: original.with_extension("toml.last"),
            original,
        }
    }

    /// Whether the stations file is gone, or holds only white space.
    pub fn is_needed(&self) -> bool {
        /// A longer file is not read just to see that.
        const MOST_BLANK_BYTES: u64 = 4096;
        match self.original.metadata() {
            Ok(file) if file.len() > MOST_BLANK_BYTES => false,
            Ok(_) => std::fs::read(&self.original).is_ok_and(|text| text.trim_ascii().is_empty()),
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
    }

    /// The file that lists the stations just now.
    pub fn file_to_read(&self) -> &PathBuf {
        if self.path.exists() && self.is_needed() {
            &self.path
        } else {
            &self.original
        }
    }

    /// Addresses hold passwords, and a temporary file is readable by its owner alone.
    pub fn write(&self, text: &[u8]) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
        file.write_all(text)?;
        file.persist(&self.path)?;
        Ok(())
    }

    pub fn discard(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
