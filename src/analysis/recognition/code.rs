//! Codes, probes, and how well they agree.

use bytemuck::{Pod, Zeroable};
use std::ops::Range;

pub const CODE_BITS: usize = 128;
/// Codes overlap so much that storing twice as many barely widens the margin over strangers.
pub const FRAMES_PER_CODE: u64 = 7;
/// A sign's weight has this many bits.
pub(super) const WEIGHT_BITS: usize = 3;

/// The bits of a key that make its sketch.
const SKETCH_BITS: Range<usize> = 24..32;

/// The frame on which the code at `position` is centred.
pub const fn frame_of_code(position: u64) -> u64 {
    position * FRAMES_PER_CODE
}

/// The position of the first code at or after `frame`.
pub const fn code_at_frame(frame: u64) -> u64 {
    frame.div_ceil(FRAMES_PER_CODE)
}

/// The 8 bits of a key that the index does not look it up by.
#[inline(always)]
pub const fn sketch_of(key: u32) -> u8 {
    (key >> SKETCH_BITS.start) as u8
}

/// What is stored of a moment of a recording. The bits that survive a broadcast best come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Code([u64; 2]);

impl Code {
    /// Silence, a steady sound, or a stretch that was not heard. It matches nothing.
    pub const BLANK: Self = Self([0; 2]);

    pub fn is_blank(self) -> bool {
        self == Self::BLANK
    }

    /// The 32 sturdiest bits, from which the index is built.
    pub fn key(self) -> u32 {
        self.0[0] as u32
    }

    /// The correlation of the signs: 1 if equal, about 0 for strangers.
    #[inline(always)]
    pub fn likeness(self, other: Self) -> f32 {
        let differing = (self.bits() ^ other.bits()).count_ones();
        1.0 - differing as f32 * (2.0 / CODE_BITS as f32)
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }

    /// Gathers one bit, the `place`th, of each byte.
    #[inline(always)]
    fn of_bit(bytes: &[u8; CODE_BITS], place: usize) -> Self {
        let mut packed = [0u8; CODE_BITS / 8];
        for (byte, eight) in packed.iter_mut().zip(bytes.as_chunks::<8>().0) {
            let spread = u64::from_le_bytes(*eight) >> place & 0x0101_0101_0101_0101;
            *byte = (spread.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        }
        let bits = u128::from_le_bytes(packed);
        Self([bits as u64, (bits >> 64) as u64])
    }
}

/// The code of one frame, with a weight for each sign: a value near zero is a coin toss.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Probe {
    /// The frame at the centre of its window.
    pub frame: u64,
    signs: Code,
    /// One plane for each bit of the weights, so that a weighted sum is three population counts.
    planes: [Code; WEIGHT_BITS],
    weight: u16,
    key_weight: u16,
    sketch_weight: u16,
    sketch_variance: u16,
}

impl Probe {
    pub(super) fn blank(frame: u64) -> Self {
        Self {
            frame,
            ..Self::default()
        }
    }

    /// Each byte holds a weight, and above it the sign.
    #[inline(always)]
    pub(super) fn new(frame: u64, bytes: &[u8; CODE_BITS]) -> Self {
        let mut probe = Self {
            signs: Code::of_bit(bytes, WEIGHT_BITS),
            planes: std::array::from_fn(|place| Code::of_bit(bytes, place)),
            ..Self::blank(frame)
        };
        probe.weight = probe.weigh(u128::MAX) as u16;
        probe.key_weight = probe.weigh(u32::MAX.into()) as u16;
        for byte in &bytes[SKETCH_BITS] {
            let weight = u16::from(byte % (1 << WEIGHT_BITS));
            probe.sketch_weight += weight;
            probe.sketch_variance += weight * weight;
        }
        probe
    }

    /// The code to store, if this frame is one that has a code.
    pub fn code(&self) -> Option<Code> {
        self.frame
            .is_multiple_of(FRAMES_PER_CODE)
            .then_some(self.signs)
    }

    pub fn signs(&self) -> Code {
        self.signs
    }

    pub fn is_blank(&self) -> bool {
        self.weight == 0
    }

    /// The weighted correlation with `code`: 1 if equal, about 0 for strangers.
    #[inline(always)]
    pub fn agreement(&self, code: Code) -> f32 {
        let against = self.weigh(self.signs.bits() ^ code.bits());
        correlation(against, self.weight)
    }

    /// Like [`Self::agreement`], with a [`Code::key`].
    #[inline(always)]
    pub fn key_agreement(&self, key: u32) -> f32 {
        let against = self.weigh((self.signs.key() ^ key).into());
        correlation(against, self.key_weight)
    }

    /// The weight of the signs that agree with a [`sketch_of`] a key, less that of the others.
    #[inline(always)]
    pub fn support(&self, sketch: u8) -> i32 {
        let differing = u128::from(sketch_of(self.signs.key()) ^ sketch) << SKETCH_BITS.start;
        i32::from(self.sketch_weight) - 2 * self.weigh(differing) as i32
    }

    /// The variance of [`Self::support`] among strangers, for whom its mean is 0.
    #[inline(always)]
    pub fn support_variance(&self) -> i32 {
        self.sketch_variance.into()
    }

    /// The bits of the key that have exactly this weight, from 0 to 7.
    #[inline(always)]
    pub fn key_bits_weighing(&self, weight: u32) -> u32 {
        let planes = self.planes.iter().enumerate();
        planes.fold(u32::MAX, |bits, (place, plane)| match weight >> place & 1 {
            1 => bits & plane.key(),
            _ => bits & !plane.key(),
        })
    }

    #[inline(always)]
    fn weigh(&self, bits: u128) -> u32 {
        let mut sum = 0;
        for (place, plane) in self.planes.iter().enumerate() {
            sum += (plane.bits() & bits).count_ones() << place;
        }
        sum
    }
}

#[inline(always)]
fn correlation(against: u32, weight: u16) -> f32 {
    (f32::from(weight) - 2.0 * against as f32) / f32::from(weight.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agreement_is_the_weighted_correlation_of_the_signs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let bytes: [u8; CODE_BITS] = std::array::from_fn(|_| random.u8(..16));
            let code = Code([random.u64(..), random.u64(..)]);
            let weight = |bit: usize| f32::from(bytes[bit] & 7);
            let agrees = |bit: usize| u128::from(bytes[bit] >> 3) == code.bits() >> bit & 1;
            let signed = |bit| weight(bit) * if agrees(bit) { 1.0 } else { -1.0 };
            let probe = Probe::new(0, &bytes);
            let [all, weights]: [f32; 2] = [
                (0..CODE_BITS).map(signed).sum(),
                (0..CODE_BITS).map(weight).sum(),
            ];
            assert_eq!(probe.agreement(code), all / weights);
            let [key, weights]: [f32; 2] = [(0..32).map(signed).sum(), (0..32).map(weight).sum()];
            assert_eq!(probe.key_agreement(code.key()), key / weights);
            let support = probe.support(sketch_of(code.key()));
            assert_eq!(support as f32, SKETCH_BITS.map(signed).sum::<f32>());
            for (bit, byte) in bytes[..32].iter().enumerate() {
                assert_eq!(probe.key_bits_weighing((byte & 7).into()) >> bit & 1, 1);
            }
        }
    }
}
