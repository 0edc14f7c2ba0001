//! A song to the statistics of its pieces, as it is and as it might also sound.

use crate::station;
use anyhow::Result;
use std::path::Path;
use tunewatch::analysis::frames::{Framer, seconds_of};
use tunewatch::analysis::likeness::{BLOCK_FRAMES, Listener, Moments, Statistics};
use tunewatch::source::file::AudioFile;

const SHORTEST_SECONDS: f64 = 60.0;
/// From the middle of each song, so that long ones count no more than short ones.
const EXCERPT_SECONDS: f64 = 90.0;
/// 15 s.
const PIECE_BLOCKS: usize = 5;

pub struct Song {
    /// Whatever differs between these says nothing of what the song sounds like.
    pub pieces: Vec<Statistics>,
    /// The first piece again, after a lossy codec.
    pub coded: Statistics,
}

pub struct Excerpt {
    samples: Vec<f32>,
    sample_rate: u32,
}

impl Excerpt {
    /// Nothing for a short file, which is a jingle or a sound effect.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let seconds = AudioFile::open(path)?.into_seconds()?;
        if seconds < SHORTEST_SECONDS {
            return Ok(None);
        }
        let mut file = AudioFile::open(path)?;
        file.skip_to((seconds - EXCERPT_SECONDS).max(0.0) / 2.0);
        Self::of(file).map(Some)
    }

    fn of(mut file: AudioFile) -> Result<Self> {
        let (mut samples, mut sample_rate) = (Vec::new(), 0);
        while samples.len() as f64 <= EXCERPT_SECONDS * f64::from(sample_rate)
            && let Some(audio) = file.next_mono()?
        {
            samples.extend_from_slice(audio.samples);
            sample_rate = audio.sample_rate;
        }
        Ok(Self {
            samples,
            sample_rate,
        })
    }

    /// `number` seeds the processing and picks the codec. Nothing for a silent excerpt.
    pub fn cut(&self, number: usize) -> Result<Option<Song>> {
        let mut random = fastrand::Rng::with_seed(number as u64);
        let Self {
            samples,
            sample_rate,
        } = self;
        let processed = station::process(samples, *sample_rate, &mut random);
        let mut all = pieces(samples, *sample_rate);
        all.extend(pieces(&processed, *sample_rate));
        // Up to three semitones either way: a song in another key is the same kind of music.
        for speed in [0.84 + 0.12 * random.f32(), 1.04 + 0.14 * random.f32()] {
            all.extend(pieces(samples, (*sample_rate as f32 * speed) as u32));
        }

        let seconds = seconds_of((PIECE_BLOCKS * BLOCK_FRAMES) as u64) + 0.5;
        let length = samples
            .len()
            .min((seconds * f64::from(*sample_rate)) as usize);
        let coded = Self::of(station::encode(&samples[..length], *sample_rate, number)?)?;
        let coded = pieces(&coded.samples, coded.sample_rate).pop();
        Ok(coded
            .filter(|_| !all.is_empty())
            .map(|coded| Song { pieces: all, coded }))
    }
}

fn pieces(samples: &[f32], sample_rate: u32) -> Vec<Statistics> {
    let (mut listener, mut blocks) = (Listener::default(), Vec::new());
    Framer::default().push(samples, sample_rate, |frame| {
        blocks.extend(listener.push(frame))
    });
    let pieces = blocks.chunks_exact(PIECE_BLOCKS);
    pieces
        .filter_map(|piece| piece.iter().sum::<Moments>().statistics())
        .collect()
}
