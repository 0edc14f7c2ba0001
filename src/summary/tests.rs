//! The methods as a whole, on synthesised music whose chorus and tempo are known.

use super::*;
use crate::analysis::frames::{Framer, frames_in};
use crate::synth::{Song, Style, talk};
use std::f32::consts::TAU;

const RATE: u32 = 16_000;

fn summary(features: &Features, method: Method, seconds: Option<f64>) -> Summary {
    summarize(features, Options { method, seconds }).unwrap()
}

fn silence(seconds: usize) -> Vec<f32> {
    vec![0.0; seconds * RATE as usize]
}

fn share_in_chorus(span: Span, song: &Song) -> f64 {
    song.choruses()
        .iter()
        .map(|chorus| chorus.overlap(span))
        .sum::<f64>()
        / span.seconds()
}

fn is_tempo(found: Option<f64>, bpm: f64) -> bool {
    let is_near =
        |factor: f64| found.is_some_and(|found| (found * factor / bpm - 1.0).abs() < 0.01);
    [0.5, 1.0, 2.0].into_iter().any(is_near)
}

fn total_seconds(summary: &Summary) -> f64 {
    summary.parts.iter().map(|part| part.span().seconds()).sum()
}

#[track_caller]
fn assert_well_formed(summary: &Summary) {
    let parts = &summary.parts;
    assert_eq!(
        parts.iter().filter(|part| part.hook).count(),
        1,
        "{parts:?}"
    );
    assert!(
        parts.windows(2).all(|pair| pair[0].end <= pair[1].start),
        "{parts:?}"
    );
    let longest = if summary.method == Method::Chorus {
        61.0
    } else {
        16.01
    };
    for part in parts {
        assert!(
            (7.99..longest).contains(&part.span().seconds()),
            "{parts:?}"
        );
        assert!(
            part.start >= 0.0 && part.end < summary.seconds + 0.001,
            "{parts:?}"
        );
    }
}

#[test]
fn in_every_style_the_hook_is_in_the_chorus_and_parts_start_on_beats() {
    let mut errors = Vec::new();
    for style in Style::ALL {
        let song = Song::new(7, style).lasting(150.0);
        let summary = summary(&Features::of(&song.render(RATE), RATE), Method::Hook, None);
        assert_well_formed(&summary);
        assert!(
            is_tempo(summary.bpm, song.bpm()),
            "{style:?}: {:?} for {}",
            summary.bpm,
            song.bpm()
        );
        assert!(
            share_in_chorus(summary.hook().unwrap().span(), &song) > 0.7,
            "{style:?}"
        );
        assert!(total_seconds(&summary) <= 30.0);
        assert!(
            summary
                .parts
                .iter()
                .any(|part| share_in_chorus(part.span(), &song) < 0.5),
            "{style:?}"
        );
        let beat = 60.0 / song.bpm();
        let error = |part: &Part| (part.start - (part.start / beat).round() * beat).abs();
        errors.extend(summary.parts.iter().map(error));
    }
    // Strong off-beats sometimes pass for beats. By chance, a tenth would be this close.
    let on_beats = errors.iter().filter(|&&error| error < 0.025).count();
    assert!(on_beats * 4 >= errors.len() * 3, "{errors:?}");
}

#[test]
fn the_whole_chorus_is_one_part_from_its_start_to_its_end() {
    for style in [Style::Rock, Style::Ballad, Style::HipHop] {
        let song = Song::new(7, style).lasting(150.0);
        let features = Features::of(&song.render(RATE), RATE);
        let parts = summary(&features, Method::Chorus, None).parts;
        let is_it = |chorus: &Span| {
            (chorus.start - parts[0].start).abs() < 2.0 && (chorus.end - parts[0].end).abs() < 2.0
        };
        let choruses = song.choruses();
        assert!(
            parts.len() == 1 && choruses.iter().any(is_it),
            "{style:?}: {parts:?} for {choruses:?}"
        );
    }
}

/// 30 s of a kick and a snare in turn, with a hi-hat on these thirds of each beat.
fn shuffle(bpm: f64, thirds: &[u32]) -> Vec<f32> {
    let (mut sound, mut random) = (silence(30), fastrand::Rng::with_seed(1));
    for third in 0..(1.5 * bpm) as u32 {
        let start = (f64::from(third) * 20.0 / bpm * f64::from(RATE)) as usize;
        let mut last = 0.0;
        for (age, sample) in sound.iter_mut().skip(start).take(2400).enumerate() {
            let noise = random.f32() - 0.5;
            let hat = 0.15 * (noise - last) * f32::from(thirds.contains(&(third % 3)));
            let drum = match third % 6 {
                0 => 0.5 * (0.03 * age as f32).sin(),
                3 => noise,
                _ => 0.0,
            };
            *sample += (hat + drum) * (-(age as f32) / 500.0).exp();
            last = noise;
        }
    }
    sound
}

#[test]
fn swing_and_shuffle_keep_their_tempo() {
    let mut wrong = Vec::new();
    for thirds in [&[0, 2][..], &[0, 1, 2]] {
        for bpm in [76.0, 90.0, 110.0, 130.0] {
            let found = Features::of(&shuffle(bpm, thirds), RATE).tempo().bpm;
            if found.is_none_or(|found| (found / bpm - 1.0).abs() > 0.01) {
                wrong.push((thirds, bpm, found));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_slow_ballad_is_not_doubled_nor_a_fast_tune_halved() {
    let mut wrong = Vec::new();
    for (style, bpm) in [
        (Style::Ballad, 58.0),
        (Style::Ballad, 66.0),
        (Style::Chiptune, 180.0),
    ] {
        let song = Song::new(3, style).at_bpm(bpm).lasting(45.0);
        let found = Features::of(&song.render(RATE), RATE).tempo().bpm;
        if found.is_none_or(|found| (found / bpm - 1.0).abs() > 0.01) {
            wrong.push((bpm, found));
        }
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_change_of_tempo_is_found_and_each_side_gets_a_part() {
    let song = |bpm| {
        Song::new(1, Style::Dance)
            .at_bpm(bpm)
            .lasting(60.0)
            .render(RATE)
    };
    let features = Features::of(&[song(110.0), song(130.0)].concat(), RATE);
    let curve = features.tempo_curve();
    let change = curve
        .iter()
        .position(|point| point.quantised != Some(110))
        .unwrap();
    assert!((55..=65).contains(&change), "{change}");
    assert!(
        curve[change..]
            .iter()
            .all(|point| point.quantised == Some(130))
    );
    let parts = summary(&features, Method::Tempo, None).parts;
    assert!(
        matches!(parts[..], [slow, fast] if slow.end < 60.0 && fast.start > 60.0),
        "{parts:?}"
    );
}

#[test]
fn clustering_takes_a_part_from_each_kind_of_sound_and_the_matrix_shows_them() {
    let styles = [Style::Rock, Style::Ballad, Style::Chiptune];
    let mut piece = styles
        .map(|style| Song::new(2, style).lasting(40.0).render(RATE))
        .to_vec();
    piece.push(piece[0].clone());
    let summary = summary(&Features::of(&piece.concat(), RATE), Method::Cluster, None);
    let mut heard: Vec<_> = summary
        .parts
        .iter()
        .map(|part| (part.start + 8.0) as usize / 40 % 3)
        .collect();
    heard.sort();
    assert_eq!(heard, [0, 1, 2]);
    assert_eq!((summary.bpm, summary.matrix.size), (None, 96));
    let [rock, ballad, rock_again] = [12, 36, 84].map(|column| summary.matrix.at(12, column));
    assert!(
        rock == 255 && rock_again > 180 && ballad < 100,
        "{ballad} {rock_again}"
    );
}

#[test]
fn talk_noise_and_drones_get_parts_but_no_tempo() {
    let mut random = fastrand::Rng::with_seed(1);
    let drone = |partials: &[f32]| -> Vec<f32> {
        let wave =
            |n: u32, hz: f32| (TAU * (f64::from(n) * f64::from(hz) / 16e3).fract() as f32).sin();
        (0..40 * RATE)
            .map(|n| partials.iter().map(|&hz| 0.1 * wave(n, hz)).sum())
            .collect()
    };
    let pieces = [
        talk(1, 60.0, RATE),
        (0..40 * RATE).map(|_| random.f32() - 0.5).collect(),
        drone(&[440.0]),
        drone(&[65.4, 98.0, 130.8, 164.8, 196.0]),
        drone(&[220.0, 261.6, 329.6, 392.0, 440.0]),
    ];
    for (number, piece) in pieces.iter().enumerate() {
        let features = Features::of(piece, RATE);
        for method in Method::ALL {
            let summary = summary(&features, method, None);
            assert_well_formed(&summary);
            assert_eq!(summary.bpm, None, "piece {number}");
        }
    }
}

#[test]
fn silence_is_refused_and_never_chosen() {
    let refusal = |samples: &[f32]| summarize(&Features::of(samples, RATE), Options::default());
    assert_eq!(refusal(&[]), Err(SummaryError::Empty));
    assert_eq!(refusal(&silence(30)), Err(SummaryError::Silent));
    assert_eq!(refusal(&[f32::NAN; 20_000]), Err(SummaryError::Silent));

    let song = Song::new(4, Style::Jazz).lasting(60.0);
    let features = Features::of(
        &[silence(150), song.render(RATE), silence(150)].concat(),
        RATE,
    );
    for method in Method::ALL {
        let summary = summary(&features, method, None);
        assert!(
            summary
                .parts
                .iter()
                .all(|part| part.start > 147.0 && part.end < 213.0),
            "{summary:?}"
        );
        assert!(method == Method::Cluster || is_tempo(summary.bpm, song.bpm()));
    }
}

#[test]
fn a_summary_is_not_filled_up_with_silence() {
    let jingle = Song::new(4, Style::Rock).lasting(18.0).render(RATE);
    let features = Features::of(&[silence(60), jingle, silence(120)].concat(), RATE);
    let parts = summary(&features, Method::Hook, None).parts;
    assert!(
        matches!(parts[..], [part] if part.start > 58.0 && part.end < 80.0),
        "{parts:?}"
    );
}

#[test]
fn a_piece_too_short_to_cut_is_its_own_summary() {
    let samples = Song::new(1, Style::Rock).lasting(16.0).render(RATE);
    for end in [0.01, 0.5, 5.0, 16.0] {
        let features = Features::of(&samples[..(end * RATE as f64) as usize], RATE);
        for method in Method::ALL {
            assert_eq!(
                summary(&features, method, None).parts,
                [Part {
                    start: 0.0,
                    end,
                    hook: true
                }]
            );
        }
    }
}

#[test]
fn any_length_of_any_piece_gives_well_formed_parts_within_it() {
    let mut random = fastrand::Rng::with_seed(5);
    let samples = Song::new(5, Style::HipHop).lasting(130.0).render(RATE);
    for seconds in [9, 12, 17, 23, 31, 49, 51, 130] {
        let features = Features::of(&samples[..seconds * RATE as usize], RATE);
        for method in Method::ALL.repeat(6) {
            let most = 8.0 + random.f64() * (seconds - 8) as f64;
            let summary = summary(&features, method, Some(most));
            assert_well_formed(&summary);
            assert!(
                total_seconds(&summary) < most + 0.01,
                "{method} {most}: {:?}",
                summary.parts
            );
        }
    }
}

#[test]
fn chunking_changes_nothing() {
    let samples = Song::new(6, Style::Chiptune).lasting(30.0).render(RATE);
    let chunked = |size: usize| {
        let mut extractor = Extractor::default();
        samples
            .chunks(size)
            .for_each(|chunk| extractor.push(chunk, RATE));
        summary(&extractor.finish(), Method::Hook, None)
    };
    for size in [7, 185, 1152] {
        assert_eq!(chunked(size), chunked(samples.len()));
    }
}

#[test]
fn a_live_channel_finds_the_hook_of_one_song_among_others_until_it_forgets() {
    let song = Song::new(8, Style::Rock);
    let (mut framer, mut finder) = (Framer::default(), HookFinder::default());
    for audio in [silence(700), song.render(RATE), talk(2, 20.0, RATE)] {
        framer.push(&audio, RATE, |frame| finder.push(frame));
    }
    let frames = |start, end| frames_in(start)..frames_in(end);
    let hook = finder.hook(frames(700.0, 820.0)).unwrap();
    assert!(share_in_chorus(hook, &song) > 0.7, "{hook:?}");
    assert!(
        finder
            .hook(frames(822.0, 830.0))
            .is_some_and(|hook| hook.seconds() > 6.0 && hook.end <= 8.0)
    );
    for nothing in [
        frames(0.0, 50.0),
        frames(600.0, 690.0),
        frames(900.0, 990.0),
        frames(750.0, 710.0),
    ] {
        assert_eq!(finder.hook(nothing), None);
    }
    finder.forget_before(frames_in(700.0));
    assert_eq!(finder.hook(frames(700.0, 820.0)), Some(hook));
    finder.forget_before(frames_in(821.0));
    assert_eq!(finder.hook(frames(700.0, 820.0)), None);
}
