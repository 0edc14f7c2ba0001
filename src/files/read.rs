//! A file as frames.

use crate::analysis::frames::{Frame, Framer};
use crate::model::Ticks;
use crate::source::file::{AudioFile, FileError};
use std::ops::ControlFlow;

/// Calls `each` with the file's frames until it breaks, and returns how much audio was read.
pub fn each_frame(
    file: &mut AudioFile,
    mut each: impl FnMut(&Frame) -> ControlFlow<()>,
) -> Result<Ticks, FileError> {
    let (mut framer, mut read, mut goes_on) = (Framer::default(), Ticks::ZERO, true);
    while goes_on && let Some(audio) = file.next_mono()? {
        read += Ticks::of_samples(audio.samples.len(), audio.sample_rate);
        framer.push(audio.samples, audio.sample_rate, |frame| {
            goes_on = goes_on && each(frame).is_continue()
        });
    }
    Ok(read)
}
