//! The paper's section 3.3: the mean of the latest MFCCs.

use crate::analysis::frames::{Frame, MFCCS};
use crate::analysis::kernels::add_scaled;

/// The paper's n.
pub const PROTOTYPE_FRAMES: usize = 120;
/// The paper takes a prototype every frame. Two a second are enough for the bars.
pub const FRAMES_PER_PROTOTYPE: u64 = 11;
const STEP: usize = FRAMES_PER_PROTOTYPE as usize;
/// A window is whole steps less one frame, so sums of steps can stand in for the frames.
const STEPS: usize = (PROTOTYPE_FRAMES + 1) / STEP;
const _: () = assert!(STEPS * STEP == PROTOTYPE_FRAMES + 1);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prototype(pub [f32; MFCCS]);

impl Prototype {
    /// Equal parts of each. The mean of none is all zeros.
    pub fn mean(of: &[Self]) -> Self {
        let mut mean = [0.0; MFCCS];
        for prototype in of {
            add_scaled(&mut mean, &prototype.0, 1.0 / of.len() as f32);
        }
        Self(mean)
    }
}

#[derive(Default)]
pub struct PrototypeWindow {
    /// A ring of the sums of steps.
    sums: [[f32; MFCCS]; STEPS],
    frames: u64,
}

impl PrototypeWindow {
    /// The mean of the last 120 frames: first when there are that many, then twice a second.
    pub fn push(&mut self, frame: &Frame) -> Option<Prototype> {
        let place = (self.frames % (STEPS * STEP) as u64) as usize;
        let sum = &mut self.sums[place / STEP];
        if place.is_multiple_of(STEP) {
            *sum = [0.0; MFCCS];
        }
        add_scaled(sum, &frame.mfcc, 1.0 / PROTOTYPE_FRAMES as f32);
        self.frames += 1;
        (self.frames >= PROTOTYPE_FRAMES as u64 && place % STEP == STEP - 2).then(|| {
            let mut mean = [0.0; MFCCS];
            for sum in &self.sums {
                add_scaled(&mut mean, sum, 1.0);
            }
            Prototype(mean)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prototype_is_the_mean_of_the_last_120_frames() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut window, mut values, mut ends) = (PrototypeWindow::default(), vec![], vec![]);
        for _ in 0..1000 {
            let mut frame = Frame::default();
            frame.mfcc[5] = random.f32() * 20.0;
            values.push(frame.mfcc[5]);
            if let Some(prototype) = window.push(&frame) {
                let mean = values[values.len() - 120..].iter().sum::<f32>() / 120.0;
                assert!((prototype.0[5] - mean).abs() < 1e-4);
                ends.push(values.len());
            }
        }
        assert_eq!(ends, (120..=1000).step_by(11).collect::<Vec<_>>());
    }
}
