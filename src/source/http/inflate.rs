//! Inflates a compressed body in small pieces, so that the reader's limits count what comes out.

use crate::source::SourceError;
use bytes::{Buf, Bytes};
use flate2::write::{MultiGzDecoder, ZlibDecoder};
use std::io::{self, Write};

enum Decoder {
    Gzip(MultiGzDecoder<Vec<u8>>),
    Zlib(ZlibDecoder<Vec<u8>>),
}

pub struct Inflater {
    decoder: Decoder,
    input: Bytes,
}

impl Inflater {
    /// `None` if the body is not compressed. Servers also put charsets and wishes in the label, so
    /// the body's start must agree with it.
    pub fn for_body(label: &str, start: &[u8]) -> Result<Option<Self>, SourceError> {
        let decoder = match (label.to_lowercase().as_str(), start) {
            (_, [0x1f, 0x8b, 0x08, ..]) => Decoder::Gzip(MultiGzDecoder::new(Vec::new())),
            ("deflate", &[method, flags, ..])
                if method & 0x0f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0 =>
            {
                Decoder::Zlib(ZlibDecoder::new(Vec::new()))
            }
            ("br" | "zstd" | "compress", _) => return Err(SourceError::Compression(label.into())),
            _ => return Ok(None),
        };
        Ok(Some(Self {
            decoder,
            input: Bytes::new(),
        }))
    }

    /// Takes more input, once [`Self::next`] has used up the last.
    pub fn feed(&mut self, input: Bytes) {
        self.input = input;
    }

    /// The next piece, of some tens of kilobytes at most. `None` asks for more input.
    pub fn next(&mut self) -> Result<Option<Bytes>, SourceError> {
        while !self.input.is_empty() {
            let step = match &mut self.decoder {
                Decoder::Gzip(it) => step(it, &self.input).map(|used| (used, it.get_mut())),
                Decoder::Zlib(it) => step(it, &self.input).map(|used| (used, it.get_mut())),
            };
            let (used, output) =
                step.map_err(|error| SourceError::Compression(error.to_string()))?;
            // Nothing is used of what follows the end of the data.
            self.input
                .advance(if used == 0 { self.input.len() } else { used });
            if !output.is_empty() {
                return Ok(Some(std::mem::take(output).into()));
            }
        }
        Ok(None)
    }
}

/// One write fills the decoder's own buffer once at most.
fn step(decoder: &mut impl Write, input: &[u8]) -> io::Result<usize> {
    let used = decoder.write(input)?;
    decoder.flush()?;
    Ok(used)
}

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::Compression;
    use flate2::read::{GzEncoder, ZlibEncoder};
    use std::io::Read;

    #[test]
    fn a_body_comes_out_whole_and_in_small_pieces_however_it_arrives() {
        let plain = [b"#EXTM3U\n".repeat(1000), vec![0; 2 << 20]].concat();
        let (mut gzip, mut zlib) = (Vec::new(), Vec::new());
        (GzEncoder::new(&plain[..], Compression::best()).read_to_end(&mut gzip)).unwrap();
        (ZlibEncoder::new(&plain[..], Compression::best()).read_to_end(&mut zlib)).unwrap();
        for (label, body) in [("x-gzip", gzip), ("Deflate", zlib)] {
            for size in [1, 100, body.len()] {
                let mut inflater = Inflater::for_body(label, &body).unwrap().unwrap();
                let mut inflated = Vec::new();
                for chunk in body.chunks(size) {
                    inflater.feed(Bytes::copy_from_slice(chunk));
                    while let Some(piece) = inflater.next().unwrap() {
                        assert!(piece.len() <= 128 << 10, "{}", piece.len());
                        inflated.extend(piece);
                    }
                }
                assert!(inflated == plain, "{label} in pieces of {size}");
            }
        }
        assert!(Inflater::for_body("gzip", b"#EXTM3U").unwrap().is_none());
    }
}
