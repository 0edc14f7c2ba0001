//! Later evidence and the user's word, through real audio: what they change in earlier rows.

use crate::air::{air, plays};
use crate::files::{Folder, learn, register};
use crate::studio::{Channel, RATE, part, song, songs};
use tunewatch::files::{self, Airtime};
use tunewatch::library::Library;
use tunewatch::model::{Kind, Voter};
use tunewatch::synth;

/// How many plays each song has, and how long each line of the channel's history lasts.
fn tally(library: &Library, channel: &str) -> (Vec<u32>, Vec<f64>) {
    let counts = songs(library, Kind::Music).into_iter().map(|row| row.plays);
    let lines = plays(library, channel).into_iter();
    let lengths = lines.map(|row| (row.seconds / 10.0).round() * 10.0);
    (counts.collect(), lengths.collect())
}

fn titles(library: &Library, channel: &str, kind: Kind) -> Vec<String> {
    let rows = plays(library, channel)
        .into_iter()
        .filter(|row| row.kind == kind);
    rows.map(|row| row.title.unwrap_or_default()).collect()
}

#[test]
fn a_song_that_is_played_twice_in_a_row_is_two_plays() {
    let (library, audio) = (Library::temporary().unwrap(), song(2, 110.0));
    air(
        &library,
        &[&song(3, 110.0)[..], &audio, &song(4, 40.0)].concat(),
    );
    Channel::new(&library, "twice")
        .play(&audio)
        .play(&audio)
        .finish();
    assert_eq!(
        tally(&library, "twice"),
        (vec![1, 3, 1], vec![110.0, 110.0])
    );
}

#[test]
fn a_title_that_sticks_merges_nothing() {
    let library = Library::temporary().unwrap();
    let mut channel = Channel::new(&library, "one");
    channel
        .announce("Ann - First")
        .play(&song(1, 120.0))
        .play(&song(2, 80.0));
    channel
        .announce("Bob - Third")
        .play(&song(5, 60.0))
        .finish();
    assert_eq!(
        tally(&library, "one"),
        (vec![1; 3], vec![120.0, 80.0, 60.0])
    );
    assert_eq!(
        titles(&library, "one", Kind::Music),
        ["Ann - First", "", "Bob - Third"]
    );
}

#[test]
fn a_replay_heals_a_cut_until_each_side_has_come_back_without_the_other() {
    let (long, short) = (song(20, 130.0), song(21, 80.0));
    let library = Library::temporary().unwrap();
    let between = |seed, audio: &[&[f32]]| {
        [
            &song(seed, 105.0)[..],
            &audio.concat(),
            &song(seed + 1, 30.0),
        ]
        .concat()
    };
    Channel::new(&library, "first")
        .play(&between(30, &[&long, &short]))
        .finish();
    assert_eq!(tally(&library, "first").1, [100.0, 130.0, 80.0, 30.0]);
    let ids = Vec::from_iter(
        plays(&library, "first")
            .into_iter()
            .filter_map(|row| row.song),
    );
    air(&library, &between(32, &[&long, &short]));
    assert_eq!(tally(&library, "first").1[1], 210.0);
    assert_eq!(library.songs.resolve(ids[2]), ids[1]);
    air(&library, &between(34, &[&long]));
    air(&library, &between(36, &[&short]));
    let again = plays(&library, "first")
        .into_iter()
        .filter_map(|row| row.song);
    assert_eq!(Vec::from_iter(again), ids);
    assert_eq!(
        [1, 2].map(|place| library.songs.get(ids[place]).unwrap().plays),
        [3, 3]
    );
}

#[test]
fn registered_adverts_name_their_past_and_future_airings_though_they_differ_only_at_the_end() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let body = synth::talk(1, 25.0, RATE);
    let adverts = [2, 3].map(|seed| [&body[..], &synth::talk(seed, 3.5, RATE)].concat());
    let programme = |seed: u64, order: [usize; 2]| {
        let songs = [0, 1, 2].map(|place| song(seed + place, 100.0));
        [
            &songs[0][..],
            &adverts[order[0]],
            &songs[1],
            &adverts[order[1]],
            &songs[2],
        ]
        .concat()
    };
    Channel::new(&library, "one")
        .play(&programme(20, [0, 1]))
        .finish();
    let paths = [
        folder.wav("Monday", &adverts[0]),
        folder.wav("Friday", &adverts[1]),
    ];
    let ids = register(&library, &paths);
    assert_ne!(ids[0], ids[1]);
    Channel::new(&library, "two")
        .play(&programme(30, [1, 0]))
        .finish();
    assert_eq!(titles(&library, "one", Kind::Spot), ["Monday", "Friday"]);
    assert_eq!(titles(&library, "two", Kind::Spot), ["Friday", "Monday"]);
}

#[test]
fn a_file_that_is_learned_while_it_is_on_the_air_is_that_song() {
    let (library, folder, audio) = (Library::temporary().unwrap(), Folder::new(), song(8, 90.0));
    let mut channel = Channel::new(&library, "one");
    channel.play(&audio).play(part(&song(9, 90.0), 0.0, 45.0));
    let learned = learn(&library, &[folder.wav("Band - Song", &audio)]);
    channel.finish();
    assert_eq!(plays(&library, "one")[0].song, Some(learned[0]));
    assert_eq!(library.songs.count(), 2);
}

#[test]
fn recordings_follow_on_in_the_history_and_the_same_one_twice_adds_nothing() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let audio = [song(4, 100.0), song(5, 100.0)].concat();
    let paths = [
        folder.wav("a", part(&audio, 0.0, 140.0)),
        folder.wav("b", part(&audio, 140.0, 200.0)),
    ];
    let scan = |paths: &[std::path::PathBuf], start: &str| {
        let airtime = Airtime {
            channel: "one".into(),
            start: start.parse().unwrap(),
            titles: vec![(1.0, "Ann - First".into()), (103.0, "Bob - Second".into())],
        };
        let files = files::scan_as_aired(&library, paths, Voter::Adaptive, &airtime).unwrap();
        Vec::from_iter(files.into_iter().map(|rows| rows.unwrap().len()))
    };
    for _ in 0..2 {
        assert_eq!(scan(&paths, "2026-05-04T06:00:00Z"), [2, 1]);
        assert_eq!(tally(&library, "one"), (vec![1, 1], vec![100.0, 100.0]));
    }
    assert_eq!(
        titles(&library, "one", Kind::Music),
        ["Ann - First", "Bob - Second"]
    );
    scan(&paths[1..], "2026-05-04T07:00:00Z");
    let rows = crate::air::history(&library, "one");
    let rows = Vec::from_iter(
        rows.iter()
            .map(|row| (row.kind, row.seconds.round()))
            .skip(2),
    );
    assert_eq!(rows, [(Kind::Gap, 3400.0), (Kind::Music, 60.0)]);
}

#[test]
fn three_scans_of_one_file_at_once_learn_its_songs_once() {
    let (library, folder) = (Library::temporary().unwrap(), Folder::new());
    let paths = [folder.wav("tape", &[song(4, 100.0), song(5, 100.0)].concat())];
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| files::scan(&library, &paths, Voter::Adaptive, true));
        }
    });
    assert_eq!(library.songs.count(), 2);
}
