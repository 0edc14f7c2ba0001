//! Gives `scripts/refit-styles` the stored vector of each piece of audio that it sends.
//!
//! A piece is its number of samples as a `u32`, then that many `f32` of mono audio at 16 kHz. The
//! answer is the vector's 192 bytes, which are all zero for a piece that is silent.

use std::io::{self, Read, Write};
use tunewatch::analysis::frames::Framer;
use tunewatch::analysis::likeness::{DIMENSIONS, Listener, Moments};

const SAMPLE_RATE: u32 = 16_000;

fn main() -> io::Result<()> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut count = [0; 4];
    while input.read_exact(&mut count).is_ok() {
        let mut samples = vec![0.0_f32; u32::from_ne_bytes(count) as usize];
        input.read_exact(bytemuck::cast_slice_mut(&mut samples))?;
        let (mut listener, mut blocks) = (Listener::default(), Vec::new());
        Framer::default().push(&samples, SAMPLE_RATE, |frame| {
            blocks.extend(listener.push(frame))
        });
        let sound = blocks.iter().sum::<Moments>().sound();
        let vector = sound.map_or([0; DIMENSIONS], |sound| sound.vector);
        output.write_all(bytemuck::cast_slice(&vector))?;
        output.flush()?;
    }
    Ok(())
}
