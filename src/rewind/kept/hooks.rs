//! The cache of hooks, which spares the disk.
//!
//! Twenty stations bring over a gigabyte of hooks a day, and most of their songs never come back.
//! So hooks are written at a set pace. A new song's is written only if the pace allows it now. One
//! of a song that has come back may borrow up to a day ahead, and new songs then wait until that is
//! made good. The latest hooks that were not written stay in memory, from where they go to the disk
//! if they are played or the engine stops.

use super::names::{Names, song_of};
use super::remove;
use crate::model::{Marks, SongId, Ticks};
use crate::rewind::save::draft;
use crate::rewind::{Buffer, Recording};
use parking_lot::{Mutex, MutexGuard};
use std::collections::{HashMap, VecDeque};
use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Instant, SystemTime};

/// About a hundred hooks.
const BYTES_IN_MEMORY: usize = 20_000_000;
/// Of a day's bytes, this share can be saved up.
const SAVED_SHARE: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct HookLimits {
    pub bytes: u64,
    pub bytes_a_day: u64,
    /// Hooks give way before the disk has less free than this, so the library can be written.
    pub reserve_bytes: u64,
}

impl Default for HookLimits {
    fn default() -> Self {
        Self {
            // About 4,000 and 400 hooks at 128 kbit/s.
            bytes: 1_000_000_000,
            bytes_a_day: 80_000_000,
            reserve_bytes: 500_000_000,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Recurrence {
    FirstAiring,
    Replay,
}

#[derive(Clone)]
pub struct Hooks(Arc<Cache>);

struct Cache {
    folder: PathBuf,
    names: Names,
    limits: HookLimits,
    state: OnceLock<Mutex<State>>,
}

struct State {
    /// By the stem of their names. Those of other libraries wait their turn to be dropped.
    files: HashMap<String, HookFile>,
    /// Oldest first.
    unwritten: VecDeque<(SongId, Recording)>,
    /// The bytes that the pace allows by `reckoned`. Below 0, some were borrowed.
    credit: f64,
    reckoned: Instant,
}

struct HookFile {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Hooks {
    /// Those under `audio` of the library that has these `marks`.
    pub fn open(audio: &Path, marks: Marks, limits: HookLimits) -> Self {
        Self(Arc::new(Cache {
            folder: audio.join("hooks"),
            names: Names::new(audio, marks),
            limits,
            state: OnceLock::new(),
        }))
    }

    /// Caches a song's hook as received, unless it has one or the audio is gone or private.
    pub fn keep(
        &self,
        song: SongId,
        buffer: &Buffer,
        hook: Range<Ticks>,
        recurrence: Recurrence,
    ) -> io::Result<()> {
        let (cache, mut state) = (&self.0, self.0.state());
        if buffer.is_private() || cache.limits.bytes == 0 || cache.used(&mut state, song).is_some()
        {
            return Ok(());
        }
        let half = Ticks((hook.end - hook.start).0 / 2);
        let exported = || {
            let mut recordings = buffer.export(hook).into_iter();
            recordings.find(|part| part.range.end - part.range.start > half)
        };
        let Some(recording) = state.take_unwritten(song).or_else(exported) else {
            return Ok(());
        };
        let a_day = cache.limits.bytes_a_day as f64;
        let least_credit = match recurrence {
            Recurrence::FirstAiring => 0.0,
            Recurrence::Replay => -a_day,
        };
        if state.credit(a_day) > least_credit {
            return cache.write(&mut state, song, &recording);
        }
        state.unwritten.push_back((song, recording));
        let bytes = |state: &State| {
            state
                .unwritten
                .iter()
                .map(|hook| hook.1.bytes.len())
                .sum::<usize>()
        };
        while bytes(&state) > BYTES_IN_MEMORY {
            state.unwritten.pop_front();
        }
        Ok(())
    }

    /// The file with a song's hook. Asking for it counts as a use, which keeps it longer.
    pub fn get(&self, song: SongId) -> Option<PathBuf> {
        let mut state = self.0.state();
        if let Some(recording) = state.take_unwritten(song) {
            self.0.write(&mut state, song, &recording).ok()?;
        }
        self.0.used(&mut state, song)
    }

    pub fn forget(&self, song: SongId) {
        let mut state = self.0.state();
        state.take_unwritten(song);
        for stem in self.0.names.stems(song) {
            if let Some(hook) = state.files.remove(&stem) {
                remove(&hook.path);
            }
        }
    }

    /// Drops hooks while the disk is low, as when another program is filling it.
    pub fn yield_to_disk(&self) {
        self.0.make_room(&mut self.0.state().files, 0);
    }

    /// Writes the hooks that are only in memory.
    pub fn write_all(&self) -> io::Result<()> {
        let mut state = self.0.state();
        while let Some((song, recording)) = state.unwritten.pop_front() {
            self.0.write(&mut state, song, &recording)?;
        }
        Ok(())
    }
}

impl Cache {
    /// The folder is listed at the first use, which most commands never make.
    fn state(&self) -> MutexGuard<'_, State> {
        let first = || State {
            files: list(&self.folder),
            unwritten: VecDeque::new(),
            credit: SAVED_SHARE * self.limits.bytes_a_day as f64,
            reckoned: Instant::now(),
        };
        self.state.get_or_init(|| Mutex::new(first())).lock()
    }

    fn used(&self, State { files, .. }: &mut State, song: SongId) -> Option<PathBuf> {
        let stem = self
            .names
            .stems(song)
            .find(|stem| files.contains_key(stem))?;
        let hook = files.get_mut(&stem)?;
        let Ok(file) = File::open(&hook.path) else {
            files.remove(&stem);
            return None;
        };
        hook.used = SystemTime::now();
        // Only the order of eviction after a restart depends on this.
        file.set_modified(hook.used).ok();
        Some(hook.path.clone())
    }

    /// Does nothing if there is no room.
    fn write(&self, state: &mut State, song: SongId, recording: &Recording) -> io::Result<()> {
        let bytes = recording.bytes.len() as u64;
        fs::create_dir_all(&self.folder)?;
        if self.make_room(&mut state.files, bytes) {
            let stem = self.names.stem(song);
            let path = self.folder.join(format!("{stem}.{}", recording.ending));
            draft(&self.folder, &recording.bytes)?.persist(&path)?;
            let used = SystemTime::now();
            state.files.insert(stem, HookFile { path, bytes, used });
            state.credit -= bytes as f64;
        }
        Ok(())
    }

    /// Drops the least recently used hooks until `wanted` more bytes fit, and says if they do.
    fn make_room(&self, files: &mut HashMap<String, HookFile>, wanted: u64) -> bool {
        let mut held: u64 = files.values().map(|hook| hook.bytes).sum();
        let free = rustix::fs::statvfs(&self.folder)
            .map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
        let spare = held.saturating_add(free);
        let room = spare.saturating_sub(self.limits.reserve_bytes);
        let room = room.min(self.limits.bytes);
        let fits = wanted <= room;
        let allowed = if fits { room - wanted } else { room };
        while held > allowed
            && let Some((stem, oldest)) = files.iter().min_by_key(|(_, hook)| hook.used)
        {
            remove(&oldest.path);
            held -= oldest.bytes;
            files.remove(&stem.clone());
        }
        fits
    }
}

impl State {
    fn take_unwritten(&mut self, song: SongId) -> Option<Recording> {
        let place = self.unwritten.iter().position(|hook| hook.0 == song)?;
        Some(self.unwritten.remove(place)?.1)
    }

    fn credit(&mut self, bytes_a_day: f64) -> f64 {
        let passed = std::mem::replace(&mut self.reckoned, Instant::now()).elapsed();
        let earned = bytes_a_day * passed.as_secs_f64() / 86_400.0;
        self.credit = (self.credit + earned).min(SAVED_SHARE * bytes_a_day);
        self.credit
    }
}

/// Also clears away drafts that a crash left.
fn list(folder: &Path) -> HashMap<String, HookFile> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let hooks = entries.filter_map(|entry| {
        let path = entry.path();
        let stem = path.file_stem()?.to_str()?.to_owned();
        if stem.starts_with(".tmp") {
            remove(&path);
        }
        // Whatever else lies there is not ours to drop.
        song_of(&stem)?;
        let metadata = entry.metadata().ok()?;
        let (bytes, used) = (metadata.len(), metadata.modified().ok()?);
        Some((stem, HookFile { path, bytes, used }))
    });
    hooks.collect()
}
