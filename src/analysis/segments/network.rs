//! The three small networks, and the layers that they are made of.
//!
//! A model file is its layers in order, each as biases and then one row of weights for each
//! input, in little-endian `f32`. `scripts/train-segments` writes them.

use super::blocks::TIMBRE_STATISTICS;
use super::contrast::CONTRASTS;
use super::texture::{TEXTURES, Texture};
use crate::analysis::kernels::add_scaled;
use multiversion::multiversion;
use std::sync::LazyLock;

/// The talk network scores the newest block, and again the ones before it.
pub const TALK_SCORES: usize = 4;
pub const TIMBRE_SIZE: usize = 32;

const TALK_FILE: &[u8] = include_bytes!("talk.bin");
const TIMBRE_FILE: &[u8] = include_bytes!("timbre.bin");
const CUT_FILE: &[u8] = include_bytes!("cut.bin");

struct Layer<const IN: usize, const OUT: usize> {
    bias: [f32; OUT],
    rows: Box<[[f32; OUT]]>,
}

impl<const IN: usize, const OUT: usize> Layer<IN, OUT> {
    /// A short file gives zeros, so that a changed shape can be built and then trained.
    fn read(file: &mut &[u8]) -> Self {
        let mut number = || {
            let (bytes, rest) = file.split_first_chunk().unwrap_or((&[0; 4], &[]));
            *file = rest;
            f32::from_le_bytes(*bytes)
        };
        let mut row = || std::array::from_fn(|_| number());
        Self {
            bias: row(),
            rows: (0..IN).map(|_| row()).collect(),
        }
    }

    #[inline(always)]
    fn linear(&self, input: &[f32; IN]) -> [f32; OUT] {
        let mut output = self.bias;
        for (row, &value) in self.rows.iter().zip(input) {
            add_scaled(&mut output, row, value);
        }
        output
    }

    #[inline(always)]
    fn rectified(&self, input: &[f32; IN]) -> [f32; OUT] {
        let mut output = self.linear(input);
        output.iter_mut().for_each(|value| *value = value.max(0.0));
        output
    }
}

/// The last few inputs of a convolution along time, oldest first.
struct Window<const SIZE: usize>([f32; SIZE]);

impl<const SIZE: usize> Default for Window<SIZE> {
    fn default() -> Self {
        Self([0.0; SIZE])
    }
}

impl<const SIZE: usize> Window<SIZE> {
    #[inline(always)]
    fn push(&mut self, input: &[f32]) {
        self.0.copy_within(input.len().., 0);
        self.0[SIZE - input.len()..].copy_from_slice(input);
    }
}

type TalkLayers = (
    Layer<{ 4 * TEXTURES }, 32>,
    Layer<{ 4 * 32 }, 48>,
    Layer<{ 4 * 48 }, 48>,
    Layer<{ 7 * 48 }, 48>,
    Layer<48, TALK_SCORES>,
);
type TimbreLayers = (Layer<TIMBRE_STATISTICS, 64>, Layer<64, TIMBRE_SIZE>);
type CutLayers = (Layer<CONTRASTS, 64>, Layer<64, 32>, Layer<32, 1>);

static TALK: LazyLock<TalkLayers> = LazyLock::new(|| {
    let file = &mut { TALK_FILE };
    (
        Layer::read(file),
        Layer::read(file),
        Layer::read(file),
        Layer::read(file),
        Layer::read(file),
    )
});
static TIMBRE: LazyLock<TimbreLayers> = LazyLock::new(|| {
    let file = &mut { TIMBRE_FILE };
    (Layer::read(file), Layer::read(file))
});
static CUT: LazyLock<CutLayers> = LazyLock::new(|| {
    let file = &mut { CUT_FILE };
    (Layer::read(file), Layer::read(file), Layer::read(file))
});

/// Convolutions with strides of 2, 2 and 3 frames, then one over the last seven blocks.
#[derive(Default)]
pub struct TalkNetwork {
    frames: u64,
    textures: Window<{ 4 * TEXTURES }>,
    sounds: Window<{ 4 * 32 }>,
    syllables: Window<{ 4 * 48 }>,
    blocks: Window<{ 7 * 48 }>,
}

impl TalkNetwork {
    /// At the end of each block, the log odds of talk against music, newest block first.
    pub fn push(&mut self, texture: &Texture) -> Option<[f32; TALK_SCORES]> {
        self.frames += 1;
        self.textures.push(texture);
        self.frames.is_multiple_of(2).then(|| convolve(self))?
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn convolve(net: &mut TalkNetwork) -> Option<[f32; TALK_SCORES]> {
    let (sound, syllable, block, phrase, scores) = &*TALK;
    net.sounds.push(&sound.rectified(&net.textures.0));
    if !net.frames.is_multiple_of(4) {
        return None;
    }
    net.syllables.push(&syllable.rectified(&net.sounds.0));
    if !net.frames.is_multiple_of(super::BLOCK_FRAMES) {
        return None;
    }
    net.blocks.push(&block.rectified(&net.syllables.0));
    Some(scores.linear(&phrase.rectified(&net.blocks.0)))
}

/// A direction that changes little within a song and much between songs.
#[multiversion(targets("x86_64+avx2"))]
pub fn timbre(statistics: &[f32; TIMBRE_STATISTICS]) -> [f32; TIMBRE_SIZE] {
    let (hidden, output) = &*TIMBRE;
    output.linear(&hidden.rectified(statistics))
}

/// The log odds that a cut lies within about a second.
#[multiversion(targets("x86_64+avx2"))]
pub fn cut(contrasts: &[f32; CONTRASTS]) -> f32 {
    let (first, second, output) = &*CUT;
    output.linear(&second.rectified(&first.rectified(contrasts)))[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes<const IN: usize, const OUT: usize>(_: &Layer<IN, OUT>) -> usize {
        4 * (IN + 1) * OUT
    }

    #[test]
    fn the_model_files_have_the_shapes_of_the_code() {
        let (a, b, c, d, e) = &*TALK;
        let talk = bytes(a) + bytes(b) + bytes(c) + bytes(d) + bytes(e);
        assert_eq!(TALK_FILE.len(), talk);
        assert_eq!(TIMBRE_FILE.len(), bytes(&TIMBRE.0) + bytes(&TIMBRE.1));
        let (a, b, c) = &*CUT;
        assert_eq!(CUT_FILE.len(), bytes(a) + bytes(b) + bytes(c));
    }
}
