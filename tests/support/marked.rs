//! Programmes that carry a steady tone, by which a test tells what `listen` is playing. The tones
//! lie above all that the analysis looks at.

// Each test file uses its own part of this.
#![allow(dead_code)]

use crate::wav_station::RATE;
use std::f64::consts::TAU;
use std::io::Read;
use tunewatch::sound::OUTPUT_RATE;
use tunewatch::synth::{self, Song, Style};

const LEVEL: f64 = 0.02;
/// A tenth of a second of 16-bit stereo.
const WINDOW_BYTES: usize = OUTPUT_RATE as usize * 4 / 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    First = 9000,
    Second = 9300,
    Talk = 9600,
}

impl Mark {
    const ALL: [Self; 3] = [Self::First, Self::Second, Self::Talk];

    pub fn song(self, seconds: f64) -> Vec<f32> {
        let style = if self == Self::First {
            Style::Rock
        } else {
            Style::Dance
        };
        self.add_to(Song::new(self as u64, style).lasting(seconds).render(RATE))
    }

    pub fn talk(seconds: f64) -> Vec<f32> {
        Self::Talk.add_to(synth::talk(1, seconds, RATE))
    }

    fn add_to(self, mut mono: Vec<f32>) -> Vec<f32> {
        for (index, sample) in mono.iter_mut().enumerate() {
            *sample += (LEVEL * self.phase(index, RATE).sin()) as f32;
        }
        mono
    }

    fn phase(self, index: usize, rate: u32) -> f64 {
        TAU * f64::from(self as u32) * index as f64 / f64::from(rate)
    }

    fn strength(self, window: &[u8]) -> f64 {
        let (mut real, mut imaginary) = (0.0, 0.0);
        for (index, frame) in window.chunks_exact(4).enumerate() {
            let left = f64::from(i16::from_le_bytes([frame[0], frame[1]])) / 32_768.0;
            let (sin, cos) = self.phase(index, OUTPUT_RATE).sin_cos();
            (real, imaginary) = (real + left * cos, imaginary + left * sin);
        }
        2.0 * real.hypot(imaginary) / (window.len() / 4) as f64
    }
}

/// Reads the output of `listen`.
pub struct Ear<R>(R);

impl<R: Read> Ear<R> {
    pub fn new(mut wav: R) -> Self {
        let mut header = [0; 44];
        wav.read_exact(&mut header).unwrap();
        assert!(header.starts_with(b"RIFF"));
        Self(wav)
    }

    /// Listens until `wanted` plays, and returns each tenth of a second that had another mark.
    #[track_caller]
    pub fn until(&mut self, wanted: Mark) -> Vec<Mark> {
        let (mut heard, mut window) = (Vec::new(), vec![0; WINDOW_BYTES]);
        for _ in 0..1200 {
            self.0.read_exact(&mut window).unwrap();
            let strengths = Mark::ALL.map(|mark| (mark, mark.strength(&window)));
            match strengths.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((_, strength)) if strength < LEVEL / 4.0 => {}
                Some((mark, _)) if mark == wanted => return heard,
                other => heard.extend(other.map(|(mark, _)| mark)),
            }
        }
        panic!("{wanted:?} was not heard in two minutes");
    }
}
