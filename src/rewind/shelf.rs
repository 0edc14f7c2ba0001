//! Audio on disk: a capped cache of hooks, and summaries that are kept for good.

use super::buffer::Buffer;
use super::save::draft;
use crate::model::{SongId, Ticks};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// Hooks give way before the disk gets fuller than this, so the library can always be written.
const DISK_RESERVE_BYTES: u64 = 500_000_000;

/// All its methods may wait for the disk. Clones share one cache.
#[derive(Clone)]
pub struct Shelf(Arc<Inner>);

struct Inner {
    hook_folder: PathBuf,
    summary_folder: PathBuf,
    most_hook_bytes: u64,
    reserve_bytes: u64,
    hooks: Mutex<HashMap<SongId, Hook>>,
}

struct Hook {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Shelf {
    /// About 4,000 hooks at 128 kbit/s.
    pub const HOOK_BYTES: u64 = 1_000_000_000;

    /// Writes nothing until there is something to keep.
    pub fn open(folder: &Path, hook_bytes: u64) -> Self {
        Self::with_reserve(folder, hook_bytes, DISK_RESERVE_BYTES)
    }

    fn with_reserve(folder: &Path, most_hook_bytes: u64, reserve_bytes: u64) -> Self {
        let hook_folder = folder.join("hooks");
        Self(Arc::new(Inner {
            hooks: Mutex::new(list_hooks(&hook_folder)),
            hook_folder,
            summary_folder: folder.join("summaries"),
            most_hook_bytes,
            reserve_bytes,
        }))
    }

    /// Caches a song's hook as received. Returns false if the song has one already, the audio is
    /// gone or private, or there is no room.
    pub fn keep_hook(&self, song: SongId, buffer: &Buffer, hook: Range<Ticks>) -> io::Result<bool> {
        if buffer.is_private() || self.hook(song).is_some() {
            return Ok(false);
        }
        let half = Ticks((hook.end - hook.start).0 / 2);
        let mut recordings = buffer.export(hook).into_iter();
        let Some(recording) = recordings.find(|r| r.range.end - r.range.start > half) else {
            return Ok(false);
        };
        let bytes = recording.bytes.len() as u64;
        fs::create_dir_all(&self.0.hook_folder)?;
        let mut hooks = self.0.hooks.lock();
        if !self.make_room(&mut hooks, bytes) {
            return Ok(false);
        }
        let name = format!("{song}.{}", recording.ending);
        let path = self.0.hook_folder.join(name);
        draft(&self.0.hook_folder, &recording.bytes)?.persist(&path)?;
        let used = SystemTime::now();
        hooks.insert(song, Hook { path, bytes, used });
        Ok(true)
    }

    /// The file with a song's hook. Asking for it counts as a use, which keeps it longer.
    pub fn hook(&self, song: SongId) -> Option<PathBuf> {
        let mut hooks = self.0.hooks.lock();
        let hook = hooks.get_mut(&song)?;
        let Ok(file) = File::open(&hook.path) else {
            hooks.remove(&song);
            return None;
        };
        hook.used = SystemTime::now();
        // Only the order of eviction after a restart depends on this.
        file.set_modified(hook.used).ok();
        Some(hook.path.clone())
    }

    /// Keeps a summary's audio, and whatever the caller needs to show it again.
    pub fn keep_summary(&self, song: SongId, wav: &[u8], notes: &[u8]) -> io::Result<()> {
        self.yield_to_disk();
        let folder = &self.0.summary_folder;
        let (wav_path, notes_path) = self.summary_paths(song);
        let (wav, notes) = (draft(folder, wav)?, draft(folder, notes)?);
        wav.persist(wav_path)?;
        notes.persist(notes_path)?;
        Ok(())
    }

    /// A kept summary's WAV file and notes.
    pub fn summary(&self, song: SongId) -> Option<(PathBuf, Vec<u8>)> {
        let (wav, notes) = self.summary_paths(song);
        let notes = fs::read(notes).ok()?;
        wav.exists().then_some((wav, notes))
    }

    /// Deletes all audio of a song.
    pub fn forget(&self, song: SongId) {
        let hook = self.0.hooks.lock().remove(&song).map(|hook| hook.path);
        let (wav, notes) = self.summary_paths(song);
        hook.iter().chain([&wav, &notes]).for_each(|p| remove(p));
    }

    /// Drops hooks while the disk is low, as when another program is filling it.
    pub fn yield_to_disk(&self) {
        self.make_room(&mut self.0.hooks.lock(), 0);
    }

    fn summary_paths(&self, song: SongId) -> (PathBuf, PathBuf) {
        let path = |ending| self.0.summary_folder.join(format!("{song}.{ending}"));
        (path("wav"), path("json"))
    }

    /// Drops the least recently used hooks until `wanted` more bytes fit, and says if they do.
    fn make_room(&self, hooks: &mut HashMap<SongId, Hook>, wanted: u64) -> bool {
        let mut held: u64 = hooks.values().map(|hook| hook.bytes).sum();
        let free = rustix::fs::statvfs(&self.0.hook_folder)
            .map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        let spare = held.saturating_add(free);
        let room = spare.saturating_sub(self.0.reserve_bytes);
        let room = room.min(self.0.most_hook_bytes);
        let fits = wanted <= room;
        let allowed = if fits { room - wanted } else { room };
        while held > allowed
            && let Some((&song, oldest)) = hooks.iter().min_by_key(|(_, hook)| hook.used)
        {
            remove(&oldest.path);
            held -= oldest.bytes;
            hooks.remove(&song);
        }
        fits
    }
}

/// Also clears away drafts that a crash left.
fn list_hooks(folder: &Path) -> HashMap<SongId, Hook> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            let path = entry.path();
            let stem = path.file_stem()?.to_str()?;
            if stem.starts_with(".tmp") {
                remove(&path);
            }
            let song = SongId(stem.parse().ok()?);
            let metadata = entry.metadata().ok()?;
            let (bytes, used) = (metadata.len(), metadata.modified().ok()?);
            Some((song, Hook { path, bytes, used }))
        })
        .collect()
}

fn remove(path: &Path) {
    if let Err(error) = fs::remove_file(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!("cannot delete {}: {error}", path.display());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewind::{Limits, Pool, Samples};

    const HOOK: Range<Ticks> = Ticks::ZERO..Ticks::of_seconds(1.0);
    /// Room for three of the hooks above.
    const CAP: u64 = 50_000;

    fn filled(kind: fn(&Pool) -> Buffer) -> Buffer {
        let buffer = kind(&Pool::new(Limits::default()));
        let second = Samples {
            samples: vec![0.1; 8000],
            sample_rate: 8000,
            channels: 1,
        };
        buffer.push_samples(Ticks::ZERO, &second);
        buffer
    }

    fn keep(shelf: &Shelf, song: u32) -> bool {
        let buffer = filled(Pool::station);
        shelf.keep_hook(SongId(song), &buffer, HOOK).unwrap()
    }

    fn cached(folder: &Path) -> Vec<u32> {
        let hooks = list_hooks(&folder.join("hooks"));
        let mut songs: Vec<_> = hooks.keys().map(|song| song.0).collect();
        songs.sort_unstable();
        songs
    }

    #[test]
    fn the_least_recently_used_hook_makes_way() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, 0);
        assert!((1..=3).all(|song| keep(&shelf, song)));
        assert!(!keep(&shelf, 1), "it is there already");
        assert!(keep(&shelf, 4));
        assert_eq!(cached(folder.path()), [1, 3, 4]);
    }

    #[test]
    fn a_low_disk_takes_the_hooks_and_leaves_the_summaries() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, 0);
        assert!(keep(&shelf, 1));
        shelf.keep_summary(SongId(1), b"wav", b"notes").unwrap();

        let low = Shelf::with_reserve(folder.path(), CAP, u64::MAX);
        assert!(low.hook(SongId(1)).is_some());
        low.yield_to_disk();
        assert!(!keep(&low, 2));
        assert!(cached(folder.path()).is_empty());
        assert_eq!(low.summary(SongId(1)).unwrap().1, b"notes");
    }

    #[test]
    fn the_sound_card_never_reaches_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, 0);
        let kept = shelf.keep_hook(SongId(1), &filled(Pool::input), HOOK);
        assert!(!kept.unwrap());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_hook_that_was_deleted_by_hand_is_cached_again() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, 0);
        assert!(keep(&shelf, 1));
        fs::remove_dir_all(folder.path().join("hooks")).unwrap();
        assert!(keep(&shelf, 1));
    }

    #[test]
    fn forgetting_a_song_deletes_its_audio() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, 0);
        assert!(keep(&shelf, 1));
        shelf.keep_summary(SongId(1), b"wav", b"notes").unwrap();
        shelf.forget(SongId(1));
        assert!(cached(folder.path()).is_empty() && shelf.summary(SongId(1)).is_none());
    }
}
