//! Follow mode through the whole engine, with a playhead that the test moves.

use super::{RATE, Rig, SECOND, song};
use crate::playback::Player;
use crate::protocol::{ChannelState, EventKind, request};
use crate::synth::{self, Style};
use std::time::Instant;

/// Each move's channel, place and message, and where the second and third songs start at home.
async fn moves(home_pauses_at: usize) -> (Vec<(String, f64, String)>, f64, f64) {
    let mut rig = Rig::live(&["home", "other"]).await;
    rig.engine.listening.tuner.player = Player::moved_by_hand();
    let home = [
        song(1, Style::Rock, 70.0),
        synth::talk(1, 40.0, RATE),
        song(2, Style::Ballad, 90.0),
        synth::talk(2, 30.0, RATE),
        song(3, Style::Rock, 130.0),
    ];
    let other = [song(4, Style::Ballad, 150.0), song(5, Style::Rock, 210.0)];
    let start_of = |part: usize| (home[..part].concat().len() / SECOND) as f64;
    let (second_song, third_song) = (start_of(2), start_of(4));
    let (home, other) = (home.concat(), other.concat());

    let mut moves = Vec::new();
    for (second, pair) in home.chunks(SECOND).zip(other.chunks(SECOND)).enumerate() {
        if second < home_pauses_at {
            rig.air(0, pair.0);
        } else {
            rig.channel(0).state = ChannelState::Paused;
        }
        rig.air(1, pair.1);
        if second == 20 {
            rig.call(request::Follow(Some(true))).await;
            rig.call(request::Play("home".into())).await;
        }
        for _ in 0..4 {
            let (listening, channels) = (&mut rig.engine.listening, &rig.engine.channels);
            listening.tuner.player.move_by_hand(0.25);
            listening.round(channels, Instant::now());
            if let Some(event) = listening.steer(channels) {
                assert_eq!(event.event, EventKind::Follow);
                let at = listening.tuner.position().seconds();
                moves.push((event.channel.unwrap(), at, event.message));
            }
        }
    }
    (moves, second_song, third_song)
}

#[tokio::test]
async fn it_does_not_come_home_to_a_station_that_was_paused_meanwhile() {
    let (moves, ..) = moves(145).await;
    assert!(moves.len() == 1 && moves[0].0 == "other", "{moves:?}");
}

#[tokio::test]
async fn it_fills_one_break_comes_home_at_a_songs_start_and_skips_the_next_in_place() {
    let (moves, second_song, third_song) = moves(usize::MAX).await;
    let expected = [
        ("other", 0.0, "moved here"),
        ("home", second_song, "came back"),
        ("home", third_song, "skipped"),
    ];
    assert_eq!(moves.len(), expected.len(), "{moves:?}");
    for (made, (channel, at, words)) in moves.iter().zip(expected) {
        let is_near = (made.1 - at).abs() < 4.0;
        assert!(
            made.0 == channel && is_near && made.2.starts_with(words),
            "{moves:?}"
        );
    }
}
