//! The mixer driven block by block, with no clock, on tones: any click in a tone stands out.

use super::mixer::Mixer;
use super::track::Track;
use super::{Clip, Cue, Player, Start};
use crate::meter::{Meter, loudness};
use crate::model::Ticks;
use crate::rewind::{Buffer, Limits, Pool, Samples};
use crate::sound::{OUTPUT_RATE, OutputChoice};
use crate::synth::{Song, Style};
use std::cell::Cell;
use std::f64::consts::TAU;
use std::ops::Range;

thread_local! {
    /// Makes the next voice that plays panic.
    pub static PANIC_ONCE: Cell<bool> = const { Cell::new(false) };
}

const SECOND: usize = OUTPUT_RATE as usize;
const LOW: f64 = 200.0;
const HIGH: f64 = 450.0;

fn at(seconds: f64) -> Start {
    Start::At(Ticks::of_seconds(seconds))
}

fn mono(samples: Vec<f32>, sample_rate: u32) -> Samples {
    Samples {
        samples,
        sample_rate,
        channels: 1,
    }
}

/// A cosine, so that it starts with a step.
fn tone(hertz: f64, amplitude: f64, seconds: f64, rate: u32) -> Samples {
    let sample = |i| (amplitude * (TAU * hertz * f64::from(i) / f64::from(rate)).cos()) as f32;
    mono(
        (0..(seconds * f64::from(rate)) as u32)
            .map(sample)
            .collect(),
        rate,
    )
}

fn append(buffer: &Buffer, samples: &Samples) {
    buffer.push_samples(buffer.range().end, samples);
}

fn station(samples: &Samples) -> Buffer {
    let buffer = Pool::new(Limits::default()).station();
    append(&buffer, samples);
    buffer
}

fn tone_station(hertz: f64) -> Buffer {
    station(&tone(hertz, 0.3, 30.0, 8000))
}

/// A mixer, and the left channel of all that it has played.
struct Rig {
    mixer: Mixer,
    heard: Vec<f32>,
}

impl Rig {
    fn playing(buffer: &Buffer, start: Start) -> Self {
        let mut rig = Self {
            mixer: Mixer::new(),
            heard: Vec::new(),
        };
        rig.tune(buffer, start);
        rig
    }

    fn track(&self, buffer: &Buffer, start: Start) -> Track {
        Track::new(buffer.clone(), start, self.mixer.deck.delay)
    }

    fn tune(&mut self, buffer: &Buffer, start: Start) {
        self.mixer.deck.tune(Some(self.track(buffer, start)));
    }

    fn plan(&mut self, seconds: f64, buffer: &Buffer) {
        let track = self.track(buffer, at(0.0));
        let deck = &mut self.mixer.deck;
        deck.plan_switch(Ticks::of_seconds(seconds), track, at(0.0));
    }

    fn play_clip(&mut self, clip: Clip) {
        self.mixer.deck.play_clip(Track::of_clip(clip.0));
    }

    fn run(&mut self, seconds: f64) -> Vec<f32> {
        let mut frames = vec![[0.0; 2]; (seconds * SECOND as f64) as usize];
        self.mixer.render_guarded(&mut frames);
        let left: Vec<_> = frames.iter().map(|frame| frame[0]).collect();
        self.heard.extend(&left);
        left
    }

    fn position(&self) -> f64 {
        self.mixer.deck.playhead().unwrap().position.seconds()
    }

    /// The tones here bend by under 0.001 a sample; a step of a hundredth of their height adds 0.002.
    fn assert_no_click(&self) {
        for (index, three) in self.heard.windows(3).enumerate() {
            let bend = (three[0] - 2.0 * three[1] + three[2]).abs();
            assert!(bend < 0.002, "{bend} at {} s", index as f64 / SECOND as f64);
        }
    }

    /// Two crossing tones beat, but never cancel for 10 ms.
    fn assert_no_gap(&self) {
        for (index, window) in self.heard[SECOND / 10..].chunks(SECOND / 100).enumerate() {
            assert!(peak(window) > 0.05, "a gap after {index}0 ms");
        }
    }
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, s| peak.max(s.abs()))
}

/// The amplitude of one frequency.
fn strength(samples: &[f32], hertz: f64) -> f64 {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (index, &sample) in samples.iter().enumerate() {
        let (sin, cos) = (TAU * hertz * index as f64 / SECOND as f64).sin_cos();
        real += f64::from(sample) * cos;
        imaginary += f64::from(sample) * sin;
    }
    2.0 * real.hypot(imaginary) / samples.len() as f64
}

fn is_only(samples: &[f32], hertz: f64) -> bool {
    let peak = f64::from(peak(samples));
    peak > 0.05 && strength(samples, hertz) > 0.95 * peak
}

fn lufs(samples: &[f32]) -> f64 {
    let audio = Samples {
        samples: samples.iter().flat_map(|&sample| [sample; 2]).collect(),
        sample_rate: OUTPUT_RATE,
        channels: 2,
    };
    let mut windows = Vec::new();
    Meter::new(0.4).push(audio.audio(), &mut windows);
    loudness::integrate(windows.iter().map(|window| window.power)).unwrap()
}

fn assert_within(value: f64, range: Range<f64>) {
    assert!(range.contains(&value), "{value} is not in {range:?}");
}

#[test]
fn a_switch_is_over_in_fifty_milliseconds_with_no_click_or_gap() {
    let mut rig = Rig::playing(&tone_station(LOW), at(1.0));
    rig.run(0.5);
    rig.tune(&station(&tone(HIGH, 0.05, 30.0, 44_100)), at(1.0));
    rig.run(0.05);
    assert!(is_only(&rig.run(0.1), HIGH));
    rig.assert_no_click();
    rig.assert_no_gap();
}

#[test]
fn no_sequence_of_controls_clicks() {
    let stations = [tone_station(LOW), tone_station(HIGH)];
    let clip = Clip::new([tone(300.0, 0.5, 0.4, 8000)]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut rig = Rig::playing(&stations[0], Start::Live);
    for _ in 0..400 {
        let buffer = &stations[random.usize(..2)];
        match random.u8(..10) {
            0 => rig.tune(buffer, at(30.0 * random.f64())),
            1 => rig.plan(30.0 * random.f64(), buffer),
            2 => rig.play_clip(clip.clone()),
            3 => rig.mixer.deck.stop_clip(),
            4 | 5 => rig.mixer.deck.seek_by(10.0 * random.f64() - 5.0),
            6 => rig.mixer.deck.set_paused(random.bool()),
            7 => rig.mixer.volume = random.u8(50..=100),
            8 => rig.mixer.muted = random.u8(..4) == 0,
            _ => rig.mixer.deck.tune(None),
        }
        rig.run(0.2 * random.f64().powi(3));
    }
    assert!(peak(&rig.heard) > 0.1);
    rig.assert_no_click();
}

#[test]
fn gaps_and_changes_of_format_are_crossfaded() {
    let buffer = station(&tone(LOW, 0.3, 1.001, 44_100));
    buffer.mark_gap();
    append(&buffer, &tone(300.0, 0.3, 1.001, 44_100));
    append(&buffer, &tone(HIGH, 0.3, 20.0, 22_050));
    let mut rig = Rig::playing(&buffer, at(0.0));
    rig.run(2.1);
    assert!(is_only(&rig.run(0.1), HIGH));
    rig.assert_no_click();
    rig.assert_no_gap();
}

#[test]
fn an_underrun_fades_out_and_waits_for_the_whole_delay() {
    let buffer = station(&tone(LOW, 0.3, 3.0, 8000));
    let mut rig = Rig::playing(&buffer, Start::Live);
    rig.run(3.1);
    append(&buffer, &tone(HIGH, 0.3, 4.0, 8000));
    assert_eq!(peak(&rig.run(0.2)), 0.0);
    assert!(rig.mixer.deck.playhead().unwrap().buffering);

    append(&buffer, &tone(HIGH, 0.3, 3.0, 8000));
    rig.run(0.1);
    assert!(is_only(&rig.run(0.1), HIGH));
    assert_within(rig.position(), 3.15..3.25);
    rig.assert_no_click();
}

#[test]
fn a_channel_that_is_still_connecting_starts_at_the_right_loudness() {
    let buffer = Pool::new(Limits::default()).station();
    let mut rig = Rig::playing(&buffer, Start::Live);
    rig.run(0.2);
    append(&buffer, &tone(HIGH, 0.03, 4.0, 8000));
    assert_within(lufs(&rig.run(0.8)), -19.0..-17.0);
}

#[test]
fn live_is_never_the_audio_from_before_an_outage() {
    let buffer = tone_station(LOW);
    buffer.mark_gap();
    append(&buffer, &tone(HIGH, 0.3, 4.0, 8000));
    assert_eq!(Rig::playing(&buffer, Start::Live).position(), 30.0);
}

#[test]
fn a_pause_keeps_its_place_until_the_buffer_drops_it() {
    let limits = Limits {
        seconds: 30.0,
        ..Limits::default()
    };
    let buffer = Pool::new(limits).station();
    append(&buffer, &tone(LOW, 0.3, 30.0, 8000));
    let mut rig = Rig::playing(&buffer, at(1.0));
    rig.run(0.5);
    rig.mixer.deck.set_paused(true);
    rig.run(0.05);
    assert_eq!(peak(&rig.run(0.5)), 0.0);
    assert_within(rig.position(), 1.49..1.52);
    assert!(!rig.mixer.deck.is_busy());

    append(&buffer, &tone(LOW, 0.3, 20.0, 8000));
    rig.mixer.deck.set_paused(false);
    rig.run(0.1);
    assert_within(rig.position(), 21.0..24.0);
}

#[test]
fn seeking_stops_at_the_oldest_audio_and_at_live() {
    let mut rig = Rig::playing(&tone_station(LOW), at(5.0));
    rig.mixer.deck.seek_by(-60.0);
    assert_eq!(rig.position(), 0.0);
    rig.mixer.deck.seek_by(60.0);
    let playhead = rig.mixer.deck.playhead().unwrap();
    assert!(playhead.live && playhead.behind_seconds >= 6.0);
}

#[test]
fn a_planned_switch_lets_nothing_after_its_place_through() {
    const TALK: f64 = 1000.0;
    let buffer = station(&tone(LOW, 0.3, 1.0, 8000));
    append(&buffer, &tone(TALK, 0.3, 29.0, 8000));
    let mut rig = Rig::playing(&buffer, at(0.0));
    rig.plan(1.0, &tone_station(HIGH));
    rig.run(0.85);
    assert!(is_only(&rig.run(0.1), LOW));
    assert!(strength(&rig.run(0.2), TALK) < 0.001);
    assert!(is_only(&rig.run(0.1), HIGH));
    rig.assert_no_click();
    rig.assert_no_gap();
}

#[test]
fn a_planned_switch_happens_when_the_channel_runs_dry() {
    let mut rig = Rig::playing(&station(&tone(LOW, 0.3, 2.5, 8000)), at(0.0));
    rig.plan(100.0, &tone_station(HIGH));
    rig.run(2.6);
    assert!(is_only(&rig.run(0.1), HIGH));
    rig.assert_no_gap();
}

#[test]
fn a_clip_returns_to_where_the_channel_was() {
    let mut rig = Rig::playing(&tone_station(LOW), at(2.0));
    rig.run(0.5);
    rig.play_clip(Clip::new([tone(HIGH, 0.3, 0.96, 8000)]));
    rig.run(0.7);
    assert!(is_only(&rig.run(0.1), HIGH));
    rig.run(0.4);
    assert!(rig.mixer.deck.clip_progress().is_none());
    assert_within(rig.position(), 2.7..2.9);
    rig.assert_no_click();
    rig.assert_no_gap();
}

#[test]
fn a_clip_returns_to_live_or_to_a_pause() {
    let buffer = tone_station(LOW);
    let mut rig = Rig::playing(&buffer, Start::Live);
    rig.play_clip(Clip::new([tone(HIGH, 0.3, 0.5, 8000)]));
    append(&buffer, &tone(LOW, 0.3, 30.0, 8000));
    rig.run(0.6);
    assert!(rig.position() > 30.0);

    rig.mixer.deck.set_paused(true);
    rig.play_clip(Clip::new([]));
    assert!(!rig.mixer.deck.is_paused());
    rig.run(0.1);
    assert!(rig.mixer.deck.is_paused());
}

#[test]
fn stations_twelve_decibels_apart_sound_alike_from_the_switch_on() {
    let song = |seed, style, gain: f32| {
        let samples = Song::new(seed, style).lasting(40.0).render(16_000);
        station(&mono(samples.iter().map(|s| s * gain).collect(), 16_000))
    };
    let mut rig = Rig::playing(&song(1, Style::ALL[0], 1.0), at(10.0));
    let loud = lufs(&rig.run(6.0));
    rig.tune(&song(2, Style::ALL[1], 0.25), at(10.0));
    assert_within(lufs(&rig.run(6.0)) - loud, -2.0..2.0);
    assert!(peak(&rig.heard) < 0.9);
}

#[test]
fn a_quiet_passage_stays_quiet() {
    let buffer = station(&tone(HIGH, 0.4, 8.0, 8000));
    append(&buffer, &tone(HIGH, 0.1, 8.0, 8000));
    append(&buffer, &tone(HIGH, 0.4, 20.0, 8000));
    let mut rig = Rig::playing(&buffer, at(6.0));
    let loud = lufs(&rig.run(1.6));
    rig.run(7.0);
    assert_within(loud - lufs(&rig.run(1.2)), 11.0..13.0);
}

#[test]
fn the_gain_comes_down_before_a_loud_entry() {
    let buffer = station(&tone(HIGH, 0.09, 12.0, 8000));
    append(&buffer, &tone(HIGH, 0.9, 40.0, 8000));
    let mut rig = Rig::playing(&buffer, at(0.0));
    rig.run(12.0);
    // The music itself steps up by 20 dB.
    assert_within(lufs(&rig.run(2.0)), -19.0..-11.0);
    rig.run(6.0);
    assert_within(lufs(&rig.run(0.8)), -19.0..-17.0);
    assert!(peak(&rig.heard) < 0.9);
}

#[test]
fn half_the_volume_is_twelve_decibels_down_and_mute_is_silent() {
    let mut rig = Rig::playing(&tone_station(HIGH), at(0.0));
    rig.mixer.volume = 50;
    rig.run(0.1);
    assert_within(lufs(&rig.run(0.8)), -30.5..-29.5);
    rig.mixer.muted = true;
    rig.run(0.05);
    assert_eq!(peak(&rig.run(0.1)), 0.0);
}

#[test]
fn a_tap_that_is_never_read_holds_up_no_other() {
    let mut rig = Rig::playing(&tone_station(LOW), at(0.0));
    let (_stuck, mut tap) = (rig.mixer.taps.add(), rig.mixer.taps.add());
    assert!(tap.blocking_next().unwrap().starts_with(b"RIFF"));
    for _ in 0..600 {
        let played = rig.run(0.001);
        assert_eq!(tap.blocking_next().unwrap().len(), 4 * played.len());
    }
}

#[test]
fn without_a_device_a_tap_hears_silence_then_the_channel_then_the_end() {
    let player = Player::new(OutputChoice::None);
    let mut tap = player.listen();
    tap.blocking_next();
    let mut is_silent = || tap.blocking_next().unwrap().iter().all(|&byte| byte == 0);
    assert!(is_silent());
    player.play(Cue {
        buffer: tone_station(LOW),
        start: Start::Live,
    });
    assert!((0..3000).any(|_| !is_silent()));
    drop(player);
    assert!((0..3000).any(|_| tap.blocking_next().is_none()));
}

fn is_sounding(samples: &[f32]) -> bool {
    samples.iter().any(|sample| sample.abs() > 0.05)
}

#[test]
fn a_decoders_panic_costs_one_packet_and_is_counted() {
    use crate::codec::{Format, Packet};
    let buffer = station(&tone(LOW, 0.3, 1.0, 8000));
    let poison = Packet {
        bytes: crate::rewind::POISON.to_vec().into(),
        duration: Ticks::of_seconds(0.1),
    };
    buffer.push(
        buffer.range().end,
        &Format::pcm16(8000, 1).into(),
        &[poison],
    );
    append(&buffer, &tone(LOW, 0.3, 20.0, 8000));
    let mut rig = Rig::playing(&buffer, at(0.0));
    rig.run(1.3);
    assert!(is_sounding(&rig.run(0.1)));
    assert_eq!(buffer.playback_faults(), 1);
}

#[test]
fn any_other_panic_costs_a_moment_and_is_counted() {
    let buffer = tone_station(LOW);
    let mut rig = Rig::playing(&buffer, at(0.0));
    rig.run(0.2);
    PANIC_ONCE.set(true);
    assert!(!is_sounding(&rig.run(0.02)));
    assert!(is_sounding(&rig.run(0.1)) && rig.position() < 1.0);
    assert_eq!(buffer.playback_faults(), 1);
}
