use super::clusters::MOST_CLUSTERS;
use super::*;
use fastrand::Rng;
use proptest::prelude::*;
use std::collections::HashSet;

/// A song of a style: the style's own direction, and as much again that is the song's alone.
fn sound(style: u32, song: u32) -> Sound {
    let (mut shared, mut own) = (
        Rng::with_seed(style.into()),
        Rng::with_seed(u64::from(song) + 1000),
    );
    let mut value = |_| shared.i8(-30..=30) + own.i8(-30..=30);
    Sound {
        vector: std::array::from_fn(&mut value),
        traits: std::array::from_fn(&mut value),
    }
}

/// Song `n` is of style `n % styles`.
fn songs(styles: u32, ids: std::ops::Range<u32>) -> impl Iterator<Item = (SongId, Sound)> {
    ids.map(move |song| (SongId(song), sound(song % styles, song)))
}

fn grow(space: &mut Space, songs: impl Iterator<Item = (SongId, Sound)>) {
    songs.for_each(|(song, sound)| space.insert(song, sound));
}

fn grown(styles: u32, count: u32) -> Space {
    let mut space = Space::default();
    grow(&mut space, songs(styles, 0..count));
    space
}

#[test]
fn scores_mean_the_same_in_libraries_of_any_size() {
    for count in [0, 1, 2, 5, 20, 300] {
        let space = grown(10, count);
        // A style has few dimensions, so one pair of random sounds may share much of it by chance.
        let mean = |styles_apart: u32, songs_apart: u32| {
            let pair = |at: u32| {
                let other = sound((at + styles_apart) % 10, 900 + at + songs_apart);
                space.likeness(&sound(at, 900 + at), &other)
            };
            (0..10).map(pair).sum::<f32>() / 10.0
        };
        let [same, alike, other] = [mean(0, 0), mean(0, 20), mean(1, 20)];
        assert!(
            same > 0.98 && alike > 0.55 && other < 0.3,
            "{count} songs: {same} {alike} {other}"
        );
    }
}

#[test]
fn a_search_gives_the_best_by_the_same_measure() {
    let mut space = grown(8, 40);
    let wanted = sound(3, 900);
    // What this remembers must not outlast the library's growth.
    space.likeness(&wanted, &wanted);
    grow(&mut space, songs(8, 40..400));
    let mut all: Vec<_> = songs(8, 0..400)
        .map(|(song, sound)| (song, space.likeness(&wanted, &sound)))
        .collect();
    all.sort_by(best_first);
    assert_eq!(space.nearest(&wanted, 10, |_| false), all[..10]);
    assert_eq!(space.nearest(&wanted, usize::MAX, |_| false), all);
    assert!(all[..50].iter().all(|(song, _)| song.0 % 8 == 3));
}

#[test]
fn a_search_goes_on_past_any_number_of_skipped_songs() {
    let found = grown(2, 400).nearest(&sound(0, 900), 5, |song| song.0 != 7);
    assert_eq!(
        found.iter().map(|found| found.0).collect::<Vec<_>>(),
        [SongId(7)]
    );
}

#[test]
fn clusters_find_the_styles_without_being_told_how_many() {
    for (styles, count) in [(2, 8), (3, 100), (5, 60), (12, 300)] {
        let clusters = grown(styles, count).clusters();
        assert_eq!(clusters.len(), styles as usize, "{count} songs");
        for cluster in clusters {
            let found: HashSet<u32> = cluster
                .songs
                .iter()
                .map(|(song, _)| song.0 % styles)
                .collect();
            assert_eq!(found.len(), 1);
            assert!(cluster.songs.is_sorted_by(|a, b| a.1 >= b.1));
        }
    }
}

#[test]
fn clusters_keep_their_ids_when_new_styles_arrive() {
    let mut space = grown(3, 45);
    let ids = |space: &Space| {
        (0..45)
            .map(|song| space.cluster_of(SongId(song)))
            .collect::<Vec<_>>()
    };
    let before = ids(&space);
    grow(&mut space, songs(7, 45..400));
    assert_eq!(ids(&space), before);
    assert_eq!(space.clusters().len(), 7);
}

#[test]
fn a_restart_changes_no_cluster_and_no_place() {
    let space = grown(6, 203);
    let reversed: Vec<_> = songs(6, 0..203).collect();
    let restored = Space::restore(reversed.into_iter().rev(), &space.save());
    assert_eq!(restored.clusters(), space.clusters());
    assert_eq!(restored.map(50), space.map(50));
}

#[test]
fn a_library_that_restarts_after_every_song_still_regroups() {
    let mut state = grown(2, 100).save();
    let all: Vec<_> = songs(2, 0..100)
        .chain((100..120).map(|song| (SongId(song), sound(9, song))))
        .collect();
    for known in 100..120 {
        let mut space = Space::restore(all[..known].iter().copied(), &state);
        space.insert(all[known].0, all[known].1);
        state = space.save();
    }
    let space = Space::restore(all, &state);
    let newest = space.cluster_of(SongId(119));
    assert!((0..100).all(|song| space.cluster_of(SongId(song)) != newest));
}

#[test]
fn the_map_holds_still_and_keeps_styles_apart() {
    let mut space = grown(3, 150);
    let distance = |a: MapPlace, b: MapPlace| (a[0] - b[0]).hypot(a[1] - b[1]);
    let before = space.map(150);
    grow(&mut space, songs(3, 150..600));
    let place = |song| space.place(&space.sound_of(song).unwrap());
    assert!(
        before
            .iter()
            .all(|point| distance(point.place, place(point.song)) < 0.3)
    );
    assert!(distance(place(SongId(0)), place(SongId(3))) < 0.3);
    assert!(distance(place(SongId(0)), place(SongId(1))) > 1.0);
}

#[test]
fn a_huge_library_has_clusters_that_fit_a_screen() {
    let space = Space::restore(songs(60, 0..100_000), &[]);
    let clusters = space.clusters();
    assert_eq!(clusters.len(), MOST_CLUSTERS);
    assert_eq!(
        clusters
            .iter()
            .map(|cluster| cluster.songs.len())
            .sum::<usize>(),
        100_000
    );
    assert!(
        space
            .nearest(&sound(41, 200_000), 20, |_| false)
            .iter()
            .all(|(song, _)| song.0 % 60 == 41)
    );
    assert!(space.save().len() < 24_000);
}

fn taste_of(space: &Space, liked: &[Sound], disliked: &[Sound], recent: &[Sound]) -> Taste {
    space.taste(&Likes {
        liked: liked.into(),
        disliked: disliked.into(),
        recent: recent.into(),
    })
}

#[test]
fn taste_leans_to_each_liked_style_and_away_from_a_disliked_one() {
    let space = grown(40, 200);
    // Summed over listeners, since two random styles may be alike by chance.
    let mut leans = [0.0; 5];
    for first in (0..40).step_by(5) {
        let song = |style: u32, song: u32| sound(first + style, 900 + 20 * first + song);
        let liked = [song(0, 0), song(1, 1)];
        let taste = taste_of(&space, &liked, &[song(2, 2)], &[song(3, 3), song(3, 4)]);
        for (style, lean) in (0..).zip(&mut leans) {
            *lean += taste.lean(&song(style, 10)) + taste.lean(&song(style, 11));
        }
    }
    let [first, second, disliked, heard, unknown] = leans;
    let in_order = [disliked, unknown, heard, first.min(second)];
    assert!(in_order.is_sorted() && disliked < 0.0, "{in_order:?}");
    assert_eq!(Taste::default().lean(&sound(0, 0)), 0.0);
}

#[test]
fn a_small_taste_counts_beside_thousands_of_other_likes() {
    let many = (0..3000).map(|song| sound(song % 2, song));
    let few = (3000..3025).map(|song| sound(2, song));
    let likes = Likes {
        liked: many.chain(few).collect(),
        ..Likes::default()
    };
    let taste = Taste::among([].iter(), &likes);
    let fit = |style| taste.fit(&sound(style, 9000)).unwrap();
    assert!(
        (0..3).all(|style| fit(style) > 0.55),
        "{:?}",
        [0, 1, 2].map(fit)
    );
    assert!(
        (3..9).all(|style| fit(style) < 0.45),
        "{:?}",
        [3, 4, 5, 6, 7, 8].map(fit)
    );
}

#[test]
fn a_library_of_nothing_but_likes_still_knows_what_they_share() {
    let liked: Vec<Sound> = songs(1, 0..400).map(|(_, sound)| sound).collect();
    let taste = taste_of(&grown(1, 400), &liked, &[], &[]);
    let [alike, other] = [0, 1].map(|style| taste.fit(&sound(style, 9000)).unwrap());
    assert!(alike > other + 0.3, "{alike} {other}");
}

#[test]
fn a_dislike_lowers_the_fit_only_of_what_is_nearer_to_it() {
    let space = Space::default();
    let fits = |disliked: &[Sound]| {
        let taste = taste_of(&space, &[sound(0, 900)], disliked, &[]);
        [0, 1].map(|style| taste.fit(&sound(style, 950)).unwrap())
    };
    let (before, after) = (fits(&[]), fits(&[sound(1, 901)]));
    assert!(after[0] == before[0] && after[1] < before[1]);
    assert_eq!(
        taste_of(&space, &[], &[sound(1, 901)], &[]).fit(&sound(0, 0)),
        None
    );
}

/// Every song here shares a third of its sound, as all sung music does.
#[test]
fn eight_songs_do_not_make_unrelated_ones_alike() {
    let sung = |song: u32| {
        let (own, voice) = (sound(song, song), sound(99, 99));
        Sound {
            vector: std::array::from_fn(|at| own.vector[at] + voice.vector[at] / 3 * 2),
            ..own
        }
    };
    let (a, b) = (sung(0), sung(1));
    let eight = Space::restore((0..8).map(|song| (SongId(song), sung(song))), &[]);
    assert!(eight.likeness(&a, &b) <= Space::default().likeness(&a, &b));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(5),
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_song_is_in_one_cluster_after_any_changes(changes in prop::collection::vec((0..30u32, 0..6u32), 0..80)) {
        let (mut space, mut expected) = (Space::default(), HashMap::new());
        for (song, style) in changes {
            let sound = match style {
                0 | 1 => None,
                2 => Some(Sound { vector: [0; _], traits: [0; _] }),
                3 => Some(Sound { vector: [i8::MIN; _], traits: [i8::MAX; _] }),
                _ => Some(sound(style, song)),
            };
            match sound {
                Some(sound) => (space.insert(SongId(song), sound), expected.insert(SongId(song), sound)),
                None => (space.remove(SongId(song)), expected.remove(&SongId(song))),
            };
        }
        let clusters = space.clusters();
        prop_assert_eq!(clusters.iter().map(|cluster| cluster.songs.len()).sum::<usize>(), expected.len());
        for cluster in clusters {
            for (song, _) in cluster.songs {
                prop_assert_eq!(space.cluster_of(song), Some(cluster.id));
                prop_assert_eq!(space.sound_of(song), Some(expected[&song]));
                let (a, b) = (expected[&song], sound(4, 99));
                prop_assert_eq!(space.likeness(&a, &b), space.likeness(&b, &a));
                prop_assert!((0.0..=1.0).contains(&space.likeness(&a, &b)));
                prop_assert!(space.place(&a).iter().all(|axis| axis.abs() <= 1.0));
            }
        }
    }

    #[test]
    fn damaged_state_loses_no_song(place in any::<prop::sample::Index>(), byte: u8, cut: bool) {
        let mut state = grown(2, 12).save();
        let place = place.index(state.len());
        if cut { state.truncate(place) } else { state[place] = byte }
        let clusters = Space::restore(songs(2, 0..12), &state).clusters();
        prop_assert_eq!(clusters.iter().map(|cluster| cluster.songs.len()).sum::<usize>(), 12);
    }
}
