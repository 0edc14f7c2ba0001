//! Reads TOML as people save it, and rewrites it atomically with its comments kept.

use super::Home;
use crate::{source, text};
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml_edit::{Document, DocumentMut, Item, TableLike};

/// Room for tens of thousands of stations.
const MOST_BYTES: u64 = 8 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(
        "cannot find your home folder; set {} to a folder for tunewatch",
        Home::VARIABLE
    )]
    NoHome,
    #[error("cannot use {}: {cause}; check the path, its permissions and the free space", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}, line {line}: {cause}; correct that line", path.display())]
    Invalid {
        path: PathBuf,
        line: usize,
        cause: String,
    },
    #[error("{0}")]
    Refused(String),
}

impl ConfigError {
    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        move |cause| Self::Io { path, cause }
    }
}

/// A file's text, with plain line ends and keys in lower case.
pub(super) struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    /// A missing file reads as an empty one.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(ConfigError::at(path)(error));
            }
            _ => {}
        }
        if bytes.len() as u64 > MOST_BYTES {
            return Err(ConfigError::Refused(format!(
                "{} is over {} MB; check that it is the right file",
                path.display(),
                MOST_BYTES >> 20
            )));
        }
        Self::of_text(path, &text::decode(&bytes, None))
    }

    pub fn of_text(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut source = Self {
            path: path.to_owned(),
            text,
        };
        let document = Document::parse(source.text.as_str())
            .map_err(|error| source.invalid(error.span(), error.message()))?;
        let mut keys = Vec::new();
        collect_keys(document.as_table(), &mut keys);
        for key in keys {
            source.text[key].make_ascii_lowercase();
        }
        Ok(source)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ConfigError> {
        toml_edit::de::from_str(&self.text)
            .map_err(|error| self.invalid(error.span(), error.message()))
    }

    pub fn editable(&self) -> Result<DocumentMut, ConfigError> {
        let parsed = self.text.parse::<DocumentMut>();
        parsed.map_err(|error| self.invalid(error.span(), error.message()))
    }

    /// Names the line and never quotes it, since it may hold a password.
    fn invalid(&self, span: Option<Range<usize>>, cause: &str) -> ConfigError {
        let before = self.text.bytes().take(span.map_or(0, |span| span.start));
        let rust_types = ["a nonzero usize", "a nonzero u32", "u32", "i64"];
        let cause = match rust_types.iter().find_map(|name| cause.strip_suffix(name)) {
            Some(start) => format!("{start}a positive whole number without quotes"),
            None => cause.to_owned(),
        };
        ConfigError::Invalid {
            path: self.path.clone(),
            line: 1 + before.filter(|&byte| byte == b'\n').count(),
            cause: text::clean(&source::secrets::mask_text(&cause)),
        }
    }
}

fn collect_keys(table: &dyn TableLike, keys: &mut Vec<Range<usize>>) {
    for (name, item) in table.iter() {
        keys.extend(table.key(name).and_then(|key| key.span()));
        if let Item::ArrayOfTables(tables) = item {
            for table in tables {
                // Each `[[header]]` repeats the key, and its span starts the table's.
                keys.extend(
                    table
                        .span()
                        .map(|span| span.start..span.start + name.len() + 2),
                );
                collect_keys(table, keys);
            }
        } else if let Some(table) = item.as_table_like() {
            collect_keys(table, keys);
        }
    }
}

/// Readers see the old file or the new one. Only the owner may read it: addresses hold passwords.
pub(super) fn write(path: &Path, document: &DocumentMut) -> Result<(), ConfigError> {
    let text = document.to_string();
    if text.len() as u64 > MOST_BYTES {
        return Err(ConfigError::Refused(format!(
            "{} would grow past its limit of {} MB, so nothing was changed; add fewer stations",
            path.display(),
            MOST_BYTES >> 20
        )));
    }
    write_private(path, text.as_bytes())
}

/// Replaces a file in one step with one that only its owner may read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<(), ConfigError> {
    // A link into a folder of dotfiles stays a link.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let replace = || {
        let folder = target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().map_err(ConfigError::at(path))
}

/// Sets a value and keeps the comments around the one that it replaces.
pub(super) fn set(table: &mut dyn TableLike, key: &str, value: impl Into<toml_edit::Value>) {
    let mut value = value.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}
