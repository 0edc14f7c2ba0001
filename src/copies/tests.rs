use super::*;
use crate::analysis::frames::{FRAME_SECONDS, Framer, frames_in};
use crate::analysis::recognition::Coder;
use crate::meter::Fault;
use crate::model::Ticks;
use crate::synth::{self, Song, Style};
use jiff::{SignedDuration, Timestamp};
use std::sync::LazyLock;

const RATE: u32 = 16_000;

/// A song and then talk, 200 s in all.
static PROGRAMME: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut audio = Song::new(1, Style::Rock).lasting(130.0).render(RATE);
    audio.truncate(120 * RATE as usize);
    audio.extend(synth::talk(2, 80.0, RATE));
    audio
});

fn keys(audio: &[f32]) -> Vec<u32> {
    let (mut coder, mut keys) = (Coder::default(), Vec::new());
    Framer::default().push(audio, RATE, |frame| {
        keys.push(coder.push(frame).map_or(0, |probe| probe.signs().key()));
    });
    keys
}

/// The programme so much later, dulled and distorted.
fn delayed(seconds: f64) -> Vec<f32> {
    let mut audio = vec![0.0; (seconds * f64::from(RATE)) as usize];
    let dull = |pair: &[f32]| (2.0 * (pair[0] + pair[1])).tanh() * 0.5;
    audio.extend(PROGRAMME.windows(2).map(dull));
    audio
}

/// Airs both side by side, and gives the delay and the latest mismatch at each second.
fn compare(copy: &[f32], original: &[f32]) -> Vec<(Option<f64>, Option<Fault>)> {
    let keys = [keys(copy), keys(original)];
    let (mut traces, mut comparison) =
        ([Trace::default(), Trace::default()], Comparison::default());
    let look = |second: u32| {
        let [from, to] = [second, second + 1].map(|s| frames_in(s.into()) as usize);
        let seconds = to as f64 * FRAME_SECONDS;
        let time = Timestamp::UNIX_EPOCH + SignedDuration::from_secs_f64(seconds);
        for (trace, keys) in traces.iter_mut().zip(&keys) {
            trace.extend(&keys[from..to], Ticks::of_seconds(seconds), time);
        }
        comparison.look(&traces[0], &traces[1], 30);
        (comparison.delay_seconds(), comparison.mismatch())
    };
    (0..195).map(look).collect()
}

#[test]
fn the_delay_is_found_soon_and_stays_through_music_and_talk() {
    for (seconds, is_ahead) in [(0.0, false), (7.31, false), (58.0, false), (12.5, true)] {
        let (late, wanted) = (delayed(seconds), if is_ahead { -seconds } else { seconds });
        let looks = match is_ahead {
            true => compare(&PROGRAMME, &late),
            false => compare(&late, &PROGRAMME),
        };
        let mut settled = looks[seconds as usize + 15..].to_vec();
        settled.dedup();
        assert!(
            matches!(settled[..], [(Some(delay), None)] if (delay - wanted).abs() < 0.11),
            "{wanted}: {settled:?}"
        );
    }
}

#[test]
fn something_else_is_one_mismatch_of_its_true_length() {
    let mut copy = delayed(5.0);
    let other = Song::new(3, Style::Rock).lasting(80.0).render(RATE);
    let (from, length) = (90 * RATE as usize, 60 * RATE as usize);
    copy[from..from + length].copy_from_slice(&other[..length]);
    let looks = compare(&copy, &PROGRAMME);
    assert_eq!((looks[115].1, looks[140].0), (None, None));
    let (Some(delay), Some(fault)) = looks[194] else {
        panic!("{:?}", looks[194]);
    };
    assert!((delay - 5.0).abs() < 0.11 && fault.is_over);
    assert!(
        (fault.start.seconds() - 90.0).abs() < 4.0 && (fault.seconds() - 60.0).abs() < 5.0,
        "{fault:?}"
    );
}

#[test]
fn a_silent_copy_is_no_mismatch_but_one_that_plays_over_a_silent_original_is() {
    let silence = vec![0.0; PROGRAMME.len()];
    assert_eq!(compare(&silence, &PROGRAMME)[194], (None, None));
    let (delay, mismatch) = compare(&PROGRAMME, &silence)[194];
    assert!(
        delay.is_none() && mismatch.unwrap().start.seconds() < 3.0,
        "{mismatch:?}"
    );
}
