//! Bytes to packets. The content decides how they are read, never a name or a label, and the
//! result is the same however the bytes are split.

mod container;
mod flac;
mod frames;
mod id3;
mod matroska;
mod mp4;
mod ogg;
mod output;
mod scanner;
mod track;
mod transport;
mod wav;

pub use container::ContainerFile;
pub use mp4::is_mp4;
pub use output::Item;

use super::CodecError;
use output::Output;
use scanner::Scanner;

/// Reads MPEG audio, ADTS, Ogg, FLAC, WAV and MPEG-TS. It may join a stream anywhere, skips
/// damage, and follows changes of format.
#[derive(Default)]
pub struct Demuxer {
    scanner: Scanner,
    output: Output,
}

impl Demuxer {
    /// Appends to `items` whatever these bytes complete.
    pub fn push(&mut self, bytes: &[u8], items: &mut Vec<Item>) -> Result<(), CodecError> {
        self.output.expect(bytes.len());
        let result = self.scanner.push(bytes, false, &mut self.output);
        self.output.hand_over(items);
        result
    }

    /// Reads one whole segment of fragmented MP4, which `header` describes.
    pub fn push_mp4(
        &mut self,
        header: &[u8],
        segment: &[u8],
        items: &mut Vec<Item>,
    ) -> Result<(), CodecError> {
        let result = mp4::read_segment(header, segment, &mut self.output);
        self.output.hand_over(items);
        result
    }

    /// Ends the stream. Bytes that are pushed after this start another.
    pub fn finish(&mut self, items: &mut Vec<Item>) -> Result<(), CodecError> {
        let result = std::mem::take(&mut self.scanner).push(&[], true, &mut self.output);
        self.output.hand_over(items);
        result
    }
}

/// The bytes that have arrived and are not yet read.
#[derive(Clone, Copy)]
struct Input<'a> {
    bytes: &'a [u8],
    /// No more will come.
    ended: bool,
}

/// What a container's reader did with the start of its input.
enum Step {
    Took(usize),
    /// It cannot tell before more bytes arrive.
    Wait,
    /// The bytes are not of its kind.
    Lost,
}
