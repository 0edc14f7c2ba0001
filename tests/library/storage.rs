//! What is on disk: restarts, the cap, backups, and files that must be refused.

use crate::files::{Folder, learn};
use crate::studio::{Channel, part, song};
use std::fs;
use std::path::Path;
use tunewatch::files;
use tunewatch::library::queries;
use tunewatch::library::{Library, LibraryError, LibraryOptions};
use tunewatch::model::{HistoryFilter, Kind, Rating, SongFilter, SongId};

fn open(path: &Path) -> Result<Library, LibraryError> {
    Library::open(path, LibraryOptions::default())
}

fn ids(library: &Library) -> Vec<u32> {
    library
        .songs
        .list(&SongFilter::default())
        .rows
        .iter()
        .map(|row| row.song.0)
        .collect()
}

#[test]
fn what_was_learned_is_there_after_a_restart_and_in_a_backup() {
    let (folder, audio) = (Folder::new(), song(1, 40.0));
    let (path, copy) = (
        folder.0.path().join("library"),
        folder.0.path().join("copy"),
    );
    let library = open(&path).unwrap();
    Channel::new(&library, "one")
        .announce("Кино - Звезда")
        .play(&audio)
        .finish();
    learn(
        &library,
        &[
            folder.wav("two", &song(2, 20.0)),
            folder.wav("three", &song(3, 20.0)),
        ],
    );
    library.songs.rate(SongId(1), Some(Rating::Liked)).unwrap();
    library.correct().forget(SongId(3)).unwrap();
    library
        .draft(&copy)
        .and_then(tunewatch::library::Draft::keep_as_new)
        .unwrap();
    assert!(matches!(
        library
            .draft(&copy)
            .and_then(tunewatch::library::Draft::keep_as_new),
        Err(LibraryError::Exists(_))
    ));
    let error = library
        .draft(&folder.0.path().join("no/copy"))
        .and_then(tunewatch::library::Draft::keep_as_new)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("cannot write") && !error.contains("no/.tmp"),
        "{error}"
    );
    let titles = |library: &Library| -> Vec<_> {
        let rows = library.songs.list(&SongFilter::default()).rows.into_iter();
        rows.map(|row| {
            (
                row.song,
                row.title,
                row.plays,
                row.rating,
                row.hook,
                row.path,
                row.cluster,
            )
        })
        .collect()
    };
    let before = titles(&library);
    drop(library);

    for path in [path, copy] {
        let library = open(&path).unwrap();
        assert_eq!(titles(&library), before);
        let clip = folder.wav("clip", part(&audio, 20.0, 25.0));
        assert_eq!(
            files::identify(&library, &clip).unwrap().song,
            Some(SongId(1))
        );
        assert_eq!(
            learn(&library, &[folder.wav("four", &song(4, 20.0))]),
            [SongId(4)],
            "an id is never reused"
        );
    }
}

#[test]
fn a_crash_leaves_the_play_with_its_title_and_then_a_gap() {
    let folder = Folder::new();
    let (library, crashed) = (
        Library::temporary().unwrap(),
        folder.0.path().join("crashed"),
    );
    let mut channel = Channel::new(&library, "one");
    channel.announce("Band - Song").play(&song(5, 25.0));
    library
        .draft(&crashed)
        .and_then(tunewatch::library::Draft::keep_as_new)
        .unwrap();

    let library = open(&crashed).unwrap();
    let rows = queries::history(&library, &HistoryFilter::default())
        .unwrap()
        .rows;
    let seen: Vec<_> = rows
        .iter()
        .map(|row| (row.kind, row.title.as_deref()))
        .collect();
    assert_eq!(
        seen,
        [(Kind::Music, Some("Band - Song")), (Kind::Gap, None)]
    );
}

#[test]
fn the_cap_forgets_the_oldest_song_heard_once_and_nothing_of_the_users() {
    let folder = Folder::new();
    let library = Library::open(
        &folder.0.path().join("library"),
        LibraryOptions { max_songs: Some(7) },
    )
    .unwrap();
    let air = |seed| {
        Channel::new(&library, "one")
            .announce(&format!("Band - {seed}"))
            .play(&song(seed, 15.0))
            .finish()
    };
    learn(&library, &[folder.wav("file", &song(1, 15.0))]);
    for seed in [2, 3, 4, 5, 5, 6, 7] {
        air(seed);
    }
    library.correct().rename(SongId(2), "Mine").unwrap();
    library
        .songs
        .rate(SongId(3), Some(Rating::Disliked))
        .unwrap();
    library.songs.protect(SongId(4));
    air(8);
    assert_eq!(ids(&library), [1, 2, 3, 4, 5, 7, 8]);
    let forgotten = queries::history(
        &library,
        &HistoryFilter {
            text: "band 6".into(),
            ..HistoryFilter::default()
        },
    )
    .unwrap();
    assert_eq!(forgotten.rows[0].title.as_deref(), Some("Band - 6"));
}

#[test]
fn a_newer_damaged_or_foreign_library_is_refused_and_left_untouched() {
    let folder = Folder::new();
    let path = folder.0.path().join("library");
    learn(&open(&path).unwrap(), &[folder.wav("one", &song(1, 30.0))]);
    let good = fs::read(&path).unwrap();
    let with = |at: usize, bytes: &[u8]| {
        let mut changed = good.clone();
        changed[at..at + bytes.len()].copy_from_slice(bytes);
        changed
    };
    for (bytes, word) in [
        (with(60, &99u32.to_be_bytes()), "newer"),
        (with(68, b"else"), "another program"),
        (with(5 * 4096, &[0xAB; 4096]), "damaged"),
        (good[..good.len() / 2].to_vec(), "damaged"),
        (b"no database at all, whatever its name".to_vec(), "damaged"),
    ] {
        fs::write(&path, &bytes).unwrap();
        let error = open(&path).err().expect(word).to_string();
        assert!(error.contains(word), "{error}");
        assert!(fs::read(&path).unwrap() == bytes, "{error}");
    }
}

/// The files are never written again: each stands for what users stored with a release.
#[test]
fn a_library_of_format_1_opens_whole() {
    let folder = Folder::new();
    let path = folder.0.path().join("library");
    fs::write(&path, include_bytes!("fixtures/format-1.sqlite")).unwrap();
    let library = open(&path).unwrap();

    let songs = library.songs.list(&SongFilter::default()).rows;
    let seen: Vec<_> = songs
        .iter()
        .map(|row| {
            (
                row.song.0,
                row.title.as_deref().unwrap(),
                row.plays,
                row.rating,
                row.aliases.len(),
            )
        })
        .collect();
    assert_eq!(
        seen,
        [
            (1, "Кино - Звезда", 2, Some(Rating::Liked), 1),
            (2, "Renamed", 1, None, 0),
            (4, "file", 0, None, 0)
        ]
    );
    assert!(
        songs
            .iter()
            .all(|row| row.hook.is_some() && row.cluster.is_some())
            && songs[2].path.is_some()
    );

    let history = queries::history(&library, &HistoryFilter::default())
        .unwrap()
        .rows;
    let announced: Vec<_> = history
        .iter()
        .filter_map(|row| row.announced.as_deref())
        .collect();
    assert_eq!(announced, ["Кино - Звезда", "B - Two"]);
    assert_eq!(library.alerts.since(None).unwrap().len(), 1);

    // The codes, the timbre and the sound must still mean what they meant.
    let clip = folder.wav("clip", part(&song(2, 40.0), 10.0, 30.0));
    assert_eq!(
        files::identify(&library, &clip).unwrap().song,
        Some(SongId(2))
    );
    let nearest = library
        .sounds
        .nearest(&files::sound_of(&clip).unwrap(), 1, &[]);
    assert_eq!(nearest[0].song, SongId(2));
    let votes = files::votes(&library, &clip, Default::default()).unwrap();
    assert!(!votes.is_empty() && votes.iter().all(|vote| vote.song == Some(SongId(2))));
    assert_eq!(
        library.correct().split(SongId(1), None).unwrap(),
        [SongId(1), SongId(3)]
    );
}

#[test]
fn a_library_full_of_files_still_learns_from_the_air() {
    let folder = Folder::new();
    let options = LibraryOptions { max_songs: Some(5) };
    let library = Library::open(&folder.0.path().join("library"), options).unwrap();
    let files: Vec<_> = (1..=5)
        .map(|seed| folder.wav(&seed.to_string(), &song(seed, 12.0)))
        .collect();
    learn(&library, &files);
    for seed in 6..=8 {
        Channel::new(&library, "one")
            .play(&song(seed, 15.0))
            .finish();
    }
    assert_eq!(ids(&library), [1, 2, 3, 4, 5, 7, 8]);
}

#[test]
fn a_channel_that_takes_a_removed_ones_name_keeps_its_own_history() {
    let library = Library::temporary().unwrap();
    let at = |second| jiff::Timestamp::from_second(second).unwrap();
    for (name, second) in [("new", 0), ("old", 10)] {
        library
            .history
            .begin_gap(library.history.channel(name), at(second));
    }
    library.flush().unwrap();
    library.history.rename_channel("old", "New");
    library
        .history
        .begin_gap(library.history.channel("old"), at(20));
    let rows = queries::history(&library, &HistoryFilter::default())
        .unwrap()
        .rows;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.channel.as_str())),
        ["New (removed)", "New", "old"]
    );
}

#[test]
fn the_gap_of_a_removed_channel_ends() {
    let library = Library::temporary().unwrap();
    let hour_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(1);
    library
        .history
        .begin_gap(library.history.channel("kept"), hour_ago);
    library
        .history
        .begin_gap(library.history.channel("removed"), hour_ago);
    library.history.end_gaps_but(&["kept"].into());
    let since = Some(jiff::Timestamp::now());
    let rows = queries::history(
        &library,
        &HistoryFilter {
            since,
            ..HistoryFilter::default()
        },
    )
    .unwrap()
    .rows;
    assert_eq!(
        rows.iter()
            .map(|row| row.channel.as_str())
            .collect::<Vec<_>>(),
        ["kept"]
    );
}
