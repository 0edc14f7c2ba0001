//! The folders of one installation, which only their owner may read.

use super::ConfigError;
use directories::{ProjectDirs, UserDirs};
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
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
        make_private_folder(&self.config).map_err(ConfigError::at(&self.config))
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

    /// The folder in which `restore` keeps what it replaces.
    pub fn replaced(&self) -> PathBuf {
        self.data.join("replaced")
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

    /// Takes from other users the right to read what an older version, or the umask, left open.
    /// What cannot be changed, as in a read-only home, stays as it is.
    pub fn make_private(&self) {
        let in_data = ["db", "db-wal", "db-shm"].map(|end| self.library().with_extension(end));
        let others = [
            self.config.clone(),
            self.data.clone(),
            self.settings(),
            self.stations(),
            self.audio(),
            self.run(),
            self.log(),
            self.log().with_extension("log.old"),
        ];
        for path in others.iter().chain(&in_data) {
            let _ = close_to_others(path);
        }
    }

    /// The mode of `run` guards the socket from the moment it is bound, whatever the umask.
    pub(super) fn make_folders(&self) -> Result<(), ConfigError> {
        let run = self.run();
        make_private_folder(&run).map_err(ConfigError::at(&run))?;
        self.make_private();
        Ok(())
    }

    /// The folder of the library and all that goes with it.
    pub fn data(&self) -> &Path {
        &self.data
    }

    pub(super) fn run(&self) -> PathBuf {
        self.data.join("run")
    }
}

fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Spares what is someone else's, and folders such as `/tmp` that are marked as everyone's.
fn close_to_others(path: &Path) -> io::Result<()> {
    const STICKY: u32 = 0o1000;
    const OTHERS: u32 = 0o077;
    let found = path.metadata()?;
    let is_ours = found.uid() == rustix::process::geteuid().as_raw() && found.mode() & STICKY == 0;
    if is_ours && found.mode() & OTHERS != 0 {
        fs::set_permissions(path, Permissions::from_mode(found.mode() & !OTHERS))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(path: &Path) -> u32 {
        path.metadata().unwrap().mode() & 0o7777
    }

    #[test]
    fn an_open_home_is_closed_but_a_folder_for_everyone_is_not() {
        for (before, after) in [(0o755, 0o700), (0o1777, 0o1777)] {
            let folder = tempfile::tempdir().unwrap();
            let home = Home::at(folder.path());
            fs::set_permissions(&folder, Permissions::from_mode(before)).unwrap();
            for file in [home.library(), home.log()] {
                fs::write(&file, "").unwrap();
                fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
            }
            home.try_lock().unwrap();
            assert_eq!(mode(folder.path()), after);
            assert_eq!([mode(&home.library()), mode(&home.log())], [0o600; 2]);
        }
    }
}
