//! The filter that shapes drums and vowels.

use std::f32::consts::PI;

/// A two-pole band-pass with a gain of one at its centre.
#[derive(Clone, Copy, Default)]
pub(super) struct Resonator {
    gain: f32,
    feedback: [f32; 2],
    inputs: [f32; 2],
    outputs: [f32; 2],
}

impl Resonator {
    pub fn tune(&mut self, centre_hz: f32, width_hz: f32, sample_rate: f32) {
        let centre = 2.0 * PI * (centre_hz / sample_rate).min(0.45);
        let half_width = (PI * (width_hz / sample_rate).min(0.4)).tan();
        let scale = 1.0 / (1.0 + half_width);
        self.gain = half_width * scale;
        self.feedback = [2.0 * centre.cos() * scale, (half_width - 1.0) * scale];
    }

    pub fn filter(&mut self, input: f32) -> f32 {
        let output = self.gain * (input - self.inputs[1])
            + self.feedback[1] * self.outputs[1]
            + self.feedback[0] * self.outputs[0];
        self.inputs = [input, self.inputs[0]];
        self.outputs = [output, self.outputs[0]];
        output
    }
}

/// White noise with the same power per hertz at every sample rate.
pub(super) fn noise(random: &mut fastrand::Rng, sample_rate: f32) -> f32 {
    (random.f32() - 0.5) * (sample_rate / 4000.0).sqrt()
}
