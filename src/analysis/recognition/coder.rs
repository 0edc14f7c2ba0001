//! Frames to probes.
//!
//! Each of 32 cepstral coefficients is followed through a window of frames and projected on four
//! cosines that sum to zero. Gain and EQ add constants to a cepstrum, so they cancel. A compressor
//! mostly moves coefficient 0, which is left out.

use super::code::{CODE_BITS, Probe, WEIGHT_BITS};
use crate::analysis::frames::{Frame, MEL_BANDS};
use crate::analysis::kernels::{add_scaled, dot};
use multiversion::multiversion;
use std::f32::consts::{LN_10, PI};
use std::sync::LazyLock;

/// The probe of a frame comes out this many frames later.
pub const PROBE_DELAY: u64 = 9;
const WINDOW: usize = 2 * PROBE_DELAY as usize + 1;
const ORDERS: usize = 32;
const COSINES: usize = CODE_BITS / ORDERS;

/// Codecs fill or empty what lies 50 dB under a frame's loudest band, so it is levelled.
const MASKING_DEPTH: f32 = 5.0 * LN_10;
/// Below this a window holds only dither and the ends of fades.
const SILENCE_DB: f32 = -70.0;
/// Music moves by about 1.5 in these units, and hum or a test tone by far less than this.
const STEADY_MOVEMENT: f32 = 0.2;
/// Weights reach their top at 1.5 times the RMS, so that no few values decide a match.
const WEIGHT_PER_RMS: f32 = 4.7;

/// The key's bits as (cosine, cepstral order): slow and broad movements survive best. Neighbouring
/// orders are correlated, so the first 20, which choose a bucket of the index, are spaced out.
#[rustfmt::skip]
const KEY: [(usize, usize); 32] = [
    (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 7), (1, 9), (1, 11), (1, 13), (1, 15),
    (2, 1), (2, 2), (2, 3), (2, 4), (2, 6), (2, 8), (3, 1), (3, 2), (3, 3), (4, 1),
    (1, 6), (1, 17), (2, 10), (2, 12),
    (1, 8), (1, 10), (1, 12), (1, 14), (2, 5), (2, 7), (3, 4), (4, 2),
];

/// Turns a channel's frames into probes, one for each.
#[derive(Default)]
pub struct Coder {
    /// A ring, indexed by the frame's number.
    cepstra: [[f32; ORDERS]; WINDOW],
    frames: u64,
    unbroken_frames: usize,
    silent_frames: usize,
}

impl Coder {
    /// The probe of the frame [`PROBE_DELAY`] before this one. Frames count from the first push.
    pub fn push(&mut self, frame: &Frame) -> Option<Probe> {
        let number = self.frames;
        self.frames += 1;
        self.unbroken_frames = (self.unbroken_frames + 1).min(WINDOW);
        self.silent_frames = match frame.level_db < SILENCE_DB {
            true => (self.silent_frames + 1).min(WINDOW),
            false => 0,
        };
        self.cepstra[(number % WINDOW as u64) as usize] = cepstrum(&BASIS, &frame.log_mel);
        let centre = number.checked_sub(PROBE_DELAY)?;
        if self.unbroken_frames < WINDOW || self.silent_frames == WINDOW {
            return Some(Probe::blank(centre));
        }
        let oldest = (self.frames % WINDOW as u64) as usize;
        Some(probe(&BASIS, &self.cepstra, oldest, centre))
    }

    /// Audio was lost here. The windows that span the gap give blank probes.
    pub fn interrupt(&mut self) {
        self.unbroken_frames = 0;
    }
}

/// Both transforms, scaled so that all 128 values have about the same spread in music.
struct Basis {
    across_bands: [[f32; ORDERS]; MEL_BANDS],
    along_time: [[f32; WINDOW]; COSINES],
    /// Which value each bit of a code takes.
    order: [u8; CODE_BITS],
}

static BASIS: LazyLock<Basis> = LazyLock::new(|| {
    let across = |band: usize, order: f32| {
        let cosine = (PI * order * (band as f32 + 0.5) / MEL_BANDS as f32).cos();
        cosine * (2.0 / MEL_BANDS as f32).sqrt() * order.sqrt() / 3.0
    };
    let key = KEY.map(|(cosine, order)| ((cosine - 1) * ORDERS + order - 1) as u8);
    let rest = (0..CODE_BITS as u8).filter(|value| !key.contains(value));
    let order: Vec<u8> = key.into_iter().chain(rest).collect();
    Basis {
        across_bands: std::array::from_fn(|band| {
            std::array::from_fn(|order| across(band, order as f32 + 1.0))
        }),
        along_time: tapered_cosines(),
        order: std::array::from_fn(|bit| order[bit]),
    }
});

/// Cosines 1 to 4 under a soft window, blind to a constant and orthogonal to each other.
fn tapered_cosines() -> [[f32; WINDOW]; COSINES] {
    let angle = |frame: usize| PI * (frame as f32 + 0.5) / WINDOW as f32;
    let taper: [f32; WINDOW] = std::array::from_fn(|frame| angle(frame).sin().sqrt());
    let mut filters = [[0.0; WINDOW]; COSINES];
    for index in 0..COSINES {
        let number = index as f32 + 1.0;
        let mut filter: [f32; WINDOW] =
            std::array::from_fn(|frame| (number * angle(frame)).cos() * taper[frame]);
        let bias = filter.iter().sum::<f32>() / taper.iter().sum::<f32>();
        add_scaled(&mut filter, &taper, -bias);
        for earlier in &filters[..index] {
            let shared = dot(&filter, earlier) / dot(earlier, earlier);
            add_scaled(&mut filter, earlier, -shared);
        }
        let scale = number.cbrt() / dot(&filter, &filter).sqrt();
        filters[index] = filter.map(|weight| weight * scale);
    }
    filters
}

#[multiversion(targets("x86_64+avx2"))]
fn cepstrum(basis: &Basis, log_mel: &[f32; MEL_BANDS]) -> [f32; ORDERS] {
    let floor = log_mel.iter().copied().fold(f32::MIN, f32::max) - MASKING_DEPTH;
    let mut cepstrum = [0.0; ORDERS];
    for (cosines, band) in basis.across_bands.iter().zip(log_mel) {
        add_scaled(&mut cepstrum, cosines, (band - floor).max(0.0));
    }
    cepstrum
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn probe(basis: &Basis, ring: &[[f32; ORDERS]; WINDOW], oldest: usize, centre: u64) -> Probe {
    let (newer, older) = ring.split_at(oldest);
    let mut values = [[0.0; ORDERS]; COSINES];
    for (values, filter) in values.iter_mut().zip(&basis.along_time) {
        let mut sum = [0.0; ORDERS];
        for (cepstra, weights) in [(older, &filter[..]), (newer, &filter[older.len()..])] {
            for (cepstrum, &weight) in cepstra.iter().zip(weights) {
                add_scaled(&mut sum, cepstrum, weight);
            }
        }
        *values = sum;
    }
    let values = values.as_flattened();
    let movement = (dot(values, values) / CODE_BITS as f32).sqrt();
    if movement < STEADY_MOVEMENT {
        return Probe::blank(centre);
    }
    let scale = WEIGHT_PER_RMS / movement;
    let top_weight = ((1 << WEIGHT_BITS) - 1) as f32;
    let mut bytes = [0u8; CODE_BITS];
    for (byte, value) in bytes.iter_mut().zip(values) {
        // Adding 2^23 leaves the rounded number in the low bits, and unlike a cast it vectorises.
        let weight = ((value.abs() * scale).min(top_weight) + 8_388_608.0).to_bits() as u8;
        *byte = weight | u8::from(*value > 0.0) << WEIGHT_BITS;
    }
    let ordered = basis.order.map(|value| bytes[value as usize % CODE_BITS]);
    Probe::new(centre, &ordered)
}
