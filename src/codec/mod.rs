//! Framing, demuxing and decoding: bytes to packets to samples.
