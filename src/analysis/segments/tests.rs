//! Whole programmes of synthetic music and talk, none of which the networks were trained on.

use super::*;
use crate::analysis::frames::{Framer, frames_in, seconds_of};
use crate::synth::{self, Song, Style};
use Kind::{Music, Silence, Talk};
use std::sync::LazyLock;

const RATE: u32 = 16_000;

fn frames(sound: &[f32]) -> Vec<Frame> {
    let mut frames = Vec::new();
    Framer::default().push(sound, RATE, |frame| frames.push(frame.clone()));
    frames
}

fn noise(seconds: f64, db: f32) -> Vec<Frame> {
    let (mut random, peak) = (fastrand::Rng::with_seed(1), 3.5 * 10f32.powf(db / 20.0));
    let length = (seconds * f64::from(RATE)) as usize;
    frames(&Vec::from_iter(
        (0..length).map(|_| peak * (random.f32() - 0.5)),
    ))
}

/// Two minutes in each style.
static SONGS: LazyLock<[Vec<f32>; 6]> =
    LazyLock::new(|| Style::ALL.map(|style| Song::new(style as u64 + 1, style).render(RATE)));

fn sound(song: usize, seconds: std::ops::Range<usize>) -> &'static [f32] {
    &SONGS[song][seconds.start * RATE as usize..seconds.end * RATE as usize]
}

fn song(song: usize, seconds: std::ops::Range<usize>) -> Vec<Frame> {
    frames(sound(song, seconds))
}

fn talk(seconds: f64) -> Vec<Frame> {
    frames(&synth::talk(1, seconds, RATE))
}

/// Gives each hint once that many seconds were pushed.
fn cut_with(parts: &[Vec<Frame>], hints: &[(f64, Hint)]) -> Vec<Piece> {
    let mut segmenter = Segmenter::default();
    for (number, frame) in (1..).zip(parts.iter().flatten()) {
        segmenter.push(frame);
        for (_, hint) in hints.iter().filter(|(time, _)| frames_in(*time) == number) {
            segmenter.hint(hint.clone());
        }
    }
    segmenter.finish();
    std::iter::from_fn(|| segmenter.pop_committed()).collect()
}

fn cut(parts: &[Vec<Frame>]) -> Vec<Piece> {
    cut_with(parts, &[])
}

#[track_caller]
fn assert_pieces(pieces: &[Piece], expected: &[(Kind, f64)]) {
    let found = pieces.iter().map(|p| (p.kind, seconds_of(p.start_frame)));
    let found: Vec<_> = found.collect();
    let agree = |(a, b): (&(Kind, f64), &(Kind, f64))| a.0 == b.0 && (a.1 - b.1).abs() <= 3.0;
    let right = found.len() == expected.len() && found.iter().zip(expected).all(agree);
    assert!(right, "found {found:.1?}, expected {expected:?}");
}

/// The kind that is on after each frame.
fn live_kinds(parts: &[Vec<Frame>]) -> Vec<Option<Kind>> {
    let mut segmenter = Segmenter::default();
    let kind_after = |frame| {
        segmenter.push(frame);
        segmenter.provisional().last().map(|piece| piece.kind)
    };
    parts.iter().flatten().map(kind_after).collect()
}

#[test]
fn a_song_in_any_style_is_one_piece_of_music() {
    for number in 0..SONGS.len() {
        assert_pieces(&cut(&[song(number, 0..120)]), &[(Music, 0.0)]);
        assert_pieces(&cut(&[song(number, 40..70)]), &[(Music, 0.0)]);
    }
}

#[test]
fn a_programme_is_cut_into_songs_talk_and_silence() {
    let parts = [
        song(0, 50..118),
        song(1, 0..118),
        talk(30.0),
        song(2, 0..60),
        noise(20.0, -90.0),
        song(3, 0..60),
    ];
    let kinds = [Music, Music, Talk, Music, Silence, Music];
    let starts = [0.0, 68.0, 186.0, 216.0, 276.0, 296.0];
    assert_pieces(&cut(&parts), &Vec::from_iter(kinds.into_iter().zip(starts)));
}

#[test]
fn a_crossfade_is_cut_in_its_middle() {
    let mut mix = [sound(1, 0..100), sound(3, 14..118)].concat();
    let (fading, rising) = (&mut mix[96 * RATE as usize..], sound(3, 10..14));
    for (index, (out, next)) in fading.iter_mut().zip(rising).enumerate() {
        let share = index as f32 / rising.len() as f32;
        *out = *out * (1.0 - share).sqrt() + next * share.sqrt();
    }
    assert_pieces(&cut(&[frames(&mix)]), &[(Music, 0.0), (Music, 98.0)]);
}

#[test]
fn a_song_of_one_minute_is_kept() {
    let parts = [song(0, 0..110), song(2, 10..70), song(5, 0..110)];
    assert_pieces(
        &cut(&parts),
        &[(Music, 0.0), (Music, 110.0), (Music, 170.0)],
    );
}

#[test]
fn a_track_keeps_an_intro_and_a_coda_that_are_unlike_it() {
    let lead = noise(0.3, -90.0);
    let parts = [
        lead.clone(),
        song(2, 10..35),
        song(0, 0..118),
        song(3, 30..50),
        lead,
    ];
    assert_pieces(&cut(&parts), &[(Music, 0.0)]);
}

#[test]
fn a_stream_that_is_joined_late_in_a_song_is_still_cut() {
    let parts = [song(2, 85..110), song(0, 0..118), song(3, 30..50)];
    assert_pieces(&cut(&parts), &[(Music, 0.0), (Music, 25.0), (Music, 143.0)]);
}

#[test]
fn a_song_that_returns_after_a_long_break_was_never_over() {
    let parts = [
        song(0, 0..118),
        song(2, 10..70),
        song(0, 65..118),
        song(0, 10..118),
    ];
    assert_pieces(&cut(&parts), &[(Music, 0.0)]);
}

#[test]
fn a_sung_advert_is_part_of_its_break() {
    let parts = [
        song(0, 0..118),
        talk(20.0),
        song(3, 30..60),
        talk(150.0),
        song(1, 0..118),
    ];
    assert_pieces(&cut(&parts), &[(Music, 0.0), (Talk, 118.0), (Music, 318.0)]);
}

#[test]
fn what_dead_air_leaves_of_a_song_is_music() {
    let parts = [
        song(0, 0..80),
        noise(20.0, -90.0),
        song(0, 80..110),
        talk(30.0),
    ];
    let expected = [(Music, 0.0), (Silence, 80.0), (Music, 100.0), (Talk, 130.0)];
    assert_pieces(&cut(&parts), &expected);
}

#[test]
fn a_short_advert_over_music_is_talk() {
    let mut advert = synth::talk(2, 10.0, RATE);
    crate::analysis::kernels::add_scaled(&mut advert, sound(3, 30..40), 0.3);
    let parts = [song(0, 40..110), frames(&advert), song(1, 0..70)];
    let expected = [(Music, 0.0), (Talk, 70.0), (Music, 80.0)];
    assert_pieces(&cut(&parts), &expected);
    let next_title = [(82.0, Hint::Title(frames_in(82.0)))];
    assert_pieces(&cut_with(&parts, &next_title), &expected);
}

#[test]
fn the_talk_meter_reads_every_block_once_and_tells_the_kinds_apart() {
    let frames = [song(0, 20..30), talk(10.0), noise(10.0, -90.0)].concat();
    let mut meter = TalkMeter::default();
    let mut readings = Vec::from_iter(frames.iter().filter_map(|frame| meter.push(frame)));
    readings.extend(meter.finish());
    let blocks = 0..frames.len() as u64 / BLOCK_FRAMES;
    assert!(
        readings
            .iter()
            .map(|own| own.start_frame)
            .eq(blocks.map(|n| n * BLOCK_FRAMES))
    );
    let at = |seconds| readings[(frames_in(seconds) / BLOCK_FRAMES) as usize].talk;
    assert!(at(6.0).unwrap() < 0.1 && at(16.0).unwrap() > 0.9 && at(26.0).is_none());
}

#[test]
fn a_rest_is_no_silence() {
    let parts = [song(0, 0..60), noise(2.5, -120.0), song(0, 60..118)];
    assert_pieces(&cut(&parts), &[(Music, 0.0)]);
    assert!(!live_kinds(&parts).contains(&Some(Silence)));
}

#[test]
fn hiss_is_silence_but_music_as_faint_is_not() {
    assert_pieces(&cut(&[noise(20.0, -55.0)]), &[(Silence, 0.0)]);
    let faint: Vec<f32> = sound(2, 20..60).iter().map(|x| x * 0.012).collect();
    assert_pieces(&cut(&[frames(&faint)]), &[(Music, 0.0)]);
}

#[test]
fn the_live_kind_follows_within_seconds_and_holds() {
    let parts = [
        song(0, 20..50),
        talk(30.0),
        song(1, 20..50),
        noise(30.0, -90.0),
    ];
    let kinds = live_kinds(&parts);
    for (start, kind) in [(0.0, Music), (30.0, Talk), (60.0, Music), (90.0, Silence)] {
        let settled = frames_in(start + 4.0) as usize..frames_in(start + 29.0) as usize;
        assert!(
            kinds[settled].iter().all(|&on| on == Some(kind)),
            "{kind} from {start} s"
        );
    }
}

#[test]
fn a_title_that_is_late_or_early_leaves_the_cut_where_the_audio_has_it() {
    for title in [103.0, 117.0] {
        let hints = [(title, Hint::Title(frames_in(title)))];
        let pieces = cut_with(&[song(0, 0..110), song(1, 0..110)], &hints);
        assert_pieces(&pieces, &[(Music, 0.0), (Music, 110.0)]);
    }
}

#[test]
fn a_title_between_songs_shows_no_talk() {
    let (mut segmenter, parts) = (Segmenter::default(), [song(0, 40..80), song(1, 0..20)]);
    segmenter.hint(Hint::Title(frames_in(38.0)));
    for frame in parts.iter().flatten() {
        segmenter.push(frame);
        assert!(segmenter.provisional().iter().all(|p| p.kind == Music));
    }
}

#[test]
fn a_title_divides_songs_in_one_style_and_at_one_tempo() {
    let song = |seed| Song::new(seed, Style::Rock).at_bpm(120.0).lasting(100.0);
    let parts = [12, 13].map(|seed| frames(&song(seed).render(RATE)));
    let pieces = cut_with(&parts, &[(95.0, Hint::Title(frames_in(95.0)))]);
    assert_pieces(&pieces, &[(Music, 0.0), (Music, 100.0)]);
}

#[test]
fn a_song_long_after_a_certain_cut_is_still_cut() {
    let hints = [(20.0, Hint::Cut(frames_in(10.0)))];
    let pieces = cut_with(&[song(0, 0..118), song(1, 0..110)], &hints);
    assert_pieces(&pieces, &[(Music, 0.0), (Music, 10.0), (Music, 118.0)]);
}

#[test]
fn rotating_slogans_cut_nothing() {
    let times = (1..18).map(|number| f64::from(number) * 20.0);
    let hints = Vec::from_iter(times.map(|time| (time, Hint::Title(frames_in(time)))));
    let pieces = cut_with(&[song(0, 0..110), song(1, 0..118), song(2, 0..118)], &hints);
    assert_pieces(&pieces, &[(Music, 0.0), (Music, 110.0), (Music, 228.0)]);
}

#[test]
fn certain_cuts_are_obeyed_to_the_frame_however_late_they_come() {
    let parts = [song(0, 10..118)];
    let hints = [(100.0, Hint::Cut(500)), (100.0, Hint::Cut(601))];
    let starts = Vec::from_iter(cut_with(&parts, &hints).iter().map(|p| p.start_frame));
    assert_eq!(starts, [0, 500, 601]);
}

#[test]
fn pieces_cover_every_frame_once_whatever_the_sound_and_the_hints() {
    let sources = [
        song(0, 0..120),
        song(1, 0..120),
        talk(120.0),
        noise(120.0, -99.0),
    ];
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut segmenter = Segmenter::default();
        let (mut pushed, mut committed) = (0, 0);
        let mut drain = |segmenter: &mut Segmenter, pushed: u64| {
            while let Some(piece) = segmenter.pop_committed() {
                assert!(piece.start_frame == committed && piece.end_frame > committed);
                committed = piece.end_frame;
            }
            let end = segmenter
                .provisional()
                .iter()
                .fold(committed, |end, piece| {
                    assert!(
                        piece.start_frame == end && piece.end_frame > end,
                        "seed {seed}"
                    );
                    piece.end_frame
                });
            assert!(end == pushed || pushed - end < 40, "seed {seed}");
            if let [first, _, ..] = segmenter.provisional() {
                assert!(seconds_of(pushed - first.end_frame) < 120.0, "seed {seed}");
            }
            committed
        };
        for _ in 0..2 * seed {
            for frame in &sources[random.usize(..4)][..1 << random.usize(..12)] {
                segmenter.push(frame);
                pushed += 1;
                let at = random.u64(..pushed + 500);
                match random.u32(..2000) {
                    0 => segmenter.hint(Hint::Title(at)),
                    1 => segmenter.hint(Hint::Cut(at)),
                    2 if seed % 4 == 0 => segmenter.finish(),
                    _ => {}
                }
                drain(&mut segmenter, pushed);
            }
        }
        segmenter.finish();
        assert_eq!(drain(&mut segmenter, pushed), pushed);
    }
}
