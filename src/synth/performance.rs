//! Notes to samples.

use super::instrument::{Drum, Instrument, Patch};
use super::score::{Note, Player};
use super::{Choice, Song};
use fastrand::Rng;

/// Puts a chorus near -16 dB.
const MASTER_GAIN: f32 = 0.17;
const FADE_OUT_SECONDS: f32 = 1.0;
/// How late a note may be played.
const LOOSENESS_SECONDS: f64 = 0.008;
/// Longer than any note rings past its bar.
const RING_SECONDS: f64 = 3.0;

/// A song being played. It yields mono samples, a bar at a time.
pub struct Performance {
    song: Song,
    sample_rate: f32,
    /// In the order of `Player`, as are the drums after them.
    instruments: [Instrument; 4],
    strokes: [Vec<f32>; 4],
    playing: Rng,
    bar: usize,
    /// From the start of the next bar.
    ringing: Vec<f32>,
    echo: Vec<f32>,
    echo_place: usize,
}

impl Performance {
    pub(super) fn new(song: Song, sample_rate: u32) -> Self {
        let (band, rate) = (song.style.band(), sample_rate as f32);
        let mut random = song.random(Choice::Instruments, 0);
        let patches = [band.bass.0, band.chords.0, band.lead.0, Patch::STRINGS];
        let drums = [Drum::KICK, Drum::SNARE, Drum::HI_HAT, Drum::CYMBAL];
        let eighth = song.bar_seconds() / 8.0;
        Self {
            sample_rate: rate,
            instruments: patches.map(|patch| Instrument::new(patch, &mut random)),
            strokes: drums.map(|drum| drum.stroke(&mut random, rate)),
            playing: song.random(Choice::Playing, 0),
            bar: 0,
            ringing: Vec::new(),
            echo: vec![0.0; (2.0 * eighth * sample_rate as f64) as usize + 1],
            echo_place: 0,
            song,
        }
    }

    fn samples_in(&self, seconds: f64) -> usize {
        (seconds * self.sample_rate as f64).round() as usize
    }

    fn play(&mut self, note: Note) {
        let step_seconds = self.song.bar_seconds() / 16.0;
        let swing = [0.0, 0.5, 1.0, 0.5][note.step % 4] * self.song.style.band().swing;
        let late = LOOSENESS_SECONDS * self.playing.f64();
        let start = self.samples_in((note.step as f64 + swing) * step_seconds + late);
        let gain = note.gain * (0.85 + 0.3 * self.playing.f32());
        let out = &mut self.ringing[start..];
        match (note.player as usize).checked_sub(Player::Kick as usize) {
            Some(drum) => {
                for (sample, stroke) in out.iter_mut().zip(&self.strokes[drum]) {
                    *sample += gain * stroke;
                }
            }
            None => {
                let detune = 0.06 * (self.playing.f32() - 0.5);
                let hz = 440.0 * ((note.pitch as f32 + detune - 69.0) / 12.0).exp2();
                let held = (note.steps as f64 * step_seconds) as f32;
                let held = held * (0.8 + 0.15 * self.playing.f32());
                self.instruments[note.player as usize].play(out, hz, held, gain, self.sample_rate);
            }
        }
    }

    /// Adds the echo, fades towards the song's end, and rounds off the peaks.
    fn master(&mut self, samples: &mut [f32], samples_left: usize) {
        let feedback = self.song.style.band().echo;
        let fade_step = 1.0 / (FADE_OUT_SECONDS * self.sample_rate);
        for (index, sample) in samples.iter_mut().enumerate() {
            let wet = *sample + feedback * self.echo[self.echo_place];
            self.echo[self.echo_place] = wet;
            self.echo_place += 1;
            if self.echo_place == self.echo.len() {
                self.echo_place = 0;
            }
            let level = wet * MASTER_GAIN * ((samples_left - index) as f32 * fade_step).min(1.0);
            *sample = level / (1.0 + level * level).sqrt();
        }
    }
}

impl Iterator for Performance {
    type Item = Vec<f32>;

    fn next(&mut self) -> Option<Vec<f32>> {
        let bar_seconds = self.song.bar_seconds();
        let total = self.samples_in(self.song.seconds);
        let [start, end] = [self.bar, self.bar + 1]
            .map(|bar| self.samples_in(bar as f64 * bar_seconds).min(total));
        if start == total {
            return None;
        }
        let room = self.samples_in(bar_seconds + RING_SECONDS);
        self.ringing.resize(room, 0.0);
        for note in self.song.notes(self.bar) {
            self.play(note);
        }
        self.bar += 1;
        let mut samples: Vec<f32> = self.ringing.drain(..end - start).collect();
        self.master(&mut samples, total - start);
        Some(samples)
    }
}
