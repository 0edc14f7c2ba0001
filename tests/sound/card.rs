//! Capture and playback through PulseAudio's null sink.

use crate::pulse::{Pulse, RATE, Recorder, SINK, wait_until};
use parking_lot::{Mutex, MutexGuard};
use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::Arc;
use std::{iter, thread};
use tempfile::NamedTempFile;
use tunewatch::model::Ticks;
use tunewatch::playback::{Cue, Player, Start};
use tunewatch::rewind::{Limits, Pool, Samples};
use tunewatch::sound::{self, Capture, CaptureEvent, OutputChoice, Role, SoundError};
use tunewatch::synth;

const SECOND: usize = RATE as usize;

/// A server, and this process pointed at it. The tests take turns, since that is one setting.
fn server() -> (MutexGuard<'static, ()>, Pulse) {
    static TURN: Mutex<()> = Mutex::new(());
    let (turn, pulse) = (TURN.lock(), Pulse::start());
    for (name, value) in pulse.env() {
        // SAFETY: only the test that has the turn runs C code that reads the environment.
        unsafe { std::env::set_var(name, value) };
    }
    (turn, pulse)
}

/// A whole number of hertz, so that each second joins the next.
fn tone(hertz: u32, amplitude: f32, seconds: usize, rate: u32) -> Vec<f32> {
    let sample = |i| amplitude * (TAU * (hertz * i % rate) as f32 / rate as f32).sin();
    (0..rate).map(sample).collect::<Vec<_>>().repeat(seconds)
}

fn tone_file() -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, synth::wav(&tone(400, 0.5, 60, RATE), RATE)).unwrap();
    file
}

fn station(hertz: u32, amplitude: f32) -> Cue {
    let buffer = Pool::new(Limits::default()).station();
    let samples = Samples {
        samples: tone(hertz, amplitude, 200, 8000),
        sample_rate: 8000,
        channels: 1,
    };
    buffer.push_samples(Ticks::ZERO, &samples);
    let start = Start::At(Ticks::ZERO);
    Cue { buffer, start }
}

fn left(stereo: &[f32]) -> Vec<f32> {
    stereo.iter().step_by(2).copied().collect()
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, s| peak.max(s.abs()))
}

/// Whether the last tenth of a second is this tone.
fn ends_in(stereo: &[f32], hertz: usize) -> bool {
    let end = left(&stereo[stereo.len().saturating_sub(SECOND / 5)..]);
    let waves = end.windows(2).filter(|w| w[0] < 0.0 && w[1] >= 0.0).count();
    waves.abs_diff(hertz / 10) <= 1
}

/// Gives the tone's amplitude, from its last 20 ms.
fn wait_to_hear(recorder: &Recorder, hertz: usize) -> f32 {
    let mut stereo = Vec::new();
    wait_until("the tone is heard", || {
        stereo = recorder.samples();
        ends_in(&stereo, hertz)
    });
    peak(&stereo[stereo.len() - 2 * SECOND / 50..])
}

#[derive(Default)]
struct Captured {
    opened: Vec<String>,
    lost: Vec<SoundError>,
    samples: Vec<f32>,
}

fn capture(name: Option<&str>) -> (Capture, Arc<Mutex<Captured>>) {
    let captured = Arc::new(Mutex::new(Captured::default()));
    let log = captured.clone();
    let capture = Capture::start(name.map(str::to_owned), move |event| match event {
        CaptureEvent::Opened(input) => log.lock().opened.push(input.device.id),
        CaptureEvent::Lost(error) => log.lock().lost.push(error),
        CaptureEvent::Audio(audio) => log.lock().samples.extend(audio.samples),
    });
    (capture, captured)
}

/// Adds an input that always carries a tone, and makes it the system's default.
fn plug_in_microphone(pulse: &Pulse) {
    pulse.pactl(&["load-module", "module-sine-source", "source_name=mic"]);
    pulse.pactl(&["set-default-source", "mic"]);
}

#[test]
fn capture_hears_what_the_machine_plays_and_not_the_microphone() {
    let (_turn, pulse) = server();
    plug_in_microphone(&pulse);
    let devices = sound::devices().unwrap();
    let listed: Vec<_> = devices
        .iter()
        .map(|d| (&d.id[..], d.role, d.is_default))
        .collect();
    let expected = [
        (SINK, Role::Output, true),
        ("tw.monitor", Role::Monitor, true),
        ("mic", Role::Input, false),
    ];
    assert_eq!(listed, expected);
    assert!(
        sound::find_input(None)
            .unwrap()
            .hears(&OutputChoice::Default)
    );

    let (_capture, captured) = capture(None);
    let wav = tone_file();
    let _other_program = pulse.play(wav.path());
    wait_until("it is captured", || ends_in(&captured.lock().samples, 400));
    assert!((peak(&captured.lock().samples) - 0.5).abs() < 0.001);
}

#[test]
fn capture_never_slips_to_the_microphone_when_its_device_goes() {
    let (_turn, pulse) = server();
    plug_in_microphone(&pulse);
    let headphones = pulse.plug_in("headphones");
    let (_capture, captured) = capture(Some("headphones"));
    wait_until("it captures", || !captured.lock().samples.is_empty());

    pulse.unplug(&headphones);
    wait_until("it is lost", || !captured.lock().lost.is_empty());
    let before = captured.lock().samples.len();
    pulse.plug_in("headphones");
    wait_until("it is back", || captured.lock().samples.len() > before);
    assert_eq!(peak(&captured.lock().samples), 0.0);
}

#[test]
fn capture_follows_the_default_output_and_outlives_the_server() {
    let (_turn, mut pulse) = server();
    let (_capture, captured) = capture(None);
    let wait_for = |id: &str| {
        wait_until(id, || {
            captured.lock().opened.last().is_some_and(|last| last == id)
        })
    };
    wait_for("tw.monitor");
    pulse.plug_in("headphones");
    pulse.pactl(&["set-default-sink", "headphones"]);
    wait_for("headphones.monitor");

    pulse.kill();
    wait_until("it is lost", || !captured.lock().lost.is_empty());
    pulse.restart();
    wait_for("tw.monitor");
}

/// The tones here bend by under 0.001 a sample. One that is lost on a slope gives about 0.005.
fn assert_no_click(samples: &[f32]) {
    let bends: Vec<_> = samples
        .windows(3)
        .map(|w| w[0] - 2.0 * w[1] + w[2])
        .collect();
    assert!(peak(&bends) < 0.003, "a click of {}", peak(&bends));
}

/// On a busy machine the server runs out of our audio now and then, and plays exact zeros until
/// more comes. So the sink is held to no click between such silences, and what we handed to it,
/// which a tap copies, to no click and no silence at all.
#[test]
fn switches_reach_the_sink_level_and_with_no_click_or_gap() {
    let (_turn, pulse) = server();
    let (recorder, player) = (pulse.record(), Player::new(OutputChoice::Default));
    let (loud, quiet) = (station(400, 0.4), station(500, 0.1));
    player.play(loud.clone());
    let first = wait_to_hear(&recorder, 400);
    let mut tap = player.listen();
    let handed =
        thread::spawn(move || Vec::from_iter(iter::from_fn(|| tap.blocking_next()).skip(1)));

    player.play(quiet);
    let second = wait_to_hear(&recorder, 500);
    player.seek_by(10.0);
    let position = || player.status().channel.unwrap().position.seconds();
    let sought = position();
    wait_until("it plays on", || position() > sought + 0.2);
    player.play(loud);
    wait_to_hear(&recorder, 400);
    let heard = left(&recorder.samples());
    drop(player);

    let decibels = 20.0 * (first / second).log10();
    assert!(decibels.abs() < 1.0, "{decibels} dB apart");
    heard
        .split(|&sample| sample == 0.0)
        .for_each(assert_no_click);
    let handed = handed.join().unwrap().concat();
    let left_of =
        |&[low, high, _, _]: &[u8; 4]| f32::from(i16::from_le_bytes([low, high])) / 32_768.0;
    let handed: Vec<_> = handed.as_chunks().0.iter().map(left_of).collect();
    assert_no_click(&handed);
    // A seek may cross a tone with its opposite, which cancels only for an instant.
    let quietest = handed.chunks_exact(SECOND / 100).map(peak).reduce(f32::min);
    assert!(quietest.unwrap() > first / 8.0, "a gap");
}

#[test]
fn playback_goes_on_without_its_device_and_returns_to_it() {
    let (_turn, mut pulse) = server();
    let player = Player::new(OutputChoice::Named(SINK.to_owned()));
    player.play(station(400, 0.4));
    wait_to_hear(&pulse.record(), 400);

    pulse.kill();
    wait_until("it says so", || player.status().device_problem.is_some());
    let position = || player.status().channel.unwrap().position.seconds();
    let before = position();
    wait_until("the clock takes over", || position() > before + 0.2);

    pulse.restart();
    wait_to_hear(&pulse.record(), 400);
    wait_until("all is well", || player.status().device_problem.is_none());
}

#[test]
fn a_named_output_that_goes_is_not_replaced_by_another() {
    let (_turn, pulse) = server();
    let headphones = pulse.plug_in("headphones");
    let player = Player::new(OutputChoice::Named("headphones".to_owned()));
    player.play(station(400, 0.4));
    wait_until("it plays", || pulse.streams() == 1);
    pulse.unplug(&headphones);
    wait_until("it lets go", || pulse.streams() == 0);
    wait_until("it says so", || player.status().device_problem.is_some());
}

#[test]
fn the_device_is_open_only_while_something_plays() {
    let (_turn, pulse) = server();
    let player = Player::new(OutputChoice::Default);
    let mut tap = player.listen();
    (0..10).for_each(|_| drop(tap.blocking_next()));
    assert_eq!(pulse.streams(), 0);
    player.play(station(400, 0.4));
    wait_until("it is opened", || pulse.streams() == 1);
    player.set_paused(true);
    wait_until("it is closed", || pulse.streams() == 0);
}

#[test]
fn playing_does_not_make_the_sink_wake_every_millisecond() {
    let (_turn, pulse) = server();
    let output = tunewatch::sound::Output::start(None, |_| {});
    wait_until("the output opens", || {
        output.state() == tunewatch::sound::OutputState::Open
    });
    let sinks = pulse.pactl(&["list", "sinks"]);
    let configured = sinks
        .split("configured ")
        .nth(1)
        .and_then(|rest| rest.split(' ').next());
    let microseconds: u32 = configured.unwrap().parse().unwrap();
    assert!((10_000..50_000).contains(&microseconds), "{sinks}");
}

/// From the call to the crossfade at the sink, the recorder's own delay included.
#[test]
#[ignore = "a measurement, for a quiet machine"]
fn measure_the_time_to_switch() {
    let (_turn, pulse) = server();
    let mp3 = |source: &str| {
        let options = format!("-f lavfi -i {source} -t 60 -ar 44100 -ac 2 -b:a 128k -f mp3 -");
        let encoded = std::process::Command::new("ffmpeg")
            .args(options.split(' '))
            .output();
        let buffer = crate::rewind::station(&[&encoded.unwrap().stdout]);
        Cue {
            buffer,
            start: Start::At(Ticks::of_seconds(5.0)),
        }
    };
    let (low, high) = (mp3("sine=200"), mp3("sine=4000"));
    let (recorder, player) = (pulse.record(), Player::new(OutputChoice::Default));
    let mut random = fastrand::Rng::with_seed(1);
    let switch = |_| {
        player.play(low.clone());
        wait_to_hear(&recorder, 200);
        thread::sleep(std::time::Duration::from_millis(random.u64(100..200)));
        let start = recorder.frames();
        player.play(high.clone());
        wait_to_hear(&recorder, 4000);
        // The high tone is twenty times as steep, so the steepness follows its gain.
        let heard = left(&recorder.samples()[2 * start..]);
        let steps: Vec<_> = heard.windows(2).map(|w| w[1] - w[0]).collect();
        let steepest = peak(&steps);
        let reaches = |share: f32| steps.iter().position(|&step| step > share * steepest);
        [0.1, FRAC_1_SQRT_2].map(|share| reaches(share).unwrap() * 1000 / SECOND)
    };
    let mut times: Vec<_> = (0..21).map(switch).collect();
    times.sort_unstable();
    for (index, name) in ["begins", "is half done"].into_iter().enumerate() {
        let (median, longest) = (times[10][index], times[20][index]);
        println!("the crossfade {name}: median {median} ms, longest {longest} ms");
    }
}
