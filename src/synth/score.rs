//! Composition: the form of a song, and the notes of each bar.

use super::style::Groove;
use super::{Choice, Song};
use fastrand::Rng;

const STEPS: usize = 16;
const INTRO_BARS: usize = 2;
const MAJOR: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];
const MINOR: [i32; 7] = [0, 2, 3, 5, 7, 8, 10];
/// The roots that carry no diminished chord.
const MAJOR_ROOTS: [i32; 6] = [0, 1, 2, 3, -3, -2];
const MINOR_ROOTS: [i32; 6] = [0, 2, 3, -3, -2, -1];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Intro,
    Verse,
    Chorus,
    Bridge,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub section: Section,
    /// Counted from the section's start.
    pub bar: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Player {
    Bass,
    Chords,
    Lead,
    Pad,
    Kick,
    Snare,
    HiHat,
    Cymbal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Note {
    pub player: Player,
    /// In sixteenths from the start of the bar.
    pub step: usize,
    pub steps: usize,
    /// A MIDI note number. Drums ignore it.
    pub pitch: i32,
    pub gain: f32,
}

impl Song {
    pub(super) fn place(&self, bar: usize) -> Place {
        use Section::{Bridge, Chorus, Intro, Verse};
        const FORM: [Section; 6] = [Verse, Chorus, Verse, Chorus, Bridge, Chorus];
        // Short songs have short sections, so that their chorus still comes back.
        let length = if self.bars() >= 33 { 8 } else { 4 };
        match bar.checked_sub(INTRO_BARS) {
            None => Place {
                section: Intro,
                bar,
            },
            Some(bar) => Place {
                section: FORM[bar / length % FORM.len()],
                bar: bar % length,
            },
        }
    }

    pub(super) fn notes(&self, bar: usize) -> Vec<Note> {
        let mut writer = Bar::new(self, bar);
        writer.drums();
        writer.bass();
        writer.chords();
        writer.tune();
        writer.notes
    }
}

struct Bar<'a> {
    song: &'a Song,
    place: Place,
    tonic: i32,
    /// The chord's root, in scale steps from the tonic.
    root: i32,
    /// Differs for every bar of the song, unlike the choices that sections repeat.
    ornament: Rng,
    notes: Vec<Note>,
}

impl<'a> Bar<'a> {
    fn new(song: &'a Song, bar: usize) -> Self {
        let place = song.place(bar);
        let mut roots = match song.style.band().minor {
            true => MINOR_ROOTS,
            false => MAJOR_ROOTS,
        };
        song.random(Choice::Chords, place.section as usize)
            .shuffle(&mut roots[1..]);
        // A chorus starts away from home, and so shares no run of chords with the verse.
        let turn = usize::from(place.section == Section::Chorus);
        Self {
            song,
            place,
            tonic: song.random(Choice::Key, 0).i32(53..65),
            root: roots[(place.bar + turn) % 4],
            ornament: song.random(Choice::Ornament, bar),
            notes: Vec::new(),
        }
    }

    /// The same for every `period`th bar of each section of this kind.
    fn repeating(&self, choice: Choice, player: Player, period: usize) -> Rng {
        let variant = (self.place.section as usize * 8 + player as usize) * 8;
        self.song.random(choice, variant + self.place.bar % period)
    }

    /// The steps on which a player plays, each with the steps until the next.
    fn rhythm(&mut self, player: Player, groove: Groove, period: usize) -> Vec<(usize, usize)> {
        let mut random = self.repeating(Choice::Rhythm, player, period);
        let mut plays = |step: &usize| {
            let (habit, whim) = (random.u8(..9), self.ornament.u8(..9));
            let draw = if self.ornament.u8(..8) == 0 {
                whim
            } else {
                habit
            };
            draw < groove[*step] - b'0'
        };
        let steps: Vec<usize> = (0..STEPS).filter(&mut plays).chain([STEPS]).collect();
        let with_length = |pair: &[usize]| (pair[0], pair[1] - pair[0]);
        steps.windows(2).map(with_length).collect()
    }

    fn add(&mut self, player: Player, (step, steps): (usize, usize), degree: i32, gain: f32) {
        let scale = match self.song.style.band().minor {
            true => MINOR,
            false => MAJOR,
        };
        let pitch = self.tonic + 12 * degree.div_euclid(7) + scale[degree.rem_euclid(7) as usize];
        let dynamics = match self.place.section {
            Section::Chorus => 1.0,
            Section::Verse => 0.72,
            Section::Intro | Section::Bridge => 0.66,
        };
        let accent = if step % 4 == 0 { 1.0 } else { 0.8 };
        self.notes.push(Note {
            player,
            step,
            steps,
            pitch,
            gain: gain * dynamics * accent,
        });
    }

    fn drums(&mut self) {
        let band = self.song.style.band();
        let kit = [Player::Kick, Player::Snare, Player::HiHat];
        for (player, groove) in kit.into_iter().zip(band.drums) {
            if player == Player::Snare && self.place.section == Section::Intro {
                continue;
            }
            for time in self.rhythm(player, groove, 2) {
                self.add(player, time, 0, band.drum_gain);
            }
        }
        if self.place.section == Section::Chorus && self.place.bar.is_multiple_of(4) {
            self.add(Player::Cymbal, (0, STEPS), 0, band.drum_gain);
        }
    }

    fn bass(&mut self) {
        let mut random = self.repeating(Choice::Groove, Player::Bass, 2);
        for time in self.rhythm(Player::Bass, self.song.style.band().bass.1, 2) {
            let interval = [0, 0, 0, 4, 7, 2][random.usize(..6)];
            let interval = if time.0 == 0 { 0 } else { interval };
            self.add(Player::Bass, time, self.root + interval - 14, 0.9);
        }
    }

    fn chords(&mut self) {
        let band = self.song.style.band();
        let mut random = self.repeating(Choice::Groove, Player::Chords, 2);
        for (step, steps) in self.rhythm(Player::Chords, band.chords.1, 2) {
            if band.arpeggio {
                let interval = band.voicing[random.usize(..band.voicing.len())];
                self.add(
                    Player::Chords,
                    (step, 2 * steps),
                    self.root + interval,
                    0.55,
                );
            } else {
                for interval in band.voicing {
                    self.add(Player::Chords, (step, steps), self.root + interval, 0.4);
                }
            }
        }
        if matches!(self.place.section, Section::Chorus | Section::Bridge) {
            for interval in [2, 4, 7] {
                self.add(Player::Pad, (0, STEPS), self.root + interval, 0.2);
            }
        }
    }

    /// A walk along the scale that lands on a note of the chord on every beat.
    fn tune(&mut self) {
        let is_chorus = self.place.section == Section::Chorus;
        let mut random = self.repeating(Choice::Tune, Player::Lead, 8);
        let centre = if is_chorus { 11 } else { 7 };
        let mut degree = centre + random.i32(-2..=2);
        for time in self.rhythm(Player::Lead, self.song.style.band().lead.1, 4) {
            degree = (degree + random.i32(-2..=2)).clamp(centre - 4, centre + 4);
            // Verses differ, as their words would.
            let stray = !is_chorus && self.ornament.u8(..3) == 0;
            let mut played = degree + if stray { self.ornament.i32(-2..=2) } else { 0 };
            while time.0 % 4 == 0 && ![0, 2, 4].contains(&(played - self.root).rem_euclid(7)) {
                played -= 1;
            }
            self.add(Player::Lead, time, played, 0.85);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::synth::{Song, Style};
    use std::collections::HashMap;

    #[test]
    fn songs_of_one_style_share_no_bar() {
        for style in Style::ALL {
            let mut owners = HashMap::new();
            for seed in 0..30 {
                let song = Song::new(seed, style);
                for bar in 0..20 {
                    let notes = format!("{:?}", song.notes(bar));
                    assert_eq!(*owners.entry(notes).or_insert(seed), seed, "{style:?}");
                }
            }
        }
    }
}
