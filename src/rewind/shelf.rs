//! Audio on disk: a capped cache of hooks, and summaries that are kept for good.
//!
//! A file is named by its song's id and that id's [`Mark`], as in `12-9f3a01bc.mp3`, so no other
//! library takes it for its own song 12. Files from format 1 have only the id. They belong to the
//! library that was in the home with them, whose mark is noted once in a file beside them.

use super::buffer::Buffer;
use super::save::draft;
use crate::model::{Mark, Marks, SongId, Ticks};
use parking_lot::{Mutex, MutexGuard};
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

/// Hooks give way before the disk gets fuller than this, so the library can always be written.
const DISK_RESERVE_BYTES: u64 = 500_000_000;

/// All its methods may wait for the disk. Clones share one cache.
#[derive(Clone)]
pub struct Shelf(Arc<Inner>);

struct Inner {
    hook_folder: PathBuf,
    summary_folder: PathBuf,
    names: Names,
    most_hook_bytes: u64,
    reserve_bytes: u64,
    /// By the stem of their names. Those of other libraries wait their turn to be dropped.
    hooks: OnceLock<Mutex<HashMap<String, Hook>>>,
}

/// How one library's files are named.
struct Names {
    marks: Marks,
    /// Whose the files with no mark are.
    unmarked: Option<Mark>,
}

impl Names {
    const OWNER_FILE: &str = "format-1-mark";

    fn new(folder: &Path, marks: Marks) -> Self {
        let noted = fs::read_to_string(folder.join(Self::OWNER_FILE));
        let unmarked = match noted {
            Ok(noted) => (marks.format_1()).filter(|mark| mark.to_string() == noted),
            Err(_) => marks.format_1(),
        };
        Self { marks, unmarked }
    }

    fn stem(&self, song: SongId) -> String {
        format!("{song}-{}", self.marks.of(song))
    }

    /// Each stem that a file of this song may have, the newer first.
    fn stems(&self, song: SongId) -> impl Iterator<Item = String> + use<> {
        let is_old = self.unmarked == Some(self.marks.of(song));
        [self.stem(song)]
            .into_iter()
            .chain(is_old.then(|| song.to_string()))
    }
}

struct Hook {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Shelf {
    /// About 4,000 hooks at 128 kbit/s.
    pub const HOOK_BYTES: u64 = 1_000_000_000;

    /// The audio in `folder` of the library that has these `marks`.
    pub fn open(folder: &Path, hook_bytes: u64, marks: Marks) -> Self {
        if marks.format_1().is_some() {
            // On a full disk the next start tries again.
            let _ = Self::settle_unmarked(folder, &marks);
        }
        Self::with_reserve(folder, hook_bytes, marks, DISK_RESERVE_BYTES)
    }

    fn with_reserve(folder: &Path, most_hook_bytes: u64, marks: Marks, reserve_bytes: u64) -> Self {
        let hook_folder = folder.join("hooks");
        Self(Arc::new(Inner {
            hooks: OnceLock::new(),
            hook_folder,
            summary_folder: Self::summary_folder(folder),
            names: Names::new(folder, marks),
            most_hook_bytes,
            reserve_bytes,
        }))
    }

    /// Notes that any files with no mark are those of the library with these `marks`, or nobody's
    /// if it never was of format 1. The first word on this stands.
    pub fn settle_unmarked(folder: &Path, marks: &Marks) -> io::Result<()> {
        let path = folder.join(Names::OWNER_FILE);
        if folder.exists() && !path.exists() {
            let owner = marks.format_1().map(|mark| mark.to_string());
            draft(folder, owner.unwrap_or_default().as_bytes())?.persist(path)?;
        }
        Ok(())
    }

    pub fn summary_folder(folder: &Path) -> PathBuf {
        folder.join("summaries")
    }

    /// The files of one library's summaries, each with the name that it would be given today.
    pub fn summaries_in(folder: &Path, marks: Marks) -> BTreeMap<String, PathBuf> {
        let names = Names::new(folder, marks);
        let entries = fs::read_dir(Self::summary_folder(folder));
        let files = entries.into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let (stem, ending) = name.split_once('.')?;
            let song = SongId(stem.split('-').next()?.parse().ok()?);
            let is_ours = names.stems(song).any(|ours| ours == stem);
            is_ours.then(|| (format!("{}.{ending}", names.stem(song)), entry.path()))
        });
        files.collect()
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
        let mut hooks = self.hooks();
        if !self.make_room(&mut hooks, bytes) {
            return Ok(false);
        }
        let stem = self.0.names.stem(song);
        let name = format!("{stem}.{}", recording.ending);
        let path = self.0.hook_folder.join(name);
        draft(&self.0.hook_folder, &recording.bytes)?.persist(&path)?;
        let used = SystemTime::now();
        hooks.insert(stem, Hook { path, bytes, used });
        Ok(true)
    }

    /// The file with a song's hook. Asking for it counts as a use, which keeps it longer.
    pub fn hook(&self, song: SongId) -> Option<PathBuf> {
        let mut hooks = self.hooks();
        let stem = (self.0.names.stems(song)).find(|stem| hooks.contains_key(stem))?;
        let hook = hooks.get_mut(&stem)?;
        let Ok(file) = File::open(&hook.path) else {
            hooks.remove(&stem);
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
        let (wav_path, notes_path) = self.summary_paths(&self.0.names.stem(song));
        let (wav, notes) = (draft(folder, wav)?, draft(folder, notes)?);
        wav.persist(wav_path)?;
        notes.persist(notes_path)?;
        for older in self.0.names.stems(song).skip(1) {
            self.remove_summary(&older);
        }
        Ok(())
    }

    /// A kept summary's WAV file and notes.
    pub fn summary(&self, song: SongId) -> Option<(PathBuf, Vec<u8>)> {
        self.0.names.stems(song).find_map(|stem| {
            let (wav, notes) = self.summary_paths(&stem);
            let notes = fs::read(notes).ok()?;
            wav.exists().then_some((wav, notes))
        })
    }

    /// Deletes all audio of a song.
    pub fn forget(&self, song: SongId) {
        for stem in self.0.names.stems(song) {
            if let Some(hook) = self.hooks().remove(&stem) {
                remove(&hook.path);
            }
            self.remove_summary(&stem);
        }
    }

    /// Listed at the first use, which most commands never make.
    fn hooks(&self) -> MutexGuard<'_, HashMap<String, Hook>> {
        let list = || Mutex::new(list_hooks(&self.0.hook_folder));
        self.0.hooks.get_or_init(list).lock()
    }

    fn remove_summary(&self, stem: &str) {
        let (wav, notes) = self.summary_paths(stem);
        remove(&wav);
        remove(&notes);
    }

    /// Drops hooks while the disk is low, as when another program is filling it.
    pub fn yield_to_disk(&self) {
        self.make_room(&mut self.hooks(), 0);
    }

    fn summary_paths(&self, stem: &str) -> (PathBuf, PathBuf) {
        let path = |ending| self.0.summary_folder.join(format!("{stem}.{ending}"));
        (path("wav"), path("json"))
    }

    /// Drops the least recently used hooks until `wanted` more bytes fit, and says if they do.
    fn make_room(&self, hooks: &mut HashMap<String, Hook>, wanted: u64) -> bool {
        let mut held: u64 = hooks.values().map(|hook| hook.bytes).sum();
        let free = rustix::fs::statvfs(&self.0.hook_folder)
            .map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        let spare = held.saturating_add(free);
        let room = spare.saturating_sub(self.0.reserve_bytes);
        let room = room.min(self.0.most_hook_bytes);
        let fits = wanted <= room;
        let allowed = if fits { room - wanted } else { room };
        while held > allowed
            && let Some((stem, oldest)) = hooks.iter().min_by_key(|(_, hook)| hook.used)
        {
            remove(&oldest.path);
            held -= oldest.bytes;
            hooks.remove(&stem.clone());
        }
        fits
    }
}

/// Also clears away drafts that a crash left.
fn list_hooks(folder: &Path) -> HashMap<String, Hook> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            let path = entry.path();
            let stem = path.file_stem()?.to_str()?.to_owned();
            if stem.starts_with(".tmp") {
                remove(&path);
            }
            // Whatever else lies there is not ours to drop.
            stem.split('-').next()?.parse::<u32>().ok()?;
            let metadata = entry.metadata().ok()?;
            let (bytes, used) = (metadata.len(), metadata.modified().ok()?);
            Some((stem, Hook { path, bytes, used }))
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
        let mut songs: Vec<_> = hooks
            .keys()
            .map(|stem| stem[..1].parse().unwrap())
            .collect();
        songs.sort_unstable();
        songs
    }

    #[test]
    fn the_least_recently_used_hook_makes_way() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, Marks::default(), 0);
        assert!((1..=3).all(|song| keep(&shelf, song)));
        assert!(!keep(&shelf, 1), "it is there already");
        assert!(keep(&shelf, 4));
        assert_eq!(cached(folder.path()), [1, 3, 4]);
    }

    #[test]
    fn a_low_disk_takes_the_hooks_and_leaves_the_summaries() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, Marks::default(), 0);
        assert!(keep(&shelf, 1));
        shelf.keep_summary(SongId(1), b"wav", b"notes").unwrap();

        let low = Shelf::with_reserve(folder.path(), CAP, Marks::default(), u64::MAX);
        assert!(low.hook(SongId(1)).is_some());
        low.yield_to_disk();
        assert!(!keep(&low, 2));
        assert!(cached(folder.path()).is_empty());
        assert_eq!(low.summary(SongId(1)).unwrap().1, b"notes");
    }

    #[test]
    fn files_from_format_1_stay_with_their_library_and_no_other_has_them() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            "hooks/1.mp3",
            "summaries/1.wav",
            "summaries/1.json",
            "hooks/2.mp3",
        ] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        }
        let has = |mut marks: Marks| {
            marks.begin_run(SongId(1));
            let shelf = Shelf::open(folder.path(), CAP, marks);
            let (old, new) = (SongId(1), SongId(2));
            assert_eq!(shelf.hook(new), None);
            assert_eq!(shelf.hook(old).is_some(), shelf.summary(old).is_some());
            shelf.hook(old).is_some()
        };
        assert!(!has(Marks::default()));
        assert!(has(Marks::of_format_1(Mark(5))));
        assert!(!has(Marks::of_format_1(Mark(6))));
        assert!(has(Marks::of_format_1(Mark(5))));
    }

    #[test]
    fn the_sound_card_never_reaches_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, Marks::default(), 0);
        let kept = shelf.keep_hook(SongId(1), &filled(Pool::input), HOOK);
        assert!(!kept.unwrap());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_hook_that_was_deleted_by_hand_is_cached_again() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, Marks::default(), 0);
        assert!(keep(&shelf, 1));
        fs::remove_dir_all(folder.path().join("hooks")).unwrap();
        assert!(keep(&shelf, 1));
    }

    #[test]
    fn forgetting_a_song_deletes_its_audio() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::with_reserve(folder.path(), CAP, Marks::default(), 0);
        assert!(keep(&shelf, 1));
        shelf.keep_summary(SongId(1), b"wav", b"notes").unwrap();
        shelf.forget(SongId(1));
        assert!(cached(folder.path()).is_empty() && shelf.summary(SongId(1)).is_none());
    }
}
