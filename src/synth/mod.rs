//! A small seeded synthesiser: the music of the demo and of the tests.
//!
//! A seed and a style fix a song's key, tempo, chords, tunes, grooves and instruments. `score`
//! writes the notes of each bar, and `performance` plays them with a player's small errors, so a
//! chorus comes back alike but never identical.

mod instrument;
mod performance;
mod resonator;
mod score;
mod speech;
mod style;

pub use performance::Performance;
pub use speech::talk;
pub use style::Style;

use crate::model::Span;
use fastrand::Rng;
use score::Section;

/// One recording. It is the same music at every sample rate.
#[derive(Clone, Debug)]
pub struct Song {
    seed: u64,
    style: Style,
    seconds: f64,
    bpm: f64,
}

impl Song {
    /// A song of two minutes.
    pub fn new(seed: u64, style: Style) -> Self {
        let seed = mix(seed, style as u64);
        let [slowest, fastest] = style.band().bpm;
        Self {
            seed,
            style,
            seconds: 120.0,
            bpm: slowest + (fastest - slowest) * Rng::with_seed(seed).f64(),
        }
    }

    pub fn lasting(self, seconds: f64) -> Self {
        Self { seconds, ..self }
    }

    pub fn at_bpm(self, bpm: f64) -> Self {
        Self { bpm, ..self }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    pub fn bpm(&self) -> f64 {
        self.bpm
    }

    /// A made-up "Artist - Title".
    pub fn title(&self) -> String {
        const WORDS: [&str; 4] = [
            "Amber Brass Cobalt Copper Glass Indigo Neon Paper Quartz Silver Tin Velvet",
            "Antennas Circuits Dials Diodes Filters Magnets Pylons Relays Signals Tuners Valves",
            "Blue Distant Early Electric Endless Golden Hidden Last Little Northern Quiet Slow",
            "Avenue Current Daylight Ferry Garden Harbour Lantern Orbit River Summer Tide Window",
        ];
        let mut random = self.random(Choice::Title, 0);
        let [colour, things, adjective, noun] = WORDS.map(|list| {
            let words: Vec<&str> = list.split(' ').collect();
            words[random.usize(..words.len())]
        });
        format!("The {colour} {things} - {adjective} {noun}")
    }

    pub fn choruses(&self) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for bar in (0..self.bars()).filter(|&bar| self.place(bar).section == Section::Chorus) {
            let start = bar as f64 * self.bar_seconds();
            let end = (start + self.bar_seconds()).min(self.seconds);
            match spans.last_mut() {
                Some(span) if self.place(bar).bar > 0 => span.end = end,
                _ => spans.push(Span { start, end }),
            }
        }
        spans
    }

    /// The mono samples, a bar at a time.
    pub fn perform(&self, sample_rate: u32) -> Performance {
        Performance::new(self.clone(), sample_rate)
    }

    pub fn render(&self, sample_rate: u32) -> Vec<f32> {
        self.perform(sample_rate).collect::<Vec<_>>().concat()
    }

    fn bar_seconds(&self) -> f64 {
        4.0 * 60.0 / self.bpm
    }

    fn bars(&self) -> usize {
        (self.seconds / self.bar_seconds()).ceil() as usize
    }

    /// The same numbers whenever the same choice is made again.
    fn random(&self, choice: Choice, variant: usize) -> Rng {
        Rng::with_seed(mix(mix(self.seed, choice as u64), variant as u64))
    }
}

#[derive(Clone, Copy)]
enum Choice {
    Title,
    Key,
    Chords,
    Groove,
    Rhythm,
    Tune,
    Ornament,
    Instruments,
    Playing,
}

/// Neighbouring seeds give unrelated results.
fn mix(seed: u64, salt: u64) -> u64 {
    Rng::with_seed(Rng::with_seed(seed).u64(..) ^ salt).u64(..)
}

/// The bytes of a 16-bit WAV file.
pub fn wav(mono: &[f32], sample_rate: u32) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let written = hound::WavWriter::new(&mut bytes, spec).and_then(|mut writer| {
        let mut samples = writer.get_i16_writer(mono.len() as u32);
        mono.iter()
            .for_each(|sample| samples.write_sample((sample * 32767.0) as i16));
        samples.flush()?;
        writer.finalize()
    });
    written.expect("writing to memory does not fail");
    bytes.into_inner()
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: u32 = 16_000;

    fn level_db(samples: &[f32]) -> f32 {
        10.0 * (samples.iter().map(|x| x * x).sum::<f32>() / samples.len() as f32).log10()
    }

    #[test]
    fn a_seed_is_one_recording_of_the_asked_length() {
        let render = |seed| Song::new(seed, Style::Rock).lasting(5.5).render(RATE);
        assert_eq!(render(1).len(), 88_000);
        assert_eq!(render(1), render(1));
        assert_ne!(render(1), render(2));
    }

    #[test]
    fn every_style_plays_at_a_usual_level_and_lifts_in_its_chorus() {
        for style in Style::ALL {
            let song = Song::new(3, style).lasting(45.0);
            let samples = song.render(RATE);
            let chorus = song.choruses()[0];
            let [start, end] = [chorus.start, chorus.end].map(|at| (at * RATE as f64) as usize);
            let (before, during) = (level_db(&samples[..start]), level_db(&samples[start..end]));
            assert!((-22.0..-12.0).contains(&during), "{style:?}: {during} dB");
            assert!(during > before + 1.0, "{style:?}: {before}, {during} dB");
            assert!(samples.iter().all(|sample| sample.abs() < 1.0));
        }
    }

    #[test]
    fn talk_has_words_and_pauses() {
        let samples = talk(1, 20.0, RATE);
        assert_eq!(samples.len(), 320_000);
        assert!((-26.0..-14.0).contains(&level_db(&samples)));
        let pauses = samples.chunks(800).filter(|chunk| level_db(chunk) < -45.0);
        assert!((30..200).contains(&pauses.count()));
    }
}
