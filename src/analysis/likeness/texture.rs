//! How the grain of the spectrum behaves over a block.

use super::grain::{Grain, GrainMeter, MEASURES, NAMES};
use super::statistics::*;
use crate::analysis::frames::Frame;
use bytemuck::{Pod, Zeroable};

type Measures = [f32; MEASURES * BANDS];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Texture {
    means: Measures,
    variances: Measures,
    lasting_ripple: Bands,
}

impl Texture {
    pub fn describe(&self, out: &mut Statistics) {
        let measures = self.means.chunks(BANDS).zip(self.variances.chunks(BANDS));
        for ([name, spread_name], (means, variances)) in NAMES.into_iter().zip(measures) {
            out.add(name, means.iter().copied());
            out.add_logs(spread_name, variances.iter().copied());
        }
        out.add_logs("lasting ripple", self.lasting_ripple);
    }
}

#[derive(Zeroable)]
pub(super) struct TextureMeter {
    grain: GrainMeter,
    started: bool,
    frames: f32,
    sums: Measures,
    squares: Measures,
}

impl Default for TextureMeter {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl TextureMeter {
    /// Returns the strength of the onset in each band.
    #[inline(always)]
    pub fn push(&mut self, frame: &Frame) -> Bands {
        let grain = self.grain.push(frame);
        // The first frame of all had nothing to be compared with.
        if !std::mem::replace(&mut self.started, true) {
            return [0.0; BANDS];
        }
        let measures = bytemuck::cast::<Grain, Measures>(grain);
        self.frames += 1.0;
        self.sums = combine(self.sums, measures, |sum, value| sum + value);
        self.squares = combine(self.squares, measures, |sum, value| sum + value * value);
        grain.flux
    }

    /// Ends a block.
    pub fn take(&mut self) -> Texture {
        let frames = std::mem::take(&mut self.frames).max(1.0);
        let [means, squares] = [&mut self.sums, &mut self.squares]
            .map(|sums| std::mem::replace(sums, Zeroable::zeroed()).map(|sum| sum / frames));
        Texture {
            means,
            variances: combine(squares, means, |square, mean| square - mean * mean),
            lasting_ripple: self.grain.take_lasting_ripple(frames),
        }
    }
}
