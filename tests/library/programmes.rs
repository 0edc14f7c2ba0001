//! What must hold after any programme and any corrections.

use crate::air::history;
use crate::playout::{Item, Station, World};
use jiff::Timestamp;
use std::collections::HashMap;
use tunewatch::analysis::frames::seconds_of;
use tunewatch::identity::{Edges, Frames, Match, Place};
use tunewatch::library::{FileFacts, Library, LibraryOptions, Profile, enter_file};
use tunewatch::model::{Kind, SongFilter, SongId, SongRow};

const CHANNELS: [&str; 3] = ["one", "two", "three"];
const START: Timestamp = Timestamp::UNIX_EPOCH;

/// Each channel's true log: what aired, and the second at its middle.
type Logs = [Vec<(Item, f64)>; 3];

struct Radio {
    world: World,
    stations: [Station; 3],
    logs: Logs,
}

impl Radio {
    fn new(library: &Library, seed: u64) -> Self {
        Self {
            world: World::new(seed, 25, 8),
            stations: CHANNELS.map(|name| Station::new(library, name, START)),
            logs: Logs::default(),
        }
    }

    /// Plays so many items, each on the station that is furthest behind.
    fn play(&mut self, items: usize) {
        for _ in 0..items {
            let both = self.stations.iter_mut().zip(&mut self.logs);
            let (station, log) = both
                .min_by_key(|(station, _)| station.seconds() as u64)
                .unwrap();
            let (start, item) = (station.seconds(), station.play(&mut self.world));
            log.push((item, start.midpoint(station.seconds())));
        }
    }

    fn finish(self) -> Logs {
        self.stations.into_iter().for_each(Station::finish);
        self.logs
    }
}

fn songs(library: &Library) -> Vec<SongRow> {
    library.songs.list(&SongFilter::default()).rows
}

/// The history and the songs, as users see them. The ids that resolve to a song may grow.
fn state(library: &Library) -> Vec<String> {
    let rows = CHANNELS.iter().flat_map(|name| history(library, name));
    let rows = rows.map(|row| {
        format!(
            "{} {} {} {:?} {:?}",
            row.channel, row.start, row.kind, row.song, row.title
        )
    });
    let songs = songs(library).into_iter();
    rows.chain(songs.map(|row| format!("{} {} {:?} {}", row.song, row.kind, row.title, row.plays)))
        .collect()
}

/// Makes a random correction. Returns whether the library took it.
fn correct(library: &Library, random: &mut fastrand::Rng) -> bool {
    let (songs, correct) = (songs(library), library.correct());
    let merged = Vec::from_iter(songs.iter().filter(|row| !row.aliases.is_empty()));
    let [a, b] = [(); 2].map(|()| songs[random.usize(..songs.len())].song);
    match random.u8(..7) {
        0 => correct.merge(a, b),
        1 => correct.merge(a, SongId(a.0 + 1)),
        2 | 3 => correct.split(random.choice(merged).map_or(a, |row| row.song), None),
        4 => correct.cut(a, 100.0 * random.f64()),
        5 => correct.mark(a, [Kind::Music, Kind::Spot][random.usize(..2)]),
        _ => correct.rename(a, &format!("Mine {b}")),
    }
    .is_ok()
}

/// The song that the history has at each item of the true logs, after checking that the rows tile
/// each channel and that each song's plays are its rows.
fn logged(library: &Library, logs: &Logs) -> Vec<(Item, Kind, Option<SongId>)> {
    let (mut found, mut plays) = (Vec::new(), HashMap::new());
    for (name, log) in CHANNELS.iter().zip(logs) {
        let (rows, mut reached) = (history(library, name), 0.0);
        let mut log = log.iter().peekable();
        for row in rows {
            let start = row.start.duration_since(START).as_secs_f64();
            assert!(
                (start - reached).abs() < 0.002 && row.seconds > 0.0,
                "{reached}: {row:?}"
            );
            reached = start + row.seconds;
            if let Some(song) = row.song {
                assert_eq!(
                    library.songs.get(song).map(|song| song.kind),
                    Some(row.kind),
                    "{row:?}"
                );
                *plays.entry(song).or_insert(0) += 1;
            }
            while let Some(&(item, _)) = log.next_if(|(_, middle)| *middle < reached) {
                found.push((item, row.kind, row.song));
            }
        }
        assert_eq!(log.next(), None, "an airing is lost");
    }
    for row in songs(library) {
        assert_eq!(
            row.plays,
            plays.get(&row.song).copied().unwrap_or(0),
            "{row:?}"
        );
    }
    found
}

#[test]
fn what_recurs_comes_to_one_id_each_despite_false_and_missed_cuts() {
    for seed in 0..6 {
        let library = Library::temporary().unwrap();
        let mut radio = Radio::new(&library, seed);
        radio.play(400);
        let found = logged(&library, &radio.finish());
        let mut counts: HashMap<_, usize> = HashMap::new();
        let named = found.iter().filter(|own| own.0 != Item::Talk);
        named
            .clone()
            .for_each(|own| *counts.entry(*own).or_default() += 1);
        let is_right = |&&(item, kind, song): &&(Item, Kind, Option<SongId>)| {
            let mut rivals = counts
                .iter()
                .filter(|(other, _)| (other.0 == item) != (other.2 == song));
            let wanted = if matches!(item, Item::Song(_)) {
                Kind::Music
            } else {
                Kind::Spot
            };
            kind == wanted
                && song.is_some()
                && rivals.all(|(_, &count)| count < counts[&(item, kind, song)])
        };
        let share = named.clone().filter(is_right).count() as f64 / named.count() as f64;
        assert!(share >= 0.95, "seed {seed}: {share}");
    }
}

#[test]
fn corrections_lose_no_airing_and_undoing_them_restores_everything() {
    for seed in 0..40 {
        let library = Library::temporary().unwrap();
        let (mut radio, mut random) = (Radio::new(&library, seed), fastrand::Rng::with_seed(seed));
        for _ in 0..4 {
            radio.play(25);
            correct(&library, &mut random);
        }
        let (logs, mut states) = (radio.finish(), Vec::new());
        for _ in 0..8 {
            let before = state(&library);
            if correct(&library, &mut random) {
                states.push(before);
            }
            logged(&library, &logs);
        }
        for before in states.into_iter().rev() {
            let (said, _) = library.correct().undo().unwrap();
            let now = state(&library);
            let only = |a: &[String], b: &[String]| {
                Vec::from_iter(a.iter().filter(|line| !b.contains(line)).cloned())
            };
            assert!(
                now == before,
                "seed {seed}, {said}: {:#?} for {:#?}",
                only(&now, &before),
                only(&before, &now)
            );
        }
    }
}

#[test]
fn the_air_never_overrules_a_correction_and_it_can_be_undone_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Library::open(&folder.path().join("library"), LibraryOptions::default()).unwrap();
    let library = open();
    let mut radio = Radio::new(&library, 1);
    radio.play(200);
    let of = |kind| {
        Vec::from_iter(
            songs(&library)
                .into_iter()
                .filter(|row| row.kind == kind && row.plays > 2)
                .map(|row| row.song),
        )
    };
    let (music, spots) = (of(Kind::Music), of(Kind::Spot));
    let correct = library.correct();
    let parts = correct.cut(music[0], 70.0).unwrap();
    correct.mark(spots[0], Kind::Music).unwrap();
    correct.mark(music[3], Kind::Spot).unwrap();
    correct.merge(music[1], music[2]).unwrap();
    let plays = |song| library.songs.get(song).unwrap().plays;
    let before = plays(parts[1]);
    radio.play(300);
    let logs = radio.finish();
    logged(&library, &logs);
    assert!(plays(parts[1]) > before && plays(parts[0]) == plays(parts[1]));
    let kinds = [spots[0], music[3]].map(|song| library.songs.get(song).unwrap().kind);
    assert_eq!(
        (kinds, library.songs.resolve(music[2])),
        ([Kind::Music, Kind::Spot], music[1])
    );

    drop(library);
    let library = open();
    assert_eq!(library.correct().undo().unwrap().1, [music[1], music[2]]);
    // The plays since the merge go back to their own songs too.
    let found = logged(&library, &logs);
    for song in [music[1], music[2]] {
        let mut items = Vec::from_iter(
            found
                .iter()
                .filter(|own| own.2 == Some(song))
                .map(|own| own.0),
        );
        items.dedup();
        assert_eq!(items.len(), 1, "{items:?}");
    }
}

#[test]
fn a_new_song_survives_a_restart_though_a_replay_moved_its_start_into_a_final_row() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Library::open(&folder.path().join("library"), LibraryOptions::default()).unwrap();
    let library = open();
    let [mut first, mut second] = ["one", "two"].map(|name| Station::new(&library, name, START));
    first.air(Kind::Talk, 60.0, &[]);
    let mut song = first.air(Kind::Music, 180.0, &[]);
    first.air(Kind::Talk, 30.0, &[]);
    song.frames.start -= 20;
    second.air(Kind::Talk, 40.0, &[]);
    second.air(Kind::Music, seconds_of(song.frames.length()), &[song]);
    second.air(Kind::Talk, 30.0, &[]);
    second.finish();
    first.finish();
    assert!(history(&library, "one")[0].seconds < 59.5);

    drop(library);
    let plays = Vec::from_iter(songs(&open()).into_iter().map(|row| row.plays));
    assert_eq!(plays, [2]);
}

#[test]
fn two_registered_files_part_the_spots_that_the_air_took_for_one() {
    let library = Library::temporary().unwrap();
    let mut station = Station::new(&library, "one", START);
    let mut advert = |sources: &[Place]| {
        station.air(Kind::Music, 200.0, &[]);
        let place = station.air(Kind::Talk, 30.0, sources);
        station.air(Kind::Music, 200.0, &[]);
        place
    };
    let adverts = [advert(&[]), advert(&[])];
    for sources in [&adverts[..1], &adverts[1..], &adverts] {
        advert(sources);
    }
    station.finish();
    let spots = || {
        let spots = songs(&library).into_iter();
        Vec::from_iter(
            spots
                .filter(|row| row.kind == Kind::Spot)
                .map(|row| row.title),
        )
    };
    assert_eq!(spots(), [None]);

    let mut files = Vec::new();
    for (title, source) in ["B", "A"].into_iter().zip(adverts.into_iter().rev()) {
        let frames = Frames::new(0, source.frames.length());
        let file = FileFacts {
            path: title.into(),
            title: title.into(),
            is_spot: true,
            frames,
            codes: Vec::new(),
            matches: vec![Match {
                frames,
                source,
                score: 0.9,
                clipped: Edges::default(),
            }],
            profile: Profile::default(),
            twin: None,
        };
        files.push((enter_file(&library, file).0, title));
    }
    for (id, title) in files {
        assert_eq!(library.songs.title(id).as_deref(), Some(title));
    }
    let mut titles = spots();
    titles.sort();
    assert_eq!(titles, [Some("A".into()), Some("B".into())]);
}
