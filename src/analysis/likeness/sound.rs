//! A stretch of music as a point in space, with a few traits that have names.

use super::projection::Projection;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub const DIMENSIONS: usize = 192;
/// A trait's value for one standard deviation of the music that the projection was fitted on.
pub const TRAIT_UNIT: f32 = 32.0;

/// A side of a sound that has a plain word at either end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    Pace,
    Brightness,
    Density,
    Beat,
    Bass,
    Attack,
    Harmony,
}

impl Trait {
    pub const ALL: [Self; 7] = [
        Self::Pace,
        Self::Brightness,
        Self::Density,
        Self::Beat,
        Self::Bass,
        Self::Attack,
        Self::Harmony,
    ];

    /// The words for little and for much of it.
    pub fn words(self) -> [&'static str; 2] {
        match self {
            Self::Pace => ["slow", "fast"],
            Self::Brightness => ["dark", "bright"],
            Self::Density => ["sparse", "dense"],
            Self::Beat => ["flowing", "rhythmic"],
            Self::Bass => ["light", "bass-heavy"],
            Self::Attack => ["smooth", "punchy"],
            Self::Harmony => ["rough", "tuneful"],
        }
    }
}

/// What a stretch of music sounds like. The origin is the mean of the music that the projection
/// was fitted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sound {
    pub vector: [i8; DIMENSIONS],
    /// In the order of [`Trait::ALL`], and in 32nds of a standard deviation.
    pub traits: [i8; Trait::ALL.len()],
}

impl Sound {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const BYTES: usize = 4 + DIMENSIONS + Trait::ALL.len();

    pub fn to_bytes(self) -> Vec<u8> {
        let values = self.vector.iter().chain(&self.traits);
        let stamp = Projection::shipped().stamp();
        stamp
            .into_iter()
            .chain(values.map(|&value| value as u8))
            .collect()
    }

    /// Nothing if the bytes are damaged, or were made with another projection.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let values = bytes.strip_prefix(&Projection::shipped().stamp())?;
        let (vector, traits) = bytemuck::cast_slice::<u8, i8>(values).split_first_chunk()?;
        Some(Self {
            vector: *vector,
            traits: traits.try_into().ok()?,
        })
    }
}

impl Serialize for Sound {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bytes().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Sound {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&Vec::<u8>::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("a sound from another version of tunewatch"))
    }
}
