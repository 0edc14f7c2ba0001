//! Files through `learn`, `scan`, `identify` and `similar`.

use crate::studio::{RATE, part, silence, song, songs};
use std::path::PathBuf;
use tempfile::TempDir;
use tunewatch::files::{self, FilesError, Subject};
use tunewatch::library::Library;
use tunewatch::library::queries;
use tunewatch::model::{HistoryFilter, Kind, SongId, Voter};
use tunewatch::synth;

pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn wav(&self, name: &str, audio: &[f32]) -> PathBuf {
        let path = self.0.path().join(format!("{name}.wav"));
        std::fs::write(&path, synth::wav(audio, RATE)).unwrap();
        path
    }
}

pub fn learn(library: &Library, paths: &[PathBuf]) -> Vec<SongId> {
    files::learn(library, paths, Default::default())
        .into_iter()
        .map(|learned| learned.unwrap().song)
        .collect()
}

pub fn register(library: &Library, paths: &[PathBuf]) -> Vec<SongId> {
    let options = files::LearnOptions {
        spot: true,
        ..Default::default()
    };
    let learned = files::learn(library, paths, options).into_iter();
    learned.map(|learned| learned.unwrap().song).collect()
}

#[test]
fn a_learned_file_is_identified_and_a_stranger_is_not() {
    let (library, folder, audio) = (Library::temporary().unwrap(), Folder::new(), song(1, 60.0));
    let paths = [
        folder.wav("one", &audio),
        folder.wav("two", &song(2, 40.0)),
        folder.wav("copy", &audio),
    ];
    assert_eq!(learn(&library, &paths), [SongId(1), SongId(2), SongId(1)]);

    let found = files::identify(&library, &folder.wav("clip", part(&audio, 33.3, 37.0))).unwrap();
    assert_eq!(
        (found.song, found.title.as_deref()),
        (Some(SongId(1)), Some("one"))
    );
    assert!((found.offset.unwrap() - 33.3).abs() < 0.2);
    assert_eq!(
        files::identify(&library, &folder.wav("stranger", &song(7, 20.0)))
            .unwrap()
            .song,
        None
    );

    for subject in [
        Subject::Song(SongId(1)),
        Subject::File(folder.wav("long", part(&audio, 10.0, 30.0)).into()),
    ] {
        let matches = files::similar(&library, &subject, 5).unwrap().matches;
        assert_eq!(
            matches.iter().map(|near| near.song).collect::<Vec<_>>(),
            [SongId(2)]
        );
    }
}

#[test]
fn a_bad_file_is_reported_and_the_rest_are_learned() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let paths = [
        folder.0.path().join("missing.mp3"),
        folder.wav("silent", &silence(20.0)),
        folder.wav("long", &silence(1201.0)),
        folder.wav("good", &song(3, 20.0)),
    ];
    let results = files::learn(&library, &paths, Default::default());
    assert!(
        matches!(
            results[..],
            [
                Err(FilesError::File(_)),
                Err(FilesError::NothingToLearn(_)),
                Err(FilesError::TooLong(_)),
                Ok(_)
            ]
        ),
        "{results:?}"
    );
}

#[test]
fn scanning_twice_adds_nothing_and_writes_no_history() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let paths = [folder.wav(
        "tape",
        &[
            song(4, 100.0),
            song(5, 100.0),
            silence(25.0),
            song(6, 100.0),
        ]
        .concat(),
    )];
    let scan = |learn| -> Vec<_> {
        let rows = files::scan(&library, &paths, Voter::Adaptive, learn)
            .remove(0)
            .unwrap();
        assert!(
            rows.windows(2).all(|pair| pair[0].end == pair[1].start)
                && rows.last().unwrap().end == 325.0
        );
        rows.into_iter().map(|row| (row.kind, row.song)).collect()
    };
    assert!(scan(false).iter().all(|(_, song)| song.is_none()) && library.songs.count() == 0);
    let first = scan(true);
    assert_eq!(
        first.iter().map(|(kind, _)| *kind).collect::<Vec<_>>(),
        [Kind::Music, Kind::Music, Kind::Silence, Kind::Music]
    );
    assert_eq!(scan(true), first);
    assert!(
        songs(&library, Kind::Music)
            .iter()
            .all(|song| song.hook.is_some())
            && library.songs.count() == 3
    );
    assert_eq!(
        queries::history(&library, &HistoryFilter::default())
            .unwrap()
            .total,
        0
    );
}

#[test]
fn scanning_again_makes_no_spot_of_talk_and_no_one_song_of_two() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let (known, other) = (song(19, 110.0), song(20, 110.0));
    learn(
        &library,
        &[folder.wav("known", &known), folder.wav("other", &other)],
    );
    let talk = |seed| synth::talk(seed, 20.0, RATE);
    let programme = [
        song(22, 110.0),
        talk(1),
        song(23, 130.0),
        song(24, 80.0),
        known,
        talk(2),
        other,
    ];
    let paths = [folder.wav("tape", &programme.concat())];
    let scan = || -> Vec<_> {
        let files = files::scan(&library, &paths, Voter::Adaptive, true);
        let rows = files.into_iter().flat_map(Result::unwrap);
        rows.map(|row| (row.kind, row.song)).collect()
    };
    let (first, entries) = (scan(), library.songs.count());
    assert_eq!(entries, 5, "{first:?}");
    assert_eq!((scan(), library.songs.count()), (first, entries));
}

#[test]
fn a_spot_is_not_compared_and_the_error_says_so() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let spot = register(&library, &[folder.wav("jingle", &song(1, 12.0))])[0];
    let refused = files::similar(&library, &Subject::Song(spot), 5);
    assert!(matches!(refused, Err(FilesError::Spot(_))), "{refused:?}");
}

#[test]
fn a_file_names_and_completes_what_the_air_gave() {
    let (library, folder, audio) = (Library::temporary().unwrap(), Folder::new(), song(8, 90.0));
    let heard = files::scan(
        &library,
        &[folder.wav("air", part(&audio, 40.0, 90.0))],
        Voter::Adaptive,
        true,
    );
    let heard = heard[0].as_ref().unwrap()[0].song.unwrap();
    assert_eq!(
        learn(&library, &[folder.wav("Band - Song", &audio)]),
        [heard]
    );
    let row = library.songs.get(heard).unwrap();
    assert!(row.title.unwrap() == "Band - Song" && row.seconds > 89.0 && row.path.is_some());
}

#[test]
fn many_cores_give_the_results_of_one() {
    let folder = Folder::new();
    let paths: Vec<_> = [10, 11, 10, 12]
        .iter()
        .enumerate()
        .map(|(n, &seed)| folder.wav(&n.to_string(), &song(seed, 30.0)))
        .collect();
    let on = |cores| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(cores)
            .build()
            .unwrap()
            .install(|| {
                let scanned = files::scan(
                    &Library::temporary().unwrap(),
                    &paths,
                    Voter::Adaptive,
                    true,
                );
                let scanned: Vec<_> = scanned.into_iter().map(Result::unwrap).collect();
                (scanned, learn(&Library::temporary().unwrap(), &paths))
            })
    };
    assert_eq!(on(3), on(1));
}
