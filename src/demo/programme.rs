//! A schedule as endless audio with titles.

use super::schedule::{Schedule, Slot, Titles};
use crate::rewind::to_pcm16;
use crate::source::file::{AudioFile, FileError, audio_files};
use crate::summary::Converter;
use crate::synth::{self, Song, Style};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const SYNTH_RATE: u32 = 22_050;
const FILE_RATE: u32 = 44_100;
/// Songs of about the shortest usual length, so that something changes every few seconds.
const SONG_SECONDS: std::ops::Range<u32> = 95..125;
const ADVERT_SECONDS: f64 = 15.0;
/// Beyond the number of any song.
const ADVERT_SEEDS: u64 = 1 << 40;

#[derive(Clone)]
pub(super) enum Music {
    Synthesised,
    /// Never empty.
    Files(Arc<[PathBuf]>),
}

impl Music {
    /// Fails with the first file's fault if none can be played.
    pub fn under(folder: &Path) -> Result<Self, FileError> {
        let (mut files, mut fault) = (Vec::new(), None);
        for found in audio_files(folder) {
            // Opening every file of a large collection would hold up the start.
            let checked = found.and_then(|path| match files.is_empty() {
                true => AudioFile::open(&path).map(|_| path),
                false => Ok(path),
            });
            match checked {
                Ok(path) => files.push(path),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        match fault {
            Some(fault) if files.is_empty() => Err(fault),
            _ => Ok(Self::Files(files.into())),
        }
    }

    pub fn suits(&self, schedule: &Schedule) -> bool {
        schedule.slots.iter().any(|slot| self.fills(slot))
    }

    /// Real music is not mixed with synthetic talk and adverts.
    fn fills(&self, slot: &Slot) -> bool {
        matches!(self, Self::Synthesised) || matches!(slot, Slot::Song(..))
    }

    pub fn spec(&self) -> hound::WavSpec {
        let (sample_rate, channels) = match self {
            Self::Synthesised => (SYNTH_RATE, 1),
            Self::Files(_) => (FILE_RATE, 2),
        };
        hound::WavSpec {
            channels,
            sample_rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        }
    }
}

/// What fills one slot. Its samples are in the music's format.
struct Item {
    title: String,
    audio: Box<dyn Iterator<Item = Vec<f32>> + Send>,
}

impl Item {
    fn untitled(samples: Vec<f32>) -> Self {
        Self {
            title: String::new(),
            audio: Box::new([samples].into_iter()),
        }
    }

    fn synthesised(style: Style, number: u64) -> Self {
        let seconds = fastrand::Rng::with_seed(number * 8 + style as u64).u32(SONG_SECONDS);
        let song = Song::new(number, style).lasting(seconds.into());
        Self {
            title: song.title(),
            audio: Box::new(song.perform(SYNTH_RATE)),
        }
    }

    /// A voice over a quiet tune.
    fn advert(number: u64) -> Self {
        let seed = ADVERT_SEEDS + number;
        let tune = Song::new(seed, Style::Jazz).lasting(ADVERT_SECONDS);
        let voice = synth::talk(seed, ADVERT_SECONDS, SYNTH_RATE);
        let mixed = voice.into_iter().zip(tune.render(SYNTH_RATE));
        Self::untitled(mixed.map(|(voice, tune)| voice + 0.2 * tune).collect())
    }

    /// Neighbours in the sorted list mostly share an album or an artist, so each style stands for
    /// one stretch of it. A file that cannot be played gives way to the next.
    fn file(files: &[PathBuf], style: Style, number: u64) -> Option<Self> {
        const TRIES: usize = 20;
        let first = style as usize * files.len() / Style::ALL.len() + number as usize;
        let mut paths = files.iter().cycle().skip(first % files.len()).take(TRIES);
        let mut file = paths.find_map(|path| AudioFile::open(path).ok())?;
        let title = file.title().to_owned();
        let mut converter = Converter::new(FILE_RATE, 2);
        let chunks = std::iter::from_fn(move || {
            let audio = file.next_audio().ok()??;
            let mut stereo = Vec::new();
            converter.push(
                audio.samples,
                audio.sample_rate,
                audio.channels,
                &mut stereo,
            );
            Some(stereo)
        });
        Some(Self {
            title,
            audio: Box::new(chunks),
        })
    }
}

pub(super) struct Programme {
    pub schedule: &'static Schedule,
    pub music: Music,
    slots_begun: usize,
    item: Item,
    ready: std::vec::IntoIter<f32>,
}

impl Programme {
    pub fn new(schedule: &'static Schedule, music: Music) -> Self {
        Self {
            schedule,
            music,
            slots_begun: 0,
            item: Item::untitled(Vec::new()),
            ready: Vec::new().into_iter(),
        }
    }

    /// The next `seconds`, as the bytes of a WAV file's samples.
    pub fn take(&mut self, seconds: f64) -> Vec<u8> {
        let length = self.samples_in(seconds);
        let mut samples = Vec::with_capacity(length);
        loop {
            samples.extend(self.ready.by_ref().take(length - samples.len()));
            if samples.len() == length {
                return to_pcm16(&samples);
            }
            match self.item.audio.next() {
                Some(more) => self.ready = more.into_iter(),
                None => self.begin_next_slot(),
            }
        }
    }

    /// What the station says is on, if it says anything.
    pub fn title(&self) -> Option<&str> {
        match self.schedule.titles {
            Titles::Songs => Some(&self.item.title),
            Titles::Slogan(slogan) => Some(slogan),
            Titles::None => None,
        }
    }

    fn samples_in(&self, seconds: f64) -> usize {
        let spec = self.music.spec();
        (seconds * spec.sample_rate as f64) as usize * spec.channels as usize
    }

    fn begin_next_slot(&mut self) {
        /// Parts the songs, and keeps time moving if every file has gone.
        const PAUSE_SECONDS: f64 = 0.3;
        let slots = self.schedule.slots;
        let (slot, round) = (
            slots[self.slots_begun % slots.len()],
            self.slots_begun / slots.len(),
        );
        self.slots_begun += 1;
        if !self.music.fills(&slot) {
            return;
        }
        self.ready = vec![0.0; self.samples_in(PAUSE_SECONDS)].into_iter();
        self.item = match (slot, &self.music) {
            (Slot::Song(style, number), Music::Synthesised) => {
                Item::synthesised(style, number + round as u64)
            }
            (Slot::Song(style, number), Music::Files(files)) => {
                Item::file(files, style, number + round as u64)
                    .unwrap_or_else(|| Item::untitled(Vec::new()))
            }
            (Slot::Advert(number), _) => Item::advert(number),
            (Slot::Talk { seconds }, _) => {
                let seed = (self.slots_begun * 100 + slots.len()) as u64;
                Item::untitled(synth::talk(seed, seconds, SYNTH_RATE))
            }
            (Slot::Silence { seconds }, _) => Item::untitled(vec![0.0; self.samples_in(seconds)]),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::super::schedule::SCHEDULES;
    use super::*;

    fn titles(schedule: &'static Schedule, music: Music, seconds: usize) -> Vec<String> {
        let mut programme = Programme::new(schedule, music);
        let title = |_| {
            programme.take(1.0);
            programme.title().unwrap().to_owned()
        };
        let mut titles: Vec<_> = (0..seconds).map(title).collect();
        titles.dedup();
        titles
    }

    #[test]
    fn songs_return_and_new_ones_come() {
        let titles = titles(&SCHEDULES[3], Music::Synthesised, 560);
        let songs: Vec<_> = titles.iter().filter(|title| !title.is_empty()).collect();
        let expected = [0, 1, 2, 1, 2].map(|number| Song::new(number, Style::Rock).title());
        assert_eq!(songs[..5], expected.each_ref());
    }

    #[test]
    fn a_broken_file_is_passed_over_and_time_goes_on_when_all_have_gone() {
        let folder = tempfile::tempdir().unwrap();
        let song = Song::new(1, Style::Jazz).lasting(2.0).render(16_000);
        std::fs::write(folder.path().join("good.wav"), synth::wav(&song, 16_000)).unwrap();
        std::fs::write(folder.path().join("worse.mp3"), "no audio").unwrap();
        let music = Music::under(folder.path()).unwrap();
        assert_eq!(titles(&SCHEDULES[0], music.clone(), 10), ["good"]);
        drop(folder);
        assert_eq!(titles(&SCHEDULES[0], music, 3), [""]);
    }
}
