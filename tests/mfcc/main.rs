//! The MFCCs against an independent implementation's: reference.py made reference.txt with
//! librosa 0.11.0.

use std::f64::consts::TAU;
use tunewatch::analysis::frames::{Framer, MFCCS};

const RATE: u32 = 44_100;

/// A tone, a chirp through all the bands, and noise that swells.
fn sample(n: u64) -> f32 {
    let time = n as f64 / f64::from(RATE);
    let noise = (n * n * 2_654_435_761 % (1 << 32)) as f64 / (1u64 << 32) as f64 - 0.5;
    let chirp = (TAU * (100.0 + 12_000.0 * time) * time).sin();
    (0.3 * (TAU * 220.0 * time).sin() + 0.2 * chirp + 0.1 * time * noise) as f32
}

#[test]
fn mfccs_equal_those_of_librosa() {
    let signal: Vec<f32> = (0..6 * 2048).map(sample).collect();
    let mut ours = Vec::new();
    Framer::default().push(&signal, RATE, |frame| ours.extend(frame.mfcc));
    let numbers = include_str!("reference.txt").split_whitespace();
    let theirs: Vec<f32> = numbers.map(|number| number.parse().unwrap()).collect();
    assert_eq!(ours.len(), theirs.len());
    for (at, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        let (frame, order) = (at / MFCCS, at % MFCCS);
        assert!(
            (ours - theirs).abs() < 2e-3,
            "frame {frame}, c{order}: {ours} is not {theirs}"
        );
    }
}
