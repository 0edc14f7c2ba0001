//! The styles: who plays, how fast, and what.

use super::instrument::Patch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Rock,
    Dance,
    Ballad,
    Jazz,
    HipHop,
    Chiptune,
}

/// For each sixteenth of a bar, the chance in ninths that a song has a note there.
pub(super) type Groove = &'static [u8; 16];

pub(super) struct Band {
    pub bpm: [f64; 2],
    pub minor: bool,
    /// How late the off-beat eighths fall, in sixteenths.
    pub swing: f64,
    /// Scale steps above a chord's root.
    pub voicing: &'static [i32],
    /// Chords are played a note at a time.
    pub arpeggio: bool,
    pub echo: f32,
    pub drum_gain: f32,
    /// Kick, snare and hi-hat.
    pub drums: [Groove; 3],
    pub bass: (Patch, Groove),
    pub chords: (Patch, Groove),
    pub lead: (Patch, Groove),
}

impl Style {
    pub const ALL: [Self; 6] = [
        Self::Rock,
        Self::Dance,
        Self::Ballad,
        Self::Jazz,
        Self::HipHop,
        Self::Chiptune,
    ];

    pub(super) fn band(self) -> &'static Band {
        match self {
            Self::Rock => &ROCK,
            Self::Dance => &DANCE,
            Self::Ballad => &BALLAD,
            Self::Jazz => &JAZZ,
            Self::HipHop => &HIP_HOP,
            Self::Chiptune => &CHIPTUNE,
        }
    }
}

const ROCK: Band = Band {
    bpm: [132.0, 164.0],
    minor: false,
    swing: 0.0,
    voicing: &[-7, -3, 0],
    arpeggio: false,
    echo: 0.12,
    drum_gain: 1.0,
    drums: [
        b"9020003080400020",
        b"0000900100009012",
        b"9060906090609060",
    ],
    bass: (Patch::PICKED_BASS, b"9070707080707070"),
    chords: (Patch::GUITAR, b"9040506060405040"),
    lead: (Patch::REED, b"8040605070405030"),
};

const DANCE: Band = Band {
    bpm: [116.0, 134.0],
    minor: true,
    swing: 0.0,
    voicing: &[0, 2, 4],
    arpeggio: false,
    echo: 0.28,
    drum_gain: 1.3,
    drums: [
        b"9000900090009001",
        b"0000800000008002",
        b"2393239323932393",
    ],
    bass: (Patch::PICKED_BASS, b"2083208320832083"),
    chords: (Patch::STAB, b"7005006003050040"),
    lead: (Patch::STAB, b"8035206240524032"),
};

const BALLAD: Band = Band {
    bpm: [66.0, 84.0],
    minor: false,
    swing: 0.0,
    voicing: &[0, 4, 7, 9],
    arpeggio: true,
    echo: 0.25,
    drum_gain: 0.15,
    drums: [
        b"9000000060000000",
        b"0000000000000000",
        b"0000600000006000",
    ],
    bass: (Patch::PIANO, b"9000002060000020"),
    chords: (Patch::PIANO, b"9080908090809080"),
    lead: (Patch::FLUTE, b"8031504070315020"),
};

const JAZZ: Band = Band {
    bpm: [104.0, 136.0],
    minor: false,
    swing: 0.62,
    voicing: &[2, 4, 6, 8],
    arpeggio: false,
    echo: 0.1,
    drum_gain: 0.45,
    drums: [
        b"5000000030000020",
        b"0010002000100030",
        b"9000907090009070",
    ],
    bass: (Patch::ROUND_BASS, b"9000901090009020"),
    chords: (Patch::PIANO, b"6000207010302030"),
    lead: (Patch::VIBES, b"6060606060605040"),
};

const HIP_HOP: Band = Band {
    bpm: [84.0, 100.0],
    minor: true,
    swing: 0.1,
    voicing: &[0, 2, 4, 6],
    arpeggio: false,
    echo: 0.18,
    drum_gain: 1.4,
    drums: [
        b"9003002420620020",
        b"0000900001009001",
        b"9282928292829283",
    ],
    bass: (Patch::SUB_BASS, b"9003003030500020"),
    chords: (Patch::VIBES, b"9000002030200000"),
    lead: (Patch::HARP, b"7234324252343221"),
};

const CHIPTUNE: Band = Band {
    bpm: [140.0, 172.0],
    minor: true,
    swing: 0.0,
    voicing: &[7, 9, 11, 14],
    arpeggio: true,
    echo: 0.05,
    drum_gain: 0.5,
    drums: [
        b"9000203080203000",
        b"0000900000009023",
        b"5050505050505050",
    ],
    bass: (Patch::SQUARE, b"9050705080507050"),
    chords: (Patch::SQUARE, b"9666866686668666"),
    lead: (Patch::SQUARE, b"8152625271526241"),
};
