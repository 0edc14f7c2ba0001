//! Bytes to packets to samples, with no knowledge of where the bytes came from.
//!
//! A [`Demuxer`] cuts any supported stream into [`Packet`]s, each with its exact duration, and
//! announces a [`Format`] wherever a new [`Decoder`] is needed. Packets are small and can be kept,
//! decoded later, or turned back into a file with [`write()`].

mod aac;
mod compress;
mod decode;
mod demux;
mod error;
mod flac;
mod fold;
mod format;
mod mpeg;
mod opus;
mod pcm;
mod vorbis;
mod write;

pub use compress::compress;
pub use decode::{Audio, Decoder, Purpose};
pub use demux::{ContainerFile, Demuxer, Item, is_mp4};
pub use error::{CodecError, DecodeError};
pub use fold::Fold;
pub use format::{Codec, Format, Packet};
pub use pcm::wav_header;
pub use write::{Muxer, Written, write};

/// The `N` bytes at `at`, for reading a number from them.
fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}
