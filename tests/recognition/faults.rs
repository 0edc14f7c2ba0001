use crate::audio::*;
use tunewatch::analysis::frames::Framer;
use tunewatch::analysis::recognition::{Coder, FaultWatch};
use tunewatch::synth;

#[derive(Debug, Default)]
struct Seen {
    longest_silence: f64,
    last_silence: f64,
    /// Each change of `looping`.
    loop_changes: usize,
}

fn watch(audio: &[f32]) -> Seen {
    let (mut coder, mut faults, mut seen) =
        (Coder::default(), FaultWatch::default(), Seen::default());
    Framer::default().push(audio, RATE, |frame| {
        let was_looping = faults.looping();
        faults.push(frame, coder.push(frame).as_ref());
        seen.loop_changes += usize::from(faults.looping() != was_looping);
        seen.last_silence = faults.silent_seconds();
        seen.longest_silence = seen.longest_silence.max(seen.last_silence);
    });
    seen
}

fn between_songs(fault: &[f32]) -> Vec<f32> {
    [cut(&SONGS[0], 10.0, 5.0), fault, cut(&SONGS[1], 10.0, 15.0)].concat()
}

fn repeated(piece: &[f32], seconds: f64) -> Vec<f32> {
    piece
        .iter()
        .copied()
        .cycle()
        .take(samples(seconds))
        .collect()
}

#[test]
fn dead_air_of_every_kind_is_timed_and_is_never_a_loop() {
    let clicks = [noise(1, 0.5, 0.01), vec![0.0; samples(2.0)]].concat();
    for dead_air in [
        vec![0.0; samples(70.0)],
        vec![0.02; samples(70.0)],
        noise(1, 0.006, 70.0),
        tones(&[50.0], 0.005, 70.0),
        repeated(&clicks, 70.0),
    ] {
        let seen = watch(&between_songs(&dead_air));
        assert!((seen.longest_silence - 70.0).abs() < 2.5, "{seen:?}");
        assert_eq!((seen.loop_changes, seen.last_silence), (0, 0.0));
    }
}

#[test]
fn a_faint_programme_whose_level_is_as_steady_as_hiss_is_no_dead_air() {
    let mut faint = cut(&SONGS[0], 3.0, 25.0).to_vec();
    for block in faint.chunks_mut(samples(0.02)) {
        let power = block.iter().map(|sample| sample * sample).sum::<f32>() / block.len() as f32;
        let gain = 0.003 / power.sqrt().max(1e-6);
        block.iter_mut().for_each(|sample| *sample *= gain);
    }
    let seen = watch(&faint);
    assert!(seen.longest_silence < 10.0, "{seen:?}");
}

#[test]
fn a_loop_of_any_length_is_raised_once_and_cleared_once() {
    for seconds in [0.026, 0.41, 3.3, 9.7] {
        let stuck = repeated(cut(&SONGS[2], 20.0, seconds), 80.0);
        let seen = watch(&aired(&between_songs(&stuck), 1.0));
        assert_eq!(seen.loop_changes, 2, "{seconds} s");
    }
}

#[test]
fn a_bar_that_repeats_under_a_sweeping_filter_is_music() {
    let mut audio = repeated(cut(&SONGS[1], 20.0, 2.0), 120.0);
    let mut low = 0.0;
    for (n, sample) in audio.iter_mut().enumerate() {
        let sweep = (n as f32 / samples(40.0) as f32).fract();
        low += 0.02 * 40f32.powf(sweep) * (*sample - low);
        *sample = low;
    }
    assert_eq!(watch(&audio).loop_changes, 0);
}

#[test]
fn music_talk_and_loud_noise_raise_nothing() {
    let quiet: Vec<f32> = SONGS[2].iter().map(|sample| sample * 0.03).collect();
    let programme = [
        SONGS[..LEARNED].concat(),
        quiet,
        synth::talk(1, 30.0, RATE),
        noise(1, 0.1, 70.0),
    ];
    let seen = watch(&programme.concat());
    assert!(
        seen.loop_changes == 0 && seen.longest_silence < 8.0,
        "{seen:?}"
    );
}
