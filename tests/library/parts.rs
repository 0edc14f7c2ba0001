//! False cuts: which parts are joined into one song and one play, and which are not.

use crate::air::{air, plays};
use crate::studio::{Channel, RATE, part, play_together, song, songs};
use tunewatch::library::Library;
use tunewatch::model::Kind;
use tunewatch::synth::{Song, Style};

/// How many plays each song has, and how long each line of the channel's history lasts.
fn tally(library: &Library, channel: &str) -> (Vec<u32>, Vec<f64>) {
    let counts = songs(library, Kind::Music).into_iter().map(|row| row.plays);
    let lines = plays(library, channel).into_iter();
    (
        counts.collect(),
        lines
            .map(|row| (row.seconds / 10.0).round() * 10.0)
            .collect(),
    )
}

/// A change of title invites a cut, and titles that are blank leave no other trace.
fn invite_cut(channel: &mut Channel) -> &mut Channel {
    channel
        .announce("Stay tuned")
        .play(&[0.0; 1600])
        .announce("")
}

#[test]
fn a_refrain_heals_a_false_cut() {
    let (library, audio) = (Library::temporary().unwrap(), song(1, 300.0));
    let mut channel = Channel::new(&library, "one");
    invite_cut(channel.play(part(&audio, 0.0, 120.0))).play(part(&audio, 120.0, 300.0));
    assert_eq!(channel.finish().len(), 2, "the cut is made");
    assert_eq!(tally(&library, "one"), (vec![1], vec![300.0]));
    let row = songs(&library, Kind::Music).remove(0);
    assert!((row.seconds - 300.0).abs() < 1.0, "{row:?}");
    assert_eq!(library.split(row.song).unwrap().len(), 2);
}

#[test]
fn a_song_that_is_cut_falsely_on_a_second_channel_is_one_play_there() {
    let (library, audio) = (Library::temporary().unwrap(), song(1, 230.0));
    let (mut first, mut second) = (
        Channel::new(&library, "first"),
        Channel::new(&library, "second"),
    );
    first.play(part(&audio, 0.0, 10.0));
    play_together(&mut [
        (&mut first, part(&audio, 10.0, 130.0)),
        (&mut second, part(&audio, 0.0, 120.0)),
    ]);
    invite_cut(&mut second);
    play_together(&mut [
        (&mut first, part(&audio, 130.0, 230.0)),
        (&mut second, part(&audio, 120.0, 230.0)),
    ]);
    first.finish();
    assert_eq!(second.finish().len(), 2, "the cut is made");
    assert_eq!(tally(&library, "second"), (vec![2], vec![230.0]));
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
fn what_stays_under_a_songs_title_is_its_rest_if_it_sounds_alike_and_the_title_was_not_stuck() {
    let piece = |seed, style, seconds| Song::new(seed, style).lasting(seconds).render(RATE);
    let (first, next) = (piece(1, Style::Rock, 120.0), song(5, 60.0));
    // To rock, a ballad is somewhat alike, and hip hop is not.
    for (style, seconds, next_title, is_one) in [
        (Style::Rock, 120.0, "B - Second", true),
        (Style::Rock, 120.0, "A - First", false),
        (Style::Ballad, 120.0, "B - Second", false),
        (Style::Ballad, 70.0, "B - Second", true),
        (Style::HipHop, 70.0, "B - Second", false),
    ] {
        let library = Library::temporary().unwrap();
        let mut channel = Channel::new(&library, "one");
        channel
            .announce("A - First")
            .play(&first)
            .play(&piece(2, style, seconds));
        let segments = channel.announce(next_title).play(&next).finish();
        assert_eq!(segments.len(), 3, "the cut is made");
        let wanted = match is_one {
            true => (vec![1; 2], vec![120.0 + seconds, 60.0]),
            false => (vec![1; 3], vec![120.0, seconds, 60.0]),
        };
        assert_eq!(
            tally(&library, "one"),
            wanted,
            "{style:?} for {seconds} s, then {next_title}"
        );
    }
}

#[test]
fn a_replay_heals_a_cut_unless_one_side_has_come_back_without_the_other() {
    let (long, short) = (song(20, 130.0), song(21, 80.0));
    for came_back_alone in [false, true] {
        let library = Library::temporary().unwrap();
        let first = air(&library, &[&long[..], &short].concat());
        assert_eq!(first.len(), 2);
        if came_back_alone {
            air(&library, &long);
        }
        air(&library, &[&song(22, 110.0)[..], &long, &short].concat());
        let are_two = library.resolve(first[0]) != library.resolve(first[1]);
        assert_eq!(are_two, came_back_alone);
    }
}
