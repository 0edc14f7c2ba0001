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
