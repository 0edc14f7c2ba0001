//! Any number of channels down to one or two.

use multiversion::multiversion;
use std::f32::consts::FRAC_1_SQRT_2;

/// Where each channel belongs, for three to eight channels: `L`eft or `R`ight at the front, `l` or
/// `r` elsewhere, `c`entre, or `-` for the subwoofer, which a mix leaves out (ITU-R BS.775).
pub type Order = [&'static [u8]; 6];
pub const WAV_ORDER: Order = [
    b"LRc",
    b"LRlr",
    b"LRclr",
    b"LRc-lr",
    b"LRc-clr",
    b"LRc-lrlr",
];
pub const VORBIS_ORDER: Order = [
    b"LcR",
    b"LRlr",
    b"LcRlr",
    b"LcRlr-",
    b"LcRlrc-",
    b"LcRlrlr-",
];
pub const AAC_ORDER: Order = [
    b"cLR",
    b"cLRc",
    b"cLRlr",
    b"cLRlr-",
    b"cLRlrc-",
    b"cLRlrlr-",
];

/// Appends `input`, which interleaves `from` channels, as `to` channels.
pub fn append(input: &[f32], from: usize, order: &Order, to: usize, output: &mut Vec<f32>) {
    match (from, to) {
        (1, 1) | (2, 2) => output.extend_from_slice(input),
        (1, _) => output.extend(input.iter().flat_map(|&sample| [sample; 2])),
        (2, _) => append_means(input.as_chunks().0, output),
        _ => append_surround(input, from, order, to, output),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn append_means(pairs: &[[f32; 2]], output: &mut Vec<f32>) {
    output.extend(pairs.iter().map(|[left, right]| 0.5 * (left + right)));
}

fn append_surround(input: &[f32], from: usize, order: &Order, to: usize, output: &mut Vec<f32>) {
    let weights: Vec<[f32; 2]> = (0..from)
        .map(
            |channel| match order.get(from - 3).map(|places| places[channel]) {
                Some(b'L') => [1.0, 0.0],
                Some(b'R') => [0.0, 1.0],
                Some(b'l') => [FRAC_1_SQRT_2, 0.0],
                Some(b'r') => [0.0, FRAC_1_SQRT_2],
                Some(b'-') => [0.0; 2],
                _ => [FRAC_1_SQRT_2; 2],
            },
        )
        .collect();
    let total: f32 = weights.iter().map(|[left, _]| left).sum();
    for frame in input.chunks_exact(from) {
        let [left, right] = [0, 1].map(|side| {
            frame
                .iter()
                .zip(&weights)
                .map(|(sample, w)| sample * w[side])
                .sum::<f32>()
                / total
        });
        match to {
            1 => output.push(0.5 * (left + right)),
            _ => output.extend([left, right]),
        }
    }
}
