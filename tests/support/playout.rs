//! Random radio with no audio: the facts that an erring segmenter and a good recogniser would
//! bring, entered straight into the library. A day takes a fraction of a second.

use jiff::Timestamp;
use std::collections::HashMap;
use tunewatch::analysis::frames::{frames_in, seconds_of};
use tunewatch::analysis::recognition::{Code, code_at_frame};
use tunewatch::identity::{Edges, Frames, Match, Piece, Place};
use tunewatch::library::{Anchor, Entry, Heard, Library, Profile, TapeOptions};
use tunewatch::model::Kind;

/// The shares of the cuts between songs that are missed, and of the songs that are cut falsely.
const MISSED_CUTS: f64 = 0.1;
const FALSE_CUTS: f64 = 0.1;
/// A match is final so long after its end, and a row a little later.
const SETTLED: u64 = frames_in(100.0);
const FINAL_AGE: u64 = frames_in(112.0);

/// What really aired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Song(u32),
    Advert(u32),
    Talk,
}

/// What all stations draw from, and where each thing first aired.
pub struct World {
    pub random: fastrand::Rng,
    songs: u32,
    adverts: u32,
    first_airings: HashMap<Item, Place>,
}

pub struct Station {
    entry: Entry,
    anchor: Anchor,
    pieces: Vec<Piece>,
    matches: Vec<Match>,
    last: Item,
    now: u64,
}

impl World {
    pub fn new(seed: u64, songs: u32, adverts: u32) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            songs,
            adverts,
            first_airings: HashMap::new(),
        }
    }

    fn pick(&mut self, last: Item) -> (Item, u64) {
        let in_break = matches!(last, Item::Advert(_));
        let item = match self.random.u8(..10) {
            0 => Item::Talk,
            1..=6 if in_break => Item::Advert(self.random.u32(..self.adverts)),
            1 => Item::Advert(self.random.u32(..self.adverts)),
            _ => Item::Song(self.random.u32(..self.songs)),
        };
        let seconds = match item {
            _ if item == last => return self.pick(last),
            Item::Song(number) => 150 + number * 37 % 130,
            Item::Advert(number) => 12 + number * 7 % 35,
            Item::Talk => self.random.u32(8..90),
        };
        (item, frames_in(seconds.into()))
    }
}

impl Station {
    pub fn new(library: &Library, name: &str, start: Timestamp) -> Self {
        let options = TapeOptions {
            learns: true,
            channel: Some(library.history.channel(name)),
            follows: None,
        };
        Self {
            entry: Entry::new(library.clone(), options),
            anchor: Anchor {
                frame: 0,
                time: start,
                written: start,
            },
            pieces: Vec::new(),
            matches: Vec::new(),
            last: Item::Talk,
            now: 0,
        }
    }

    pub fn seconds(&self) -> f64 {
        seconds_of(self.now)
    }

    /// Airs the next item, and gives it.
    pub fn play(&mut self, world: &mut World) -> Item {
        let (item, length) = world.pick(self.last);
        let frames = Frames::new(self.now, self.now + length);
        let kind = if matches!(item, Item::Song(_)) {
            Kind::Music
        } else {
            Kind::Talk
        };
        let is_missed = kind == Kind::Talk || world.random.f64() < MISSED_CUTS;
        match self
            .pieces
            .last_mut()
            .filter(|last| last.kind == kind && is_missed)
        {
            Some(last) => last.frames.end = frames.end,
            None => self.pieces.push(Piece {
                frames,
                kind,
                is_cut: frames.start > 0,
            }),
        }
        if let Some(last) = self
            .pieces
            .last_mut()
            .filter(|_| kind == Kind::Music && world.random.f64() < FALSE_CUTS)
        {
            last.frames.end = frames.start + world.random.u64(length / 10..length * 9 / 10);
            let frames = Frames::new(last.frames.end, frames.end);
            self.pieces.push(Piece {
                frames,
                kind,
                is_cut: true,
            });
        }
        let here = Place {
            tape: self.entry.tape(),
            frames,
        };
        let source = *world.first_airings.entry(item).or_insert(here);
        // A channel cannot match what it has only just played.
        let is_stored =
            source.tape != here.tape || source.frames.end + 3 * FINAL_AGE < frames.start;
        if item != Item::Talk && source != here && is_stored {
            let (score, clipped) = (0.85, Edges::default());
            self.matches.push(Match {
                frames,
                source,
                score,
                clipped,
            });
        }
        (self.last, self.now) = (item, frames.end);
        self.enter(false);
        item
    }

    /// Airs one piece with true cuts. It matches each of `sources`.
    pub fn air(&mut self, kind: Kind, seconds: f64, sources: &[Place]) -> Place {
        let frames = Frames::new(self.now, self.now + frames_in(seconds));
        self.pieces.push(Piece {
            frames,
            kind,
            is_cut: frames.start > 0,
        });
        self.matches.extend(sources.iter().map(|&source| Match {
            frames,
            source,
            score: 0.9,
            clipped: Edges::default(),
        }));
        self.now = frames.end;
        self.enter(false);
        let tape = self.entry.tape();
        Place { tape, frames }
    }

    pub fn finish(mut self) {
        self.enter(true);
    }

    fn enter(&mut self, has_ended: bool) {
        let now = if has_ended { u64::MAX } else { self.now };
        let is_final = |heard: &mut Match| heard.frames.end + SETTLED < now;
        let heard = Heard {
            pieces: self.pieces.clone(),
            announcements: Vec::new(),
            anchor: Some(self.anchor),
            final_matches: self.matches.extract_if(.., is_final).collect(),
            matches: self.matches.clone(),
            final_until: now.saturating_sub(FINAL_AGE),
            has_ended,
        };
        let codes = |frames: Frames| {
            let mut random = fastrand::Rng::with_seed(frames.start ^ self.entry.tape().0 as u64);
            let positions = code_at_frame(frames.start)..code_at_frame(frames.end);
            positions
                .map(|_| bytemuck::cast::<u128, Code>(random.u128(..)))
                .collect()
        };
        for closed in self.entry.enter(heard, codes, |_| Profile::default()).0 {
            let end = closed.row.frames.end;
            self.anchor = self.anchor.moved_to(end);
            self.pieces.retain(|piece| piece.frames.end > end);
            self.pieces
                .iter_mut()
                .for_each(|piece| *piece = piece.from(end));
        }
    }
}
