//! Random radio programmes whose every cut is known.

use crate::effects::gain;
use crate::studio::{self, Dice, samples};
use crate::voices::Voice;
use fastrand::Rng;
use std::ops::Range;
use tunewatch::analysis::kernels::add_scaled;
use tunewatch::model::Kind;

pub struct Track {
    pub collection: String,
    pub samples: Vec<i16>,
}

/// Neither list is empty.
pub struct Material {
    pub tracks: Vec<Track>,
    pub voices: Vec<Voice>,
}

pub struct Recipe {
    pub seconds: f32,
    /// Whether songs are short excerpts, which gives more talk and more songs an hour.
    pub excerpts: bool,
    /// The share of songs after which someone talks.
    pub talk: f32,
    /// The share of songs that are given a singer or a rapper.
    pub vocals: f32,
    /// The level of the loudest rapper above the backing.
    pub rap_db: f32,
}

#[derive(Default)]
pub struct Programme {
    pub sound: Vec<f32>,
    /// The kind of each item and the sample at which it starts: the middle of a crossfade.
    pub log: Vec<(Kind, usize)>,
}

impl Programme {
    pub fn new(material: &Material, recipe: &Recipe, random: &mut Rng) -> Self {
        let mut programme = Self::default();
        let mut track = material.track(random);
        // A station may run off speed, but its songs share one tuning, so that betrays no cut.
        let detune = random.within(-0.5..0.5);
        while programme.sound.len() < samples(recipe.seconds) {
            track = material.track_after(track, random);
            let semitones = detune + f32::from(random.i8(-2..=1));
            let mut song = material.song(track, (semitones / 12.0).exp2(), recipe, random);
            if programme.log.is_empty() && random.chance(0.6) {
                song.drain(..random.usize(..song.len() * 3 / 4));
            }
            if random.chance(recipe.talk) {
                let talk = material.talk(&mut song, random);
                programme.append(Kind::Talk, talk, random);
            } else if random.chance(0.06) {
                let mut silence = vec![0.0; samples(random.within(7.0..30.0))];
                studio::add_noise(&mut silence, random.within(-90.0..-50.0), random);
                programme.append(Kind::Silence, silence, random);
            }
            programme.append(Kind::Music, song, random);
        }
        studio::broadcast(&mut programme.sound, random);
        programme
    }

    /// The place in the log of the item that plays at `sample`.
    pub fn item_at(&self, sample: usize) -> usize {
        self.log.partition_point(|&(_, start)| start <= sample) - 1
    }

    fn append(&mut self, kind: Kind, mut item: Vec<f32>, random: &mut Rng) {
        let last = self.log.last().map_or(Kind::Silence, |&(kind, _)| kind);
        let (overlap, gap) = match (last, kind) {
            (Kind::Music, Kind::Music) if random.chance(0.7) => (random.within(0.2..5.0), 0.0),
            (Kind::Music, Kind::Music) => (0.0, 3.0 * random.f32().powi(2)),
            (Kind::Music, Kind::Talk) if random.chance(0.3) => (random.within(0.2..1.5), 0.0),
            (Kind::Silence, _) | (_, Kind::Silence) => (0.0, 0.0),
            _ => (0.0, random.f32().powi(3)),
        };
        let (overlap, gap) = (samples(overlap).min(item.len() / 2), samples(gap));
        let overlap = overlap.min(self.sound.len());
        let start = self.sound.len() - overlap + gap;
        studio::fade_in(self.sound.iter_mut().rev().take(overlap));
        let fades = kind == Kind::Music && random.chance(0.75);
        if fades {
            studio::fade_in(item.iter_mut().take(overlap));
        }
        self.sound.resize(start + item.len(), 0.0);
        add_scaled(&mut self.sound[start..], &item, 1.0);
        let middle = start + overlap / if fades { 2 } else { 4 } - gap / 2;
        self.log.push((kind, middle));
    }
}

impl Material {
    fn track(&self, random: &mut Rng) -> &Track {
        &self.tracks[random.usize(..self.tracks.len())]
    }

    /// Often one by the same composers, since a station keeps to a style.
    fn track_after(&self, last: &Track, random: &mut Rng) -> &Track {
        let alike = random.chance(0.5);
        let fits = |next: &&Track| {
            !std::ptr::eq(*next, last) && (!alike || next.collection == last.collection)
        };
        let found = (0..200).map(|_| self.track(random)).find(fits);
        found.unwrap_or_else(|| self.track(random))
    }

    fn voice(&self, random: &mut Rng) -> &Voice {
        loop {
            let voice = &self.voices[random.usize(..self.voices.len())];
            if random.usize(..8) < voice.weight() {
                return voice;
            }
        }
    }

    fn song(&self, track: &Track, speed: f32, recipe: &Recipe, random: &mut Rng) -> Vec<f32> {
        let whole = audible(&track.samples, if random.chance(0.7) { 0.1 } else { 0.02 });
        let seconds = match recipe.excerpts {
            true => random.within(20.0..80.0),
            false if random.chance(0.5) => f32::MAX,
            false => random.within(60.0..150.0),
        };
        let spare = whole.len().saturating_sub(samples(seconds));
        let skipped = [0, spare, random.usize(..=spare)][random.usize(..3)];
        let played = whole.start + skipped..whole.end - (spare - skipped);
        let mut song = studio::at_speed(&track.samples[played], speed);
        studio::level(&mut song, 0.0);
        if random.chance(recipe.vocals) {
            self.add_vocals(&mut song, recipe, random);
        }
        if skipped < spare && random.chance(0.4) {
            let fade = samples(random.within(1.0..8.0));
            studio::fade_in(song.iter_mut().rev().take(fade));
        }
        if random.chance(0.1) {
            let rest = random.usize(song.len() / 4..song.len() * 3 / 4);
            song.splice(rest..rest, vec![0.0; samples(random.within(0.3..2.5))]);
        }
        studio::level(&mut song, random.within(-2.0..2.0));
        song
    }

    /// Verses, and a chorus that comes back.
    fn add_vocals(&self, song: &mut [f32], recipe: &Recipe, random: &mut Rng) {
        let (voice, raps) = (self.voice(random), random.chance(0.3));
        let loudest_db = if raps { recipe.rap_db } else { 7.0 };
        let db = loudest_db - random.within(0.0..9.0);
        let perform = |random: &mut Rng| {
            let seconds = random.within(8.0..30.0);
            let mut line = match raps {
                true => voice.rap(seconds, random),
                false => voice.sing(seconds, random),
            };
            studio::equalise(&mut line, 6.0, random);
            line
        };
        let chorus = perform(random);
        let mut start = samples(random.within(0.0..20.0));
        while let Some(rest) = song.get_mut(start..) {
            let verse = random.chance(0.6).then(|| perform(random));
            let line = verse.as_ref().unwrap_or(&chorus);
            let backing = studio::rms(&rest[..line.len().min(rest.len())]);
            add_scaled(rest, line, gain(db) * backing / (studio::rms(line) + 1e-6));
            start += line.len() + samples(15.0 * random.f32().powi(2));
        }
    }

    /// Talk or an advert: dry, over a bed, or over the start of `next_song`, which is taken off it.
    fn talk(&self, next_song: &mut Vec<f32>, random: &mut Rng) -> Vec<f32> {
        let seconds = 5.0 * random.within(0.0..3.4).exp2();
        let mut talk = Vec::new();
        while talk.len() < samples(seconds) {
            let turn = random
                .within(3.0..40.0)
                .min(seconds - talk.len() as f32 / studio::RATE as f32);
            talk.extend(self.voice(random).talk(turn.max(1.0), random));
        }
        if random.chance(0.08) && 3 * talk.len() < next_song.len() {
            let intro: Vec<f32> = next_song.drain(..talk.len()).collect();
            add_scaled(&mut talk, &intro, gain(random.within(-18.0..-9.0)));
        } else if random.chance(0.7) {
            let source = &self.track(random).samples;
            let start = random.usize(..=source.len().saturating_sub(talk.len()));
            let end = source.len().min(start + talk.len());
            let mut bed = studio::at_speed(&source[start..end], random.within(0.88..1.0));
            studio::level(&mut bed, -3.5 - 20.0 * random.f32().powi(2));
            add_scaled(&mut talk, &bed, 1.0);
        }
        studio::level(&mut talk, random.within(-5.0..3.0));
        talk
    }
}

/// A track less its head and tail that stay under `share` of its level, as playout software trims it.
fn audible(track: &[i16], share: f32) -> Range<usize> {
    const STEP: usize = 1600;
    let level = |step: &[i16]| step.iter().map(|&s| f32::from(s).abs()).sum::<f32>();
    let sampled: Vec<f32> = track.chunks(STEP).step_by(20).map(level).collect();
    let threshold = share * studio::rms(&sampled);
    let loud = |step: &[i16]| level(step) >= threshold;
    let first = track.chunks(STEP).position(loud).unwrap_or(0);
    let last = track.chunks(STEP).rposition(loud).unwrap_or(0);
    first * STEP..track.len().min((last + 1) * STEP)
}
