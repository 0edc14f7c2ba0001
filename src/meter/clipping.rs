//! Telling clipped audio from audio that is merely loud.
//!
//! Counting samples at full scale does not work on a stream. The clipping usually happened earlier
//! in the chain, at some other level, and the codec has since roughened the flat tops. What stays is
//! the shape of the histogram. In music, however hard it is limited, larger samples are rarer than
//! smaller ones. Clipping heaps all the largest up at one level.

/// Eight bins to an octave, from -30 dB to 6 dB. The first also takes all that is lower.
const BINS: usize = 48;
const LOWEST: f32 = 1.0 / 32.0;
/// Leaves a number's exponent and the first three bits of its mantissa.
const SHIFT: u32 = 20;
/// A heap is about 2 dB wide after a codec.
const HEAP_BINS: usize = 3;
/// It is compared with this many bins, which end one bin below it.
const FLOOR_BINS: usize = 4;
/// At about -13 dB. Lower down a heap is more likely a synthesiser's square wave.
const LOWEST_HEAP_BIN: usize = 22;

pub struct Amplitudes([u16; BINS]);

impl Default for Amplitudes {
    fn default() -> Self {
        Self([0; BINS])
    }
}

impl Amplitudes {
    #[inline(always)]
    pub fn count(&mut self, sample: f32) {
        let bin = sample.abs().to_bits().saturating_sub(LOWEST.to_bits()) >> SHIFT;
        let count = &mut self.0[(bin as usize).min(BINS - 1)];
        *count = count.saturating_add(1);
    }

    /// The share of the samples by which the highest heap exceeds the density just below it.
    pub fn heaped_share(&self) -> f32 {
        let edge = |bin: usize| f32::from_bits(LOWEST.to_bits() + ((bin as u32) << SHIFT));
        let count =
            |from: usize, to: usize| self.0[from..to].iter().map(|&n| f32::from(n)).sum::<f32>();
        let excess = |bin: usize| {
            let (floor_from, floor_to) = (bin - 1 - FLOOR_BINS, bin - 1);
            let density = count(floor_from, floor_to) / (edge(floor_to) - edge(floor_from));
            count(bin, bin + HEAP_BINS) - density * (edge(bin + HEAP_BINS) - edge(bin))
        };
        let most = (LOWEST_HEAP_BIN..=BINS - HEAP_BINS)
            .map(excess)
            .fold(0.0, f32::max);
        most / count(0, BINS).max(1.0)
    }
}
