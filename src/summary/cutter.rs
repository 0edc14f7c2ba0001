//! Parts to audio: each is faded in and out, and they are joined end to end, so that the pulse of
//! parts that last whole beats runs on across the joins.

use super::{Converter, Part};
use crate::codec::{self, Format};
use crate::model::Ticks;
use crate::rewind::to_pcm16;
use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

/// Short, so that the first beat is heard.
const FADE_IN: Ticks = Ticks::of_seconds(0.15);
const FADE_OUT: Ticks = Ticks::of_seconds(0.8);

/// A summary's audio, in the format in which its first part began.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Interleaved.
    pub samples: Vec<f32>,
    pub sample_rate: u32,
    pub channels: usize,
}

impl Clip {
    pub fn seconds(&self) -> f64 {
        self.length().seconds()
    }

    /// The bytes of a 16-bit WAV file.
    pub fn wav(&self) -> Vec<u8> {
        let pcm = to_pcm16(&self.samples);
        let format = Format::pcm16(self.sample_rate, self.channels);
        codec::write(&format, [(&pcm[..], self.length())]).bytes
    }

    fn length(&self) -> Ticks {
        Ticks::of_samples(self.samples.len() / self.channels.max(1), self.sample_rate)
    }

    /// Fades the ends of what follows this sample.
    fn fade_from(&mut self, first: usize) {
        fn ramp<'a>(frames: impl Iterator<Item = &'a mut [f32]>, length: usize) {
            for (place, frame) in frames.take(length).enumerate() {
                let gain = (FRAC_PI_2 * place as f32 / length as f32).sin();
                frame.iter_mut().for_each(|sample| *sample *= gain);
            }
        }
        let part = &mut self.samples[first..];
        // A very short part keeps most of its sound.
        let longest = part.len() / self.channels / 8;
        let [rise, fall] =
            [FADE_IN, FADE_OUT].map(|fade| fade.samples(self.sample_rate).min(longest));
        ramp(part.chunks_exact_mut(self.channels), rise);
        ramp(part.rchunks_exact_mut(self.channels), fall);
    }
}

/// Takes a piece's audio from its start, and keeps only the parts, which must be in order.
pub struct Cutter {
    parts: VecDeque<Range<Ticks>>,
    position: Ticks,
    output: Option<(Clip, Converter)>,
    /// The sample of the clip at which the current part began.
    part_start: usize,
}

impl Cutter {
    pub fn new(parts: &[Part]) -> Self {
        let in_ticks = |part: &Part| Ticks::of_seconds(part.start)..Ticks::of_seconds(part.end);
        Self {
            parts: parts.iter().map(in_ticks).collect(),
            position: Ticks::ZERO,
            output: None,
            part_start: 0,
        }
    }

    /// The time from which audio is needed next, or nothing once all parts are cut.
    pub fn wanted(&self) -> Option<f64> {
        Some(self.parts.front()?.start.max(self.position).seconds())
    }

    /// Says that the next audio starts at this time.
    pub fn skip_to(&mut self, seconds: f64) {
        self.position = Ticks::of_seconds(seconds);
    }

    pub fn push(&mut self, interleaved: &[f32], sample_rate: u32, channels: usize) {
        let Some(frames) = interleaved.len().checked_div(channels) else {
            return;
        };
        let start = self.position;
        self.position += Ticks::of_samples(frames, sample_rate);
        while let Some(part) = self.parts.front().filter(|part| part.start < self.position) {
            let (clip, converter) = self.output.get_or_insert_with(|| {
                let clip = Clip {
                    samples: Vec::new(),
                    sample_rate,
                    channels,
                };
                (clip, Converter::new(sample_rate, channels))
            });
            let sample_at = |at: Ticks| match at < self.position {
                true => (at - start).samples(sample_rate).min(frames) * channels,
                false => frames * channels,
            };
            let inside = interleaved.get(sample_at(part.start)..sample_at(part.end));
            converter.push(
                inside.unwrap_or_default(),
                sample_rate,
                channels,
                &mut clip.samples,
            );
            if part.end > self.position {
                break;
            }
            clip.fade_from(self.part_start);
            self.part_start = clip.samples.len();
            self.parts.pop_front();
        }
    }

    /// If the audio ended early, the clip holds what there was.
    pub fn finish(self) -> Clip {
        let nothing = Clip {
            samples: Vec::new(),
            sample_rate: 44_100,
            channels: 1,
        };
        let mut clip = self.output.map_or(nothing, |(clip, _)| clip);
        clip.fade_from(self.part_start);
        clip
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts() -> [Part; 2] {
        [(1.0, 9.0), (12.5, 20.5)].map(|(start, end)| Part {
            start,
            end,
            hook: false,
        })
    }

    #[test]
    fn parts_are_faded_and_joined_however_the_audio_is_chunked() {
        let ramp: Vec<f32> = (0..2 * 8000 * 25).map(|n| (n / 2) as f32).collect();
        let cut = |frames: usize| {
            let mut cutter = Cutter::new(&parts());
            ramp.chunks(2 * frames)
                .for_each(|chunk| cutter.push(chunk, 8000, 2));
            assert_eq!(cutter.wanted(), None);
            cutter.finish()
        };
        let clip = cut(ramp.len());
        assert_eq!((clip.seconds(), clip.channels), (16.0, 2));
        let at = |seconds: usize| clip.samples[2 * 8000 * seconds];
        assert_eq!(
            [at(0), at(4), at(8), at(12)],
            [0.0, 5.0 * 8000.0, 0.0, 16.5 * 8000.0]
        );
        assert_eq!(clip.samples.last(), Some(&0.0));
        for frames in [1, 333, 8000, 70_001] {
            assert!(cut(frames) == clip, "chunks of {frames}");
        }
    }

    #[test]
    fn a_change_of_format_between_parts_keeps_their_lengths() {
        let mut cutter = Cutter::new(&parts());
        cutter.push(&vec![0.5; 2 * 48_000 * 10], 48_000, 2);
        assert_eq!(cutter.wanted(), Some(12.5));
        cutter.skip_to(12.0);
        cutter.push(&vec![0.25; 22_050 * 10], 22_050, 1);
        let clip = cutter.finish();
        assert!((clip.seconds() - 16.0).abs() < 0.1);
        assert!((clip.samples[2 * 48_000 * 12] - 0.25).abs() < 1e-3);
    }
}
