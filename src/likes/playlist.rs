//! Songs as files to play: the user's own, and the liked ones that were saved from the air.

use crate::model::SongRow;
use crate::rewind;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The folder that liked songs are saved in. A file is known by its name, which is its song's
/// title, so the folder needs no index and outlives a restore of the library.
pub struct Folder {
    pub path: PathBuf,
    /// By name, without the ending.
    files: HashMap<OsString, PathBuf>,
}

impl Folder {
    /// Reads the one inside the user's folder of saved songs.
    pub fn inside(save_folder: &Path) -> Self {
        let path = save_folder.join("Liked");
        let files = std::fs::read_dir(&path).into_iter().flatten().flatten();
        let named = files.filter_map(|file| Some((file.path().file_stem()?.into(), file.path())));
        Self {
            files: named.collect(),
            path,
        }
    }

    /// What a song is saved as.
    pub fn title_of(song: &SongRow) -> String {
        (song.title.clone()).unwrap_or_else(|| format!("Song {}", song.song))
    }

    /// The file that it was learned from, or else the one that was saved of it.
    pub fn file_of(&self, song: &SongRow) -> Option<PathBuf> {
        let name = OsString::from(rewind::safe_stem(&Self::title_of(song)));
        let own = song.path.clone().filter(|path| path.exists());
        own.or_else(|| self.files.get(&name).cloned())
    }
}

/// The songs that have a path, as a playlist.
pub fn m3u(songs: &[SongRow]) -> Vec<u8> {
    let mut list = b"#EXTM3U\n".to_vec();
    for song in songs {
        let path = song
            .path
            .as_ref()
            .map(|path| path.as_os_str().as_encoded_bytes());
        // A line break in a name would start another entry.
        if let Some(path) = path.filter(|path| !path.contains(&b'\n') && !path.contains(&b'\r')) {
            let about = format!("#EXTINF:{:.0},{}\n", song.seconds, Folder::title_of(song));
            list.extend([about.as_bytes(), path, b"\n"].concat());
        }
    }
    list
}
