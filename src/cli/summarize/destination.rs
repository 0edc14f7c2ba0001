//! Where summaries are written. A file appears only once it is complete.

use crate::files::shown;
use crate::source::file::file_and_part;
use anyhow::{Error, Result, anyhow, bail, ensure};
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// File systems allow 255 bytes for a whole name.
const LONGEST_STEM_BYTES: usize = 200;

pub enum Destination {
    File {
        path: PathBuf,
        /// Whether a file that is there may be replaced.
        force: bool,
    },
    /// Nothing in it is replaced.
    Folder(PathBuf),
}

/// A summary that is on disk, but has no name yet.
pub struct Draft<'a> {
    to: &'a Destination,
    stem: String,
    file: TempPath,
}

impl Destination {
    pub fn new(out: PathBuf, several: bool, force: bool) -> Result<Self> {
        let is_wav = out
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("wav"));
        let is_folder = out.is_dir() || out.as_os_str().as_encoded_bytes().ends_with(b"/");
        if out.as_os_str() == "-" {
            bail!("standard output lists the parts; give -o a name that ends in .wav, or a folder")
        } else if is_folder || !out.exists() && !is_wav && (several || out.extension().is_none()) {
            Ok(Self::Folder(out))
        } else if several {
            bail!(
                "several summaries do not fit in {}; give -o a folder",
                shown(&out)
            )
        } else if !is_wav || out.exists() && !out.is_file() {
            bail!(
                "{} is no WAV file; give -o a name that ends in .wav, or a folder",
                shown(&out)
            )
        } else {
            Ok(Self::File { path: out, force })
        }
    }

    /// Fails if writing would replace a file unasked. Even `force` spares `input`, also through
    /// links and other spellings of its path.
    pub fn spare(&self, input: Option<&Path>) -> Result<()> {
        let identity = |path: &Path| path.metadata().map(|file| (file.dev(), file.ino())).ok();
        let input = input.map(|path| file_and_part(path).map_or(path, |(file, _)| file));
        if let Self::File { path: out, force } = self {
            ensure!(
                identity(out).is_none() || identity(out) != input.and_then(identity),
                "{} is the input, which is never overwritten; give -o another name",
                shown(out)
            );
            ensure!(
                *force || out.symlink_metadata().is_err(),
                "{} already exists; give -o another name, or pass --force to replace it",
                shown(out)
            );
        }
        Ok(())
    }

    pub fn draft(&self, source: &Path, wav: &[u8]) -> Result<Draft<'_>> {
        let mut stem = source
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        stem.truncate(stem.floor_char_boundary(LONGEST_STEM_BYTES));
        let file = self.write(wav).map_err(|error| self.failure(&error))?;
        Ok(Draft {
            to: self,
            stem,
            file,
        })
    }

    fn write(&self, wav: &[u8]) -> io::Result<TempPath> {
        let folder = match self {
            Self::File { path, .. } => path.parent().unwrap_or(path),
            Self::Folder(folder) => folder,
        };
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(Path::new(".").join(folder))?;
        file.write_all(wav)?;
        Ok(file.into_temp_path())
    }

    /// The whole error would name the draft, which the user never sees.
    fn failure(&self, error: &io::Error) -> Error {
        let (Self::File { path: out, .. } | Self::Folder(out)) = self;
        let (out, cause) = (shown(out), error.kind());
        anyhow!("cannot write to {out}: {cause}; give -o a place that you can write to")
    }
}

impl Draft<'_> {
    /// Gives it its name.
    pub fn keep(self) -> Result<PathBuf> {
        let Self { to, stem, file } = self;
        let kept = match to {
            Destination::File { path, force } => {
                let named = match force {
                    true => file.persist(path),
                    false => file.persist_noclobber(path),
                };
                named.map(|()| path.clone()).map_err(Into::into)
            }
            Destination::Folder(folder) => keep_under_free_name(file, folder, &stem),
        };
        kept.map_err(|error| to.failure(&error))
    }
}

fn keep_under_free_name(mut file: TempPath, folder: &Path, stem: &str) -> io::Result<PathBuf> {
    let (mut path, mut number) = (folder.join(format!("{stem}.summary.wav")), 1);
    loop {
        match file.persist_noclobber(&path) {
            Ok(()) => return Ok(path),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.path,
            Err(failed) => return Err(failed.error),
        }
        number += 1;
        path = folder.join(format!("{stem}.summary-{number}.wav"));
    }
}
