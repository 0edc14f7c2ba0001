use super::Recurrence::{FirstAiring, Replay};
use super::*;
use crate::model::{Mark, Marks, SongId, Ticks};
use crate::rewind::{Buffer, Limits, Pool, Samples};
use tempfile::TempDir;

/// Room for three of the hooks here, which take 16 kB each.
const THREE: HookLimits = HookLimits {
    bytes: 50_000,
    bytes_a_day: u64::MAX,
    reserve_bytes: 0,
};

fn open(folder: &TempDir, limits: HookLimits) -> Hooks {
    Hooks::open(folder.path(), Marks::default(), limits)
}

fn keep_from(kind: fn(&Pool) -> Buffer, hooks: &Hooks, song: u32, recurrence: Recurrence) {
    let buffer = kind(&Pool::new(Limits::default()));
    let second = Samples {
        samples: vec![0.1; 8000],
        sample_rate: 8000,
        channels: 1,
    };
    buffer.push_samples(Ticks::ZERO, &second);
    let hook = Ticks::ZERO..Ticks::of_seconds(1.0);
    hooks.keep(SongId(song), &buffer, hook, recurrence).unwrap();
}

fn keep(hooks: &Hooks, songs: &[u32], recurrence: Recurrence) {
    for &song in songs {
        keep_from(Pool::station, hooks, song, recurrence);
    }
}

fn on_disk(folder: &TempDir) -> Vec<u32> {
    let files = fs::read_dir(folder.path().join("hooks"))
        .into_iter()
        .flatten();
    let songs = files.filter_map(|file| names::song_of(file.unwrap().file_name().to_str()?));
    let mut songs: Vec<_> = songs.map(|song| song.0).collect();
    songs.sort_unstable();
    songs
}

#[test]
fn the_least_recently_used_hook_makes_way() {
    let folder = tempfile::tempdir().unwrap();
    keep(&open(&folder, THREE), &[1, 2, 3, 1, 4], FirstAiring);
    assert_eq!(on_disk(&folder), [1, 3, 4]);
}

#[test]
fn past_the_pace_a_hook_is_written_when_it_recurs_or_is_wanted_or_at_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let slow = HookLimits {
        bytes: u64::MAX,
        bytes_a_day: 40_000,
        ..THREE
    };
    let hooks = open(&folder, slow);
    keep(&hooks, &[1, 2, 3, 4, 5, 6, 7], FirstAiring);
    assert_eq!(on_disk(&folder), [1]);
    keep(&hooks, &[2, 3, 4], Replay);
    assert_eq!(on_disk(&folder), [1, 2, 3], "a day's bytes are borrowed");
    assert!(hooks.get(SongId(5)).is_some());
    hooks.forget(SongId(6));
    hooks.write_all().unwrap();
    assert_eq!(on_disk(&folder), [1, 2, 3, 4, 5, 7]);
}

#[test]
fn a_low_disk_takes_the_hooks() {
    let folder = tempfile::tempdir().unwrap();
    keep(&open(&folder, THREE), &[1], FirstAiring);
    let reserve_bytes = u64::MAX;
    let low = open(
        &folder,
        HookLimits {
            reserve_bytes,
            ..THREE
        },
    );
    assert!(low.get(SongId(1)).is_some());
    low.yield_to_disk();
    keep(&low, &[2], Replay);
    assert!(on_disk(&folder).is_empty());
}

#[test]
fn the_sound_card_never_reaches_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let hooks = open(&folder, THREE);
    keep_from(Pool::input, &hooks, 1, Replay);
    hooks.write_all().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_hook_that_was_deleted_by_hand_is_cached_again() {
    let folder = tempfile::tempdir().unwrap();
    let hooks = open(&folder, THREE);
    keep(&hooks, &[1], FirstAiring);
    fs::remove_dir_all(folder.path().join("hooks")).unwrap();
    keep(&hooks, &[1], Replay);
    assert_eq!(on_disk(&folder), [1]);
}

#[test]
fn forgetting_a_song_deletes_its_audio() {
    let folder = tempfile::tempdir().unwrap();
    let hooks = open(&folder, THREE);
    let summaries = Summaries::open(folder.path(), Marks::default());
    keep(&hooks, &[1], FirstAiring);
    summaries.keep(SongId(1), b"wav", b"notes").unwrap();
    assert_eq!(summaries.files().len(), 2);
    hooks.forget(SongId(1));
    summaries.forget(SongId(1));
    assert!(on_disk(&folder).is_empty() && summaries.files().is_empty());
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
        let hooks = Hooks::open(folder.path(), marks.clone(), HookLimits::default());
        let summaries = Summaries::open(folder.path(), marks);
        let (old, new) = (SongId(1), SongId(2));
        assert_eq!(hooks.get(new), None);
        assert_eq!(hooks.get(old).is_some(), summaries.get(old).is_some());
        hooks.get(old).is_some()
    };
    assert!(!has(Marks::default()));
    assert!(has(Marks::of_format_1(Mark(5))));
    assert!(!has(Marks::of_format_1(Mark(6))));
    assert!(has(Marks::of_format_1(Mark(5))));
}
