//! Follow mode's rules on what the real pipeline makes of an untitled station, as it goes.

use super::follow::tests::at;
use super::follow::{DELAY_SECONDS, Follow, Piece, SETTLED_SECONDS, objection};
use crate::engine::channels::feed::Feed;
use crate::engine::channels::feed::tests::{RATE, feed, packets};
use crate::library::Library;
use crate::model::Ticks;
use crate::synth::{self, Song, Style};

fn song(seed: u64, seconds: f64) -> Vec<f32> {
    let style = Style::ALL[seed as usize % Style::ALL.len()];
    Song::new(seed, style).lasting(seconds).render(RATE)
}

fn seconds(audio: &[f32]) -> f64 {
    Ticks::of_samples(audio.len(), RATE).seconds()
}

/// Airs `audio`, and gives how far into it a listener who joins near its start is taken away.
fn left_after(feed: &Feed, audio: &[f32]) -> Option<f64> {
    let (began, mut left_at) = (feed.heard().now, None);
    for chunk in audio.chunks(RATE as usize / 4) {
        feed.push(packets(chunk));
        feed.work(&mut Vec::new());
        let playhead = feed.heard().now - at(DELAY_SECONDS);
        let piece = |on: crate::channel::Segment| Piece {
            range: on.start..on.end,
            song: on.song,
            unwanted: objection(on.kind, None),
        };
        let timeline: Vec<_> = feed.timeline().into_iter().map(piece).collect();
        if playhead >= began + at(SETTLED_SECONDS) && left_at.is_none() {
            let exit = Follow::default().exit(playhead, &timeline, None);
            left_at = exit.map(|(exit, _)| (exit.max(playhead) - began).seconds());
        }
    }
    left_at
}

#[test]
fn under_a_second_of_each_talk_break_is_let_through() {
    const SONG: f64 = 45.0;
    const BREAK: f64 = 20.0;
    let feed = feed(&Library::temporary().unwrap());
    let late_by = |seed| {
        let audio = [song(seed, SONG), synth::talk(seed, BREAK, RATE)].concat();
        left_after(&feed, &audio).map_or(BREAK, |left| left - SONG)
    };
    let exits: Vec<_> = (0..Style::ALL.len() as u64).map(late_by).collect();
    let mean = |part: fn(&f64) -> f64| exits.iter().map(part).sum::<f64>() / exits.len() as f64;
    let (talk_heard, music_lost) = (mean(|late| late.max(0.0)), mean(|late| (-late).max(0.0)));
    println!("per break: {talk_heard:.2} s of talk heard, {music_lost:.2} s of music lost");
    assert!(talk_heard < 1.0 && music_lost < 4.0, "{exits:?}");
}

/// It is all music, so only knowing it can tell that it is an advert.
#[test]
fn a_known_advert_is_left_before_it_is_heard() {
    let (feed, advert) = (feed(&Library::temporary().unwrap()), song(50, 14.0));
    let late_by = |airing: u64| {
        let [before, after] = [0, 1].map(|side| song(2 * airing + side + 1, 60.0));
        let left = left_after(&feed, &[&before[..], &advert, &after].concat());
        left.map(|left| left - seconds(&before))
    };
    let exits: Vec<_> = (0..4).map(late_by).collect();
    assert!(matches!(exits[3], Some(-3.0..1.0)), "{exits:?}");
}

/// The tail is in another style, so that it is easily cut off, and then recurs like a spot.
#[test]
fn a_song_is_never_left_for_the_sake_of_its_odd_tail() {
    let feed = feed(&Library::temporary().unwrap());
    let with_tail = [song(20, 70.0), song(21, 14.0)].concat();
    let exits: Vec<_> = (1..=4)
        .map(|seed| left_after(&feed, &[&with_tail[..], &song(seed, 60.0)].concat()))
        .collect();
    assert_eq!(exits, [None; 4]);
}
