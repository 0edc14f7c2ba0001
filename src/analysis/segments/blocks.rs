//! Frames to blocks of half a second, each seen three ways: by timbre, pitch and rhythm.

use super::BLOCK_FRAMES;
use super::texture::{BANDS, HELD_PARTIALS, TEXTURES, Texture, Textures, mean};
use crate::analysis::frames::{Frame, SEMITONES};
use crate::analysis::kernels::{add_scaled, ln};
use multiversion::multiversion;

/// The spectrum's shape, then the mean and the log variance of each texture.
pub const TIMBRE_STATISTICS: usize = BANDS + 2 * TEXTURES;
pub const PITCH_SIZE: usize = SEMITONES.next_multiple_of(32);
/// Lags of 0.1 to 3 s: from a quick beat to a slow bar.
pub const RHYTHM_SIZE: usize = 64;

/// Nothing this faint is programme.
const SILENT_DB: f32 = -68.0;
/// Up to here a sound is dead air if it is hiss or hum, and programme if it lives.
const HISS_DB: f32 = -48.0;
/// How well the two lowest registers together keep their partials, as hiss does not.
const HOLDS_NOTES: f32 = 0.6;
/// Within a block the level of hum moves less than this, and that of hiss less than the next.
const HUM_SWELL_DB: f32 = 0.5;
const HISS_SWELL_DB: f32 = 3.0;

pub struct Block {
    pub timbre: [f32; TIMBRE_STATISTICS],
    /// How far each semitone stands above its neighbours.
    pub pitch: [f32; PITCH_SIZE],
    /// The autocorrelation of onsets.
    pub rhythm: [f32; RHYTHM_SIZE],
    pub loudest_db: f32,
    pub faintest_db: f32,
    pub silent: bool,
}

pub struct Blocks {
    textures: Textures,
    sums: Sums,
    /// Timbre is averaged over two blocks, since one may fall between two beats.
    last_timbre: Option<[f32; TIMBRE_STATISTICS]>,
    /// Newest first, less their running mean.
    onsets: [f32; RHYTHM_SIZE + 2],
    mean_onset: f32,
}

struct Sums {
    frames: u64,
    bands: [f32; BANDS],
    textures: Texture,
    squares: Texture,
    semitones: [f32; SEMITONES],
    rhythm: [f32; RHYTHM_SIZE],
    loudest_db: f32,
    faintest_db: f32,
}

impl Sums {
    const EMPTY: Self = Self {
        frames: 0,
        bands: [0.0; _],
        textures: [0.0; _],
        squares: [0.0; _],
        semitones: [0.0; _],
        rhythm: [0.0; _],
        loudest_db: f32::MIN,
        faintest_db: f32::MAX,
    };
}

impl Default for Blocks {
    fn default() -> Self {
        Self {
            textures: Textures::default(),
            sums: Sums::EMPTY,
            last_timbre: None,
            onsets: [0.0; _],
            mean_onset: 0.0,
        }
    }
}

impl Blocks {
    /// Takes in a frame and returns its texture.
    pub fn push(&mut self, frame: &Frame) -> Texture {
        let texture = self.textures.push(frame);
        accumulate(self, frame, &texture);
        texture
    }

    /// The block that the last frame completed, if it did.
    pub fn pop(&mut self) -> Option<Block> {
        if self.sums.frames < BLOCK_FRAMES {
            return None;
        }
        let sums = std::mem::replace(&mut self.sums, Sums::EMPTY);
        let own = timbre_statistics(&sums);
        let last = self.last_timbre.replace(own).unwrap_or(own);
        let beat_floor = mean(&sums.rhythm);
        Some(Block {
            timbre: std::array::from_fn(|place| (own[place] + last[place]) / 2.0),
            pitch: standing_out(&sums.semitones),
            rhythm: sums.rhythm.map(|product| product - beat_floor),
            loudest_db: sums.loudest_db,
            faintest_db: sums.faintest_db,
            silent: is_silent(&sums),
        })
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn accumulate(blocks: &mut Blocks, frame: &Frame, texture: &Texture) {
    const SHARE: f32 = 1.0 / BLOCK_FRAMES as f32;
    let sums = &mut blocks.sums;
    sums.frames += 1;
    add_scaled(&mut sums.bands, blocks.textures.bands(), SHARE);
    add_scaled(&mut sums.textures, texture, SHARE);
    add_scaled(&mut sums.squares, &texture.map(|x| x * x), SHARE);
    add_scaled(&mut sums.semitones, &frame.log_semitones, SHARE);
    sums.loudest_db = sums.loudest_db.max(frame.level_db);
    sums.faintest_db = sums.faintest_db.min(frame.level_db);

    let onset = blocks.textures.onset() - blocks.mean_onset;
    blocks.mean_onset += 0.05 * onset;
    add_scaled(&mut sums.rhythm, &blocks.onsets[2..], onset);
    blocks.onsets.copy_within(..RHYTHM_SIZE + 1, 1);
    blocks.onsets[0] = onset;
}

fn timbre_statistics(sums: &Sums) -> [f32; TIMBRE_STATISTICS] {
    let mut statistics = [0.0; TIMBRE_STATISTICS];
    let (shape, rest) = statistics.split_at_mut(BANDS);
    let (means, variances) = rest.split_at_mut(TEXTURES);
    let level = mean(&sums.bands);
    shape.copy_from_slice(&sums.bands.map(|band| band - level));
    means.copy_from_slice(&sums.textures);
    for ((variance, square), mean) in variances.iter_mut().zip(sums.squares).zip(sums.textures) {
        *variance = ln((square - mean * mean).max(0.0) + 1e-3);
    }
    statistics
}

/// Each semitone less the mean of the seven around it.
fn standing_out(semitones: &[f32; SEMITONES]) -> [f32; PITCH_SIZE] {
    let mut pitch = [0.0; PITCH_SIZE];
    for (note, &own) in semitones.iter().enumerate() {
        pitch[note] = own - mean(&semitones[note.saturating_sub(3)..SEMITONES.min(note + 4)]);
    }
    pitch
}

/// A soft passage holds notes or swells. Hiss does neither, and hum lies dead level.
fn is_silent(sums: &Sums) -> bool {
    let swell_db = sums.loudest_db - sums.faintest_db;
    let held = sums.textures[HELD_PARTIALS] + sums.textures[HELD_PARTIALS + 4];
    let lifeless = swell_db
        < if held > HOLDS_NOTES {
            HUM_SWELL_DB
        } else {
            HISS_SWELL_DB
        };
    sums.loudest_db < SILENT_DB || (sums.loudest_db < HISS_DB && lifeless)
}
