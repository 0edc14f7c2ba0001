//! What each station plays.
//!
//! The opening minute shows the main features. Campus, which sends no titles, plays the song that
//! Night Drive is playing, so it is recognised and borrows the title. Harbour FM plays another
//! song in that style, so the jump has somewhere to go. Garage is about to reach an advert.

use crate::synth::Style::{self, Ballad, Chiptune, Dance, HipHop, Jazz, Rock};
use Slot::{Advert, Silence, Song, Talk};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    /// A style and a number within it. The numbers go up by one in each round of a schedule, so
    /// new songs keep coming, and old ones return.
    Song(Style, u64),
    /// The same in every round and on every station.
    Advert(u64),
    Talk {
        seconds: f64,
    },
    Silence {
        seconds: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Titles {
    Songs,
    Slogan(&'static str),
    None,
}

pub(super) struct Schedule {
    pub name: &'static str,
    pub genre: &'static str,
    pub titles: Titles,
    /// How far into its first slot the station is when its opening burst begins.
    pub opening_seconds: f64,
    pub slots: &'static [Slot],
}

impl Schedule {
    pub fn mount(&self) -> String {
        format!("/{}", self.name.to_lowercase().replace(' ', "-"))
    }
}

pub(super) static SCHEDULES: [Schedule; 7] = [
    Schedule {
        name: "Night Drive",
        genre: "dance",
        titles: Titles::Songs,
        opening_seconds: 12.0,
        slots: &[
            Song(Dance, 0),
            Song(Dance, 1),
            Advert(0),
            Song(HipHop, 1),
            Song(Dance, 3),
        ],
    },
    Schedule {
        name: "Harbour FM",
        genre: "variety",
        titles: Titles::Songs,
        opening_seconds: 0.0,
        slots: &[
            Song(Dance, 3),
            Talk { seconds: 25.0 },
            Song(Rock, 0),
            Song(Ballad, 0),
            Advert(0),
            Song(Chiptune, 0),
        ],
    },
    Schedule {
        name: "Late Lounge",
        genre: "jazz",
        titles: Titles::Songs,
        opening_seconds: 25.0,
        slots: &[Song(Jazz, 0), Song(Ballad, 1), Song(Jazz, 3)],
    },
    Schedule {
        name: "Garage",
        genre: "rock",
        titles: Titles::Songs,
        opening_seconds: 30.0,
        slots: &[
            Song(Rock, 0),
            Advert(0),
            Song(Rock, 1),
            Advert(1),
            Song(Rock, 2),
        ],
    },
    Schedule {
        name: "Pixel Radio",
        genre: "chiptune",
        titles: Titles::Slogan("All bleeps, all day"),
        opening_seconds: 5.0,
        slots: &[Song(Chiptune, 0), Song(Chiptune, 1), Song(HipHop, 0)],
    },
    Schedule {
        name: "Campus",
        genre: "college",
        titles: Titles::None,
        opening_seconds: 0.0,
        slots: &[
            Song(Dance, 0),
            Song(Jazz, 0),
            Silence { seconds: 45.0 },
            Song(HipHop, 0),
            Song(Rock, 1),
        ],
    },
    Schedule {
        name: "Talk 24",
        genre: "talk",
        titles: Titles::None,
        opening_seconds: 0.0,
        slots: &[
            Talk { seconds: 90.0 },
            Advert(1),
            Talk { seconds: 60.0 },
            Advert(0),
        ],
    },
];
