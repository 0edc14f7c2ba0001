//! The spectral envelope: the MFCCs as one Gaussian, and their steps as another.

use super::statistics::*;
use bytemuck::{Pod, Zeroable};

pub(super) type Cepstrum = [f32; ORDERS];
pub(super) const ORDERS: usize = 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Envelope {
    mean: Cepstrum,
    /// About the mean of each block, so that it is the same for 10 s as for a whole song.
    products: [f32; triangle(ORDERS)],
    step_products: [f32; triangle(ORDERS)],
}

impl Envelope {
    /// Leaves `cepstra` changed.
    #[inline(always)]
    pub fn of(cepstra: &mut [Cepstrum]) -> Self {
        let mut envelope = Self::zeroed();
        envelope.mean = centre(cepstra);
        mean_products(cepstra, &mut envelope.products);
        let steps = cepstra.len() - 1;
        for frame in 0..steps {
            cepstra[frame] = minus(&cepstra[frame + 1], &cepstra[frame]);
        }
        mean_products(&cepstra[..steps], &mut envelope.step_products);
        envelope
    }

    pub fn describe(&self, out: &mut Statistics) {
        let (within, steps) = (Covariance(&self.products), Covariance(&self.step_products));
        // Coefficient 0 is loudness: its movement counts, its mean does not.
        out.add("cepstrum", self.mean[1..].iter().copied());
        out.add_logs("cepstrum spread", within.variances());
        out.add("cepstrum correlation", within.log_correlations());
        out.add_logs("step spread", steps.variances());
        out.add("step correlation", steps.log_correlations());
    }
}
