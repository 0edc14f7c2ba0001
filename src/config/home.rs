//! The folders of one installation, and the lock that makes one process its library's writer.

use super::ConfigError;
use directories::{ProjectDirs, UserDirs};
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
    music: PathBuf,
}

impl Home {
    /// Puts everything under one folder.
    pub const VARIABLE: &str = "TUNEWATCH_HOME";

    /// The folder that [`Self::VARIABLE`] names, else the platform's usual places.
    pub fn find() -> Result<Self, ConfigError> {
        if let Some(folder) = std::env::var_os(Self::VARIABLE).filter(|value| !value.is_empty()) {
            let folder = PathBuf::from(folder);
            return Ok(Self::at(
                &std::path::absolute(&folder).map_err(ConfigError::at(&folder))?,
            ));
        }
        let project = ProjectDirs::from("", "", "tunewatch").ok_or(ConfigError::NoHome)?;
        let user = UserDirs::new().ok_or(ConfigError::NoHome)?;
        let music = user
            .audio_dir()
            .map_or_else(|| user.home_dir().join("Music"), Path::to_owned);
        Ok(Self {
            config: project.config_dir().to_owned(),
            data: project.data_dir().to_owned(),
            music: music.join("tunewatch"),
        })
    }

    pub fn at(folder: &Path) -> Self {
        Self {
            config: folder.to_owned(),
            data: folder.to_owned(),
            music: folder.join("saved"),
        }
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn make_settings_folder(&self) -> Result<(), ConfigError> {
        fs::create_dir_all(&self.config).map_err(ConfigError::at(&self.config))
    }

    pub fn stations(&self) -> PathBuf {
        self.config.join("stations.toml")
    }

    /// The folder of the user's own themes.
    pub fn themes(&self) -> PathBuf {
        self.config.join("themes")
    }

    pub fn library(&self) -> PathBuf {
        self.data.join("library.db")
    }

    /// The folder of the cached hooks and the kept summaries.
    pub fn audio(&self) -> PathBuf {
        self.data.join("audio")
    }

    pub fn log(&self) -> PathBuf {
        self.data.join("tunewatch.log")
    }

    /// Where saved songs go unless the settings say otherwise.
    pub fn saved(&self) -> PathBuf {
        self.music.clone()
    }

    /// Beside the library, not in `XDG_RUNTIME_DIR`: cron lacks that, and a logout empties it.
    pub fn socket(&self) -> PathBuf {
        self.run().join("socket")
    }

    fn run(&self) -> PathBuf {
        self.data.join("run")
    }

    /// Takes the right to write the library, or gives `None` while another process has it.
    pub fn try_lock(&self) -> Result<Option<HomeLock>, ConfigError> {
        let (mut file, path) = self.lock_file("lock")?;
        match file.try_lock() {
            Ok(()) => {
                // Only `stop` reads the id, and a full disk must not keep the engine from starting.
                let _ = file
                    .set_len(0)
                    .and_then(|()| write!(file, "{}", std::process::id()));
                Ok(Some(HomeLock { _file: file }))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(ConfigError::at(&path)(error)),
        }
    }

    /// The id of the process that took the lock last.
    pub fn lock_holder(&self) -> Option<i32> {
        fs::read_to_string(self.run().join("lock"))
            .ok()?
            .parse()
            .ok()
    }

    /// Waits for the right to rewrite the settings or the stations.
    pub(super) fn lock_for_editing(&self) -> Result<HomeLock, ConfigError> {
        let (file, path) = self.lock_file("editing")?;
        file.lock().map_err(ConfigError::at(&path))?;
        Ok(HomeLock { _file: file })
    }

    fn lock_file(&self, name: &str) -> Result<(File, PathBuf), ConfigError> {
        let folder = self.run();
        make_private_folder(&folder).map_err(ConfigError::at(&folder))?;
        let path = folder.join(name);
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(&path);
        Ok((file.map_err(ConfigError::at(&path))?, path))
    }
}

/// The folder's mode guards the socket from the moment it is bound, whatever the umask.
fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

/// Held until dropped, or until the process dies in any way.
#[derive(Debug)]
pub struct HomeLock {
    _file: File,
}
