use super::*;
use crate::codec::Audio;
use crate::model::Ticks;
use crate::synth::{Song, Style};
use std::f64::consts::TAU;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

const RATE: u32 = 16_000;
const LIMITS: SoundLimits = SoundLimits {
    dead_air_seconds: 20,
    one_side_seconds: 30,
    phase_seconds: 30,
    clipping_seconds: 20,
    low_level_seconds: 60,
    low_level_db: -30.0,
};

static SONG: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let song = Song::new(1, Style::Rock).lasting(60.0).render(RATE);
    song[10 * RATE as usize..40 * RATE as usize].to_vec()
});

/// The song over and over, with the right a little unlike the left, through `chain`.
fn programme(seconds: usize, chain: impl Fn(f64, [f32; 2]) -> [f32; 2]) -> Vec<f32> {
    let sample = |frame: usize| SONG[frame % SONG.len()];
    let frame = |n: usize| {
        let pair = [sample(n), 0.7 * sample(n) + 0.3 * sample(n + 5000)];
        chain(n as f64 / f64::from(RATE), pair)
    };
    (0..seconds * RATE as usize).flat_map(frame).collect()
}

fn audio(samples: &[f32], sample_rate: u32, channels: usize) -> Audio<'_> {
    Audio {
        samples,
        sample_rate,
        channels,
    }
}

/// Every fault, as kind, start, length and whether it is over.
fn faults(stereo: &[f32], limits: SoundLimits) -> Vec<(SoundFault, f64, f64, bool)> {
    let mut watch = SoundWatch::default();
    watch.limits = limits;
    let (mut now, mut silent_seconds) = (Ticks::ZERO, 0.0);
    let mut all: Vec<(_, f64, f64, bool)> = Vec::new();
    for step in stereo.chunks(RATE as usize / 2) {
        let is_silent = step.iter().all(|&sample| sample == 0.0);
        silent_seconds = if is_silent {
            silent_seconds + 0.25
        } else {
            0.0
        };
        now += Ticks::of_seconds(0.25);
        watch.measure(audio(step, RATE, 2));
        watch.judge(now, silent_seconds);
        for (kind, fault) in watch.faults() {
            let start = fault.start.seconds();
            all.retain(|&(other, began, ..)| (other, began) != (kind, start));
            all.push((kind, start, fault.seconds(), fault.is_over));
        }
    }
    all
}

#[test]
fn each_fault_is_one_fault_of_its_true_length() {
    type Chain = fn([f32; 2]) -> [f32; 2];
    let chains: [(SoundFault, Chain); 6] = [
        (SoundFault::DeadAir, |_| [0.0; 2]),
        (SoundFault::OneSide, |[left, _]| [left, 0.0]),
        // A dead input may hold a constant offset.
        (SoundFault::OneSide, |[_, right]| [0.05, right]),
        (SoundFault::Phase, |[left, right]| [left, -right]),
        (SoundFault::Clipping, |pair| {
            pair.map(|s| (s * 15.0).clamp(-0.6, 0.6))
        }),
        (SoundFault::LowLevel, |pair| pair.map(|s| s * 0.02)),
    ];
    for (kind, chain) in chains {
        let is_broken = |seconds| (10.0..80.0).contains(&seconds);
        let stereo = programme(115, |t, pair| if is_broken(t) { chain(pair) } else { pair });
        let found = faults(&stereo, LIMITS);
        let &[(found_kind, start, seconds, true)] = &found[..] else {
            panic!("{kind:?}: {found:?}");
        };
        assert!(
            found_kind == kind && (start - 10.0).abs() < 1.0 && (seconds - 70.0).abs() < 1.5,
            "{kind:?}: {found:?}"
        );
        assert_eq!(faults(&stereo, SoundLimits::default()), []);
    }
}

#[test]
fn odd_but_sound_programmes_are_no_fault() {
    type Chain = fn(f64, [f32; 2]) -> [f32; 2];
    let chains: [(&str, Chain); 5] = [
        ("mono", |_, [left, _]| [left; 2]),
        ("a side that rests", |t, [left, right]| {
            [left, if t % 25.0 < 22.0 { 0.0 } else { right }]
        }),
        ("saturated", |_, pair| pair.map(|s| (s * 2.0).tanh())),
        ("pianissimo", |t, pair| {
            pair.map(|s| s * if t % 50.0 < 48.0 { 0.02 } else { 0.2 })
        }),
        ("a loud tone", |t, _| {
            [0.9 * (TAU * 1000.0 * t).sin() as f32; 2]
        }),
    ];
    for (name, chain) in chains {
        assert_eq!(faults(&programme(110, chain), LIMITS), [], "{name}");
    }
}

#[test]
fn any_chunking_gives_the_same_windows() {
    let stereo = programme(3, |_, pair| pair);
    let windows = |channels: usize, frames: usize| {
        let (mut meter, mut windows) = (Meter::new(0.5), Vec::new());
        for chunk in stereo.chunks(frames * channels) {
            meter.push(audio(chunk, RATE, channels), &mut windows);
        }
        windows
    };
    for (channels, frames) in [(1, 1), (1, 700), (2, 1), (2, 36), (2, 1153)] {
        assert!(windows(channels, frames).len() >= 5);
        assert_eq!(windows(channels, frames), windows(channels, stereo.len()));
    }
}

/// The integrated loudness and the sample peak.
fn by_ffmpeg(samples: &[f32], rate: u32, channels: usize) -> [f32; 2] {
    let options = format!(
        "-nostats -f f32le -ar {rate} -ac {channels} -i - -af ebur128=peak=sample:framelog=verbose -f null -"
    );
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg
        .args(options.split(' '))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = ffmpeg.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(bytemuck::cast_slice(samples))
        .unwrap();
    let report = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    [" I:", " Peak:"].map(|label| {
        let (_, rest) = report.rsplit_once(label).unwrap();
        rest.split_whitespace().next().unwrap().parse().unwrap()
    })
}

#[test]
fn loudness_and_peak_agree_with_ffmpeg() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = vec![
        (programme(25, |_, pair| pair), RATE, 2),
        (SONG[..25 * RATE as usize].to_vec(), RATE, 1),
        (
            (0..960_000).map(|_| random.f32() - 0.5).collect(),
            48_000,
            2,
        ),
    ];
    for (hz, rate) in [
        (30.0, 48_000),
        (100.0, 44_100),
        (400.0, 22_050),
        (1000.0, 48_000),
        (2000.0, 44_100),
        (10_000.0, 96_000),
    ] {
        let tone = (0..5 * rate).map(|n| 0.1 * (TAU * hz * f64::from(n) / f64::from(rate)).sin());
        cases.push((tone.flat_map(|s| [s as f32, 0.0]).collect(), rate, 2));
    }
    for (number, (samples, rate, channels)) in cases.into_iter().enumerate() {
        let mut watch = SoundWatch::default();
        watch.measure(audio(&samples, rate, channels));
        watch.judge(Ticks::of_samples(samples.len() / channels, rate), 0.0);
        let levels = watch.levels();
        let ours = [levels.loudness_lufs.unwrap(), levels.peak_db.unwrap()];
        let theirs = by_ffmpeg(&samples, rate, channels);
        let agree = (ours[0] - theirs[0]).abs() < 0.25 && (ours[1] - theirs[1]).abs() < 0.15;
        assert!(agree, "case {number}: {ours:?} against {theirs:?}");
    }
}

#[test]
fn quiet_passages_do_not_count_towards_loudness() {
    let with_pauses = loudness::integrate([0.01, 0.0001, 0.01, 0.0001].into_iter());
    assert_eq!(with_pauses, loudness::integrate([0.01].into_iter()));
}
