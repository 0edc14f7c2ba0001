/// Why audio cannot be read at all. Damage that can be skipped is no error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodecError {
    #[error("{0} is not supported; use MP3, AAC, Vorbis, Opus, FLAC or WAV")]
    Unsupported(&'static str),
    #[error("there is no audio track in it; use a version that has sound")]
    NoAudioTrack,
    #[error("its {0} is damaged, so no audio can be read; try another copy")]
    Damaged(&'static str),
}

/// A packet that could not be decoded, sorted by what the caller does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// Go on with the next packet.
    #[error("a packet is damaged")]
    Skip,
    /// Call [`Decoder::reset`](super::Decoder::reset), and go on.
    #[error("several packets in a row are damaged")]
    Reset,
    /// Leave this stream, since more of it is unlikely to decode.
    #[error("its audio is damaged for seconds on end; try another copy")]
    GiveUp,
}
