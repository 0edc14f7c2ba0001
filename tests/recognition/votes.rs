use crate::audio::*;
use tunewatch::analysis::frames::Framer;
use tunewatch::analysis::timbre::{Prototype, PrototypeWindow, Timbre};
use tunewatch::library::votes::{Ballots, Poll, Vote};
use tunewatch::model::{SongId, Voter};

fn prototypes(audio: &[f32], gain: f32) -> Vec<Prototype> {
    let audio: Vec<f32> = audio.iter().map(|sample| sample * gain).collect();
    let (mut window, mut prototypes) = (PrototypeWindow::default(), Vec::new());
    Framer::default().push(&audio, RATE, |frame| prototypes.extend(window.push(frame)));
    prototypes
}

fn ballots() -> Ballots {
    let mut ballots = Ballots::default();
    for (song, id) in SONGS[..LEARNED].iter().zip(0..) {
        ballots.set(SongId(id), &Timbre::of(&prototypes(song, 1.0)));
    }
    ballots
}

fn votes(ballots: &Ballots, voter: Voter, heard: &[Prototype], exclude: Option<u32>) -> Vec<Vote> {
    let mut poll = Poll::default();
    let vote = |(at, prototype)| poll.vote(ballots, voter, prototype, at, exclude.map(SongId));
    heard.iter().enumerate().filter_map(vote).collect()
}

fn share(votes: &[Vote], song: u32) -> f32 {
    votes
        .iter()
        .filter(|vote| vote.song == SongId(song))
        .count() as f32
        / votes.len() as f32
}

#[test]
fn every_voter_knows_a_quieter_replay() {
    let ballots = ballots();
    for (voter, start, least) in [
        (Voter::Aligned, 0.1, 0.95),
        (Voter::Meta, 0.1, 0.6),
        (Voter::Adaptive, 13.7, 0.95),
    ] {
        let shares = SONGS[..LEARNED].iter().zip(0..).map(|(song, id)| {
            let heard = prototypes(&song[samples(start)..], 0.5);
            share(&votes(&ballots, voter, &heard, None), id)
        });
        let mean = shares.sum::<f32>() / LEARNED as f32;
        assert!(mean >= least, "{voter:?}: {mean}");
    }
}

#[test]
fn a_replay_is_close_and_a_test_tone_is_close_to_nothing() {
    let ballots = ballots();
    for (audio, close) in [(&SONGS[0], true), (&tones(&[1000.0], 0.3, 10.0), false)] {
        let votes = votes(&ballots, Voter::Adaptive, &prototypes(audio, 1.0), None);
        assert!(!votes.is_empty() && votes.iter().all(|vote| vote.close == close));
    }
}

#[test]
fn excluded_and_removed_songs_get_no_votes() {
    let (mut ballots, heard) = (ballots(), prototypes(&SONGS[0], 1.0));
    assert_eq!(
        share(&votes(&ballots, Voter::Adaptive, &heard, Some(0)), 0),
        0.0
    );
    let mut poll = Poll::default();
    poll.vote(&ballots, Voter::Adaptive, &heard[0], 0, None);
    (0..LEARNED as u32).for_each(|id| ballots.remove(SongId(id)));
    assert_eq!(
        poll.vote(&ballots, Voter::Adaptive, &heard[1], 1, None),
        None
    );
}

#[test]
fn the_shortlist_finds_a_song_among_thousands_also_after_it_has_changed() {
    let mut ballots = ballots();
    let mut random = fastrand::Rng::with_seed(1);
    for id in 100..5000 {
        let stranger = Prototype(std::array::from_fn(|_| 4.0 * (random.f32() - 0.5)));
        ballots.set(SongId(id), &Timbre::of(&[stranger]));
    }
    let heard = prototypes(&SONGS[LEARNED], 1.0);
    ballots.set(SongId(777), &Timbre::of(&heard));
    assert!(share(&votes(&ballots, Voter::Adaptive, &heard, None), 777) > 0.8);
}
